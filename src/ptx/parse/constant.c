// Numbers and constant expressions, which are C's, in 64 bits.
#include <locale.h>
#include <stdlib.h>

#include "ptx/parse/parser.h"

static bool read_digits(const char *at, const char *end, unsigned base, uint64_t *value) {
  *value = 0;
  if (at == end) return false;
  for (; at < end; at++) {
    unsigned digit = *at <= '9' ? (unsigned)(*at - '0') : (unsigned)((*at | ' ') - 'a') % 256 + 10;
    if (digit >= base || __builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value))
      return false;
  }
  return true;
}

// The program's locale may have a decimal comma.
static bool read_decimal(Text text, PtxConstant *constant) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) fail(ERROR_NO_MEMORY, "out of memory");
  char *end;
  *constant = ptx_double_constant(strtod_l(text.at, &end, plain));
  freelocale(plain);
  return end == text.at + text.size;
}

static bool read_number(Text text, PtxConstant *constant) {
  const char *at = text.at, *end = at + text.size;
  int prefix = text.size > 1 && at[0] == '0' ? at[1] | ' ' : 0;
  if (prefix == 'f' || prefix == 'd') {
    constant->kind = prefix == 'f' ? CONSTANT_F32 : CONSTANT_F64;
    return text.size == (prefix == 'f' ? 10 : 18) && read_digits(at + 2, end, 16, &constant->bits);
  }
  for (const char *c = at; prefix != 'x' && c < end; c++)
    if (*c == '.' || *c == 'e' || *c == 'E') return read_decimal(text, constant);
  bool marked_unsigned = end[-1] == 'U';
  unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix ? 8 : 10;
  if (!read_digits(base == 16 || base == 2 ? at + 2 : at, end - marked_unsigned, base, &constant->bits)) return false;
  constant->kind = marked_unsigned || constant->bits > INT64_MAX ? CONSTANT_UNSIGNED : CONSTANT_SIGNED;
  return true;
}

// number = (decimal | "0x" hex | "0" octal | "0b" binary) "U"? | "0f" hex{8} | "0d" hex{16} | decimal-fraction
PtxConstant parse_number(Parser *parser) {
  Text text = parse_token(parser, TOKEN_NUMBER, "a number");
  PtxConstant constant;
  if (!read_number(text, &constant))
    MALFORMED_AT(parser, text, "'%.*s' is not a number of at most 64 bits", TEXT_ARGUMENTS(text));
  return constant;
}

static PtxConstant truth(bool value) { return (PtxConstant){CONSTANT_SIGNED, value}; }

static uint64_t integer_of(const Parser *parser, Text where, PtxConstant constant) {
  if (ptx_is_float_constant(constant)) MALFORMED_AT(parser, where, "only an integer will do here");
  return constant.bits;
}

static PtxConstant negate(PtxConstant a) {
  if (!ptx_is_float_constant(a)) return (PtxConstant){a.kind, -a.bits};
  return (PtxConstant){a.kind, a.bits ^ UINT64_C(1) << (a.kind == CONSTANT_F32 ? 31 : 63)};
}

// unary = number | "WARP_SZ" | ("+" | "-" | "!" | "~" | "(.s64)" | "(.u64)") unary | "(" constant ")"
static PtxConstant unary(Parser *parser) {
  if (parser->token.kind == TOKEN_NUMBER) return parse_number(parser);
  if (accept_word(parser, "WARP_SZ")) return (PtxConstant){CONSTANT_SIGNED, WARP_SIZE};
  Text where = parser->token.text;
  PtxConstant value;
  parse_descend(parser);
  if (accept_token(parser, '+')) value = unary(parser);
  else if (accept_token(parser, '-')) value = negate(unary(parser));
  else if (accept_token(parser, '!')) value = truth(!integer_of(parser, where, unary(parser)));
  else if (accept_token(parser, '~'))
    value = (PtxConstant){CONSTANT_UNSIGNED, ~integer_of(parser, where, unary(parser))};
  else if (!accept_token(parser, '(')) parse_expected(parser, "a value");
  else if (at_word(parser, ".s64") || at_word(parser, ".u64")) {
    value.kind = at_word(parser, ".s64") ? CONSTANT_SIGNED : CONSTANT_UNSIGNED;
    lex_next(&parser->token);
    parse_punctuation(parser, ')');
    value.bits = integer_of(parser, where, unary(parser));
  } else {
    value = parse_constant(parser);
    parse_punctuation(parser, ')');
  }
  parse_ascend(parser);
  return value;
}

