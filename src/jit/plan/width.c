// How many lanes run as one vector. Several registers' worth hide latency and spread the cost of scalar work,
// until they no longer fit. A single lane is best where nearly all the work would be gathers.
#include <stdlib.h>

#include "ir/cost.h"
#include "ir/flow.h"
#include "jit/plan/plan.h"

// Costs are in issue slots, of which a cycle has about three.
typedef struct Machine {
  unsigned lanes, registers; // For 32-bit values.
  double gather, scatter;    // For each lane.
} Machine;

static const Machine machines[] = {
    [JIT_CPU_AVX512] = {16, 32, 2.5, 4},
    [JIT_CPU_AVX2] = {8, 16, 5, 5},
    [JIT_CPU_BASELINE] = {4, 16, 5, 5},
};

enum { ITERATIONS = 16, MAX_COUNTED_DEPTH = 4, MISPREDICTION = 12, LARGE_KERNEL = 1000 };

// Old code relies on a warp's lanes running in step, and marks the memory through which they talk as volatile.
static bool needs_whole_warps(const IrInst *inst) {
  return ir_has(inst, IR_COLLECTIVE) || inst->op == IR_ACTIVEMASK || (inst->op == IR_LOAD && inst->order != IR_PLAIN);
}

static double frequency(const IrBlock *block) {
  double times = 1;
  for (unsigned depth = block->loop ? block->loop->depth : 0, i = 0; i < depth && i < MAX_COUNTED_DEPTH; i++)
    times *= ITERATIONS;
  return times;
}

static const Shape *shape_at(const FunctionPlan *kernel, const IrInst *user, const IrInst *value) {
  return shape_in(kernel, kernel->region_of[user->block->id], value);
}

static bool depends_on_data(const FunctionPlan *kernel, const IrInst *terminator) {
  return terminator->op == IR_BRANCH && shape_at(kernel, terminator, terminator->args[0])->kind == SHAPE_VARYING;
}

// By loop id: whether lanes leave it, or a loop around it, at times that their data decide.
static bool *find_ragged_loops(const FunctionPlan *kernel) {
  bool *ragged = NEW_ARRAY(kernel->plan->arena, bool, kernel->function->loops.count);
  IR_EACH_BLOCK (block, kernel->function)
    for (uint32_t side = 0; depends_on_data(kernel, block->last) && side < 2; side++)
      for (const IrLoop *loop = block->loop; !ir_loop_contains(loop, block->successors[side]); loop = loop->parent)
        ragged[loop->id] = true;
  VEC_EACH (loop, &kernel->function->loops) ragged[loop->id] |= loop->parent && ragged[loop->parent->id];
  return ragged;
}

// In 32-bit words for each lane.
static unsigned vector_words(const FunctionPlan *kernel, const IrInst *inst) {
  const Shape *shape = kernel->shapes[inst->id];
  if (!shape || shape->kind == SHAPE_RUNS || shape->kind == SHAPE_SUMMARY) return 0;
  return shape->kind == SHAPE_VARYING && ir_bits(inst->type) == 64 ? 2 : 1;
}

static double cost_per_lane(const FunctionPlan *kernel, Machine machine, const IrInst *inst) {
  double scalar = 1.0 / WARP_SIZE;
  if (!ir_has(inst, IR_ACCESSES)) {
    bool is_vector =
        vector_words(kernel, inst) && !(inst->op == IR_ADD && kernel->shapes[inst->id]->kind == SHAPE_INDEXED);
    return ir_cost(inst) * (is_vector ? (double)vector_words(kernel, inst) / machine.lanes : scalar);
  }
  const Shape *address = shape_at(kernel, inst, inst->args[0]);
  if (shape_is_uniform(address) && inst->op != IR_ATOMIC) return scalar;
  if (address->kind == SHAPE_RUNS && inst->op != IR_ATOMIC) return 2.0 * max_u64(inst->elements, 1) / machine.lanes;
  return inst->op == IR_LOAD ? machine.gather : machine.scatter;
}

static bool prefers_scalars(const FunctionPlan *kernel, Machine machine) {
  const bool *ragged = find_ragged_loops(kernel);
  double as_vectors = 0, as_scalars = 0;
  IR_EACH_BLOCK (block, kernel->function) {
    double times = frequency(block), busy_share = block->loop && ragged[block->loop->id] ? 0.6 : 1;
    IR_EACH_INST (inst, block) {
      as_vectors += times / busy_share * cost_per_lane(kernel, machine, inst);
      as_scalars += times * ir_cost(inst) * (double)max_u64(inst->elements, 1);
    }
    bool leaves_loop = block->successor_count == 2 && block->successors[0]->loop != block->successors[1]->loop;
    if (depends_on_data(kernel, block->last) && !leaves_loop) as_scalars += times * MISPREDICTION;
  }
  return as_scalars < as_vectors;
}

// How many words each lane has live, on average over time. Values from outside a loop are left out, since
// reading one from the stack costs next to nothing.
static double mean_pressure(const FunctionPlan *kernel) {
  const IrFunction *function = kernel->function;
  uint32_t *last_use = NEW_ARRAY(kernel->plan->arena, uint32_t, function->inst_count);
  unsigned *dying = NEW_ARRAY(kernel->plan->arena, unsigned, function->inst_count), live = 0;
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *value = inst->args[i];
        const IrBlock *reader = reading_block(kernel->plan, inst, i);
        if (value->block && value->block->loop == reader->loop &&
            kernel->region_of[value->block->id] == kernel->region_of[reader->id])
          last_use[value->id] = (uint32_t)max_u64(last_use[value->id],
                                                  reader == block && inst->op != IR_PHI ? inst->id : reader->last->id);
      }
  double total = 0, time = 0;
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      live -= dying[inst->id];
      if (last_use[inst->id] > inst->id) {
        live += vector_words(kernel, inst);
        dying[last_use[inst->id]] += vector_words(kernel, inst);
      }
      total += frequency(block) * live;
      time += frequency(block);
    }
  return total / time;
}

unsigned choose_width(const Plan *plan) {
  const FunctionPlan *kernel = plan->functions;
  Machine machine = machines[plan->cpu];
  if (!ir_enabled(plan->options, IR_OPT_WIDTH)) return WARP_SIZE;
  IR_EACH_BLOCK (block, kernel->function)
    IR_EACH_INST (inst, block)
      if (needs_whole_warps(inst)) return WARP_SIZE;
  if (getenv("W")) return atoi(getenv("W"));
  if (prefers_scalars(kernel, machine)) return 1;

  // The time to compile grows with the number of registers in a vector, and a large kernel has work enough
  // of its own to hide latency.
  unsigned width = kernel->function->inst_count > LARGE_KERNEL ? machine.lanes : WARP_SIZE;
  double pressure = mean_pressure(kernel);
  while (width > machine.lanes && pressure * width / machine.lanes > 2 * machine.registers) width /= 2;
  // A vector that straddles two rows of the block loses its shapes.
  uint32_t row = plan->module->block_size[0];
  while (row < plan->threads && row % machine.lanes == 0 && !is_power_of_two(row) && row % width) width /= 2;
  while (width / 2 >= plan->max_threads) width /= 2;
  return width;
}
