// Scopes and their variables.
#include <string.h>

#include "debuginfo/reader.h"

static const char *linkage_name(const Reader *reader, const Entry *entry) {
  const char *name = entry_text(reader, entry, DW_AT_MIPS_linkage_name);
  return name ? name : entry_text(reader, entry, DW_AT_linkage_name);
}

static void index_variable(const Reader *reader, const DebugVariable *variable, const char *symbol) {
  debug_spend(reader->allowance, strlen(symbol));
  DebugVariables **list = (DebugVariables **)map_slot(reader->arena, &reader->info->symbols, symbol, strlen(symbol));
  if (!*list) *list = NEW(reader->arena, DebugVariables);
  if (!(*list)->count || VEC_LAST(*list) != variable) VEC_PUSH(reader->arena, *list, variable);
}

static void add_variable(Reader *reader, DebugScope *scope, const Entry *entry) {
  DebugVariable *variable = NEW(reader->arena, DebugVariable);
  *variable = (DebugVariable){.name = entry_text(reader, entry, DW_AT_name),
                              .linkage_name = linkage_name(reader, entry),
                              .type = types_named_by(reader, entry, DW_AT_type),
                              .scope = scope,
                              .position = entry_position(reader, entry),
                              .space = (DebugSpace)entry_number(reader, entry, DW_AT_address_class),
                              .parameter = entry->tag == DW_TAG_formal_parameter,
                              .artificial = entry_number(reader, entry, DW_AT_artificial)};
  locations_read(reader, entry, variable);
  VEC_PUSH(reader->arena, &scope->variables, variable);
  VEC_EACH (location, &variable->locations)
    if (location.kind == DEBUG_IN_MEMORY) index_variable(reader, variable, location.base);
}

static DebugScope *add_scope(Reader *reader, DebugScope *parent, const Entry *entry) {
  DebugScope *scope = NEW(reader->arena, DebugScope);
  *scope = (DebugScope){.tag = entry->tag,
                        .name = entry_text(reader, entry, DW_AT_name),
                        .qualifier = entry_qualifier(reader, entry),
                        .linkage_name = linkage_name(reader, entry),
                        .producer = parent ? parent->producer : entry_text(reader, entry, DW_AT_producer),
                        .type = types_named_by(reader, entry, DW_AT_type),
                        .position = entry_position(reader, entry),
                        .call = {(uint32_t)entry_number(reader, entry, DW_AT_call_file),
                                 (uint32_t)entry_number(reader, entry, DW_AT_call_line),
                                 (uint32_t)entry_number(reader, entry, DW_AT_call_column)},
                        .parent = parent};
  locations_read_ranges(reader, entry, scope);
  VEC_PUSH(reader->arena, parent ? &parent->children : &reader->info->units, scope);
  const char *name = scope->linkage_name ? scope->linkage_name : scope->name;
  if (scope->tag != DW_TAG_subprogram || !name) return scope;
  debug_spend(reader->allowance, strlen(name));
  *map_slot(reader->arena, &reader->info->functions, name, strlen(name)) = scope;
  return scope;
}

// Namespaces, classes and functions without code are no scopes, but may hold static variables and functions with code.
static void read_children(Reader *reader, DebugScope *scope, const Entry *owner, bool is_scope) {
  ENTRY_EACH_CHILD (entry, owner) {
    bool has_code = entry_own(entry, DW_AT_low_pc) || entry_own(entry, DW_AT_ranges);
    bool is_inner = entry->tag == DW_TAG_lexical_block || entry->tag == DW_TAG_inlined_subroutine;
    if (entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter) {
      if (is_scope || entry_own(entry, DW_AT_location)) add_variable(reader, scope, entry);
    } else if (is_inner ? is_scope : entry->tag == DW_TAG_subprogram && has_code) {
      read_children(reader, add_scope(reader, scope, entry), entry, true);
    } else {
      read_children(reader, scope, entry, false);
    }
  }
}

const DebugInfo *debug_read(Arena *arena, Arena *scratch, const DebugSection sections[DEBUG_SECTION_COUNT]) {
  // Names point into these copies, since each may be used many times. A copy ends in a NUL.
  DebugSection kept[DEBUG_SECTION_COUNT];
  for (int i = 0; i < DEBUG_SECTION_COUNT; i++) {
    kept[i] = sections[i];
    if (i == DEBUG_INFO || i == DEBUG_STRINGS)
      kept[i].bytes.at = arena_copy(arena, kept[i].bytes.at, kept[i].bytes.count);
  }
  uint64_t allowance = debug_allowance(sections, DEBUG_SECTION_COUNT);
  Reader reader = {
      .arena = arena, .scratch = scratch, .sections = kept, .allowance = &allowance, .info = NEW(arena, DebugInfo)};
  entries_read(&reader);
  VEC_EACH (unit, &reader.units) read_children(&reader, add_scope(&reader, NULL, unit), unit, true);
  types_finish(&reader);
  return reader.info;
}

const DebugScope *debug_function(const DebugInfo *info, const char *name) {
  return map_get(&info->functions, name, strlen(name));
}

DebugVariables debug_variables_at(const DebugInfo *info, const char *symbol) {
  const DebugVariables *variables = map_get(&info->symbols, symbol, strlen(symbol));
  return variables ? *variables : (DebugVariables){0};
}
