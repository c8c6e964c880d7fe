// The memory of allocation nodes. Its address is fixed when the node is made, and it stays mapped for as long as a node
// refers to it or it is live. It becomes live, and ceases to be, as launches are queued, not as they run.
// Any thread may call.
#pragma once
#include "device/context.h"

typedef struct Allocation {
  char *start;
  size_t size;
  Context *context;        // NULL once a reset has taken its memory.
  Handle graph;            // The one that allocates it.
  Handle releaser;         // The node of that graph which frees it, if one does.
  bool released_elsewhere; // Another graph has such a node.
  bool live;
  uint32_t references; // Being live is one.
  struct Allocation *next, **link;
} Allocation;

// Each of these gives the caller a reference.
Status allocation_create(Context *context, size_t size, Handle graph, Allocation **result);
Allocation *allocation_find(const void *start);
Allocation *allocation_retain(Allocation *allocation);

void allocation_release(Allocation *allocation);

typedef struct LifeChange {
  Allocation *allocation;
  bool live;
} LifeChange;

// Makes all the changes in turn. If one would change nothing it makes none and fails, except that `renew` lets what is
// live be allocated again. The caller holds a reference to each allocation. It may overwrite `changes`.
Status allocations_change(LifeChange *changes, uint32_t count, bool renew);

// A device keeps for its graphs the most that has been live at once since it was last trimmed.
typedef enum Footprint {
  FOOTPRINT_USED,
  FOOTPRINT_USED_PEAK,
  FOOTPRINT_RESERVED,
  FOOTPRINT_RESERVED_PEAK,
  FOOTPRINT_COUNT
} Footprint;

uint64_t allocations_footprint(uint32_t ordinal, Footprint which);
void allocations_reset_peak(uint32_t ordinal, Footprint which);
void allocations_trim(uint32_t ordinal);
