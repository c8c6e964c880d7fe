// Turns a plan into LLVM IR. One emitter serves every form; a form adds how regions are entered and left.
//
// A block of the IR may be emitted several times, so values pass between blocks in variables, and LLVM builds
// the phis. Nothing emitted is ever poison or undefined, in inactive lanes either.
#pragma once
#include "jit/emit/llvm.h"
#include "jit/plan/plan.h"

enum { MAX_PARTS = MAX_RUNS * (1 + MAX_WRAPS) };
enum { SCRATCH_LANES = 3, SCRATCH_COLUMNS, SCRATCH_COUNT };

// What `parts` holds follows from the shape:
//   runs      for each run, its first lane's value, then the i32 that each wrap had there; nothing if known
//   indexed   the base, then the indices
//   summary   the vector, then whether it is surely all true, then whether surely all false
//   varying   the vector
typedef struct Value {
  const Shape *shape;
  IrType type;
  Ref parts[MAX_PARTS];
  Ref vector; // Once it has been needed.
} Value;

// Kinds of memory that never overlap.
typedef enum Memory {
  MEMORY_ANY,
  MEMORY_GLOBAL,
  MEMORY_SHARED,
  MEMORY_LOCAL,
  MEMORY_FRAME,
  MEMORY_CONSTANT,
  MEMORY_POSITION,
  MEMORY_COUNT
} Memory;

typedef struct Emitter Emitter;

typedef struct FormHooks {
  // Where part `part` of a value is kept between regions, for the current lanes.
  Ref (*home)(Emitter *e, const IrInst *value, unsigned part, Type type);
  // Ends a block that leads to another region, exits or returns.
  void (*leave)(Emitter *e, const IrBlock *block);
  // Emits an operation that suspends, an argument, or a call's result.
  void (*resume)(Emitter *e, const IrInst *inst);
  // Hears that a full vector takes a branch's edge. May be NULL.
  void (*follow)(Emitter *e, const IrBlock *from, const IrBlock *to);
} FormHooks;

typedef struct SlowPaths {
  VEC(Ref) described; // A constant SlowPath for each.
  Map numbers;
} SlowPaths;

struct Emitter {
  Code *code;
  Plan *plan;
  const FormHooks *hooks;
  const FunctionPlan *function;
  const Region *region;
  unsigned width;
  struct Slot *slots; // By operation id.
  uint32_t era;       // Values that were fetched in an earlier one may not dominate the current point.
  Ref mask;           // The active lanes, of which there is at least one, or NULL if all are.

  const IrPlace *place;  // Of the current operation.
  SlowPaths *slow_paths; // NULL unless they are counted.
  bool notes_places;

  // Set by `emit_context`:
  Ref block, launch, parameters, shared;
  Ref scratch[SCRATCH_COUNT];
  // Set by the form:
  Ref first_thread, local, stack;
};

// kernel.c
void emit_kernel(Code *code, Plan *plan, const JitRequest *request);
void emit_context(Emitter *e, Ref block);

// Reads a field that does not change while a block runs.
Ref read_field(Emitter *e, Type type, Ref pointer, size_t offset);
Ref in_memory(Emitter *e, Ref access, Memory memory);

// slow.c
void count_slow_path(Emitter *e, const char *what);
Ref constant_text(Code *code, const char *text);

// places.c. The last two are for the start and the end of each block.
void note_place(Emitter *e, const IrBlock *block);
void note_loop_left(Emitter *e, const IrBlock *block);
void note_loop_entered(Emitter *e, const IrBlock *block);

// structured.c and resumable.c each return their form's field of a CompiledKernel.
Ref emit_structured(Emitter start);
Ref emit_resumable(Emitter start);

// control.c. `bits` is the i32 mask of the lanes that enter, never 0, or NULL for all.
void emit_region(Emitter *e, const Region *region, Ref bits);

// operations.c
void emit_operation(Emitter *e, const IrInst *inst);

// arithmetic.c: an IR_EVALUATES operation on scalars, or on vectors.
Ref emit_arithmetic(Emitter *e, const IrInst *inst, const Ref *operands);
Ref emit_flush(Code *code, Ref value);
LLVMIntPredicate int_predicate(IrIntCondition condition);

// summary.c
Value emit_summary(Emitter *e, const IrInst *inst);
void summarise(Emitter *e, Value *condition, Ref *all, Ref *none);

void summarise_comparison(Emitter *e, IrIntCondition condition, const Value *stepped, const Value *bound, Ref *all,
                          Ref *none);

// guard.c: whether the hope for `inst` holds, or NULL if there is none.
Ref test_hope(Emitter *e, const IrInst *inst);

