// Turns .loc directives into places.
#include "ptx/lower/lowering.h"

// The IR outlives the module, so it has its own copy of each name. Many may be the tails of one long string, and so
// there is a limit on their sum.
static const char *keep(Lowering *l, const char *string) {
  if (!string) return NULL;
  void **kept = map_slot(&l->scratch, &l->strings, (const void *)&string, sizeof string);
  if (*kept) return *kept;
  size_t size = l->name_bytes < LIMIT_NAME_MEGABYTES << 20 ? strlen(string) : 0;
  l->name_bytes += size;
  return *kept = arena_copy(&l->ir->arena, string, size);
}

static IrPlace *new_place(Lowering *l, PtxPosition position) {
  IrPlace *place = NEW(&l->ir->arena, IrPlace);
  place->line = position.line;
  place->column = position.column;
  place->file = keep(l, map_get(&l->function->syntax->files, &position.file, sizeof position.file));
  place->function = l->builder->function->name;
  return place;
}

static const char *inlined_function(const PtxSyntax *syntax, const PtxLocation *location) {
  const uint32_t *start = map_get(&syntax->string_labels, location->function_label.at, location->function_label.size);
  if (!start || (uint64_t)*start + location->function_offset >= syntax->strings.count) return "?";
  return syntax->strings.at + *start + location->function_offset;
}

bool ptx_find_range(const Lowering *l, DebugRange range, uint32_t *first, uint32_t *end) {
  const PtxStatement *from = map_get(&l->labelled, range.start, strlen(range.start));
  const PtxStatement *to = map_get(&l->labelled, range.end, strlen(range.end));
  if (!from || !to) return false;
  *first = (uint32_t)(from - l->function->statements);
  *end = (uint32_t)(to - l->function->statements);
  return true;
}

bool ptx_claim_range(Lowering *l, DebugRange range, uint32_t *first, uint32_t *end) {
  if (!ptx_find_range(l, range, first, end) || *end < *first || *end - *first > l->range_allowance) return false;
  l->range_allowance -= *end - *first;
  return true;
}

// `call` and `function` are those of the innermost inlined subroutine around `scope`. Inner scopes have the last word.
static void apply_inlining(Lowering *l, const DebugScope *scope, const IrPlace *call, const char *function) {
  if (scope->tag == DW_TAG_inlined_subroutine) {
    IrPlace *inner = new_place(l, (PtxPosition){scope->call.file, scope->call.line, scope->call.column});
    inner->inlined_at = call;
    if (call) inner->function = function;
    call = inner;
    function = keep(l, scope->linkage_name ? scope->linkage_name : scope->name ? scope->name : "?");
    VEC_EACH (range, &scope->ranges) {
      uint32_t first, end;
      if (!ptx_claim_range(l, range, &first, &end)) continue;
      for (const PtxStatement *at = l->function->statements + first; at < l->function->statements + end; at++) {
        if (at->label || !at->locations || l->function->locations[at->locations - 1].function_label.size) continue;
        IrPlace *place = (IrPlace *)l->locations[at->locations - 1];
        place->inlined_at = call;
        place->function = function;
      }
    }
  }
  VEC_EACH (child, &scope->children) apply_inlining(l, child, call, function);
}

// Under -G, only the DWARF says what was inlined where.
static void read_inlining(Lowering *l) {
  Error error;
  const PtxFunction *function = l->function;
  const DebugInfo *info = ptx_debug_info(function, &error);
  const DebugScope *scope = info ? debug_function(info, function->name) : NULL;
  if (!scope) return;
  l->labelled = (Map){0};
  l->range_allowance = 2ULL * LIMIT_DEBUG_NESTING * function->statement_count; // For places, and again for scopes.
  for (const PtxStatement *at = function->statements; at < function->statements + function->statement_count; at++)
    if (at->label) *map_slot(&l->scratch, &l->labelled, at->label->name.at, at->label->name.size) = (void *)at;
  apply_inlining(l, scope, NULL, NULL);
}

// An inlined_at gives only a position. It means the latest .loc with that position, which may be inlined too. Tools
// walk these chains for each instruction, so one that grows too long starts again.
void ptx_prepare_places(Lowering *l) {
  const PtxFunction *function = l->function;
  Map latest = {0}; // From a position to its last location's number, counted from 1.
  uint16_t *depths = NEW_ARRAY(&l->scratch, uint16_t, function->location_count);
  l->locations = (const IrPlace **)NEW_ARRAY(&l->scratch, IrPlace *, function->location_count);
  for (uint32_t i = 0; i < function->location_count; i++) {
    const PtxLocation *location = &function->locations[i];
    IrPlace *place = new_place(l, location->position);
    if (location->function_label.size) {
      uintptr_t call = (uintptr_t)map_get(&latest, &location->inlined_at, sizeof(PtxPosition));
      if (call && depths[call - 1] == LIMIT_DEBUG_NESTING) call = 0;
      depths[i] = call ? depths[call - 1] + 1 : 1;
      place->inlined_at = call ? l->locations[call - 1] : new_place(l, location->inlined_at);
      place->function = keep(l, inlined_function(l->function->syntax, location));
    }
    *map_slot(&l->scratch, &latest, &location->position, sizeof(PtxPosition)) = (void *)((uintptr_t)i + 1);
    l->locations[i] = place;
  }
  if (l->for_checking || l->for_measuring) read_inlining(l);
}

const IrPlace *ptx_place(Lowering *l, const PtxStatement *statement) {
  IrPlace *place = NEW(&l->ir->arena, IrPlace);
  if (statement->locations) *place = *l->locations[statement->locations - 1];
  else place->function = l->builder->function->name;
  place->ptx_line = statement->line;
  if (l->debug) place->scope = l->scopes[statement - l->function->statements];
  return place;
}
