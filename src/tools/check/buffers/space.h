// The addresses that the checker gives to allocations: far apart, and never twice. The caller locks, but for the first
// two.
#pragma once
#include "device/memory.h"

typedef enum Zone {
  ZONE_DEVICE, // These two are displaced, so that the host cannot touch them.
  ZONE_HEAP,
  ZONE_VISIBLE, // Managed and pinned memory.
  ZONE_ELSEWHERE,
  ZONE_COUNT
} Zone;

Zone space_zone(uint64_t address);
bool space_holds(uint64_t address); // Whether it is in any zone but the last.

// NULL if the object must lie elsewhere. `*alone` says whether it has its pages to itself. Unless `displaces`,
// which is the same in every call, the first two zones' bytes lie where they appear to.
char *space_take(const MemoryObject *object, bool displaces, bool *alone);

// At a prompt, the displaced zones' bytes are mapped at their addresses too, for code that knows of no shift. This says
// whether they can be reached there, which at first they cannot. Returns false if the system refuses.
bool space_expose(bool is_exposed);
bool space_is_mapped_twice(uint64_t address);

// Gives whole pages of a zone back to the system. Their addresses stay reserved.
void space_give(uint64_t start, uint64_t end, bool was_shared);

// The checker's tables, like the system's, take memory for a leaf of addresses at a time. An object leaves each of its
// two ends, once its pages have been given. Returns whether that end's leaf is now out of use for ever.
bool space_leave(uint64_t end);
