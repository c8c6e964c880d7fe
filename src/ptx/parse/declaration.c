// Declarations of registers, variables and parameters.
#include "base/bits.h"
#include "ptx/parse/parser.h"

typedef struct Specifiers {
  PtxSymbol symbol;
  bool managed;
} Specifiers;

PtxSymbol *parse_declare(Parser *parser, PtxSymbol symbol) {
  symbol.scope = parser->scope;
  PtxSymbol *declared = NEW(parser->arena, PtxSymbol);
  *declared = symbol;
  if (text_is(symbol.name, "_")) return declared;
  Map *map = symbol.range ? &parser->scope->ranges : &parser->scope->names;
  void **slot = map_slot(parser->arena, map, symbol.name.at, symbol.name.size);
  if (*slot) MALFORMED_AT(parser, symbol.name, "'%.*s' is already declared", TEXT_ARGUMENTS(symbol.name));
  return *slot = declared;
}

// attributes = (".attribute" "(" attribute ("," attribute)* ")")?
// attribute = ".managed" | ".unified" "(" constant "," constant ")"
bool parse_attributes(Parser *parser) {
  bool managed = false;
  if (!accept_word(parser, ".attribute")) return false;
  parse_punctuation(parser, '(');
  do {
    if (accept_word(parser, ".managed")) {
      managed = true;
      continue;
    }
    if (!accept_word(parser, ".unified")) parse_expected(parser, ".managed or .unified");
    parse_punctuation(parser, '(');
    parse_integer(parser);
    parse_punctuation(parser, ',');
    parse_integer(parser);
    parse_punctuation(parser, ')');
  } while (accept_token(parser, ','));
  parse_punctuation(parser, ')');
  return managed;
}

static uint32_t alignment(Parser *parser) {
  Text where = parser->token.text;
  uint32_t bytes = parse_count(parser);
  if (!is_power_of_two(bytes) || bytes > LIMIT_ALIGNMENT)
    MALFORMED_AT(parser, where, "an alignment must be a power of two, at most %d", LIMIT_ALIGNMENT);
  return bytes;
}

// space = ".reg" | ".global" | ".const" ("[" bank "]")? | ".shared" | ".local" | ".param" | ".tex"
static bool space(Parser *parser, PtxSymbol *symbol) {
  static const IrSpace spaces[] = {IR_SPACE_GENERIC, IR_SPACE_CALL_PARAM, IR_SPACE_GLOBAL, IR_SPACE_CONSTANT,
                                   IR_SPACE_SHARED,  IR_SPACE_LOCAL,      IR_SPACE_GLOBAL};
  int found = text_find(parser->token.text, ".reg .param .global .const .shared .local .tex");
  if (found < 0) return false;
  symbol->kind = at_word(parser, ".reg") ? SYMBOL_REGISTER : at_word(parser, ".tex") ? SYMBOL_OPAQUE : SYMBOL_VARIABLE;
  symbol->space = spaces[found];
  lex_next(&parser->token);
  if (symbol->space == IR_SPACE_CONSTANT && accept_token(parser, '[')) {
    parse_count(parser);
    parse_punctuation(parser, ']');
  }
  return true;
}

// pointer = ".ptr" space? (".align" number)?
// It describes what a parameter points at, so its alignment is not the parameter's.
static bool pointer(Parser *parser) {
  if (!accept_word(parser, ".ptr")) return false;
  space(parser, &(PtxSymbol){0});
  if (accept_word(parser, ".align")) alignment(parser);
  return true;
}

