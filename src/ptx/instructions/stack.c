// alloca takes from one area at the start of the thread's local memory, so frames keep their fixed sizes.
//
// The area's first word says where the running function's allocations begin, and the function counts its own bytes in
// a register. It moves the word past them for the length of each call, so returning frees them at no cost.
#include "ir/edit.h"
#include "ptx/instructions/memory.h"

enum { AREA_BYTES = 64 << 10, HEADER_BYTES = 16, LEAST_ALIGNMENT = 8 };

static const PtxSymbol own_bytes = {.kind = SYMBOL_REGISTER, .type = PTX_U32, .elements = 1};

static uint32_t own_bytes_variable(Lowering *l) {
  IrFunction *function = l->builder->function;
  uint32_t fresh = function->variables.count, variable = ptx_register(l, &own_bytes, 0, 0);
  if (variable != fresh) return variable;
  IrBuilder entry = ir_builder_at_entry(function);
  ir_set(&entry, variable, ir_int(&entry, IR_I32, 0));
  return variable;
}

static IrInst *area(const Lowering *l, IrBuilder *b) {
  return l->for_debugging ? ir_special(b, (IrSpecial)IR_LOCAL_START) : ir_int(b, IR_I32, 0);
}

static IrInst *in_area(const Lowering *l, IrBuilder *b, uint32_t offset) {
  return l->for_debugging ? ir_binary_int(b, IR_ADD, area(l, b), offset) : ir_int(b, IR_I32, offset);
}

static void write_base(const Lowering *l, IrBuilder *b, IrInst *base) {
  ir_store(b, IR_SPACE_LOCAL, area(l, b), 0, 1, &base);
}

static void add_area(Lowering *l) {
  if (l->has_alloca_area) return;
  l->has_alloca_area = true;
  IrFunction *kernel = ir_kernel(l->ir);
  ir_add_object(
      kernel,
      (IrObject){.name = "alloca", .space = IR_SPACE_LOCAL, .size = AREA_BYTES, .alignment = 1, .dynamic = true});
  IrBlock *entry = kernel->blocks.at[0];
  IrBuilder start = {.function = kernel, .block = entry, .before = entry->first};
  write_base(l, &start, in_area(l, &start, HEADER_BYTES));
}

static IrInst *read_base(Lowering *l) {
  IrInst *base;
  add_area(l);
  ir_load(l->builder, IR_SPACE_LOCAL, area(l, l->builder), 0, IR_I32, 1, &base);
  return base;
}

static IrInst *top(Lowering *l, IrInst *base) {
  return ir_binary(l->builder, IR_ADD, base, ir_get(l->builder, own_bytes_variable(l)));
}

static void set_top(Lowering *l, IrInst *base, IrInst *address) {
  IrBuilder *b = l->builder;
  ir_set(b, own_bytes_variable(l), ir_binary(b, IR_SUB, ir_resize(b, IR_I32, address, false), base));
}

static void give_address(Lowering *l, IrInst *address) {
  ptx_result(l, ir_resize(l->builder, ptx_types[l->type].ir, address, false));
}

void ptx_lower_alloca(Lowering *l) {
  IrBuilder *b = l->builder;
  uint64_t alignment = max_u64(ptx_has_operand(l, 2) ? ptx_immediate(l, 2) : 0, LEAST_ALIGNMENT);
  if (!is_power_of_two(alignment) || alignment >= IR_WINDOW_BYTES)
    ptx_malformed(l, ptx_operand(l, 2)->text, "expected a power of two, up to 2^23");
  IrInst *size = ir_resize(b, IR_I32, ir_binary_int(b, IR_UMIN, ptx_source(l, 1), AREA_BYTES), false),
         *base = read_base(l);
  IrInst *start = ir_binary_int(b, IR_AND, ir_binary_int(b, IR_ADD, top(l, base), alignment - 1), -alignment);
  IrInst *end = ir_binary(b, IR_ADD, start, size);
  IrBlock *fits = ir_add_block(b->function), *overflows = ir_add_block(b->function);
  ir_branch(b, ir_icmp(b, IR_ULE, end, in_area(l, b, AREA_BYTES)), fits, overflows);
  b->block = overflows;
  ptx_terminate(b, IR_TRAP, IR_TRAP_STACK_OVERFLOW);
  b->block = fits;
  set_top(l, base, end);
  give_address(l, start);
}

void ptx_lower_stacksave(Lowering *l) { give_address(l, top(l, read_base(l))); }

void ptx_lower_stackrestore(Lowering *l) {
  IrInst *base = read_base(l);
  set_top(l, base, ptx_source(l, 0));
}

// The answer is kept among the function's objects, under a key that none of them has.
static bool allocates(Lowering *l) {
  static bool answers[] = {false, true};
  uintptr_t key = (uintptr_t)&own_bytes;
  bool **known = (bool **)map_slot(&l->scratch, &l->objects, &key, sizeof key);
  if (!*known) {
    bool found = false;
    for (uint32_t i = 0; i < l->function->statement_count && !found; i++) {
      Text opcode = l->function->statements[i].opcode;
      found = text_is(opcode, "alloca.u32") || text_is(opcode, "alloca.u64");
    }
    *known = &answers[found];
  }
  return **known;
}

void ptx_call_above_allocations(Lowering *l) {
  IrInst *base = allocates(l) ? read_base(l) : NULL;
  if (base) write_base(l, l->builder, top(l, base));
  ptx_call(l);
  if (base && l->builder->block) write_base(l, l->builder, base);
}
