// A form of a scalar instruction, as the references see it, and the operands that it is tried on.
#pragma once
#include <math.h>

#include "../front_end.h"
#include "base/bits.h"

__extension__ typedef __int128 Int;
__extension__ typedef unsigned __int128 Uint;

typedef enum Kind { UNSIGNED, SIGNED, REAL } Kind;

// A float's element is a sign, an exponent, a fraction, and then zeros.
typedef struct Type {
  const char *name;
  Kind kind;
  unsigned bits, elements; // `bits` are those of one element.
  int exponent_bits, fraction_bits;
} Type;

// clang-format off
static const Type types[] = {
    {"pred", UNSIGNED, 1, 1, 0, 0},
    {"b8", UNSIGNED, 8, 1, 0, 0}, {"b16", UNSIGNED, 16, 1, 0, 0}, {"b32", UNSIGNED, 32, 1, 0, 0}, {"b64", UNSIGNED, 64, 1, 0, 0},
    {"u8", UNSIGNED, 8, 1, 0, 0}, {"u16", UNSIGNED, 16, 1, 0, 0}, {"u32", UNSIGNED, 32, 1, 0, 0}, {"u64", UNSIGNED, 64, 1, 0, 0},
    {"s8", SIGNED, 8, 1, 0, 0},   {"s16", SIGNED, 16, 1, 0, 0},   {"s32", SIGNED, 32, 1, 0, 0},   {"s64", SIGNED, 64, 1, 0, 0},
    {"u16x2", UNSIGNED, 16, 2, 0, 0}, {"s16x2", SIGNED, 16, 2, 0, 0},
    {"f32", REAL, 32, 1, 8, 23},  {"f64", REAL, 64, 1, 11, 52},   {"tf32", REAL, 32, 1, 8, 10},
    {"f16", REAL, 16, 1, 5, 10},  {"f16x2", REAL, 16, 2, 5, 10},  {"bf16", REAL, 16, 1, 8, 7},    {"bf16x2", REAL, 16, 2, 8, 7},
    {"e4m3x2", REAL, 8, 2, 4, 3}, {"e5m2x2", REAL, 8, 2, 5, 2},
};

// The opcodes and modifiers that references ask about.
#define WORDS(X)                                                                                                       \
  X(add) X(addc) X(sub) X(subc) X(mul) X(mad) X(madc) X(mul24) X(mad24) X(div) X(rem) X(min) X(max) X(neg) X(abs)      \
  X(sad) X(dp4a) X(dp2a) X(and) X(or) X(xor) X(not) X(cnot) X(lop3) X(shl) X(shr) X(shf) X(popc) X(clz) X(brev)        \
  X(bfind) X(fns) X(bfe) X(bfi) X(szext) X(bmsk) X(fma) X(rcp) X(sqrt) X(rsqrt) X(ex2) X(lg2) X(sin) X(cos) X(tanh)    \
  X(copysign) X(setp) X(selp) X(vadd) X(vsub) X(vabsdiff) X(vmin) X(vmax) X(vshl) X(vshr) X(vset) X(vavrg)             \
  X(lo) X(hi) X(wide) X(sat) X(cc) X(relu) X(l) X(wrap) X(shiftamt) X(ftz) X(rz) X(rm) X(rp) X(rna) X(rni) X(rzi)      \
  X(rmi) X(rpi) X(approx) X(NaN) X(xorsign) X(oob) X(satfinite) X(po) X(shr7) X(shr15)                                 \
  X(f4e) X(b4e) X(rc8) X(ecl) X(ecr) X(rc16) X(finite) X(infinite) X(number) X(notanumber) X(normal)                   \
  X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(ls) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan)
// clang-format on

typedef enum Word {
  NO_WORD,
#define X(word) W_##word,
  WORDS(X)
#undef X
      WORD_COUNT
} Word;

enum { SOURCES = 4 };

typedef struct Operand {
  const Type *type; // NULL if there is no such operand.
  bool constant, minus;
  uint64_t value;   // Of a constant.
  char selector[8]; // Such as "b0".
} Operand;

typedef struct Case Case;

// What a form must give: these bits, or any float within `error` of `value`.
typedef struct Want {
  uint64_t bits;
  bool flag; // The second result, if it has one.
  bool by_value, anything;
  double value, error;
} Want;

typedef Want Reference(const Case *x);

typedef struct Form {
  char opcode[64], text[256];
  Reference *reference;
  Word op;
  bool has[WORD_COUNT]; // Its modifiers.
  const Type *types[3];
  Operand result, sources[SOURCES];
  unsigned elements;
  bool has_flag, inverts_predicate;
} Form;

// One element of each source.
struct Case {
  const Form *form;
  uint64_t a, b, c, d;
  bool predicate;
  unsigned element;
};

#define HAS(word) (x->form->has[W_##word])

static inline Want exactly(Uint bits) { return (Want){.bits = (uint64_t)bits}; }
static inline Want within(double value, double error) {
  return (Want){.by_value = true, .value = value, .error = error};
}

static inline unsigned size_of(const Type *type) { return type->bits * type->elements; }
static inline int bias_of(const Type *type) { return (1 << (type->exponent_bits - 1)) - 1; }
static inline int padding_of(const Type *type) {
  return (int)type->bits - 1 - type->exponent_bits - type->fraction_bits;
}
static inline bool has_infinity(const Type *type) { return type->exponent_bits != 4; }

static inline Int extended(uint64_t bits, unsigned width, bool is_signed) {
  return is_signed ? (Int)sign_extend(bits, width) : (Int)(bits & low_bits(width));
}
static inline Int integer(const Type *type, uint64_t bits) { return extended(bits, type->bits, type->kind == SIGNED); }

