// A function's body: blocks, labels, instructions and their operands.
#include "ptx/parse/parser.h"

static PtxOperand operand(Parser *parser);
static void block(Parser *parser);

static bool at_name(const Parser *parser) { return parser->token.kind == TOKEN_NAME && !at_word(parser, "WARP_SZ"); }

// Moves the operands from `first` on out of the parser's list, and into `group`.
static PtxOperand gather(Parser *parser, PtxOperand group, uint32_t first) {
  group.count = parser->operands.count - first;
  if (group.count)
    group.elements = memcpy(NEW_ARRAY(parser->arena, PtxOperand, group.count), parser->operands.at + first,
                            group.count * sizeof(PtxOperand));
  parser->operands.count = first;
  return group;
}

static void push(Parser *parser, PtxOperand element) {
  parse_limit(parser, element.text, parser->operands.count + 1, LIMIT_OPERANDS, "operands");
  VEC_PUSH(&parser->scratch, &parser->operands, element);
}

// group = (element ("," element)*)? closer
static PtxOperand group(Parser *parser, PtxOperandKind kind, PtxOperand (*element)(Parser *), char closer) {
  PtxOperand result = {.kind = (uint8_t)kind, .text = parser->token.text};
  uint32_t first = parser->operands.count;
  parse_descend(parser);
  if (parser->token.kind != closer) {
    do push(parser, element(parser));
    while (accept_token(parser, ','));
  }
  parse_punctuation(parser, closer);
  parse_ascend(parser);
  return gather(parser, result, first);
}

static PtxOperand wrap(Parser *parser, PtxOperandKind kind, Text text, PtxOperand inner) {
  push(parser, inner);
  return gather(parser, (PtxOperand){.kind = (uint8_t)kind, .text = text}, parser->operands.count - 1);
}

// name-operand = name selector?
static PtxOperand name_operand(Parser *parser) {
  PtxOperand result = {.kind = OPERAND_NAME, .text = parse_token(parser, TOKEN_NAME, "a name")};
  if (text_is(result.text, "_")) result.kind = OPERAND_SINK;
  if (parser->token.kind == TOKEN_DOTTED) {
    int component = text_find(parser->token.text, ".x .y .z .w .r .g .b .a");
    if (component < 0) result = wrap(parser, OPERAND_PART, parser->token.text, result);
    else result.component = (uint8_t)(component % 4 + 1);
    lex_next(&parser->token);
  }
  return result;
}

// reference = (name-operand | "generic" "(" name-operand ")") ("[" constant "]" | ("+" | "-") constant)?
PtxOperand parse_reference(Parser *parser) {
  PtxOperand result = name_operand(parser);
  if (text_is(result.text, "generic") && accept_token(parser, '(')) {
    result = name_operand(parser);
    result.generic = true;
    parse_punctuation(parser, ')');
  }
  if (accept_token(parser, '[')) {
    result.indexed = true;
    result.constant.bits = parse_integer(parser);
    parse_punctuation(parser, ']');
  } else if (parser->token.kind == '+' || parser->token.kind == '-') {
    result.constant.bits = parse_integer(parser);
  }
  const PtxSymbol *symbol = map_get(&parser->syntax->scope.names, result.text.at, result.text.size);
  if (symbol && symbol->kind == SYMBOL_FUNCTION) symbol->function->address_taken = true;
  return result;
}

// term = ("!" | "-")? reference | constant | "{" group "}" | "[" group "]" ".unified"?
static PtxOperand term(Parser *parser) {
  if (at_name(parser)) return parse_reference(parser);
  if (accept_token(parser, '{')) return group(parser, OPERAND_VECTOR, operand, '}');
  if (accept_token(parser, '[')) {
    PtxOperand address = group(parser, OPERAND_ADDRESS, operand, ']');
    accept_word(parser, ".unified");
    return address;
  }
  Lexer start = parser->token;
  if ((accept_token(parser, '!') || accept_token(parser, '-')) && at_name(parser)) {
    PtxOperand result = name_operand(parser);
    if (start.kind == '-') return wrap(parser, OPERAND_MINUS, start.text, result);
    result.negated = true;
    return result;
  }
  parser->token = start;
  return (PtxOperand){.kind = OPERAND_CONSTANT, .text = start.text, .constant = parse_constant(parser)};
}

// operand = term ("|" term)?
static PtxOperand operand(Parser *parser) {
  PtxOperand result = term(parser);
  if (!accept_token(parser, '|')) return result;
  uint32_t first = parser->operands.count;
  push(parser, result);
  push(parser, term(parser));
  return gather(parser, (PtxOperand){.kind = OPERAND_PAIR, .text = result.text}, first);
}

