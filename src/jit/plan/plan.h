// Everything that the JIT decides about a kernel before it emits code. None of it involves LLVM.
//
// Each function is cut into regions at the places where a thread may have to wait for others. A region has one
// entry, and a vector of lanes runs it from there to the end without a pause.
#pragma once
#include <stdio.h>

#include "jit/plan/shape.h"
#include "jit/processor.h"

// In operations: a function of this size is compiled in parts of about that one.
enum { LONG_FUNCTION_SIZE = 2000, PART_SIZE = 800 };

enum { DEEP_NEST = 64 }; // Of branches at which lanes may part.

typedef enum Form {
  FORM_STRUCTURED, // The whole block goes from region to region together, in a loop over its vectors.
  FORM_WARPS,      // Resumable. A warp's lanes stay together, so values keep their shapes.
  FORM_LANES,      // Resumable. In some regions a warp may be split.
} Form;

// Blocks are known here by their position in `blocks`. The position after the last is the region's end.
// A block that leads to another region does nothing else, and no other block of its region leads there.
typedef struct Region {
  uint32_t id;
  IrBlocks blocks;
  // Some of a warp's lanes may run it while others are elsewhere. Its warp operations suspend, and its values are kept
  // for each lane if they outlive it.
  bool is_split;
} Region;

typedef struct FunctionPlan {
  struct Plan *plan;
  IrFunction *function;
  // Masked code follows the general plan, and so do values between regions. Code for a full vector follows
  // another, which differs only in its shapes. The two may be the same.
  struct FunctionPlan *general, *full;
  VEC(Region *) regions; // In scheduling order.
  Region **region_of;    // By block id, as is `position_of`.
  uint32_t *position_of;
  bool *is_converged;            // By block id: whether a region could end here without needing a more general form.
  bool *loop_is_cut;             // By loop id: whether it spans regions.
  const IrBlocks *loop_exits;    // By loop id.
  const Shape **shapes;          // By operation id, as are the rest.
  bool *must_vary;               // NULL, or values that are to be given no better shape.
  const bool *is_data_dependent; // In a full vector's plan: whether its lanes differ by what they loaded.
  bool *is_guarded;              // Whether a full vector may have a hope for it. If so it starts a block.
  uint32_t *last_read;           // The id of the operation after which it is dead.
  bool *is_used;
  bool *outlives_block;
  bool *outlives_region;
  const IrInst **home; // The value whose storage it uses between regions: itself, or a phi that it flows into.
} FunctionPlan;

typedef struct Plan {
  IrModule *module; // A specialised copy.
  Arena *arena;
  IrOptions options;
  const Processor *processor;
  JitSpecialisation specialisation;
  Form form;
  unsigned width;
  uint32_t threads; // In a block, or 0 for any number.
  uint32_t max_threads;
  unsigned generic_windows;      // See `ir_generic_windows`.
  bool loses_threads;            // Whether some threads may exit while others go on to another region.
  bool loses_lanes;              // The same, within one warp.
  uint32_t most_waiting;         // At how many blocks a vector's lanes may be waiting at once, up to a few DEEP_NESTs.
  Map waiting;                   // The warp operations that suspend.
  VEC(const IrInst *) unsettled; // Those that should, and do not yet.
  ShapeTable table;
  FunctionPlan *functions;
} Plan;

// The caller destroys `plan->module`, even on failure.
void plan_kernel(Plan *plan, const JitRequest *request, const Processor *processor);
void plan_print(FILE *out, const Plan *plan);

// The steps of `plan_kernel`, one file each.
void specialise(Plan *plan);
unsigned choose_width(const Plan *plan);
void cut_regions(FunctionPlan *plan, uint32_t max_copied_size);
void start_block_at(IrFunction *function, IrInst *inst); // The block is then reached by one jump alone.
void renumber_regions(FunctionPlan *plan);               // After blocks have been split.
void recompute_in_regions(FunctionPlan *plan);
void find_homes(FunctionPlan *function);

void find_hopes(FunctionPlan *function);
bool *find_data_dependent(const FunctionPlan *function);

typedef enum HopeKind {
  HOPE_NONE,
  HOPE_OPERAND,      // A minimum, a maximum or a select gives one and the same operand in every lane.
  HOPE_NONNEGATIVE,  // A sign bit is clear.
  HOPE_ONE_QUOTIENT, // A division gives one quotient in each run.
} HopeKind;

typedef struct Hope {
  HopeKind kind;
  unsigned operand;
  const Shape *shape; // The result's, if the hope holds.
} Hope;

Hope hope_for(const FunctionPlan *function, const IrInst *inst);

// Whether code for a full vector can go on at `meeting`, after masked code has run blocks from `first` on.
bool can_take_back(const FunctionPlan *function, const Region *region, uint32_t first, uint32_t meeting);

// These return whether they changed the function, whose plan is then out of date.
bool combine_accesses(FunctionPlan *function);
bool divide_long_regions(FunctionPlan *function);

// Whether the lanes of a varying address are likely to be next to each other, as they are for a clamped index.
bool may_be_contiguous(const FunctionPlan *function, const IrInst *access);

// Whether lane n is sure to be at 4-byte element n ^ m of some array, as in a sorting network.
bool is_butterfly(const FunctionPlan *function, const IrInst *access);

// How many bytes further the same access probably is in the next block, or 0.
int64_t step_between_blocks(const IrInst *access);

// When a structured region need not run for any more of a block's vectors.
typedef struct Idling {
  bool throughout;      // After the first.
  const IrBlock *after; // After a full vector goes from the region's first block to this one.
} Idling;

Idling find_idling(const FunctionPlan *function, const Region *region);

// The lanes for which a condition holds in any full vector that it divides, or 0 if that is not known.
uint32_t lanes_taking_branch(const FunctionPlan *function, const IrInst *condition);

// Whether LLVM's optimisers would take time out of all proportion to the kernel's size.
bool is_unwieldy(const Plan *plan);

// The form and the width, in words.
const char *plan_summary(const Plan *plan);

// Finds the shapes. Returns the fastest form that is right for the function, which may need other regions.
Form analyse_divergence(FunctionPlan *function);

// Notes that a warp's lanes may leave the region at different times or places, and whether some may exit in it without
// the rest. Returns whether that split any more.
bool split_after(FunctionPlan *function, Region *region, bool some_exit);

// Whether all of a block's threads wait there.
bool is_block_barrier(const Plan *plan, const IrInst *inst);

// Whether lanes pause before this operation. If so it is the first of its region, and its operands are read
// at the end of the region before.
bool suspends(const Plan *plan, const IrInst *inst);

// The block at whose end, or in which, operand `index` of `inst` is read.
IrBlock *reading_block(const Plan *plan, const IrInst *inst, uint32_t index);

static inline bool starts_region(const FunctionPlan *function, const IrBlock *block) {
  return !function->position_of[block->id];
}

static inline bool is_kept_by_lanes(const FunctionPlan *function, const IrInst *value) {
  return function->region_of[value->block->id]->is_split;
}

static inline bool leaves_region(const FunctionPlan *function, const IrBlock *block) {
  return block->successor_count == 1 && starts_region(function, block->successors[0]);
}

// The shape of `value` as `region` sees it.
const Shape *shape_in(const FunctionPlan *function, const Region *region, const IrInst *value);