// specifiers = space (".align" number | attributes | pointer | ".v2" | ".v4" | ".v8" | type | opaque-type)+
static bool specifiers(Parser *parser, Specifiers *out) {
  *out = (Specifiers){.symbol.elements = 1};
  PtxSymbol *symbol = &out->symbol;
  if (accept_word(parser, ".align")) symbol->alignment = alignment(parser);
  if (!space(parser, symbol)) {
    if (symbol->alignment) parse_expected(parser, "a state space");
    return false;
  }
  while (parser->token.kind == TOKEN_DOTTED) {
    Text word = parser->token.text;
    int vector = text_find(word, ".v2 .v4 .v8");
    if (accept_word(parser, ".align")) symbol->alignment = alignment(parser);
    else if (at_word(parser, ".attribute")) out->managed |= parse_attributes(parser);
    else if (!pointer(parser)) {
      bool opaque = text_find(word, ".texref .samplerref .surfref") >= 0;
      if (opaque) symbol->kind = SYMBOL_OPAQUE;
      if (vector >= 0) symbol->elements = 2U << vector;
      else if (symbol->type) parse_expected(parser, "a name");
      else if (!(symbol->type = opaque ? PTX_B64 : ptx_type_named(word))) parse_expected(parser, "a type");
      lex_next(&parser->token);
    }
  }
  if (!symbol->type) parse_expected(parser, "a type");
  if (symbol->type == PTX_PRED && symbol->kind != SYMBOL_REGISTER)
    MALFORMED_AT(parser, parser->token.text, "only a register can be a predicate");
  if (symbol->type == PTX_B128 && symbol->elements > 1)
    MALFORMED_AT(parser, parser->token.text, "a vector cannot hold .b128");
  return true;
}

static void set_size(const Parser *parser, PtxSymbol *symbol, const uint64_t *dimensions, unsigned rank) {
  uint64_t size = ptx_types[symbol->type].bits / 8 * symbol->elements;
  if (!symbol->alignment) symbol->alignment = (uint32_t)max_u64(size, 1);
  while (rank--)
    if (__builtin_mul_overflow(size, dimensions[rank], &size) || size > (uint64_t)LIMIT_VARIABLE_TERABYTES << 40)
      MALFORMED_AT(parser, symbol->name, "'%.*s' is too large for Heddle's limit of %d TB",
                   TEXT_ARGUMENTS(symbol->name), LIMIT_VARIABLE_TERABYTES);
  symbol->size = size;
}

// declarator = name ("<" number ">" | ("[" constant? "]")*)
static unsigned declarator(Parser *parser, PtxSymbol *symbol, uint64_t *dimensions) {
  symbol->name = parse_token(parser, TOKEN_NAME, "a name");
  unsigned rank = 0;
  if (symbol->kind == SYMBOL_REGISTER) {
    if (accept_token(parser, '<')) {
      symbol->range = (uint32_t)max_u64(parse_count(parser), 1);
      parse_punctuation(parser, '>');
    }
    parser->registers += max_u64(symbol->range, 1);
    parse_limit(parser, symbol->name, parser->registers, LIMIT_REGISTERS, "registers in a function");
  } else {
    for (; accept_token(parser, '['); parse_punctuation(parser, ']'), rank++) {
      parse_limit(parser, symbol->name, rank + 1, LIMIT_DIMENSIONS, "dimensions");
      bool empty = !rank && parser->token.kind == ']';
      symbol->unsized |= empty;
      dimensions[rank] = empty ? 0 : parse_integer(parser);
    }
  }
  set_size(parser, symbol, dimensions, rank);
  return rank;
}

static bool is_device_variable(const PtxSymbol *symbol) {
  return symbol->kind == SYMBOL_VARIABLE && (symbol->space == IR_SPACE_GLOBAL || symbol->space == IR_SPACE_CONSTANT);
}

// Before PTX 1.4, a kernel declared its parameters in its body.
static bool is_old_parameter(const Parser *parser, const PtxSymbol *symbol) {
  return parser->version < 14 && symbol->space == IR_SPACE_CALL_PARAM && parser->function && parser->function->kernel;
}

// A variable may be declared .extern any number of times, before or after its definition.
static PtxSymbol *declare_variable(Parser *parser, PtxSymbol symbol) {
  PtxSymbol *earlier = map_get(&parser->scope->names, symbol.name.at, symbol.name.size);
  if (earlier && earlier->kind == symbol.kind && earlier->space == symbol.space) {
    if (symbol.linkage == LINKAGE_EXTERN) return earlier;
    if (earlier->linkage == LINKAGE_EXTERN) {
      if (!symbol.linkage) symbol.linkage = LINKAGE_VISIBLE;
      symbol.scope = earlier->scope;
      parse_join(parser, &symbol);
      *earlier = symbol;
      return earlier;
    }
  }
  if (!(symbol.linkage && parse_join(parser, &symbol)) && is_device_variable(&symbol)) {
    const char *name = arena_copy(parser->arena, symbol.name.at, symbol.name.size);
    symbol.position = parser->module->variables.count;
    if (symbol.prevailing) symbol.prevailing->position = symbol.position;
    VEC_PUSH(parser->arena, &parser->module->variables,
             (PtxVariable){name, symbol.space, symbol.size, symbol.alignment, .external = true});
  }
  PtxSymbol *declared = parse_declare(parser, symbol);
  if (is_old_parameter(parser, declared)) {
    declared->space = IR_SPACE_PARAM;
    VEC_PUSH(parser->arena, &parser->function->signature.parameters, declared);
  }
  return declared;
}

