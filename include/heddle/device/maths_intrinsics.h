// Part of maths.h: directed rounding, conversions and the fast approximations.
#pragma once
#pragma clang system_header

#ifdef __USE_FAST_MATH__
#define __HEDDLE_FTZ ".ftz"
#define __HEDDLE_APPROXIMATE(name) __nvvm_##name##_approx_ftz_f
#else
#define __HEDDLE_FTZ ""
#define __HEDDLE_APPROXIMATE(name) __nvvm_##name##_approx_f
#endif

// These are written in PTX, since LLVM would fuse some of its own forms, and leave others undefined out of range.
#define __HEDDLE_UNARY(name, To, to, From, from, instruction)                                                          \
  __HEDDLE_MATHS To name(From __x) {                                                                                   \
    To __result;                                                                                                       \
    __asm__(instruction " %0, %1;" : "=" to(__result) : from(__x));                                                    \
    return __result;                                                                                                   \
  }
#define __HEDDLE_BINARY(name, T, kind, instruction)                                                                    \
  __HEDDLE_MATHS T name(T __x, T __y) {                                                                                \
    __asm__(instruction " %0, %1, %2;" : "=" kind(__x) : kind(__x), kind(__y));                                        \
    return __x;                                                                                                        \
  }
#define __HEDDLE_FUSED(name, T, kind, instruction)                                                                     \
  __HEDDLE_MATHS T name(T __x, T __y, T __z) {                                                                         \
    __asm__(instruction " %0, %1, %2, %3;" : "=" kind(__x) : kind(__x), kind(__y), kind(__z));                         \
    return __x;                                                                                                        \
  }
#define __HEDDLE_ARITHMETIC(prefix, suffix, T, kind, modifiers)                                                        \
  __HEDDLE_BINARY(prefix##add##suffix, T, kind, "add" modifiers)                                                       \
  __HEDDLE_BINARY(prefix##sub##suffix, T, kind, "sub" modifiers)                                                       \
  __HEDDLE_BINARY(prefix##mul##suffix, T, kind, "mul" modifiers)                                                       \
  __HEDDLE_BINARY(prefix##div##suffix, T, kind, "div" modifiers)                                                       \
  __HEDDLE_UNARY(prefix##rcp##suffix, T, kind, T, kind, "rcp" modifiers)                                               \
  __HEDDLE_UNARY(prefix##sqrt##suffix, T, kind, T, kind, "sqrt" modifiers)
#define __HEDDLE_CONVERSIONS(word, suffix, T, kind, type, mode)                                                        \
  __HEDDLE_UNARY(__float2##word##suffix, T, kind, float, "f", "cvt" mode "i" __HEDDLE_FTZ type ".f32")                 \
  __HEDDLE_UNARY(__double2##word##suffix, T, kind, double, "d", "cvt" mode "i" type ".f64")                            \
  __HEDDLE_UNARY(__##word##2float##suffix, float, "f", T, kind, "cvt" mode ".f32" type)
#define __HEDDLE_ROUNDING(suffix, mode)                                                                                \
  __HEDDLE_ARITHMETIC(__f, suffix, float, "f", mode __HEDDLE_FTZ ".f32")                                               \
  __HEDDLE_ARITHMETIC(__d, suffix, double, "d", mode ".f64")                                                           \
  __HEDDLE_FUSED(__fmaf##suffix, float, "f", "fma" mode __HEDDLE_FTZ ".f32")                                           \
  __HEDDLE_FUSED(__fmaf_ieee##suffix, float, "f", "fma" mode ".f32")                                                   \
  __HEDDLE_FUSED(__fma##suffix, double, "d", "fma" mode ".f64")                                                        \
  __HEDDLE_CONVERSIONS(int, suffix, int, "r", ".s32", mode)                                                            \
  __HEDDLE_CONVERSIONS(uint, suffix, unsigned, "r", ".u32", mode)                                                      \
  __HEDDLE_CONVERSIONS(ll, suffix, long long, "l", ".s64", mode)                                                       \
  __HEDDLE_CONVERSIONS(ull, suffix, unsigned long long, "l", ".u64", mode)                                             \
  __HEDDLE_UNARY(__ll2double##suffix, double, "d", long long, "l", "cvt" mode ".f64.s64")                              \
  __HEDDLE_UNARY(__ull2double##suffix, double, "d", unsigned long long, "l", "cvt" mode ".f64.u64")                    \
  __HEDDLE_UNARY(__double2float##suffix, float, "f", double, "d", "cvt" mode __HEDDLE_FTZ ".f32.f64")

__HEDDLE_ROUNDING(_rn, ".rn")
__HEDDLE_ROUNDING(_rz, ".rz")
__HEDDLE_ROUNDING(_ru, ".rp")
__HEDDLE_ROUNDING(_rd, ".rm")
__HEDDLE_UNARY(__saturatef, float, "f", float, "f", "cvt" __HEDDLE_FTZ ".sat.f32.f32")
__HEDDLE_UNARY(__tanhf, float, "f", float, "f", "tanh.approx.f32")

__HEDDLE_MATHS double __int2double_rn(int __x) { return __x; }
__HEDDLE_MATHS double __uint2double_rn(unsigned __x) { return __x; }

__HEDDLE_MATHS float __frsqrt_rn(float __x) { return (float)__drcp_rn(__builtin_sqrt(__x)); }
__HEDDLE_MATHS float __fdividef(float __x, float __y) { return __HEDDLE_APPROXIMATE(div)(__x, __y); }
__HEDDLE_MATHS float __sinf(float __x) { return __HEDDLE_APPROXIMATE(sin)(__x); }
__HEDDLE_MATHS float __cosf(float __x) { return __HEDDLE_APPROXIMATE(cos)(__x); }
__HEDDLE_MATHS float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__HEDDLE_MATHS void __sincosf(float __x, float *__sine, float *__cosine) {
  *__sine = __sinf(__x), *__cosine = __cosf(__x);
}
__HEDDLE_MATHS float __log2f(float __x) { return __HEDDLE_APPROXIMATE(lg2)(__x); }
__HEDDLE_MATHS float __logf(float __x) { return __log2f(__x) * 0.693147181f; }
__HEDDLE_MATHS float __log10f(float __x) { return __log2f(__x) * 0.301029996f; }
__HEDDLE_MATHS float __expf(float __x) { return __HEDDLE_APPROXIMATE(ex2)(__x * 1.44269504f); }
__HEDDLE_MATHS float __exp10f(float __x) { return __HEDDLE_APPROXIMATE(ex2)(__x * 3.32192809f); }
__HEDDLE_MATHS float __powf(float __x, float __y) { return __HEDDLE_APPROXIMATE(ex2)(__y * __log2f(__x)); }

#undef __HEDDLE_FTZ
#undef __HEDDLE_UNARY
#undef __HEDDLE_BINARY
#undef __HEDDLE_FUSED
#undef __HEDDLE_ARITHMETIC
#undef __HEDDLE_CONVERSIONS
#undef __HEDDLE_ROUNDING
