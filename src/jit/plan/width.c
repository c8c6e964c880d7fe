// How many lanes run as one vector. Several registers' worth hide latency and spread the cost of scalar work,
// until they no longer fit. A single lane is best where nearly all the work would be gathers.
// The estimates are rough: they only need to rank the widths.
#include "ir/cost.h"
#include "ir/flow.h"
#include "jit/plan/plan.h"

// Costs are in issue slots, of which a cycle has about three.
typedef struct Machine {
  unsigned lanes, registers; // For 32-bit values.
  double gather, scatter;    // For each lane.
} Machine;

enum { ITERATIONS = 8, MAX_COUNTED_DEPTH = 4, MISPREDICTION = 10, LATENCY = 12, LARGE_KERNEL = 1500 };
static const double scalar_cost = 0.5; // Scalar operations have ports of their own, or fold into an address.
static const double taken_share = 0.6; // Of the lanes at a branch on their data, how many a side gets.

// What one block costs, in the parts that depend differently on the width.
typedef struct Work {
  double times;    // How often a vector runs it.
  double share;    // How many of the vector's lanes are active then.
  double one_lane; // As scalar code.
  double scalar;   // For each run of lanes.
  double vector;   // For each register of lanes.
  double per_lane;
  double far_per_lane; // The same, in global memory.
  double pressure;     // Words that each lane has live, on average.
  double recurrence;   // For a loop's header: the least time that an iteration takes, because it needs the last.
} Work;

// Old code relies on a warp's lanes running in step. It makes the memory through which they talk volatile, or fences
// it.
static bool needs_whole_warps(const IrInst *inst) {
  return ir_has(inst, IR_COLLECTIVE) || inst->op == IR_ACTIVEMASK || inst->op == IR_FENCE ||
         (inst->op == IR_LOAD && inst->order != IR_PLAIN);
}

static const Shape *shape_at(const FunctionPlan *kernel, const IrInst *user, const IrInst *value) {
  return shape_in(kernel, kernel->region_of[user->block->id], value);
}

static bool depends_on_data(const FunctionPlan *kernel, const IrInst *terminator) {
  return terminator->op == IR_BRANCH && shape_at(kernel, terminator, terminator->args[0])->kind == SHAPE_VARYING &&
         (!kernel->is_data_dependent || kernel->is_data_dependent[terminator->args[0]->id]);
}

// In 32-bit words for each lane.
static unsigned vector_words(const FunctionPlan *kernel, const IrInst *inst) {
  const Shape *shape = kernel->shapes[inst->id];
  if (!shape || shape->kind == SHAPE_RUNS || shape->kind == SHAPE_SUMMARY) return 0;
  return shape->kind == SHAPE_VARYING && ir_bits(inst->type) == 64 ? 2 : 1;
}

static void add_work(const FunctionPlan *kernel, Machine machine, const IrInst *inst, Work *work) {
  double elements = (double)max_u64(inst->elements, 1), words = vector_words(kernel, inst);
  work->one_lane += ir_cost(inst) * elements;
  if (!ir_has(inst, IR_ACCESSES)) {
    bool is_vector = words > 0 && !(inst->op == IR_ADD && kernel->shapes[inst->id]->kind == SHAPE_INDEXED);
    *(is_vector ? &work->vector : &work->scalar) += ir_cost(inst) * (is_vector ? words : 1);
    return;
  }
  const Shape *address = shape_at(kernel, inst, inst->args[0]);
  if (inst->op == IR_ATOMIC && !shape_is_uniform(address)) work->per_lane += machine.scatter;
  else if (shape_steady_run(address)) work->scalar += elements;
  else if (address->kind == SHAPE_RUNS || may_be_contiguous(kernel, inst))
    work->vector += elements * (elements > 1 ? 3 : 1.5);
  else
    *(inst->space <= IR_SPACE_GLOBAL ? &work->far_per_lane : &work->per_lane) +=
        inst->op == IR_LOAD ? machine.gather : machine.scatter;
}

static void find_frequencies(const FunctionPlan *kernel, Work *work) {
  bool *ragged = NEW_ARRAY(kernel->plan->arena, bool, kernel->function->loops.count);
  IR_EACH_BLOCK (block, kernel->function)
    for (uint32_t side = 0; depends_on_data(kernel, block->last) && side < 2; side++)
      if (!ir_loop_contains(block->loop, block->successors[side])) ragged[block->loop->id] = true;
  IR_EACH_BLOCK (block, kernel->function) {
    Work *own = &work[block->id];
    own->times = own->share = 1;
    for (const IrLoop *loop = block->loop; loop; loop = loop->parent)
      own->times *= loop->depth <= MAX_COUNTED_DEPTH ? ITERATIONS : 1;
    const IrBlock *above = block->dominator;
    while (above && !ir_loop_contains(above->loop, block)) above = above->dominator;
    if (!above) continue;
    bool is_side = block->predecessors.count == 1 && above == block->dominator &&
                   depends_on_data(kernel, above->last) && above->successors[0]->loop == above->successors[1]->loop;
    own->share =
        work[above->id].share * (is_side || (ir_is_header(block) && ragged[block->loop->id]) ? taken_share : 1);
    if (is_side) work[above->id].one_lane += MISPREDICTION / 2.0;
  }
}

