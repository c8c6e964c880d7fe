// Integer intrinsics, min and max, and reinterpretation. Include <cuda_runtime.h>, not this.
#pragma once

// Templates, so that a program's own max(int, int) is preferred rather than a second definition.
#define HEDDLE_EXTREMES(prefix, Result, A, B)                                                                          \
  template <int = 0> HEDDLE_HOST_DEVICE Result prefix##min(A a, B b) {                                                 \
    return __builtin_elementwise_min((Result)a, (Result)b);                                                            \
  }                                                                                                                    \
  template <int = 0> HEDDLE_HOST_DEVICE Result prefix##max(A a, B b) {                                                 \
    return __builtin_elementwise_max((Result)a, (Result)b);                                                            \
  }
#define HEDDLE_EITHER_SIGN(T)                                                                                          \
  HEDDLE_EXTREMES(, T, T, T)                                                                                           \
  HEDDLE_EXTREMES(, unsigned T, unsigned T, unsigned T)                                                                \
  HEDDLE_EXTREMES(, unsigned T, T, unsigned T)                                                                         \
  HEDDLE_EXTREMES(, unsigned T, unsigned T, T)
HEDDLE_EITHER_SIGN(int)
HEDDLE_EITHER_SIGN(long)
HEDDLE_EITHER_SIGN(long long)
HEDDLE_EXTREMES(u, unsigned, unsigned, unsigned)
HEDDLE_EXTREMES(ll, long long, long long, long long)
HEDDLE_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef HEDDLE_EITHER_SIGN
#undef HEDDLE_EXTREMES

HEDDLE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
HEDDLE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
HEDDLE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
HEDDLE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
HEDDLE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
HEDDLE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
HEDDLE_DEVICE int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
HEDDLE_DEVICE int __double2loint(double x) { return (int)__double_as_longlong(x); }
HEDDLE_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, (unsigned long long)high << 32 | (unsigned)low);
}

HEDDLE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
HEDDLE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
HEDDLE_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
HEDDLE_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
HEDDLE_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
HEDDLE_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
HEDDLE_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
HEDDLE_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
HEDDLE_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
HEDDLE_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
HEDDLE_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

// The top bit of each of prmt's selectors would copy a sign, which this function does not.
HEDDLE_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  return __nvvm_prmt(x, y, selectors & 0x7777);
}

HEDDLE_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
HEDDLE_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
HEDDLE_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
HEDDLE_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
HEDDLE_DEVICE int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
HEDDLE_DEVICE unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
HEDDLE_DEVICE int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
HEDDLE_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
HEDDLE_DEVICE long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
HEDDLE_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __nvvm_mulhi_ull(x, y);
}
HEDDLE_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
HEDDLE_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return __nvvm_sad_ui(x, y, sum); }

// A function that is one instruction of three 32-bit operands.
#define HEDDLE_TERNARY(Result, name, A, B, C, instruction)                                                             \
  HEDDLE_DEVICE Result name(A a, B b, C c) {                                                                           \
    Result result;                                                                                                     \
    __asm__(instruction " %0, %1, %2, %3;"                                                                             \
            : "=r"(result)                                                                                             \
            : "r"(__builtin_bit_cast(int, a)), "r"(__builtin_bit_cast(int, b)), "r"(c));                               \
    return result;                                                                                                     \
  }
#define HEDDLE_DOT_PRODUCTS(T, Pair, Four, types)                                                                      \
  HEDDLE_TERNARY(T, __dp4a, T, T, T, "dp4a" types)                                                                     \
  HEDDLE_TERNARY(T, __dp4a, Four, Four, T, "dp4a" types)                                                               \
  HEDDLE_TERNARY(T, __dp2a_lo, T, T, T, "dp2a.lo" types)                                                               \
  HEDDLE_TERNARY(T, __dp2a_lo, Pair, Four, T, "dp2a.lo" types)                                                         \
  HEDDLE_TERNARY(T, __dp2a_hi, T, T, T, "dp2a.hi" types)                                                               \
  HEDDLE_TERNARY(T, __dp2a_hi, Pair, Four, T, "dp2a.hi" types)
HEDDLE_DOT_PRODUCTS(int, short2, char4, ".s32.s32")
HEDDLE_DOT_PRODUCTS(unsigned, ushort2, uchar4, ".u32.u32")
HEDDLE_TERNARY(unsigned, __funnelshift_l, unsigned, unsigned, unsigned, "shf.l.wrap.b32")
HEDDLE_TERNARY(unsigned, __funnelshift_lc, unsigned, unsigned, unsigned, "shf.l.clamp.b32")
HEDDLE_TERNARY(unsigned, __funnelshift_r, unsigned, unsigned, unsigned, "shf.r.wrap.b32")
HEDDLE_TERNARY(unsigned, __funnelshift_rc, unsigned, unsigned, unsigned, "shf.r.clamp.b32")
HEDDLE_TERNARY(unsigned, __fns, unsigned, unsigned, int, "fns.b32")
#undef HEDDLE_DOT_PRODUCTS
#undef HEDDLE_TERNARY
