// Runs one group of lanes until it waits, calls, returns, ends, or is no longer the earliest of its warp.
#include <string.h>

#include "builtins/builtins.h"
#include "exec/interruption.h"
#include "interp/values.h"

// The lanes to write so that those in `mask` change and no others that matter do.
SIMD_INLINE uint32_t lanes_to_write(const Frame *frame, uint32_t mask) {
  return mask == frame->lanes ? UINT32_MAX : mask;
}

SIMD_INLINE void write_value(const Activation *activation, Slot slot, IrType type, const void *value) {
  uint32_t mask = slot_area(slot) == AREA_FRAME ? lanes_to_write(activation->frame, activation->mask) : UINT32_MAX;
  value_copy(value_at(activation, slot), value, type, mask);
}

SIMD_INLINE void write_result(const Activation *activation, const Instruction *instruction, const void *value) {
  write_value(activation, instruction->out, instruction->type, value);
}

SIMD_INLINE void thread_index(const Lanes *lanes, unsigned axis, uint32_t *restrict out) {
  const uint32_t *size = lanes->block->launch->block_size;
  uint32_t first = lanes->first_thread, length = size[axis];
  uint32_t stride = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
  if (is_power_of_two(stride) && is_power_of_two(length)) {
    unsigned shift = trailing_zeros(stride);
    ALL_LANES (lane) out[lane] = (first + lane) >> shift & (length - 1);
    return;
  }
  // Ranks are so small that a float quotient truncates to the exact one.
  ALL_LANES (lane) {
    int32_t steps = (int32_t)((float)(int32_t)(first + lane) / (float)stride);
    out[lane] = (uint32_t)steps - (uint32_t)(int32_t)((float)steps / (float)length) * length;
  }
}

static uint32_t uniform_special(const Block *block, IrSpecial special) {
  const Launch *launch = block->launch;
  if (special <= IR_BLOCK_Z) return block->index[special - IR_BLOCK_X];
  if (special <= IR_BLOCK_SIZE_Z) return launch->block_size[special - IR_BLOCK_SIZE_X];
  if (special <= IR_GRID_SIZE_Z) return launch->grid_size[special - IR_GRID_SIZE_X];
  switch (special) {
  case IR_MULTIPROCESSOR: return block->multiprocessor;
  case IR_MULTIPROCESSOR_COUNT: return launch->multiprocessor_count;
  case IR_DYNAMIC_SHARED_BYTES: return launch->dynamic_shared_bytes;
  case IR_WORKSPACE_LOW: return (uint32_t)launch->workspace;
  case IR_WORKSPACE_HIGH: return (uint32_t)(launch->workspace >> 32);
  default: return launch->number;
  }
}

// A special or a parameter never changes, so writing other lanes' too does no harm.
SIMD_INLINE void read_special(const Lanes *lanes, IrSpecial special, uint32_t *restrict out) {
  uint32_t first = lanes->first_thread;
  if (special <= IR_THREAD_Z) thread_index(lanes, special - IR_THREAD_X, out);
  else if (special == IR_THREAD_RANK)
    ALL_LANES (lane) out[lane] = first + lane;
  else value_fill(out, 4, uniform_special(lanes->block, special));
}

SIMD_INLINE void read_parameter(const Activation *activation, const Instruction *instruction) {
  const uint8_t *parameter = activation->warp->lanes.block->launch->parameters + (int32_t)instruction->b;
  WITH_ELEMENT(ir_bytes(instruction->type), {
    Element element;
    program_copy(&element, parameter, sizeof element);
    value_fill(value_at(activation, instruction->out), sizeof element, element);
  });
}

static uint64_t scalar(const Activation *activation, const IrInst *inst) {
  Block *block = activation->warp->lanes.block;
  switch (inst->op) {
  case IR_CLOCK: return block->launch->services->clock(block, inst->mode);
  case IR_SYMBOL: return block->launch->symbols[inst->index];
  case IR_OBJECT: return activation->frame->stack + inst->object->offset;
  default: return activation->mask;
  }
}

// The generic address of a space's first byte.
SIMD_INLINE uint64_t window(const Activation *activation, const Instruction *instruction) {
  IrSpace space = instruction->detail->inst->space;
  if (space == IR_SPACE_PARAM) return (uintptr_t)activation->warp->lanes.block->launch->parameters;
  return space == IR_SPACE_SHARED ? IR_SHARED_WINDOW : IR_LOCAL_WINDOW;
}

SIMD_INLINE void to_generic(uint64_t *restrict out, const BitsI32 *addresses, uint64_t start) {
  ALL_LANES (lane) out[lane] = start + (uint64_t)(int32_t)addresses[lane];
}

SIMD_INLINE void from_generic(BitsI32 *restrict out, const BitsI64 *addresses, uint64_t start) {
  ALL_LANES (lane) out[lane] = (uint32_t)(addresses[lane] - start);
}

