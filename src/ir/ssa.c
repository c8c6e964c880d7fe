// Pruned SSA construction: phis go on the iterated dominance frontier, where the variable is live.
#include "ir/ssa.h"

#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

typedef struct Variable {
  IrBlocks writers;
  IrBlocks readers; // Blocks that read it before they write it.
  IrInst *current, *initial;
} Variable;

// Each field holds the number, from 1, of the last variable that it was true of.
typedef struct Marks {
  uint32_t writes, live, queued;
} Marks;

typedef struct Overwritten {
  Variable *variable;
  IrInst *value;
  const IrBlock *by;
} Overwritten;

typedef struct Builder {
  IrFunction *function;
  Arena *scratch;
  Variable *variables;
  IrBlocks *frontiers;
  Marks *marks;
  IrBlocks work;
  uint32_t first_phi; // Phis with this id or a later one are new, and hold their variable in `index`.
  VEC(Overwritten) overwritten;
} Builder;

static void add_once(Arena *scratch, IrBlocks *blocks, IrBlock *block) {
  if (!blocks->count || VEC_LAST(blocks) != block) VEC_PUSH(scratch, blocks, block);
}

static void find_accesses(Builder *builder) {
  IR_EACH_BLOCK (block, builder->function)
    IR_EACH_INST (inst, block) {
      if (inst->op != IR_GET && inst->op != IR_SET) continue;
      Variable *variable = &builder->variables[inst->index];
      if (variable->writers.count && VEC_LAST(&variable->writers) == block) continue;
      add_once(builder->scratch, inst->op == IR_SET ? &variable->writers : &variable->readers, block);
    }
}

static void find_frontiers(Builder *builder) {
  IR_EACH_BLOCK (block, builder->function)
    VEC_EACH (predecessor, &block->predecessors)
      for (IrBlock *runner = predecessor; runner != block->dominator; runner = runner->dominator) {
        IrBlocks *frontier = &builder->frontiers[runner->id];
        if (frontier->count && VEC_LAST(frontier) == block) break;
        VEC_PUSH(builder->scratch, frontier, block);
      }
}

static bool has_one_dominating_writer(const Variable *variable) {
  if (variable->writers.count != 1) return false;
  VEC_EACH (reader, &variable->readers)
    if (reader == variable->writers.at[0] || !ir_dominates(variable->writers.at[0], reader)) return false;
  return true;
}

// No write reaches a block before this one, so none of those needs a phi.
static uint32_t first_block_written(const Variable *variable) {
  const IrBlock *first = variable->writers.at[0];
  for (const IrLoop *loop = first->loop; loop; loop = loop->parent) first = loop->header;
  return first->id;
}

static void mark_live_blocks(Builder *builder, const Variable *variable, uint32_t mark) {
  uint32_t first = first_block_written(variable);
  VEC_EACH (writer, &variable->writers) builder->marks[writer->id].writes = mark;
  VEC_EACH (reader, &variable->readers) VEC_PUSH(builder->scratch, &builder->work, reader);
  while (builder->work.count) {
    IrBlock *block = VEC_POP(&builder->work);
    if (block->id < first || builder->marks[block->id].live == mark) continue;
    builder->marks[block->id].live = mark;
    VEC_EACH (predecessor, &block->predecessors)
      if (builder->marks[predecessor->id].writes != mark) VEC_PUSH(builder->scratch, &builder->work, predecessor);
  }
}

static void add_phis(Builder *builder, uint32_t variable, const IrBlocks *blocks) {
  VEC_EACH (block, blocks) {
    Marks *marks = &builder->marks[block->id];
    if (marks->live != variable + 1 || marks->queued == variable + 1) continue;
    marks->queued = variable + 1;
    ir_add_phi(builder->function, block, builder->function->variables.at[variable])->index = variable;
    VEC_PUSH(builder->scratch, &builder->work, block);
  }
}

// With `exits`, a variable that is written in a loop also gets a phi wherever it is live on leaving it.
static void place_phis(Builder *builder, uint32_t index, const IrBlocks *exits) {
  const Variable *variable = &builder->variables[index];
  if (!variable->readers.count || !variable->writers.count || (!exits && has_one_dominating_writer(variable))) return;
  mark_live_blocks(builder, variable, index + 1);
  VEC_EACH (writer, &variable->writers) VEC_PUSH(builder->scratch, &builder->work, writer);
  while (builder->work.count) {
    IrBlock *block = VEC_POP(&builder->work);
    add_phis(builder, index, &builder->frontiers[block->id]);
    if (exits && block->loop) add_phis(builder, index, &exits[block->loop->id]);
  }
}

