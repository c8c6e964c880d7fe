// Finds an instruction's row, runs it under its guard, and checks that it used all that was written.
#include <stdarg.h>
#include <stdio.h>

#include "ptx/lex.h"
#include "ptx/lower/lowering.h"
#include "ptx/opcodes.h"

#define X(family) ptx_##family##_opcodes,
static const PtxOpcode *const families[] = {PTX_FAMILIES(X)};
#undef X

const char *ptx_opcode_at(size_t index) {
  for (size_t i = 0; i < COUNT_OF(families); i++)
    for (const PtxOpcode *row = families[i]; row->name; row++)
      if (!index--) return row->name;
  return NULL;
}

static _Noreturn void report(const Lowering *l, Text where, ErrorKind kind, const char *cause, const char *remedy) {
  const IrPlace *place = l->builder->place;
  char source_line[256] = "";
  if (place && place->file) snprintf(source_line, sizeof source_line, ", at %.200s:%u", place->file, place->line);
  ptx_fail_at(&l->module->syntax->source, where.at, kind, "%s (in kernel %.200s%s)%s", cause, l->kernel->name,
              source_line, remedy);
}

void ptx_malformed(const Lowering *l, Text where, const char *format, ...) {
  char cause[400];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  report(l, where, ERROR_MALFORMED, cause, "");
}

void ptx_unsupported(const Lowering *l, Text what) {
  char cause[256];
  snprintf(cause, sizeof cause, "Heddle does not support '%.*s'", TEXT_ARGUMENTS(what));
  report(l, what, ERROR_UNSUPPORTED, cause, ". Write the kernel without it, or run it on a GPU");
}

void ptx_refuse_instruction(const Lowering *l) { ptx_unsupported(l, l->statement->opcode); }

static void remove_modifier(Lowering *l, uint32_t index) {
  l->modifier_count--;
  memmove(&l->modifiers[index], &l->modifiers[index + 1], (l->modifier_count - index) * sizeof *l->modifiers);
}

int ptx_take_choice(Lowering *l, const char *choices) {
  for (uint32_t i = 0; i < l->modifier_count; i++) {
    int choice = text_find(l->modifiers[i], choices);
    if (choice < 0) continue;
    remove_modifier(l, i);
    return choice;
  }
  return -1;
}

bool ptx_take(Lowering *l, const char *modifier) { return ptx_take_choice(l, modifier) >= 0; }

int ptx_need_choice(Lowering *l, const char *choices) {
  int choice = ptx_take_choice(l, choices);
  if (choice < 0) ptx_refuse_instruction(l);
  return choice;
}

static PtxType first_type(const Lowering *l) {
  PtxType type = PTX_NO_TYPE;
  for (uint32_t i = 0; i < l->modifier_count && !type; i++) type = ptx_type_named(l->modifiers[i]);
  return type;
}

PtxType ptx_need_type(Lowering *l, unsigned types) {
  PtxType type = first_type(l);
  if (!ptx_type_in(type, types)) ptx_refuse_instruction(l);
  ptx_take(l, ptx_types[type].name);
  return type;
}

static const PtxOpcode *decode(Lowering *l) {
  Text opcode = l->statement->opcode;
  Lexer token = lex_from(&l->module->syntax->source, opcode.at);
  Text name = token.text;
  for (l->modifier_count = 0; token.text.at + token.text.size < opcode.at + opcode.size;) {
    if (l->modifier_count == MAX_MODIFIERS) ptx_refuse_instruction(l);
    lex_next(&token);
    l->modifiers[l->modifier_count++] = token.text;
  }
  PtxType type = first_type(l);
  for (size_t i = 0; i < COUNT_OF(families); i++)
    for (const PtxOpcode *row = families[i]; row->name; row++)
      if (*row->name == *name.at && text_is(name, row->name) && (!row->types || ptx_type_in(type, row->types)))
        return row;
  ptx_refuse_instruction(l);
}

void ptx_lower_instruction(Lowering *l, const PtxStatement *statement) {
  IrBuilder *builder = l->builder;
  builder->place = ptx_place(l, statement);
  l->statement = statement;
  if (l->debug) ptx_mark_line(l);
  l->operands_used = 0;
  l->wide_registers = false;
  const PtxOpcode *row = decode(l);
  l->type = row->types ? ptx_need_type(l, row->types) : PTX_NO_TYPE;
  l->variant = row->variant;
  ptx_list_instruction(l);

  IrBlock *after = NULL;
  if (statement->guard && row->variant != VARIANT_READS_GUARD) {
    IrBlock *guarded = ir_add_block(builder->function);
    after = ir_add_block(builder->function);
    ptx_branch_on_guard(l, guarded, after);
    builder->block = guarded;
  }
  row->lower(l);
  if (l->modifier_count) ptx_refuse_instruction(l);
  if (ptx_has_operand(l, l->operands_used))
    ptx_malformed(l, statement->operands[l->operands_used].text, "'%.*s' has too many operands",
                  TEXT_ARGUMENTS(statement->opcode));
  ptx_list_effects(l);
  if (!after) return;
  if (builder->block) ir_jump(builder, after);
  builder->block = after;
}

void ptx_branch_on_guard(Lowering *l, IrBlock *if_runs, IrBlock *if_skipped) {
  PtxOperand guard = *l->statement->guard;
  guard.negated = false;
  IrInst *value = ptx_read(l, &guard, PTX_PRED);
  ptx_list_guard(l, value);
  if (l->statement->guard->negated) ir_branch(l->builder, value, if_skipped, if_runs);
  else ir_branch(l->builder, value, if_runs, if_skipped);
}

void ptx_gather_warp(Lowering *l) {
  ptx_need_choice(l, ".sync");
  ptx_take(l, ".aligned");
  ir_emit(l->builder, IR_SYNCWARP, IR_VOID, 1, (IrInst *[]){ir_int(l->builder, IR_I32, UINT32_MAX)});
}