// Values from outside a loop are left out, since reading one from the stack costs next to nothing.
static void find_pressure(const FunctionPlan *kernel, Work *work) {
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
  IR_EACH_BLOCK (block, function) {
    IR_EACH_INST (inst, block) {
      live -= dying[inst->id];
      if (last_use[inst->id] > inst->id) {
        live += vector_words(kernel, inst);
        dying[last_use[inst->id]] += vector_words(kernel, inst);
      }
      work[block->id].pressure += live;
    }
    work[block->id].pressure /= ir_block_size(block);
  }
}

// The longest chain of vector operations from a loop's phis, or from the start of a block outside loops.
// A processor overlaps the end of one such block with the start of the next vector's.
static void find_recurrences(const FunctionPlan *kernel, Work *work) {
  double *depth = NEW_ARRAY(kernel->plan->arena, double, kernel->function->inst_count);
  bool *carried = NEW_ARRAY(kernel->plan->arena, bool, kernel->function->inst_count);
  IR_EACH_BLOCK (block, kernel->function)
    IR_EACH_INST (inst, block) {
      if (!vector_words(kernel, inst)) continue;
      carried[inst->id] = !block->loop || (inst->op == IR_PHI && ir_is_header(block));
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *operand = inst->args[i];
        if (!carried[operand->id] || operand->block->loop != block->loop) continue;
        carried[inst->id] = true;
        depth[inst->id] = depth[operand->id] > depth[inst->id] ? depth[operand->id] : depth[inst->id];
      }
      depth[inst->id] += ir_cost(inst) ? LATENCY / (ir_is_float(inst->type) ? 1.0 : 3.0) : 0;
      Work *own = &work[block->loop ? block->loop->header->id : 0];
      double least = depth[inst->id] / (block->loop ? 1 : 2);
      if (carried[inst->id] && least > own->recurrence) own->recurrence = least;
    }
}

static double cost_for_each_lane(const FunctionPlan *kernel, Machine machine, const Work *work, unsigned width) {
  uint32_t row = kernel->plan->module->block_size[0];
  double registers = width > machine.lanes ? (double)width / machine.lanes : 1;
  double runs = row && row < kernel->plan->threads && row < width ? (double)width / row : 1;
  double crowding = 1 + (double)width / (2 * WARP_SIZE); // Scattered lanes evict each other's cache lines.
  double *slots = NEW_ARRAY(kernel->plan->arena, double, kernel->function->blocks.count), total = 0; // By header.
  IR_EACH_BLOCK (block, kernel->function) {
    const Work *own = &work[block->id];
    double needed = own->pressure * registers,
           spills = needed > machine.registers ? 2 * (1 - machine.registers / needed) : 0;
    slots[block->loop ? block->loop->header->id : 0] +=
        width == 1 ? own->one_lane * own->share
                   : own->scalar * scalar_cost * runs + own->vector * registers * (1 + spills) +
                         (own->per_lane + own->far_per_lane * crowding) * width;
  }
  IR_EACH_BLOCK (block, kernel->function) {
    const Work *own = &work[block->id];
    double least = width == 1 ? own->recurrence * own->share / 4 : own->recurrence; // Short threads overlap each other.
    total += own->times * (slots[block->id] > least ? slots[block->id] : least);
  }
  // The more lanes, the more often they straddle two of whatever the kernel divides its index by.
  IR_EACH_BLOCK (block, kernel->function)
    if (hope_for(kernel, block->first).kind == HOPE_ONE_QUOTIENT && block->first->op <= IR_UDIV)
      return total / width * (1 + width / 8.0);
  return total / width;
}

unsigned choose_width(const Plan *plan) {
  const FunctionPlan *kernel = plan->functions->full;
  const Processor *processor = plan->processor;
  Machine machine = {processor->register_bytes / 4, processor->register_count, processor->gather_cost,
                     processor->scatter_cost};
  if (!ir_enabled(plan->options, IR_OPT_WIDTH)) return WARP_SIZE;
  IR_EACH_BLOCK (block, kernel->function)
    IR_EACH_INST (inst, block)
      if (needs_whole_warps(inst)) return WARP_SIZE;
  Work *work = NEW_ARRAY(plan->arena, Work, kernel->function->blocks.count);
  IR_EACH_BLOCK (block, kernel->function)
    IR_EACH_INST (inst, block) add_work(kernel, machine, inst, &work[block->id]);
  find_frequencies(kernel, work);
  find_pressure(kernel, work);
  find_recurrences(kernel, work);

  // The time to compile grows with the registers in a vector, so a wider one must gain something.
  double gain_needed = kernel->function->inst_count > LARGE_KERNEL ? 1.3 : 1.03;
  uint32_t row = plan->module->block_size[0];
  unsigned best = 1;
  double least = cost_for_each_lane(kernel, machine, work, 1);
  for (unsigned width = machine.lanes; width <= WARP_SIZE && (width / 2 < plan->max_threads || width == machine.lanes);
       width *= 2) {
    // A vector that straddles two rows of the block at no fixed lane has no shapes.
    if (best > 1 && row < plan->threads && !is_power_of_two(row) && row % width && row % best == 0) break;
    double cost = cost_for_each_lane(kernel, machine, work, width);
    if (cost * (best > 1 ? gain_needed : 1) >= least) continue;
    best = width;
    least = cost;
  }
  return best;
}
