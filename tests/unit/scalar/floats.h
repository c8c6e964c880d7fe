// What the ISA says of the instructions on floats. MPFR does all the rounding.
#pragma once
#include <mpfr.h>

#include "integers.h"

static mpfr_rnd_t rounding(const Case *x) {
  return HAS(rz) || HAS(rzi)   ? MPFR_RNDZ
         : HAS(rm) || HAS(rmi) ? MPFR_RNDD
         : HAS(rp) || HAS(rpi) ? MPFR_RNDU
                               : MPFR_RNDN;
}

#define NUMBER(name, value)                                                                                            \
  MPFR_DECL_INIT(name, 64);                                                                                            \
  mpfr_set_d(name, value, MPFR_RNDN)

// Brings a number that has the type's precision, and was rounded in `direction`, into the type's range.
static double in_range(const Type *type, mpfr_t number, int direction, mpfr_rnd_t mode) {
  mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
  mpfr_set_emin(2 - bias_of(type) - type->fraction_bits);
  mpfr_set_emax(bias_of(type) + 1 + !has_infinity(type));
  mpfr_subnormalize(number, mpfr_check_range(number, direction, mode), mode);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  return mpfr_get_d(number, MPFR_RNDN);
}

#define RESULT(name, type)                                                                                             \
  MPFR_DECL_INIT(name, 53);                                                                                            \
  mpfr_custom_init_set(name, MPFR_NAN_KIND, 0, (type)->fraction_bits + 1, mpfr_custom_get_significand(name))

static double rounded(const Type *type, mpfr_t exact, mpfr_rnd_t mode) {
  RESULT(result, type);
  return in_range(type, result, mpfr_set(result, exact, mode), mode);
}

static double nearest(const Type *type, double value) {
  NUMBER(exact, value);
  return rounded(type, exact, MPFR_RNDN);
}

static double flushed(const Type *type, double value, bool flush) {
  return flush && fabs(value) < ldexp(1, 1 - bias_of(type)) ? copysign(0, value) : value;
}

static double real_source(const Case *x, unsigned index) {
  const Type *type = x->form->sources[index].type;
  return type ? flushed(type, real(type, (uint64_t[]){x->a, x->b, x->c}[index]), HAS(ftz)) : 0;
}

// Applies the modifiers of a result. The engines may differ in the payload of an f32's or an f64's NaN.
static Want finished(const Case *x, double value, bool flush) {
  const Type *type = x->form->result.type;
  value = flushed(type, value, flush);
  if (HAS(sat)) value = value > 0 ? fmin(value, 1) : 0;
  if (HAS(relu) && value <= 0) value = 0;
  return isnan(value) && type->fraction_bits >= 23 ? within(NAN, 0) : exactly(encoded(type, value));
}

// The function of the sources, with the precision of `type`.
static double function(const Case *x, const Type *type, double first, double second) {
  NUMBER(a, first);
  NUMBER(b, second);
  NUMBER(c, real_source(x, 2));
  RESULT(result, type);
  mpfr_rnd_t mode = rounding(x);
  int direction;
  switch (x->form->op) {
  case W_add: direction = mpfr_add(result, a, b, mode); break;
  case W_sub: direction = mpfr_sub(result, a, b, mode); break;
  case W_mul: direction = mpfr_mul(result, a, b, mode); break;
  case W_div: direction = mpfr_div(result, a, b, mode); break;
  case W_rcp: direction = mpfr_ui_div(result, 1, a, mode); break;
  case W_sqrt: direction = mpfr_sqrt(result, a, mode); break;
  case W_rsqrt: direction = first == 0 ? mpfr_ui_div(result, 1, a, mode) : mpfr_rec_sqrt(result, a, mode); break;
  case W_ex2: direction = mpfr_exp2(result, a, mode); break;
  case W_lg2: direction = mpfr_log2(result, a, mode); break;
  case W_sin: direction = mpfr_sin(result, a, mode); break;
  case W_cos: direction = mpfr_cos(result, a, mode); break;
  case W_tanh: direction = mpfr_tanh(result, a, mode); break;
  default: direction = mpfr_fma(result, a, b, c, mode);
  }
  return in_range(type, result, direction, mode);
}

