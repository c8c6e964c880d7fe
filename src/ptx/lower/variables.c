// What the source calls an object, for the checker's reports.
#include "base/names.h"
#include "ptx/lower/lowering.h"

// Checking goes on without DWARF that cannot be read.
DebugVariables ptx_variables_at(Lowering *l, const PtxSymbol *symbol) {
  Error error;
  const DebugInfo *info = ptx_debug_info(l->function, &error);
  if (!info) return (DebugVariables){0};
  return debug_variables_at(info, arena_copy(&l->scratch, symbol->name.at, symbol->name.size));
}

void ptx_describe_object(Lowering *l, IrObject *object, const DebugVariable *variable) {
  const DebugType *element = debug_element_type(variable->type);
  object->variable =
      variable->name ? arena_format(&l->ir->arena, "%.*s", DEBUG_SHOWN_NAME_BYTES, variable->name) : NULL;
  if (!element || !element->size || element->size >= IR_WINDOW_BYTES) return;
  object->element_name = debug_type_name(&l->ir->arena, element);
  object->element_bytes = (uint32_t)element->size;
}

void ptx_describe_shared(Lowering *l, IrObject *object, const PtxSymbol *symbol) {
  DebugVariables variables = ptx_variables_at(l, symbol);
  if (variables.count) ptx_describe_object(l, object, variables.at[0]);
  if (object->variable) return;
  // A function's name comes first in that of its array, and may be so long that the rest is cut off.
  ReadableName name = readable_name(object->name);
  if (strlen(name.text) == sizeof name.text - 1) return;
  const char *last = name.text;
  int depth = 0;
  for (const char *at = name.text; *at; at++) {
    depth += (*at == '<') - (*at == '>');
    if (at[0] == ':' && at[1] == ':' && (depth <= 0 || !strchr(at, '>'))) last = at + 2;
  }
  object->variable = arena_format(&l->ir->arena, "%s", last);
}