// Zero for a token that is not a binary operator.
static int precedence(int kind) {
  switch (kind) {
  case '*':
  case '/':
  case '%': return 10;
  case '+':
  case '-': return 9;
  case TOKEN_SHIFT_LEFT:
  case TOKEN_SHIFT_RIGHT: return 8;
  case '<':
  case '>':
  case TOKEN_AT_MOST:
  case TOKEN_AT_LEAST: return 7;
  case TOKEN_EQUAL:
  case TOKEN_UNEQUAL: return 6;
  case '&': return 5;
  case '^': return 4;
  case '|': return 3;
  case TOKEN_AND: return 2;
  case TOKEN_OR: return 1;
  default: return 0;
  }
}

static PtxConstant compare(int kind, bool less, bool equal, bool greater) {
  switch (kind) {
  case '<': return truth(less);
  case '>': return truth(greater);
  case TOKEN_AT_MOST: return truth(less || equal);
  case TOKEN_AT_LEAST: return truth(greater || equal);
  default: return truth(equal == (kind == TOKEN_EQUAL));
  }
}

static PtxConstant apply_to_floats(const Parser *parser, const Lexer *infix, double a, double b) {
  switch (infix->kind) {
  case '+': return ptx_double_constant(a + b);
  case '-': return ptx_double_constant(a - b);
  case '*': return ptx_double_constant(a * b);
  case '/': return ptx_double_constant(a / b);
  }
  int level = precedence(infix->kind);
  if (level != precedence('<') && level != precedence(TOKEN_EQUAL))
    MALFORMED_AT(parser, infix->text, "this operator takes only integers");
  return compare(infix->kind, (a < b), a == b, (a > b));
}

static PtxConstant apply(const Parser *parser, const Lexer *infix, PtxConstant left, PtxConstant right) {
  if (ptx_is_float_constant(left) || ptx_is_float_constant(right))
    return apply_to_floats(parser, infix, ptx_constant_value(left), ptx_constant_value(right));
  bool is_signed = left.kind == CONSTANT_SIGNED && right.kind == CONSTANT_SIGNED;
  PtxConstantKind kind = is_signed ? CONSTANT_SIGNED : CONSTANT_UNSIGNED;
  uint64_t a = left.bits, b = right.bits;
  if (!b && (infix->kind == '/' || infix->kind == '%')) MALFORMED_AT(parser, infix->text, "division by zero");
  switch (infix->kind) {
  case '+': return (PtxConstant){kind, a + b};
  case '-': return (PtxConstant){kind, a - b};
  case '*': return (PtxConstant){kind, a * b};
  case '/': return (PtxConstant){kind, !is_signed ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b)};
  case '%': return (PtxConstant){CONSTANT_SIGNED, a % b}; // Unlike C's, its operands are always unsigned.
  case '&': return (PtxConstant){CONSTANT_UNSIGNED, a & b};
  case '^': return (PtxConstant){CONSTANT_UNSIGNED, a ^ b};
  case '|': return (PtxConstant){CONSTANT_UNSIGNED, a | b};
  case TOKEN_AND: return truth(a && b);
  case TOKEN_OR: return truth(a || b);
  case TOKEN_SHIFT_LEFT: return (PtxConstant){left.kind, b < 64 ? a << b : 0};
  case TOKEN_SHIFT_RIGHT: {
    uint64_t sign = left.kind == CONSTANT_SIGNED ? -(a >> 63) : 0;
    return (PtxConstant){left.kind, b < 64 ? ((a ^ sign) >> b) ^ sign : sign};
  }
  default: {
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    return compare(infix->kind, less, a == b, !less && a != b);
  }
  }
}

// binary = unary (operator unary)*
static PtxConstant binary(Parser *parser, int above) {
  PtxConstant value = unary(parser);
  for (int level; (level = precedence(parser->token.kind)) > above;) {
    Lexer infix = parser->token;
    lex_next(&parser->token);
    value = apply(parser, &infix, value, binary(parser, level));
  }
  return value;
}

// constant = binary ("?" constant ":" constant)?
PtxConstant parse_constant(Parser *parser) {
  PtxConstant condition = binary(parser, 0);
  Text where = parser->token.text;
  if (!accept_token(parser, '?')) return condition;
  parse_descend(parser);
  PtxConstant if_true = parse_constant(parser);
  parse_punctuation(parser, ':');
  PtxConstant if_false = parse_constant(parser);
  parse_ascend(parser);
  return integer_of(parser, where, condition) ? if_true : if_false;
}

uint64_t parse_integer(Parser *parser) {
  Text where = parser->token.text;
  return integer_of(parser, where, parse_constant(parser));
}

uint32_t parse_count(Parser *parser) {
  Text where = parser->token.text;
  uint64_t count = integer_of(parser, where, parse_number(parser));
  if (count > UINT32_MAX) MALFORMED_AT(parser, where, "this number is too large");
  return (uint32_t)count;
}