static Want real_arithmetic(const Case *x) {
  if (HAS(oob) && (x->a == 0x7ff7 || x->b == 0x7ff7)) return exactly(0);
  return finished(x, function(x, x->form->result.type, real_source(x, 0), real_source(x, 1)), HAS(ftz));
}

static const Type real_64 = {"f64", REAL, 64, 1, 11, 52};

// The ISA's bound. Where it gives none, that of the nearest form that has one.
static double error_bound(const Case *x, double a, double value) {
  const Type *type = x->form->result.type;
  double size = fabs(value), unit = ldexp(1, ilogb(fmax(size, ldexp(1, 1 - bias_of(type)))) - type->fraction_bits);
  bool half = type->bits == 16, brain = type->fraction_bits == 7;
  switch (x->form->op) {
  case W_rcp: return unit;
  case W_sqrt: return size * 0x1p-23;
  case W_rsqrt: return type->bits == 64 ? 2 * unit : size * exp2(-22.9);
  case W_lg2: return a > 0.5 && a < 2 ? 0x1p-22 : size * 0x1p-22;
  case W_tanh: return !half ? size * 0x1p-11 : brain ? 0x1p-8 : exp2(-10.987);
  case W_sin:
  case W_cos: return fabs(a) <= 2 * M_PI ? exp2(-20.5) : exp2(-14.7);
  case W_ex2: return half ? fmax(size * (brain ? 0x1p-7 : exp2(-9.9)), unit / 2 * 1.001) : 2.5 * unit;
  default: return 2 * unit;
  }
}

static Want approximation(const Case *x) {
  const Type *type = x->form->result.type;
  Word op = x->form->op;
  double a = real_source(x, 0), b = real_source(x, 1);
  if ((op == W_sin || op == W_cos) && isfinite(a) && fabs(a) > 100 * M_PI) return (Want){.anything = true};
  if (op == W_div && HAS(approx) && fabs(b) > 0x1p126) b = copysign(INFINITY, b);
  double value = function(x, &real_64, a, b), closest = flushed(type, nearest(type, value), HAS(ftz));
  if (!isfinite(closest) || closest == 0 || a == 0 || isinf(a)) return finished(x, closest, false);
  return within(value, error_bound(x, a, value));
}

// The forms .approx.ftz.f64 have a fraction of 20 bits.
static Want coarse(const Case *x) {
  double a = flushed(&real_64, real(&real_64, x->a & ~low_bits(32)), true);
  double value = flushed(&real_64, function(x, &real_64, a, 0), true);
  if (isnan(value)) return exactly(0x7fffffff00000000);
  return isinf(value) || value == 0 ? exactly(encoded(&real_64, value)) : within(value, fabs(value) * 0x1p-20);
}

static Want change_sign(const Case *x) {
  double a = real_source(x, 0);
  double value = x->form->op == W_copysign ? copysign(real_source(x, 1), a) : x->form->op == W_neg ? -a : fabs(a);
  return isnan(value) ? within(NAN, 0) : finished(x, value, false);
}

static Want extreme(const Case *x) {
  NUMBER(result, NAN);
  bool negative = false;
  for (unsigned i = 0; x->form->sources[i].type; i++) {
    double value = real_source(x, i);
    if (HAS(NaN) && isnan(value)) return exactly(encoded(x->form->result.type, NAN));
    negative ^= signbit(value) != 0;
    NUMBER(next, HAS(abs) ? fabs(value) : value);
    if (x->form->op == W_min) mpfr_min(result, result, next, MPFR_RNDN);
    else mpfr_max(result, result, next, MPFR_RNDN);
  }
  return finished(x, mpfr_get_d(result, MPFR_RNDN) * (HAS(xorsign) && negative ? -1 : 1), false);
}

static Want classify(const Case *x) {
  double a = real_source(x, 0);
  bool tiny = isfinite(a) && flushed(x->form->types[0], a, true) != a;
  if (HAS(number) || HAS(notanumber)) return exactly(!isnan(a) == HAS(number));
  return exactly(HAS(finite)     ? isfinite(a) != 0
                 : HAS(infinite) ? isinf(a) != 0
                 : HAS(normal)   ? isfinite(a) && !tiny
                                 : tiny);
}

