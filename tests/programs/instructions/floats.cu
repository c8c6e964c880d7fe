// Float instructions and conversions on edge values, against the host's arithmetic.
// FLAGS: -arch=sm_80
#include "forms.h"
#include <cfenv>

template <class To, class From> To as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
static float f(u32 bits) { return as<float>(bits); }
static double F(u64 bits) { return as<double>(bits); }
// The ISA leaves a NaN's payload open, so these stand for any NaN of their width.
constexpr u64 ANY_NAN_32 = 0x7fc00bad, ANY_NAN_64 = 0x7ff800007fc00bad;
static u64 of(float v) { return v != v ? ANY_NAN_32 : as<u32>(v); }
static u64 of(double v) { return v != v ? ANY_NAN_64 : as<u64>(v); }
static float flush(float v) { return std::fpclassify(v) == FP_SUBNORMAL ? std::copysign(0.f, v) : v; }
static u64 whole(double v, double low, double high, u64 for_nan) {
  return v != v ? for_nan : (i64)std::clamp(v, low, high);
}

static double half_value(u32 h) {
  int exponent = h >> 10 & 31, fraction = h & 1023;
  double v = exponent == 31 ? fraction ? NAN : INFINITY
             : exponent     ? ldexp(1024 + fraction, exponent - 25)
                            : ldexp(fraction, -24);
  return h & 0x8000 ? -v : v;
}
static u32 half(double v, double (*round)(double)) {
  if (v != v) return 0x7fff;
  u32 sign = std::signbit(v) << 15;
  if (std::isinf(v) || v == 0) return sign | (v ? 0x7c00 : 0);
  int exponent = std::max(ilogb(v), -14);
  double units = (exponent + 14) * 1024. + fabs(round(ldexp(v, 10 - exponent)));
  return sign | (u32)std::min<double>(units, fabs(round(sign ? -.75 : .75)) + 0x7bff);
}

#define ROUNDED(mode, expression)                                                                                      \
  [=] {                                                                                                                \
    fesetround(mode);                                                                                                  \
    volatile u64 V = A;                                                                                                \
    volatile auto result = expression;                                                                                 \
    fesetround(FE_TONEAREST);                                                                                          \
    return of(result);                                                                                                 \
  }()

FORM("add.ftz.f32 d, a, b", of(flush(flush(f(a)) + flush(f(b)))))
FORM("mul.sat.f32 d, a, b", of(f(a) * f(b) > 0 ? std::min(f(a) * f(b), 1.f) : 0.f))
FORM("fma.rm.f32 d, a, b, c", ROUNDED(FE_DOWNWARD, fmaf(f(V), f(b), f(c))))
FORM("div.rp.f64 D, A, B", ROUNDED(FE_UPWARD, F(V) / F(B)))
FORM("rcp.rz.f32 d, a", ROUNDED(FE_TOWARDZERO, 1 / f(V)))
FORM("sqrt.rn.ftz.f32 d, a", of(sqrtf(flush(f(a)))))
FORM("copysign.f64 D, A, B", of(copysign(F(B), F(A))))
FORM("max.NaN.f32 d, a, b", std::isunordered(f(a), f(b)) ? 0x7fffffff : f(a) == f(b) ? a & b : f(a) > f(b) ? a : b)
FORM("testp.normal.f32 p, a", std::isnormal(f(a)) || f(a) == 0)
FORM("testp.subnormal.f64 p, A", std::fpclassify(F(A)) == FP_SUBNORMAL)
FORM("testp.finite.f32 p, a", std::isfinite(f(a)))
FORM("setp.ne.f32 p, a, b", std::islessgreater(f(a), f(b)))
FORM("setp.leu.ftz.f32 p, a, b", !(flush(f(a)) > flush(f(b))))
FORM("set.num.f32.f64 d, A, B", of(std::isunordered(F(A), F(B)) ? 0.f : 1.f))
FORM("slct.b32.f32 d, a, b, c", f(c) >= 0 ? a : b)
FORM("cvt.rni.s32.f32 d, a", (u32)whole(rint(f(a)), INT32_MIN, INT32_MAX, 0))
FORM("cvt.rmi.s32.f64 d, A", (u32)whole(floor(F(A)), INT32_MIN, INT32_MAX, 0x80000000))
FORM("cvt.rpi.u16.f32 z, a", whole(ceil(f(a)), 0, UINT16_MAX, 0))
FORM("cvt.rzi.s8.f32 d, a", (u32)whole(trunc(f(a)), -128, 127, 0))
FORM("cvt.rpi.f32.f32 d, a", of(ceilf(f(a))))
FORM("cvt.rp.f32.f64 d, A", ROUNDED(FE_UPWARD, (float)F(V)))
FORM("cvt.rm.f32.s64 d, A", ROUNDED(FE_DOWNWARD, (float)(i64)V))
FORM("cvt.ftz.f64.f32 D, a", of((double)flush(f(a))))
FORM("cvt.f32.f16 d, x", of((float)half_value(x)))
FORM("cvt.rn.f16.f32 z, a", half(f(a), rint))
FORM("cvt.rm.f16.f32 z, a", half(f(a), floor))
FORM("cvt.rz.f16.s32 z, a", half(sa, trunc))
FORM("cvt.rn.f16x2.f32 d, a, b", half(f(a), rint) << 16 | half(f(b), rint))
FORM("cvt.rn.bf16.f32 z, a", std::isnan(f(a)) ? 0x7fff : (a + 0x7fff + (a >> 16 & 1)) >> 16)

static bool agree(u64 got, u64 want) {
  return want == ANY_NAN_32 ? std::isnan(f(got)) : want == ANY_NAN_64 ? std::isnan(F(got)) : got == want;
}

int main() {
  std::vector<u64> values = {1, 0x3ff, 0x807fffff, 0x7c00, 0x3f808000, 0x3f818000, 0x3f801000, 0xbf80fc01};
  for (double v : {0., -0., 1., -1.5, 2.5, .1, -3e-8, 5e-5, 300.7, 65519., -65520., 3e9, -1e38, 1e300, HUGE_VAL,
                   -HUGE_VAL, nan("")})
    values.push_back(as<u64>(v) >> 32 << 32 | as<u32>((float)v));
  run_forms(values, agree);
}