static inline Int clamped(Int value, unsigned width, bool is_signed) {
  Int most = low_bits(width - is_signed), least = is_signed ? -most - 1 : 0;
  return value < least ? least : value > most ? most : value;
}

// Every float of every type is a double.
static inline double real(const Type *type, uint64_t bits) {
  double sign = bits >> (type->bits - 1) & 1 ? -1 : 1;
  bits >>= padding_of(type);
  uint64_t all = low_bits(type->fraction_bits), fraction = bits & all;
  int exponent = (int)(bits >> type->fraction_bits & low_bits(type->exponent_bits));
  if (exponent == 2 * bias_of(type) + 1 && (has_infinity(type) || fraction == all))
    return copysign(fraction ? NAN : INFINITY, sign);
  if (exponent) fraction += all + 1;
  return sign * ldexp((double)fraction, exponent + !exponent - bias_of(type) - type->fraction_bits);
}

// The type must hold the value. A NaN is the canonical one.
static inline uint64_t encoded(const Type *type, double value) {
  uint64_t bits = low_bits(type->exponent_bits) << type->fraction_bits;
  if (isnan(value)) return (bits | low_bits(type->fraction_bits)) << padding_of(type);
  if (!isinf(value)) {
    int exponent = ilogb(fmax(fabs(value), ldexp(1, 1 - bias_of(type))));
    bits = (uint64_t)ldexp(fabs(value), type->fraction_bits - exponent) +
           ((uint64_t)(exponent + bias_of(type) - 1) << type->fraction_bits);
  }
  return bits << padding_of(type) | (uint64_t)(signbit(value) != 0) << (type->bits - 1);
}

static inline uint64_t random_bits(void) {
  static uint64_t state = 1;
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static inline unsigned random_below(unsigned limit) { return (unsigned)(random_bits() % limit); }

enum { EDGES = 32 };

static inline uint64_t edge(const Type *type, unsigned index) {
  uint64_t top = UINT64_C(1) << (type->bits - 1);
  if (type->kind != REAL) {
    const uint64_t edges[] = {0,  1,  2,    15,   16,     31,     32,      33,
                              63, 64, 0x7f, 0xff, 0x7fff, 0xffff, top - 1, 0x807f807f807f807f};
    return index % 2 ? ~edges[index / 2] : edges[index / 2];
  }
  uint64_t unit = UINT64_C(1) << type->fraction_bits, one = bias_of(type) * unit, infinity = 2 * one + unit;
  const uint64_t edges[] = {0,
                            1,
                            unit - 1,
                            unit,
                            unit + 1,
                            one - unit,
                            one - 1,
                            one,
                            one + 1,
                            one + unit / 2,
                            infinity - 1,
                            one + unit + unit / 4,
                            infinity,
                            infinity + 1,
                            top - 1,
                            top - 1 - 8};
  return edges[index / 2] | (index % 2 ? top : 0);
}

// A few runs of bits. Such fractions lie at and beside the ties of every narrower format, as do their products.
static inline uint64_t sparse(unsigned width) {
  uint64_t bits = 0;
  for (unsigned runs = random_below(4); runs--;) bits ^= low_bits(random_below(width + 1));
  return bits ^ (random_below(2) ? UINT64_C(1) << random_below(width) : 0);
}

static inline uint64_t random_real(const Type *type) {
  static const int limits[] = {-149, -133, -126, -24, -14, -9, -6, 0, 7, 8, 15, 31, 63, 126};
  int bias = bias_of(type), exponent;
  switch (random_below(4)) {
  case 0: exponent = bias + (int)random_below(9) - 4; break;
  case 1: exponent = bias + (int)random_below(61) - 30; break;
  case 2: exponent = bias + limits[random_below(COUNT_OF(limits))] + (int)random_below(4) - 2; break;
  default: exponent = (int)random_below(2 * bias + 1);
  }
  uint64_t field = exponent < 0 ? 0 : exponent > 2 * bias ? 2 * bias : exponent;
  uint64_t fraction = random_below(2) ? sparse(type->fraction_bits) : random_bits() & low_bits(type->fraction_bits);
  return (random_bits() & 1) << (type->bits - 1) | field << type->fraction_bits | fraction;
}

static inline uint64_t random_element(const Type *type) {
  unsigned choice = random_below(8);
  if (choice == 0) return edge(type, random_below(EDGES));
  if (type->kind == REAL) return random_real(type);
  if (choice <= 2) return random_below(choice == 1 ? 70 : 20) - (choice == 1 ? 0 : UINT64_C(10));
  if (choice == 3) { // At or beside a tie of some float.
    uint64_t odd = random_bits() >> (63 - (int[]){8, 11, 24, 53}[random_below(4)]) | 1;
    odd <<= random_below(65 - bit_length(odd));
    return odd + random_below(3) - 1;
  }
  return choice <= 5 ? sparse(type->bits) : random_bits();
}

// Every pair of edges comes first. Later, a source is sometimes close to the one before it, or to its negative.
static inline uint64_t sample(const Type *type, unsigned source, unsigned index, uint64_t previous) {
  uint64_t bits = 0, top = UINT64_C(1) << (type->bits - 1);
  for (unsigned shift = 0; shift < size_of(type); shift += type->bits) {
    uint64_t element = random_element(type);
    if (index < EDGES * EDGES && !shift)
      element = edge(type, (source == 0 ? index : source == 1 ? index / EDGES : random_below(EDGES)) % EDGES);
    else if (source && !random_below(8)) element = ((previous >> shift) + random_below(3) - 1) ^ (random_bits() & top);
    bits |= (element & low_bits(type->bits)) << shift;
  }
  return bits;
}