static bool combined(const Case *x, bool outcome) {
  return HAS(and) ? outcome && x->predicate : HAS(or) ? outcome || x->predicate : outcome != (HAS(xor) && x->predicate);
}

static Want comparison(const Case *x) {
  const Type *type = x->form->sources[0].type, *result = x->form->result.type;
  bool outcome;
  if (type->kind == REAL) {
    double a = real_source(x, 0), b = real_source(x, 1);
    outcome = relation(x, (a < b), a == b, (a > b));
  } else {
    Int a = integer(type, x->a), b = integer(type, x->b);
    outcome = relation(x, (a < b), a == b, (a > b));
  }
  uint64_t truth = result->kind == REAL ? encoded(result, 1) : low_bits(result->bits);
  return (Want){.bits = combined(x, outcome) ? truth : 0, .flag = combined(x, !outcome)};
}

static Want selection(const Case *x) {
  const Type *type = x->form->types[1];
  bool first = !type ? x->predicate : type->kind == REAL ? real_source(x, 2) >= 0 : integer(type, x->c) >= 0;
  return exactly(first ? x->a : x->b);
}

// A register that is wider than the type gets the extended result.
static Want to_integer(const Type *to, const Type *from, mpfr_t exact) {
  if (mpfr_nan_p(exact))
    return exactly(integer(to, to->bits == 64 || from->bits == 64 ? UINT64_C(1) << (to->bits - 1) : 0));
  double value = fmax(fmin(mpfr_get_d(exact, MPFR_RNDN), 0x1p65), -0x1p65);
  return exactly(clamped((Int)value, to->bits, to->kind == SIGNED));
}

static Want conversion(const Case *x) {
  const Type *to = x->form->types[0], *from = x->form->types[1];
  uint64_t bits = x->form->sources[1].type && !x->element ? x->b : x->a;
  MPFR_DECL_INIT(exact, 64);
  if (from->kind == REAL) {
    mpfr_set_d(exact, flushed(from, real(from, bits), HAS(ftz) && from->exponent_bits == 8), MPFR_RNDN);
    if (HAS(rni) || HAS(rzi) || HAS(rmi) || HAS(rpi)) mpfr_rint(exact, exact, rounding(x));
    if (to->kind != REAL) return to_integer(to, from, exact);
  } else {
    Int value = integer(from, bits);
    if (to->kind != REAL)
      return exactly(HAS(sat) ? clamped(value, to->bits, to->kind == SIGNED) : integer(to, (uint64_t)value));
    if (value < 0) mpfr_set_sj(exact, (int64_t)value, MPFR_RNDN);
    else mpfr_set_uj(exact, (uint64_t)value, MPFR_RNDN);
  }
  // A hair further from zero, a tie is no longer one.
  if (HAS(rna) && mpfr_regular_p(exact)) mpfr_mul_d(exact, exact, 1 + 0x1p-30, MPFR_RNDN);
  double value = rounded(to, exact, rounding(x));
  if (HAS(satfinite)) {
    double largest = has_infinity(to) ? ldexp(2 - ldexp(1, -to->fraction_bits), bias_of(to)) : 448;
    if (fabs(value) > largest) value = copysign(largest, value);
  }
  return finished(x, value, HAS(ftz) && to->fraction_bits == 23);
}

// Before sm_20, an f32 was flushed without .ftz, and before PTX 1.4, approximated without .approx.
static Want as_of_old(const Case *x, Reference *reference) {
  Form form = *x->form;
  form.has[W_ftz] = form.sources[0].type->bits == 32;
  form.has[W_approx] = true;
  Case modern = *x;
  modern.form = &form;
  return reference(&modern);
}

static Want old_arithmetic(const Case *x) { return as_of_old(x, real_arithmetic); }
static Want old_approximation(const Case *x) { return as_of_old(x, approximation); }
static Want old_comparison(const Case *x) { return as_of_old(x, comparison); }
static Want old_conversion(const Case *x) { return as_of_old(x, conversion); }
