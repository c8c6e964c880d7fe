// Ties a function's DWARF to its IR: the scope of each statement, the start of each line, and each variable's home.
#include "ptx/lower/lowering.h"

static void assign_scopes(Lowering *l, const DebugScope *scope) {
  VEC_EACH (child, &scope->children) {
    if (child->tag == DW_TAG_subprogram) continue;
    uint32_t at, end;
    VEC_EACH (range, &child->ranges)
      if (ptx_claim_range(l, range, &at, &end))
        while (at < end) l->scopes[at++] = child;
    assign_scopes(l, child);
  }
}

void ptx_begin_debugging(Lowering *l) {
  const PtxFunction *function = l->function;
  l->debug = NULL;
  if (!l->for_debugging || !function->location_count || !l->locations[0]->file) return;
  Error error;
  const DebugInfo *info = ptx_debug_info(function, &error);
  l->builder->function->debug = l->debug = NEW(&l->ir->arena, DebugFunction);
  *l->debug = (DebugFunction){.scope = info ? debug_function(info, function->name) : NULL,
                              .files = &function->syntax->files,
                              .start = l->locations[0]};
  l->line = NULL;
  l->scopes = (const DebugScope **)NEW_ARRAY(&l->scratch, DebugScope *, function->statement_count);
  for (uint32_t i = 0; i < function->statement_count; i++) l->scopes[i] = l->debug->scope;
  if (l->debug->scope) assign_scopes(l, l->debug->scope);
}

// The prologue is what has the position of the function itself. It ends at the first cut.
void ptx_mark_line(Lowering *l) {
  const IrPlace *place = l->builder->place, *last = l->line, *start = l->debug->start;
  Text opcode = l->statement->opcode;
  bool leaves = text_find((Text){opcode.at, (uint32_t)min_u64(opcode.size, 3)}, "cal ret exi bra") >= 0;
  if (!place->line || (!last && !leaves && place->line == start->line && place->column == start->column)) return;
  if (last && last->line == place->line && last->file == place->file && last->scope == place->scope) return;
  ir_emit(l->builder, IR_CUT, IR_VOID, 0, NULL);
  l->line = place;
}

// A shared variable that the kernel never mentions has no object.
static void bind_symbol(Lowering *l, DebugBinding *binding, const PtxSymbol *symbol) {
  if (!symbol || symbol->kind != SYMBOL_VARIABLE) return;
  if (symbol->space == IR_SPACE_PARAM) {
    binding->home = DEBUG_HOME_PARAMETERS;
    binding->offset += symbol->position;
  } else if (ir_address_type(symbol->space) == IR_I64) {
    if (l->module->variables.at[symbol->position].external) return;
    binding->home = DEBUG_HOME_SYMBOL;
    binding->symbol = symbol->position;
  } else {
    binding->object = ptx_depot_piece(l, symbol, &binding->offset);
    if (!binding->object) binding->object = ptx_existing_object(l, symbol);
    if (binding->object) binding->home = DEBUG_HOME_OBJECT;
  }
}

static DebugBinding bind_in_memory(Lowering *l, const PtxScope *names, const DebugVariable *variable) {
  DebugBinding binding = {.variable = variable};
  const DebugLocation *at = variable->locations.at;
  if (!variable->locations.count || at->kind != DEBUG_IN_MEMORY || at->piece_offset) return binding;
  binding = (DebugBinding){
      .variable = variable, .offset = at->offset, .indirect = at->indirect, .indirect_offset = at->indirect_offset};
  uint32_t index;
  bind_symbol(l, &binding, ptx_look_up_anywhere(names, at->base, &index));
  return binding;
}

// clang gives no usable location for a struct that is passed by value and never changed.
static void bind_as_passed(Lowering *l, DebugBinding *binding, uint32_t from_last) {
  const PtxSymbols *formals = &l->function->signature.parameters;
  const PtxSymbol *formal = from_last <= formals->count ? formals->at[formals->count - from_last] : NULL;
  const DebugType *type = debug_plain_type(binding->variable->type);
  if (formal && type && type->members.count && formal->size == type->size) bind_symbol(l, binding, formal);
}

static void bind_locals(Lowering *l, const PtxScope *names, const DebugScope *scope) {
  uint32_t parameters = 0;
  VEC_EACH (variable, &scope->variables) parameters += variable->parameter;
  VEC_EACH (variable, &scope->variables) {
    DebugBinding binding = bind_in_memory(l, names, variable);
    if (!binding.home) ptx_house_variable(l, names, &binding);
    if (!binding.home && variable->parameter && scope == l->debug->scope) bind_as_passed(l, &binding, parameters);
    parameters -= variable->parameter;
    VEC_PUSH(&l->ir->arena, &l->debug->locals, binding);
  }
  VEC_EACH (child, &scope->children)
    if (child->tag != DW_TAG_subprogram) bind_locals(l, names, child);
}

// The scope of the function's own registers and variables.
static const PtxScope *body_names(const PtxFunction *function) {
  const PtxScope *outermost = NULL;
  uint32_t least = UINT32_MAX;
  for (uint32_t i = 0; i < function->statement_count; i++) {
    uint32_t depth = 0;
    for (const PtxScope *scope = function->statements[i].scope; scope; scope = scope->outer) depth++;
    if (!depth || depth >= least) continue;
    least = depth;
    outermost = function->statements[i].scope;
  }
  return outermost;
}

void ptx_end_debugging(Lowering *l) {
  const PtxScope *names = l->debug && l->debug->scope ? body_names(l->function) : NULL;
  if (!names) return;
  l->tenancies = (PtxTenancies){0};
  bind_locals(l, names, l->debug->scope);
  ptx_keep_homes(l);
}

void ptx_bind_globals(Lowering *l) {
  Map seen = {0};
  VEC_EACH (function, &l->pending) {
    DebugFunction *debug = (DebugFunction *)ptx_callee(l, function)->debug;
    uintptr_t key = (uintptr_t)function->syntax;
    if (!debug || !debug->scope || map_get(&seen, &key, sizeof key)) continue;
    *map_slot(&l->scratch, &seen, &key, sizeof key) = debug;
    Error error;
    const DebugInfo *info = ptx_debug_info(function, &error);
    VEC_EACH (unit, &info->units)
      VEC_EACH (variable, &unit->variables) {
        DebugBinding binding = bind_in_memory(l, &function->syntax->scope, variable);
        if (binding.home) VEC_PUSH(&l->ir->arena, &debug->globals, binding);
      }
  }
}
