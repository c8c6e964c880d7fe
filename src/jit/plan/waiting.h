// Where lanes wait while others run. A vector runs the earliest block that holds any of its lanes, so which
// blocks may hold lanes at each point can be worked out in advance. That tells where lanes that parted meet
// again, and lets a uniform branch stay a branch inside divergent code (Moll and Hack's partial linearisation).
#pragma once
#include "jit/plan/plan.h"

// Positions in a region, as an ascending list that never changes. NULL is the empty set. Sets share their tails, so the
// blocks that wait outside a deep nest cost nothing within it.
typedef const struct BlockList *BlockSet;
struct BlockList {
  uint32_t position;
  BlockSet rest;
};

typedef struct WaitingAt {
  BlockSet others; // Later blocks that may hold lanes when this one runs.
  bool reached;
  bool may_be_empty; // Control may come here although no lane did.
} WaitingAt;

// Covers the positions from `first` to `last`. The analysis does not go on from `last`.
typedef struct Waiting {
  const FunctionPlan *function;
  const Region *region;
  uint32_t first, last;
  WaitingAt *blocks;
  bool changed;
} Waiting;

bool set_contains(BlockSet set, uint32_t position);
BlockSet set_without(Arena *arena, BlockSet set, BlockSet removed);
BlockSet set_with(Arena *arena, BlockSet set, uint32_t position);

Waiting waiting_create(const FunctionPlan *function, const Region *region, uint32_t first, uint32_t last);
static inline WaitingAt *waiting_at(const Waiting *waiting, uint32_t position) {
  return &waiting->blocks[position - waiting->first];
}

// The position of a successor, or the region's end for a block that leaves it or has no successor.
uint32_t successor_position(const FunctionPlan *function, const IrBlock *block, unsigned side);

// Notes that all lanes may be at one block.
void waiting_enter(Waiting *waiting, uint32_t position);

// Notes that `block` may end with lanes waiting at `others`, and sends its own lanes on.
void waiting_leave(Waiting *waiting, const IrBlock *block, BlockSet others, bool diverges);

// Takes what is known of the block at `position` on to the blocks that may run next.
void waiting_step(Waiting *waiting, uint32_t position, bool diverges);

// For each position, the first one at which all the lanes that leave it are together again.
uint32_t *find_reconvergence(const FunctionPlan *function, const Region *region);
