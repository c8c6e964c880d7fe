// What the parser's files share. Each rule is a function, with its grammar as its comment. Errors `fail`.
#pragma once
#include "base/input_limits.h"
#include "ptx/lex.h"
#include "ptx/syntax.h"

typedef struct Parser {
  Lexer token;
  PtxModule *module;
  PtxSyntax *syntax; // The current text's.
  Arena *arena;      // The module's.
  PtxScope *scope;
  unsigned version;         // The current text's.
  PtxFunction *function;    // Whose body this is.
  bool states_address_bits; // The current text does.
  unsigned address_bits;    // What it states, or else what its code has shown so far, or 0.
  unsigned depth;
  uint64_t registers;     // That the current function has declared.
  uint64_t initial_bytes; // Of the module's variables so far.
  uint32_t unused_bytes;  // What a pragma has said of the next instruction.
  // Lists grow here, and are copied to the module once their sizes are known.
  Arena scratch;
  Map prevailing; // From each name with linkage to its prevailing declaration.
  VEC(PtxOperand) operands;
  VEC(PtxStatement) statements;
  VEC(PtxLocation) locations;
  VEC(uint8_t) initial;
} Parser;

#define MALFORMED_AT(parser, where, ...) ptx_fail_at((parser)->token.source, (where).at, ERROR_MALFORMED, __VA_ARGS__)

// Fails unless `count` is within a limit of input_limits.h. `what` follows the limit's number in the message.
static inline void parse_limit(const Parser *parser, Text where, uint64_t count, int limit, const char *what) {
  if (count > (uint64_t)limit) MALFORMED_AT(parser, where, "this passes Heddle's limit of %d %s", limit, what);
}

static inline bool accept_token(Parser *parser, int kind) {
  if (parser->token.kind != kind) return false;
  lex_next(&parser->token);
  return true;
}

static inline bool at_word(const Parser *parser, const char *word) { return text_is(parser->token.text, word); }

static inline bool accept_word(Parser *parser, const char *word) {
  return at_word(parser, word) && accept_token(parser, parser->token.kind);
}

// tokens.c
_Noreturn void parse_expected(const Parser *parser, const char *what);
void parse_punctuation(Parser *parser, char mark);
Text parse_token(Parser *parser, int kind, const char *what);
char *parse_string(Parser *parser);
int parse_peek(const Parser *parser); // The kind of the token after the current one.

// Every rule that nests lies between these, so that no input can exhaust the stack.
void parse_descend(Parser *parser);
static inline void parse_ascend(Parser *parser) { parser->depth--; }

// constant.c
PtxConstant parse_number(Parser *parser);
PtxConstant parse_constant(Parser *parser);
uint64_t parse_integer(Parser *parser);
uint32_t parse_count(Parser *parser); // A plain number that fits in 32 bits.

// declaration.c
PtxSymbol *parse_declare(Parser *parser, PtxSymbol symbol);
bool parse_variables(Parser *parser, PtxLinkage linkage); // Returns false if none start here.
PtxSymbols parse_parameters(Parser *parser, bool of_kernel);
bool parse_attributes(Parser *parser); // Returns whether .managed is among them.

// initialiser.c. For an unsized array, dimensions[0] is 0, and it sets that.
void parse_initialiser(Parser *parser, PtxSymbol *symbol, PtxVariable *variable, uint64_t *dimensions, unsigned rank);

// body.c
PtxOperand parse_reference(Parser *parser);
void parse_body(Parser *parser, PtxFunction *function);

// linkage.c
// Joins a declaration that has linkage to the others of its name. A function or a device variable takes their
// `function` or `position`. Returns false if it is the first, and the caller is then to give it one.
bool parse_join(Parser *parser, PtxSymbol *symbol);
// Makes a definition the prevailing declaration of its name, or returns false if another has precedence.
bool parse_prevail(Parser *parser, const PtxSymbol *symbol);

// addressing.c. For a text that does not say, notes how many bits a function takes an address to have.
void parse_infer_address_bits(Parser *parser, const PtxFunction *function);

// module.c
unsigned parse_text(Parser *parser); // Adds the current text to the module, and returns the bits of its addresses or 0.
bool parse_pragma(Parser *parser);
void parse_function_directives(Parser *parser, PtxFunction *function, PtxKernel *kernel);

// debug.c. Each returns false if its directive does not start here.
bool parse_file(Parser *parser);
bool parse_location(Parser *parser);
bool parse_section(Parser *parser);
