// Lowers a kernel, then each function that it turns out to call.
#include "ptx/lower/lowering.h"

typedef struct Checked {
  Arena arena;
  Map keys;
} Checked;

bool ptx_was_checked(Lowering *l, const void *key, size_t size) {
  if (!l->checked) return false;
  void **seen = map_slot(&l->checked->arena, &l->checked->keys, key, size);
  bool was_seen = *seen;
  *seen = l->checked;
  return was_seen;
}

static void hold_to(const Lowering *l, uint64_t count, int limit, const char *what) {
  if (count > (uint64_t)limit)
    fail(ERROR_UNSUPPORTED, "%s: kernel %.200s passes Heddle's limit of %d %s", l->module->origin, l->kernel->name,
         limit, what);
}

void ptx_expand(Lowering *l, uint64_t count) {
  hold_to(l, l->expansion += count, LIMIT_EXPANSION,
          "words passed and targets chosen among. Pass large arguments by pointer, or split the kernel");
}

IrBlock *ptx_label_block(Lowering *l, const PtxSymbol *label) {
  uintptr_t key = (uintptr_t)label;
  void **block = map_slot(&l->scratch, &l->labels, &key, sizeof key);
  if (!*block) *block = ir_add_block(l->builder->function);
  return *block;
}

void ptx_terminate(IrBuilder *builder, IrOp op, unsigned mode) {
  ir_with_mode(ir_emit(builder, op, IR_VOID, 0, NULL), mode);
  builder->block = NULL;
}

static void search(IrBuilder builder, IrInst *value, const PtxCase *cases, uint32_t count, IrBlock *otherwise) {
  uint32_t half = count / 2;
  IrInst *key = ir_int(&builder, value->type, cases[half].key);
  if (count == 1) {
    ir_branch(&builder, ir_icmp(&builder, IR_EQ, value, key), cases->target, otherwise);
    return;
  }
  IrBuilder below = builder, above = builder;
  below.block = ir_add_block(builder.function);
  above.block = ir_add_block(builder.function);
  ir_branch(&builder, ir_icmp(&builder, IR_ULT, value, key), below.block, above.block);
  search(below, value, cases, half, otherwise);
  search(above, value, cases + half, count - half, otherwise);
}

void ptx_switch(IrBuilder *builder, IrInst *value, const PtxCase *cases, uint32_t count, IrTrap otherwise) {
  if (count) {
    IrBlock *trap = ir_add_block(builder->function);
    search(*builder, value, cases, count, trap);
    builder->block = trap;
  }
  ptx_terminate(builder, IR_TRAP, otherwise);
}

static void refuse_demoted(const Lowering *l, Text opcode) {
  if (memmem(opcode.at, opcode.size, ".f64", 4))
    ptx_fail_at(&l->function->syntax->source, opcode.at, ERROR_UNSUPPORTED,
                "Heddle does not support doubles under map_f64_to_f32. Compile for sm_13 or later");
}

static void lower_function(Lowering *l, const PtxFunction *function) {
  IrFunction *lowered = ptx_callee(l, function);
  IrBuilder *builder = l->builder;
  *builder = (IrBuilder){.function = lowered, .block = lowered->blocks.at[0]};
  const PtxModule *home = l->kernel->definition->syntax->module;
  l->function = function;
  l->module = function->syntax->module;
  l->first_symbol = l->module == home ? 0 : home->variables.count + l->module->first_lent_variable;
  l->registers = l->objects = l->labels = (Map){0};
  if (function->unsupported.size) ptx_unsupported(l, function->unsupported);
  hold_to(l, l->instructions += function->statement_count, LIMIT_INSTRUCTIONS, "instructions. Split the kernel");
  ptx_prepare_places(l);
  ptx_begin_listing(l);
  ptx_split_depot(l);
  ptx_begin_debugging(l);
  if (!function->kernel) ptx_receive_arguments(l);

  for (uint32_t i = 0; i < function->statement_count; i++) {
    const PtxStatement *statement = &function->statements[i];
    if (statement->label) {
      IrBlock *block = ptx_label_block(l, statement->label);
      if (l->debug) builder->place = NULL; // The last statement may be of another path.
      if (builder->block) ir_jump(builder, block);
      builder->block = block;
      ptx_list_label(l, statement->label);
    } else {
      if (!builder->block) builder->block = ir_add_block(lowered);
      if (function->syntax->demotes_doubles) refuse_demoted(l, statement->opcode);
      ptx_lower_instruction(l, statement);
    }
  }
  if (builder->block) ptx_return(l);
  ptx_end_debugging(l);
  ptx_end_listing(l);
}

static void lower_kernel(void *argument) {
  Lowering *l = argument;
  ptx_callee(l, l->kernel->definition);
  // The queue is in the order of the shortest chains of calls, and the next depth starts at `deeper`.
  uint32_t depth = 0, deeper = 1;
  VEC_EACH (function, &l->pending) {
    if (function_index == deeper) {
      hold_to(l, ++depth, LIMIT_CALL_DEPTH, "nested calls. Use a loop");
      deeper = l->pending.count;
    }
    if (!ptx_was_checked(l, &(uintptr_t){(uintptr_t)function}, sizeof(uintptr_t))) lower_function(l, function);
  }
  if (l->for_debugging) ptx_bind_globals(l);
}

static IrModule *lower(Lowering lowering, Error *error) {
  IrBuilder builder = {0};
  lowering.ir = ir_module_create();
  lowering.builder = &builder;
  bool done =
      lowering.ir ? attempt(error, lower_kernel, &lowering) : error_set(error, ERROR_NO_MEMORY, "out of memory");
  arena_release(&lowering.scratch);
  if (done) return lowering.ir;
  ir_module_destroy(lowering.ir);
  return NULL;
}

IrModule *ptx_lower(const PtxModule *module, const PtxKernel *kernel, Error *error) {
  return lower((Lowering){.module = module, .kernel = kernel}, error);
}

bool ptx_check(const PtxModule *module, Error *error) {
  Checked checked = {0};
  bool sound = true;
  for (uint32_t i = 0; sound && i < module->kernels.count; i++) {
    IrModule *ir = lower((Lowering){.module = module, .kernel = &module->kernels.at[i], .checked = &checked}, error);
    sound = ir || (error->kind != ERROR_MALFORMED && error->kind != ERROR_NO_MEMORY);
    ir_module_destroy(ir);
  }
  arena_release(&checked.arena);
  return sound;
}

IrModule *ptx_lower_for_checking(const PtxModule *module, const PtxKernel *kernel, Error *error) {
  return lower((Lowering){.module = module, .kernel = kernel, .for_checking = true}, error);
}

IrModule *ptx_lower_for_debugging(const PtxModule *module, const PtxKernel *kernel, Error *error) {
  return lower((Lowering){.module = module, .kernel = kernel, .for_checking = true, .for_debugging = true}, error);
}

IrModule *ptx_lower_for_measuring(const PtxModule *module, const PtxKernel *kernel, Error *error) {
  return lower((Lowering){.module = module, .kernel = kernel, .for_measuring = true}, error);
}