SIMD_INLINE void call_builtin(const Activation *activation, const Detail *detail) {
  const IrInst *inst = detail->inst;
  Column columns[IR_MAX_BUILTIN_VALUES], *results = &columns[inst->arg_count];
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (ir_bytes(inst->args[i]->type) == sizeof(uint64_t))
      memcpy(columns[i].u64, value_at(activation, detail->slots[i]), sizeof columns->u64);
    else memcpy(columns[i].u32, value_at(activation, detail->slots[i]), sizeof columns->u32);
  builtins[inst->mode](&(BuiltinCall){&activation->warp->lanes, activation->mask, inst->bits, columns, results});
  for (const IrInst *result = inst->next; result->op == IR_RESULT; result = result->next)
    write_value(activation, detail->slots[inst->arg_count + result->index], result->type, &results[result->index]);
}

void interp_builtin(const Activation *activation, const Detail *detail) { call_builtin(activation, detail); }

SIMD_INLINE void wait(const Activation *activation, const Detail *detail, Group next) {
  Warp *warp = activation->warp;
  const IrInst *inst = detail->inst;
  uint32_t mask = next.mask == warp->alive ? UINT32_MAX : next.mask;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    const BitsI32 *operand = value_at(activation, detail->slots[i]);
    uint32_t votes[WARP_SIZE];
    if (inst->args[i]->type == IR_I1) {
      ALL_LANES (lane) votes[lane] = (uint32_t)lane_fill(lane, *operand) & 1;
      operand = votes;
    }
    value_copy(warp->exchange.operands[i], operand, IR_I32, mask);
  }
  if (inst->op == IR_BARRIER) warp_barrier(warp, next, inst->mode);
  else warp_collective(warp, next, inst->op, inst->mode);
}

static Activation in_frame(Activation activation, Frame *frame) {
  activation.frame = frame;
  activation.bases[AREA_FRAME] = (uintptr_t)frame->values - AREA_FRAME;
  return activation;
}

SIMD_INLINE void call(const Activation *caller, const Detail *detail, Group next) {
  Activation callee = in_frame(*caller, warp_call(caller->warp, next, detail->callee->layout));
  for (uint32_t i = 0; i < detail->inst->arg_count; i++)
    write_value(&callee, detail->callee->parameters[i], detail->inst->args[i]->type,
                value_at(caller, detail->slots[i]));
}

SIMD_INLINE void return_to_caller(const Activation *callee, const Detail *detail) {
  Activation caller = in_frame(*callee, callee->frame->caller);
  const Function *function = caller.frame->function;
  const Detail *site = function->instructions[callee->frame->return_point - 1].detail;
  for (uint32_t i = 0; i < detail->inst->arg_count; i++)
    write_value(&caller, site->slots[site->inst->arg_count + i], detail->inst->args[i]->type,
                value_at(callee, detail->slots[i]));
  warp_return(callee->warp, callee->frame, callee->mask);
}

static void trap(const Activation *activation, IrTrap reason) {
  const Lanes *lanes = &activation->warp->lanes;
  lanes->block->launch->services->fault(lanes->block, (Fault)(FAULT_TRAP + reason),
                                        lanes->first_thread + trailing_zeros(activation->mask));
}

static void report(const Activation *activation, const InterpObserver *observer, const Instruction *instruction) {
  InterpEvent event = {instruction->detail->inst, activation->warp, activation->frame,
                       activation->mask,          activation,       instruction};
  Action action = instruction->action;
  (action == DO_BEFORE  ? observer->before
   : action == DO_AFTER ? observer->after
                        : observer->instead)(observer->context, &event);
}

SIMD_INLINE void evaluate(const Activation *activation, const Instruction *instruction, void *out) {
  instruction->evaluate(out, value_at(activation, instruction->a), value_at(activation, instruction->b),
                        value_at(activation, instruction->c));
}

SIMD_INLINE void transfer(const Activation *activation, const Instruction *instruction) {
  const Lanes *lanes = &activation->warp->lanes;
  uint64_t base = instruction->mode == IR_SPACE_SHARED ? (uintptr_t)lanes->block->shared : 0;
  instruction->transfer(lanes, value_at(activation, instruction->out), value_at(activation, instruction->a),
                        base + (uint64_t)(int32_t)instruction->b, activation->mask);
}

// Returns where the group goes on. If its lanes disagree, those bound for the later point leave it.
SIMD_INLINE uint32_t branch(Activation *activation, const Instruction *instruction) {
  uint32_t mask = activation->mask, taken = *(const BitsI32 *)value_at(activation, instruction->a) & mask;
  if (taken == mask) return instruction->b;
  if (!taken) return instruction->c;
  bool taken_first = instruction->b < instruction->c;
  Group later = {activation->frame, taken_first ? instruction->c : instruction->b, taken_first ? mask ^ taken : taken};
  Warp *warp = activation->warp;
  warp_go(warp, later);
  if (later.point < warp->horizon) warp->horizon = later.point;
  activation->mask ^= later.mask;
  return taken_first ? instruction->b : instruction->c;
}

