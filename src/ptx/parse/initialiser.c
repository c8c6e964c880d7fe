// The initial values of global and constant variables.
#include "base/bits.h"
#include "ptx/parse/parser.h"

typedef struct Owner {
  PtxSymbol *symbol;
  PtxVariable *variable;
} Owner;

// The parser's buffer is all zeros past its count, so a gap costs nothing.
static void put(Parser *parser, uint64_t offset, unsigned size, uint64_t bits) {
  if (!bits) return;
  size = (unsigned)min_u64(size, sizeof bits);
  uint64_t end = min_u64(offset, UINT32_MAX) + size;
  parse_limit(parser, parser->token.text, (parser->initial_bytes + end - 1) / (1 << 20) + 1, LIMIT_INITIAL_MEGABYTES,
              "MB of initial values. Copy the data from the host");
  if (end > parser->initial.capacity) {
    uint32_t capacity = (uint32_t)max_u64(end, 2ULL * parser->initial.capacity);
    uint8_t *larger = NEW_ARRAY(&parser->scratch, uint8_t, capacity);
    if (parser->initial.count) memcpy(larger, parser->initial.at, parser->initial.count);
    parser->initial.at = larger;
    parser->initial.capacity = capacity;
  }
  for (unsigned i = 0; i < size; i++) parser->initial.at[offset + i] = (uint8_t)(bits >> 8 * i);
  parser->initial.count = (uint32_t)max_u64(parser->initial.count, end);
}

// part = reference | constant
// It puts `size` bytes of the value, from `first_byte` on, at `offset`.
static void part(Parser *parser, Owner owner, uint64_t offset, unsigned first_byte, unsigned size) {
  Text where = parser->token.text;
  if (parser->token.kind != TOKEN_NAME || at_word(parser, "WARP_SZ")) {
    uint64_t bits;
    if (!ptx_constant_bits(parse_constant(parser), owner.symbol->type, &bits))
      MALFORMED_AT(parser, where, "this value cannot be a %s", ptx_types[owner.symbol->type].name);
    put(parser, offset, size, bits >> 8 * first_byte);
    return;
  }
  PtxOperand reference = parse_reference(parser);
  uint32_t index;
  const PtxSymbol *target = ptx_look_up(parser->scope, reference.text, &index);
  if (!target) MALFORMED_AT(parser, reference.text, "'%.*s' is not declared", TEXT_ARGUMENTS(reference.text));
  uint64_t addend = reference.constant.bits * (reference.indexed ? ptx_types[target->type].bits / 8 : 1);
  if (target->kind == SYMBOL_FUNCTION) {
    if (!owner.symbol->function) owner.symbol->function = target->function;
    put(parser, offset, size, (target->function->pointer + addend) >> 8 * first_byte);
    return;
  }
  if (target->kind != SYMBOL_VARIABLE || (target->space != IR_SPACE_GLOBAL && target->space != IR_SPACE_CONSTANT))
    MALFORMED_AT(parser, where, "an initial value can name only a function, or a .global or .const variable");
  VEC_PUSH(parser->arena, &owner.variable->relocations,
           (PtxRelocation){offset, target->position, (int64_t)addend, (uint8_t)first_byte, (uint8_t)min_u64(size, 8)});
}

// scalar = part | number "(" part ")"
// The number is a mask that picks one byte.
static void scalar(Parser *parser, Owner owner, uint64_t offset) {
  Text where = parser->token.text;
  if (parser->token.kind != TOKEN_NUMBER || parse_peek(parser) != '(') {
    part(parser, owner, offset, 0, ptx_types[owner.symbol->type].bits / 8);
    return;
  }
  uint64_t mask = parse_number(parser).bits;
  unsigned byte = trailing_zeros(mask) / 8;
  if (!mask || mask != UINT64_C(0xff) << 8 * byte) MALFORMED_AT(parser, where, "a mask must cover exactly one byte");
  parse_punctuation(parser, '(');
  part(parser, owner, offset, byte, 1);
  parse_punctuation(parser, ')');
}

// initialiser = scalar | "{" (initialiser ("," initialiser)*)? "}"
// Returns how many elements it gives.
static uint64_t initialiser(Parser *parser, Owner owner, uint64_t offset, const uint64_t *dimensions, unsigned rank) {
  if (!rank) {
    scalar(parser, owner, offset);
    return 1;
  }
  uint64_t stride = ptx_types[owner.symbol->type].bits / 8, count = 0;
  for (unsigned i = 1; i < rank; i++) stride *= dimensions[i];
  parse_punctuation(parser, '{');
  if (accept_token(parser, '}')) return 0;
  do {
    if (count == dimensions[0]) MALFORMED_AT(parser, parser->token.text, "there are more values than elements");
    initialiser(parser, owner, offset + count++ * stride, dimensions + 1, rank - 1);
  } while (accept_token(parser, ','));
  parse_punctuation(parser, '}');
  return count;
}

void parse_initialiser(Parser *parser, PtxSymbol *symbol, PtxVariable *variable, uint64_t *dimensions, unsigned rank) {
  if (symbol->unsized) dimensions[0] = UINT64_MAX;
  uint64_t count = initialiser(parser, (Owner){symbol, variable}, 0, dimensions, rank);
  if (symbol->unsized) dimensions[0] = count;
  variable->initial = arena_copy(parser->arena, parser->initial.at, parser->initial.count);
  parser->initial_bytes += variable->initial_size = parser->initial.count;
  if (parser->initial.count) memset(parser->initial.at, 0, parser->initial.count);
  parser->initial.count = 0;
}
