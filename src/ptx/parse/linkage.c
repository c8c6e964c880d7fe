// Names that texts share. Each is resolved as it is declared, so a variable's index and a function's pointer are final
// from their first mention, and initial values need no second pass.
#include "ptx/parse/parser.h"

static _Noreturn void conflict(Parser *parser, const PtxSymbol *symbol, const char *complaint, const char *remedy) {
  PtxLine other = ptx_line_at(&parser->module->syntax->source, symbol->prevailing->name.at);
  MALFORMED_AT(parser, symbol->name, "'%s' %s at %s:%u. %s", text_demangle(&parser->scratch, symbol->name), complaint,
               other.source->origin, other.number, remedy);
}

bool parse_join(Parser *parser, PtxSymbol *symbol) {
  void **slot = map_slot(&parser->scratch, &parser->prevailing, symbol->name.at, symbol->name.size);
  PtxSymbol *known = symbol->prevailing = *slot;
  if (!known) {
    *slot = symbol->prevailing = arena_copy(parser->arena, symbol, sizeof *symbol);
    symbol->prevailing->linkage = LINKAGE_EXTERN;
    return false;
  }
  if (known->kind != symbol->kind || known->space != symbol->space)
    conflict(parser, symbol, "is declared as another kind of thing, or in another state space,",
             "Make the declarations agree");
  symbol->position = known->position;
  if (known->kind == SYMBOL_FUNCTION) symbol->function = known->function;
  return true;
}

bool parse_prevail(Parser *parser, const PtxSymbol *symbol) {
  PtxSymbol *known = symbol->prevailing;
  if (!known) return true;
  if (known->linkage == LINKAGE_VISIBLE && symbol->linkage == LINKAGE_VISIBLE)
    conflict(parser, symbol, "is already defined", "Keep one definition, or make them static or inline");
  if (symbol->linkage <= known->linkage) return false;
  *known = *symbol;
  return true;
}