SIMD_INLINE void step(Warp *warp, Group group) {
  const Function *function = group.frame->function;
  const Instruction *instructions = function->instructions;
  Block *block = warp->lanes.block;
  _Alignas(64) uint8_t temporaries[TEMPORARY_COUNT][MAX_VALUE_BYTES];
  _Alignas(64) uint64_t result[WARP_SIZE];
  Activation self = {.bases = {[AREA_FRAME] = (uintptr_t)group.frame->values - AREA_FRAME,
                               [AREA_TEMPORARY] = (uintptr_t)temporaries - AREA_TEMPORARY,
                               [AREA_CONSTANT] = (uintptr_t)function->code->constants - AREA_CONSTANT},
                     .warp = warp,
                     .frame = group.frame,
                     .mask = group.mask};
  // While the group has all of its frame's lanes, nothing needs a mask.
  Action last_direct = group.mask == group.frame->lanes ? DO_EVALUATE_MASKED : DO_EVALUATE;

#define NEXT ((Group){self.frame, (uint32_t)(next - instructions), self.mask})
  for (const Instruction *next = instructions + group.point;;) {
    const Instruction *instruction = next++;
    if (__builtin_expect(instruction->action <= last_direct, true)) {
      evaluate(&self, instruction, value_at(&self, instruction->out));
      continue;
    }
    block->position = instruction;
    switch ((Action)instruction->action) {
    case DO_EVALUATE:
    case DO_EVALUATE_MASKED:
      evaluate(&self, instruction, result);
      value_copy(value_at(&self, instruction->out), result, instruction->type, self.mask);
      break;
    case DO_MOVE: write_result(&self, instruction, value_at(&self, instruction->a)); break;
    case DO_TRANSFER: transfer(&self, instruction); break;
    case DO_ACCESS: interp_load_or_store(&self, instruction, value_at(&self, instruction->a)); break;
    case DO_ATOMIC: interp_atomic(&self, instruction, value_at(&self, instruction->a)); break;
    case DO_JUMP:
    case DO_BRANCH: {
      interruption_poll(block, warp->lanes.first_thread + trailing_zeros(self.mask));
      uint32_t point = instruction->action == DO_JUMP ? instruction->b : branch(&self, instruction);
      next = instructions + point;
      if (point >= warp->horizon) {
        warp_go(warp, NEXT);
        return;
      }
      if (self.mask != group.mask) last_direct = DO_EVALUATE;
      break;
    }
    case DO_PARAMETER: read_parameter(&self, instruction); break;
    case DO_SPECIAL: read_special(&warp->lanes, instruction->mode, value_at(&self, instruction->out)); break;
    case DO_SCALAR:
      value_fill(result, ir_bytes(instruction->type), scalar(&self, instruction->detail->inst));
      write_result(&self, instruction, result);
      break;
    case DO_TO_GENERIC:
      to_generic(result, value_at(&self, instruction->a), window(&self, instruction));
      write_value(&self, instruction->out, IR_I64, result);
      break;
    case DO_FROM_GENERIC:
      from_generic((BitsI32 *)result, value_at(&self, instruction->a), window(&self, instruction));
      write_value(&self, instruction->out, IR_I32, result);
      break;
    case DO_FENCE: __atomic_thread_fence(__ATOMIC_SEQ_CST); break;
    case DO_BUILTIN: call_builtin(&self, instruction->detail); break;
    case DO_WAIT: wait(&self, instruction->detail, NEXT); return;
    case DO_RECEIVE: write_value(&self, instruction->out, IR_I32, warp->exchange.result); break;
    case DO_YIELD: warp_yield(warp, NEXT); return;
    case DO_STEP_ASIDE: warp_step_aside(warp, NEXT); return;
    case DO_PAUSE:
      if (warp->horizon) break;
      warp_go(warp, NEXT);
      return;
    case DO_CALL: call(&self, instruction->detail, NEXT); return;
    case DO_RETURN: return_to_caller(&self, instruction->detail); return;
    case DO_EXIT: warp_exit(warp, self.frame, self.mask); return;
    case DO_TRAP: trap(&self, instruction->mode); return;
    case DO_BEFORE:
    case DO_AFTER:
      if (!instruction->mode || self.frame->marked) report(&self, &function->code->observer, instruction);
      break;
    case DO_INSTEAD:
      report(&self, &function->code->observer, instruction);
      next++;
      break;
    }
  }
#undef NEXT
}

#define DEFINE_STEP(level, attributes, name)                                                                           \
  attributes static void name##_##level(Warp *warp, Group group) { name(warp, group); }
SIMD_EACH(DEFINE_STEP, step)

WarpStep *interp_step_at(SimdLevel level) {
  static WarpStep *const variants[] = SIMD_VARIANTS(step);
  return variants[level];
}
