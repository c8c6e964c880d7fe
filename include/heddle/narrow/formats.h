// Floats narrower than 32 bits, as bit patterns. The device has instructions for them. The host gets the same bits
// from integer arithmetic, whatever its compiler and its rounding mode.
#pragma once
#include "../wrappers.h"

namespace heddle {
namespace narrow {

// Named as in the functions' suffixes: to nearest, towards zero, down and up.
enum Rounding { rn, rz, rd, ru };
enum : unsigned short { SIGN = 0x8000, CANONICAL_NAN = 0x7fff };

template <class To, class From> __HEDDLE_ANYWHERE To reinterpret(From from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  __builtin_memcpy((void *)&to, &from, sizeof to);
  return to;
}

// The code for the size of `x`, which is not NaN, as if the exponent had no upper limit.
__HEDDLE_ROUTINE unsigned magnitude(double x, int exponent_bits, int fraction_bits, Rounding rounding) {
  unsigned long long bits = reinterpret<unsigned long long>(x), significand = bits & ((1ull << 52) - 1);
  int exponent = int(bits >> 52 & 0x7ff), dropped = 52 - fraction_bits;
  if (exponent) significand |= 1ull << 52;
  exponent += (1 << (exponent_bits - 1)) - 1 - 1023;
  if (exponent < 1) dropped += 1 - exponent, exponent = 1;
  if (dropped > 54) dropped = 54;
  unsigned long long rest = significand & ((1ull << dropped) - 1), tie = 1ull << (dropped - 1);
  unsigned code = (unsigned(exponent - 1) << fraction_bits) + unsigned(significand >> dropped);
  return code + (rounding == rn ? rest + (code & 1) > tie : rest && rounding == (bits >> 63 ? rd : ru));
}

__HEDDLE_ROUTINE unsigned short encode(double x, int exponent_bits, Rounding rounding) {
  if (x != x) return CANONICAL_NAN;
  bool negative = reinterpret<long long>(x) < 0;
  bool may_be_infinite = rounding == rn || rounding == (negative ? rd : ru) || __builtin_fabs(x) == __builtin_inf();
  unsigned limit = SIGN - (SIGN >> exponent_bits) - !may_be_infinite;
  unsigned code = magnitude(x, exponent_bits, 15 - exponent_bits, rounding);
  return (unsigned short)((code < limit ? code : limit) | unsigned(negative) << 15);
}

// Bits that a double cannot hold are gathered into one that it can, so that the result rounds only once.
__HEDDLE_ANYWHERE double sticky(unsigned long long x) {
  return double(x >> 53 && x & 0xfff ? (x & ~0xfffull) | 0x800 : x);
}
__HEDDLE_ANYWHERE double sticky(long long x) {
  return x < 0 ? -sticky(0 - (unsigned long long)x) : sticky((unsigned long long)x);
}
template <class Exact> __HEDDLE_ANYWHERE double sticky(Exact x) { return x; }

// Saturates. NaN gives 0, or the top bit of a 64-bit result.
template <class Integer> __HEDDLE_ANYWHERE Integer to_integer(float x, Rounding rounding = rz) {
  const bool is_signed = Integer(-1) < Integer(1);
  const unsigned long long top = 1ull << (8 * sizeof(Integer) - 1);
  const Integer least = Integer(is_signed ? top : 0);
  if (x != x) return Integer(sizeof(Integer) == 8 ? top : 0);
  if (rounding != rz)
    x = rounding == rn ? __builtin_rintf(x) : rounding == rd ? __builtin_floorf(x) : __builtin_ceilf(x);
  return x <= float(least) ? least : x >= float(top) * (is_signed ? 1 : 2) ? Integer(~least) : Integer(x);
}

__HEDDLE_ANYWHERE float widen_bf16(unsigned short bits) { return reinterpret<float>(unsigned(bits) << 16); }

__HEDDLE_ANYWHERE float widen_f16(unsigned short bits) {
#ifdef __CUDA_ARCH__
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
#else
  unsigned size = bits & 0x7fffu;
  if (size > 0x7c00) return reinterpret<float>(0x7fffffffu);
  float x = size == 0x7c00 ? __builtin_inff()
            : size < 0x400 ? float(size) / (1 << 24)
                           : reinterpret<float>((size << 13) + ((127u - 15) << 23));
  return bits & SIGN ? -x : x;
#endif
}

#ifdef __CUDA_ARCH__
#define __HEDDLE_CONVERT(format, Source, source, constraint)                                                           \
  static __HEDDLE_ANYWHERE unsigned short from(Source x, Rounding rounding = rn) {                                     \
    unsigned short bits;                                                                                               \
    if (rounding == rn) asm("cvt.rn." #format "." #source " %0, %1;" : "=h"(bits) : constraint(x));                    \
    else if (rounding == rz) asm("cvt.rz." #format "." #source " %0, %1;" : "=h"(bits) : constraint(x));               \
    else if (rounding == rd) asm("cvt.rm." #format "." #source " %0, %1;" : "=h"(bits) : constraint(x));               \
    else asm("cvt.rp." #format "." #source " %0, %1;" : "=h"(bits) : constraint(x));                                   \
    return bits;                                                                                                       \
  }
#define __HEDDLE_COMPUTE(format, name, operation)                                                                      \
  static __HEDDLE_ANYWHERE unsigned short name(unsigned short a, unsigned short b) {                                   \
    asm(#name ".rn." #format " %0, %1, %2;" : "=h"(a) : "h"(a), "h"(b));                                               \
    return a;                                                                                                          \
  }
#else
#define __HEDDLE_CONVERT(format, Source, source, constraint)                                                           \
  static __HEDDLE_ANYWHERE unsigned short from(Source x, Rounding rounding = rn) {                                     \
    return encode(sticky(x), EXPONENT_BITS, rounding);                                                                 \
  }
// A float has over twice the digits of either format, so rounding twice does no harm.
#define __HEDDLE_COMPUTE(format, name, operation)                                                                      \
  static __HEDDLE_ANYWHERE unsigned short name(unsigned short a, unsigned short b) {                                   \
    return from(widen(a) operation widen(b));                                                                          \
  }
#endif

#define __HEDDLE_FORMAT(format, exponent_bits)                                                                         \
  struct format {                                                                                                      \
    enum : unsigned short { EXPONENT_BITS = exponent_bits, INFINITE = SIGN - (SIGN >> exponent_bits) };                \
    enum : unsigned short { ONE = INFINITE >> 1 & INFINITE };                                                          \
    static __HEDDLE_ANYWHERE float widen(unsigned short bits) { return widen_##format(bits); }                         \
    __HEDDLE_CONVERT(format, float, f32, "f")                                                                          \
    __HEDDLE_CONVERT(format, double, f64, "d")                                                                         \
    __HEDDLE_CONVERT(format, int, s32, "r")                                                                            \
    __HEDDLE_CONVERT(format, unsigned, u32, "r")                                                                       \
    __HEDDLE_CONVERT(format, long long, s64, "l")                                                                      \
    __HEDDLE_CONVERT(format, unsigned long long, u64, "l")                                                             \
    static __HEDDLE_ANYWHERE unsigned short from(long x) { return from((long long)x); }                                \
    static __HEDDLE_ANYWHERE unsigned short from(unsigned long x) { return from((unsigned long long)x); }              \
    __HEDDLE_COMPUTE(format, add, +)                                                                                   \
    __HEDDLE_COMPUTE(format, sub, -)                                                                                   \
    __HEDDLE_COMPUTE(format, mul, *)                                                                                   \
  };
__HEDDLE_FORMAT(f16, 5)
__HEDDLE_FORMAT(bf16, 8)
#undef __HEDDLE_FORMAT
#undef __HEDDLE_COMPUTE
#undef __HEDDLE_CONVERT

} // namespace narrow
} // namespace heddle