static IrInst *read_variable(const Builder *builder, uint64_t index) {
  Variable *variable = &builder->variables[index];
  IrType type = builder->function->variables.at[index];
  if (variable->current) return variable->current;
  if (!builder->function->module->for_checking) return ir_const(builder->function, type, 0);
  if (!variable->initial) {
    IrBuilder entry = ir_builder_at_entry(builder->function);
    variable->initial = ir_emit(&entry, IR_UNSET, type, 0, NULL);
  }
  return variable->initial;
}

static void write_variable(Builder *builder, const IrInst *writer, IrInst *value) {
  Variable *variable = &builder->variables[writer->index];
  VEC_PUSH(builder->scratch, &builder->overwritten, (Overwritten){variable, variable->current, writer->block});
  variable->current = value;
}

static void rename_block(Builder *builder, IrBlock *block) {
  while (builder->overwritten.count && !ir_dominates(VEC_LAST(&builder->overwritten).by, block)) {
    Overwritten old = VEC_POP(&builder->overwritten);
    old.variable->current = old.value;
  }
  IR_EACH_INST (inst, block) {
    if (inst->op == IR_PHI && inst->id >= builder->first_phi) write_variable(builder, inst, inst);
    if (inst->op == IR_GET) ir_replace(inst, read_variable(builder, inst->index));
    if (inst->op != IR_SET) continue;
    write_variable(builder, inst, inst->args[0]);
    ir_remove(inst);
  }
  for (uint32_t i = 0; i < block->successor_count; i++) {
    uint32_t edge = ir_predecessor_index(block->successors[i], block);
    IR_EACH_PHI (phi, block->successors[i])
      if (phi->id >= builder->first_phi) phi->args[edge] = read_variable(builder, phi->index);
  }
}

static void build(IrFunction *function, const IrBlocks *exits) {
  if (!function->variables.count) return;
  Arena *scratch = &function->module->scratch;
  Builder builder = {
      .function = function,
      .scratch = scratch,
      .variables = NEW_ARRAY(scratch, Variable, function->variables.count),
      .frontiers = NEW_ARRAY(scratch, IrBlocks, function->blocks.count),
      .marks = NEW_ARRAY(scratch, Marks, function->blocks.count),
      .first_phi = function->inst_count,
  };
  find_accesses(&builder);
  find_frontiers(&builder);
  for (uint32_t i = 0; i < function->variables.count; i++) place_phis(&builder, i, exits);
  IrBlock **preorder = ir_dominator_preorder(function);
  for (uint32_t i = 0; i < function->blocks.count; i++) rename_block(&builder, preorder[i]);
  ir_apply_replacements(function);
  function->variables.count = 0;
  ir_renumber(function);
}

void ir_build_ssa(IrFunction *function) { build(function, NULL); }

// A set goes after the phis of a block, and after all the results of one operation.
static IrInst *place_for_set(const IrInst *value) {
  IrInst *next = value->next;
  while (next->op == IR_PHI || next->op == IR_RESULT || next->op == IR_ARGUMENT) next = next->next;
  return next;
}

void ir_demote_values(IrFunction *function, IrEscapes *escapes, const void *context) {
  uint32_t original_count = function->inst_count;
  uint32_t *variable_after = NEW_ARRAY(&function->module->scratch, uint32_t, original_count);
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      for (uint32_t i = 0; inst->id < original_count && i < inst->arg_count; i++) {
        IrInst *value = inst->args[i];
        IrBlock *user = ir_use_block(inst, i);
        if (value->op == IR_CONST || !escapes(value, user, context)) continue;
        if (!variable_after[value->id]) {
          variable_after[value->id] = ir_add_variable(function, value->type) + 1;
          IrBuilder builder = ir_builder_before(function, place_for_set(value));
          ir_set(&builder, variable_after[value->id] - 1, value);
        }
        IrBuilder builder = ir_builder_before(function, inst->op == IR_PHI ? user->last : inst);
        inst->args[i] = ir_get(&builder, variable_after[value->id] - 1);
      }
}

static bool leaves_loop(const IrInst *value, const IrBlock *user, const void *context) {
  (void)context;
  return !ir_loop_contains(value->block->loop, user);
}

void ir_close_loops(IrFunction *function) {
  ir_demote_values(function, leaves_loop, NULL);
  build(function, ir_loop_exits(function));
}