// memory.c and atomic.c
void emit_access(Emitter *e, const IrInst *inst);
void emit_atomic(Emitter *e, const IrInst *inst);
void emit_fence(Emitter *e, IrOrder order);

// collective.c
void emit_collective(Emitter *e, const IrInst *inst);
Ref collective_result(Emitter *e, const IrInst *inst);

// Permutes each register of a mask or of a vector of 4-byte elements by one register of indices.
Ref permute_each_register(Code *code, Ref values, Ref indices);

// lanes.c
Ref active_mask(Emitter *e);
Ref active_bits(Emitter *e);
Ref first_active_lane(Emitter *e);
Ref last_active_lane(Emitter *e);

// `pointer`, or one that can safely be read around if none of the `run` lanes from `leader` is active.
Ref unless_idle(Emitter *e, Ref pointer, unsigned leader, unsigned run);
Ref lane_numbers(Emitter *e);
Ref vote_bits(Emitter *e, Ref votes);

// Takes `updated` in the active lanes and `old` in the rest.
Ref blend(Emitter *e, Ref updated, Ref old);

// Stores the active lanes' elements to a vector in the frame that nothing else is writing.
void store_column(Emitter *e, Ref pointer, Ref vector);

// A pointer to a Lanes that describes the current vector.
Ref lanes_struct(Emitter *e);

// Scratch areas each hold IR_MAX_ELEMENTS 64-bit values for each lane, within one operation. SCRATCH_COLUMNS holds a
// builtin's.
Ref scratch(Emitter *e, unsigned index);
Ref spill(Emitter *e, unsigned index, Ref vector);
Ref spill_widened(Emitter *e, Ref pointer, Ref vector);
Ref reload_narrowed(Emitter *e, Ref pointer, IrType type);

// A loop over the active lanes, lowest first. Its body may be emitted several times, to unroll it.
typedef struct LaneLoop {
  Ref lane; // An i64.
  Ref state;
  Label top;
  unsigned copies_left;
} LaneLoop;

LaneLoop begin_lanes(Emitter *e);
void next_lane(Emitter *e, LaneLoop *loop);
#define EMIT_EACH_LANE(e, loop) for (LaneLoop loop = begin_lanes(e); (loop).copies_left; next_lane(e, &(loop)))

// values.c
Type scalar_type(Emitter *e, IrType type);
Type vector_type(Emitter *e, IrType type);
unsigned part_count(const Shape *shape);
Type part_type(Emitter *e, const Value *value, unsigned part);
Ref as_vector(Emitter *e, Value *value);

// The value in one lane, for a shape of runs.
Ref in_lane(Emitter *e, const Value *value, unsigned lane);

// How far `lane`, whose step in the wrap is `step`, is from where its own step alone would put it.
Ref wrap_error(Emitter *e, const Value *value, unsigned wrap, unsigned lane, Ref step);
Ref never_wraps(Emitter *e, const Value *value);

// Copies to `to`, from `count` on, those of `from`'s wraps that matter to the run of `to` that starts at `lane`.
unsigned inherit_wraps(Emitter *e, Value *to, unsigned lane, const Value *from, unsigned count);
Ref *run_parts(Value *value, unsigned lane);

// `shape` is at least as general as the value's.
Value reshape(Emitter *e, Value *value, const Shape *shape);

// storage.c
void begin_values(Emitter *e, const FunctionPlan *function);
Value *value_of(Emitter *e, const IrInst *inst);
static inline Ref vector_of(Emitter *e, const IrInst *inst) { return as_vector(e, value_of(e, inst)); }
static inline Ref scalar_of(Emitter *e, const IrInst *inst) { return in_lane(e, value_of(e, inst), 0); }
static inline const Shape *shape_of(Emitter *e, const IrInst *inst) { return shape_in(e->function, e->region, inst); }
void define(Emitter *e, const IrInst *inst, Value value);
void define_scalar(Emitter *e, const IrInst *inst, Ref scalar);
void define_vector(Emitter *e, const IrInst *inst, Ref vector);

// Gives the phis of `to` their values for the active lanes. `joins` says that other lanes may have theirs already.
void pass_phis(Emitter *e, const IrBlock *from, const IrBlock *to, bool joins);
void take_phis(Emitter *e, const IrBlock *block);
void clear_phis(Emitter *e, const IrBlock *block);

// Where full code leaves for masked code, gives the values that are live there their general shapes. The place is
// the end of `block`, and masked code reads nothing that is dead by the operation `first`.
void generalise(Emitter *e, const IrBlock *block, const IrInst *first);

// Runs once for the whole block, before its vectors enter the region. For the structured form only.
void take_block_phis(Emitter *e, const Region *region);