// call-operand = "(" group ")" | name-operand
static PtxOperand call_operand(Parser *parser) {
  return accept_token(parser, '(') ? group(parser, OPERAND_LIST, operand, ')') : name_operand(parser);
}

// prototype = parameters "_" parameters function-directives ";"
static PtxSignature *prototype(Parser *parser) {
  PtxSignature *signature = NEW(parser->arena, PtxSignature);
  PtxScope *outer = parser->scope;
  parser->scope = NEW(parser->arena, PtxScope);
  signature->results = parse_parameters(parser, false);
  if (!accept_word(parser, "_")) parse_expected(parser, "'_'");
  signature->parameters = parse_parameters(parser, false);
  parser->scope = outer;
  parse_function_directives(parser, &(PtxFunction){0}, &(PtxKernel){0});
  parse_punctuation(parser, ';');
  return signature;
}

// label = name ":" (".callprototype" prototype | (".branchtargets" | ".calltargets") group ";")?
static void label(Parser *parser, Text name) {
  PtxSymbol *symbol = parse_declare(parser, (PtxSymbol){.name = name, .kind = SYMBOL_LABEL});
  if (accept_word(parser, ".callprototype")) {
    symbol->kind = SYMBOL_PROTOTYPE;
    symbol->prototype = prototype(parser);
  } else if (accept_word(parser, ".branchtargets") || accept_word(parser, ".calltargets")) {
    PtxOperand targets = group(parser, OPERAND_LIST, parse_reference, ';');
    symbol->kind = SYMBOL_TARGETS;
    symbol->targets = arena_copy(parser->arena, &targets, sizeof targets);
  } else {
    VEC_PUSH(&parser->scratch, &parser->statements, (PtxStatement){.label = symbol});
  }
}

// instruction = ("@" "!"? name)? name modifier* group ";"
static void instruction_or_label(Parser *parser) {
  PtxStatement statement = {.scope = parser->scope, .locations = parser->locations.count};
  if (accept_token(parser, '@')) {
    PtxOperand *guard = NEW(parser->arena, PtxOperand);
    guard->negated = accept_token(parser, '!');
    guard->text = parse_token(parser, TOKEN_NAME, "a predicate");
    statement.guard = guard;
  }
  statement.line = parser->token.line;
  Text name = parse_token(parser, TOKEN_NAME, "an instruction"), last = name;
  if (!statement.guard && accept_token(parser, ':')) {
    label(parser, name);
    return;
  }
  for (; parser->token.kind == TOKEN_DOTTED; lex_next(&parser->token)) last = parser->token.text;
  statement.opcode = (Text){name.at, (uint32_t)(last.at - name.at) + last.size};
  PtxOperand operands = group(parser, OPERAND_LIST, text_is(name, "call") ? call_operand : operand, ';');
  statement.operands = operands.elements;
  statement.operand_count = operands.count;
  statement.unused_bytes = parser->unused_bytes;
  parser->unused_bytes = 0;
  VEC_PUSH(&parser->scratch, &parser->statements, statement);
}

// statement = block | label | instruction | location | pragma | file | ".extern"? variables | ";"
static void statement(Parser *parser) {
  if (parser->token.kind == '{') block(parser);
  else if (parser->token.kind == TOKEN_NAME || parser->token.kind == '@') instruction_or_label(parser);
  else if (!parse_location(parser) && !parse_pragma(parser) && !parse_file(parser) && !accept_token(parser, ';') &&
           !parse_variables(parser, accept_word(parser, ".extern")))
    parse_expected(parser, "an instruction, a declaration or '}'");
}

// block = "{" statement* "}"
static void block(Parser *parser) {
  PtxScope *outer = parser->scope;
  parse_descend(parser);
  parse_punctuation(parser, '{');
  parser->scope = NEW(parser->arena, PtxScope);
  parser->scope->outer = outer;
  while (!accept_token(parser, '}')) {
    statement(parser);
    parse_limit(parser, parser->token.text, parser->statements.count, LIMIT_INSTRUCTIONS,
                "instructions. Split the kernel");
  }
  parser->scope = outer;
  parse_ascend(parser);
}

void parse_body(Parser *parser, PtxFunction *function) {
  parser->statements.count = parser->locations.count = parser->unused_bytes = 0;
  block(parser);
  function->statement_count = parser->statements.count;
  function->statements =
      arena_copy(parser->arena, parser->statements.at, parser->statements.count * sizeof(PtxStatement));
  function->location_count = parser->locations.count;
  function->locations = arena_copy(parser->arena, parser->locations.at, parser->locations.count * sizeof(PtxLocation));
}