static void define_variable(Parser *parser, const PtxSymbol *symbol, PtxVariable defined) {
  bool merges = symbol->linkage == LINKAGE_COMMON && symbol->prevailing->linkage == LINKAGE_COMMON;
  bool prevails = parse_prevail(parser, symbol);
  if (!is_device_variable(symbol)) return;
  PtxVariable *listed = &parser->module->variables.at[symbol->position];
  defined.name = listed->name;
  defined.space = symbol->space;
  defined.size = merges ? max_u64(listed->size, symbol->size) : symbol->size;
  defined.has_linkage = symbol->linkage;
  defined.managed |= listed->managed;
  defined.alignment = (uint32_t)max_u64(listed->alignment, symbol->alignment);
  if (prevails || (merges && defined.initial)) *listed = defined;
  if (merges) listed->size = defined.size;
  listed->alignment = defined.alignment;
}

// variable = declarator ("=" initialiser)?
static void variable(Parser *parser, Specifiers specified) {
  uint64_t dimensions[LIMIT_DIMENSIONS + 1];
  unsigned rank = declarator(parser, &specified.symbol, dimensions);
  bool external = specified.symbol.linkage == LINKAGE_EXTERN;
  PtxSymbol *symbol = declare_variable(parser, specified.symbol);
  PtxVariable defined = {.managed = specified.managed};
  if (accept_token(parser, '=')) {
    if (symbol->kind == SYMBOL_OPAQUE) {
      while (parser->token.kind != ';' && parser->token.kind != TOKEN_END) lex_next(&parser->token);
      return;
    }
    if (!is_device_variable(symbol) || external)
      MALFORMED_AT(parser, specified.symbol.name, "only a .global or .const definition can have an initial value");
    dimensions[rank] = symbol->elements;
    parse_initialiser(parser, symbol, &defined, dimensions, rank + (symbol->elements > 1));
    set_size(parser, symbol, dimensions, rank);
  } else if (specified.symbol.unsized && !external) {
    MALFORMED_AT(parser, specified.symbol.name, "an array needs a size or an initial value, unless it is .extern");
  }
  if (!external) define_variable(parser, symbol, defined);
}

// variables = specifiers variable ("," variable)* ";"
bool parse_variables(Parser *parser, PtxLinkage linkage) {
  Specifiers specified;
  if (!specifiers(parser, &specified)) return false;
  specified.symbol.linkage = linkage;
  do variable(parser, specified);
  while (accept_token(parser, ','));
  parse_punctuation(parser, ';');
  return true;
}

// parameters = ("(" (parameter ("," parameter)*)? ")")?
// parameter = specifiers declarator
PtxSymbols parse_parameters(Parser *parser, bool of_kernel) {
  PtxSymbols parameters = {0};
  if (!accept_token(parser, '(') || accept_token(parser, ')')) return parameters;
  do {
    Specifiers specified;
    uint64_t dimensions[LIMIT_DIMENSIONS];
    if (!at_word(parser, ".param") && (of_kernel || !at_word(parser, ".reg"))) parse_expected(parser, "a parameter");
    parse_limit(parser, parser->token.text, parameters.count + 1, LIMIT_PARAMETERS,
                "parameters. Pass a pointer to them");
    specifiers(parser, &specified);
    declarator(parser, &specified.symbol, dimensions);
    if (of_kernel) specified.symbol.space = IR_SPACE_PARAM;
    VEC_PUSH(parser->arena, &parameters, parse_declare(parser, specified.symbol));
  } while (accept_token(parser, ','));
  parse_punctuation(parser, ')');
  return parameters;
}
