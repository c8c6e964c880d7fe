// What processes share of an event: how many recordings it has had, and how many of those are complete. A process
// keeps all its tallies in one file in memory. Mappings of such files are never removed, so queued work may rely on
// them.
#pragma once
#include "device/handles.h"
#include "device/status.h"

typedef struct Tally {
  _Atomic uint64_t recorded, completed;
} Tally;

// Tells another process of the same user where a tally is.
typedef struct TallyName {
  uint32_t version, index;
  int32_t process, descriptor;
  uint64_t inode;
} TallyName;

// This process's, for an index below MAX_HANDLES. Its counts only ever grow.
Status tally_own(uint32_t index, Tally **tally, TallyName *name);

// STATUS_INVALID_CONTEXT if the name is this process's own.
Status tally_open(const TallyName *name, Tally **tally);
