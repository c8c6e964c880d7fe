// Eight-bit floats, alone and in twos and fours. They only convert. E4M3 has no infinity.
#pragma once
#include "cuda_bf16.h"
#include "cuda_runtime_api.h"
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
__HEDDLE_ANYWHERE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                            __nv_fp8_interpretation_t kind) {
  using namespace heddle::narrow;
  if (x != x) return 0x7f;
  bool e4m3 = kind == __NV_E4M3;
  unsigned code = magnitude(x, 5 - e4m3, 2 + e4m3, rn), limit = (e4m3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
  return __nv_fp8_storage_t((code < limit ? code : limit) | (reinterpret<long long>(x) < 0 ? 0x80 : 0));
}

#define __HEDDLE_TO_FP8(name, Type, value)                                                                             \
  __HEDDLE_ANYWHERE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(Type x, __nv_saturation_t saturation,                  \
                                                                __nv_fp8_interpretation_t kind) {                      \
    return __nv_cvt_double_to_fp8(value, saturation, kind);                                                            \
  }
#define __HEDDLE_TO_FP8X2(name, Scalar, Pair)                                                                          \
  __HEDDLE_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair x, __nv_saturation_t saturation,             \
                                                                     __nv_fp8_interpretation_t kind) {                 \
    return __nv_fp8x2_storage_t(__nv_cvt_##name##_to_fp8(Scalar{x.x}, saturation, kind) |                              \
                                __nv_cvt_##name##_to_fp8(Scalar{x.y}, saturation, kind) << 8);                         \
  }
__HEDDLE_TO_FP8(float, float, x)
__HEDDLE_TO_FP8(halfraw, __half_raw, __half2float(x))
__HEDDLE_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __bfloat162float(x))
__HEDDLE_TO_FP8X2(float, float, float2)
__HEDDLE_TO_FP8X2(double, double, double2)
__HEDDLE_TO_FP8X2(halfraw, __half_raw, __half2_raw)
__HEDDLE_TO_FP8X2(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw)

// E5M2 is the top of a half. E4M3's fields, moved into a half's, give a value 256 times too small.
__HEDDLE_ANYWHERE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t kind) {
  if ((x & 0x7f) > (kind == __NV_E4M3 ? 0x7e : 0x7c)) return CUDART_NAN_FP16;
  if (kind == __NV_E5M2) return {(unsigned short)(x << 8)};
  return __hmul(__ushort_as_half((unsigned short)((x & 0x80) << 8 | (x & 0x7f) << 7)), __float2half(256));
}
__HEDDLE_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t kind) {
  return {__nv_cvt_fp8_to_halfraw(x & 0xff, kind).x, __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(x >> 8), kind).x};
}

#ifdef __CUDA_NO_FP8_CONVERSIONS__
#define __HEDDLE_MAKERS(...)
#else
#define __HEDDLE_MAKERS(...) __VA_ARGS__
#endif
#if defined(__CUDA_NO_FP8_CONVERSIONS__) || defined(__CUDA_NO_FP8_CONVERSION_OPERATORS__)
#define __HEDDLE_CASTS(...)
#else
#define __HEDDLE_CASTS(...) __VA_ARGS__
#endif
#define __HEDDLE_MAKER(Self, Type, name, KIND)                                                                         \
  __HEDDLE_MAKERS(__HEDDLE_ANYWHERE explicit Self(Type x) : __x(__nv_cvt_##name(x, __NV_SATFINITE, KIND)){})
#define __HEDDLE_CAST(Type, ...)                                                                                       \
  __HEDDLE_CASTS(__HEDDLE_ANYWHERE explicit operator Type() const { return __VA_ARGS__; })
#define __HEDDLE_INTEGER_CAST(Type) __HEDDLE_CAST(Type, heddle::narrow::to_integer<Type>(float(*this)))
#define __HEDDLE_INTEGER_PAIR(Self, Type, KIND)                                                                        \
  __HEDDLE_MAKERS(__HEDDLE_ANYWHERE explicit Self(Type x) : Self(double(x)) {                                          \
  } __HEDDLE_ANYWHERE explicit Self(unsigned Type x) : Self(double(x)){})                                              \
  __HEDDLE_INTEGER_CAST(Type) __HEDDLE_INTEGER_CAST(unsigned Type)
#define __HEDDLE_FP8(One, Two, Four, KIND)                                                                                                           \
  struct One {                                                                                                                                       \
    __nv_fp8_storage_t __x;                                                                                                                          \
    One() = default;                                                                                                                                 \
    __HEDDLE_MAKER(One, float, float_to_fp8, KIND)                                                                                                   \
    __HEDDLE_MAKER(One, double, double_to_fp8, KIND)                                                                                                 \
    __HEDDLE_MAKER(One, __half, halfraw_to_fp8, KIND)                                                                                                \
    __HEDDLE_MAKER(One, __nv_bfloat16, bfloat16raw_to_fp8, KIND)                                                                                     \
    __HEDDLE_CAST(__half, __nv_cvt_fp8_to_halfraw(__x, KIND))                                                                                        \
    __HEDDLE_CAST(float, __half2float(__nv_cvt_fp8_to_halfraw(__x, KIND)))                                                                           \
    __HEDDLE_CAST(double, float(*this))                                                                                                              \
    __HEDDLE_CAST(__nv_bfloat16, __float2bfloat16(float(*this)))                                                                                     \
    __HEDDLE_CAST(bool, (__x & 0x7f) != 0)                                                                                                           \
    __HEDDLE_INTEGER_CAST(char)                                                                                                                      \
    __HEDDLE_INTEGER_CAST(signed char)                                                                                                               \
    __HEDDLE_INTEGER_CAST(unsigned char)                                                                                                             \
    __HEDDLE_INTEGER_PAIR(One, short, KIND)                                                                                                          \
    __HEDDLE_INTEGER_PAIR(One, int, KIND)                                                                                                            \
    __HEDDLE_INTEGER_PAIR(One, long, KIND)                                                                                                           \
    __HEDDLE_INTEGER_PAIR(One, long long, KIND)                                                                                                      \
  };                                                                                                                                                 \
  struct Two {                                                                                                                                       \
    __nv_fp8x2_storage_t __x;                                                                                                                        \
    Two() = default;                                                                                                                                 \
    __HEDDLE_MAKER(Two, float2, float2_to_fp8x2, KIND)                                                                                               \
    __HEDDLE_MAKER(Two, double2, double2_to_fp8x2, KIND)                                                                                             \
    __HEDDLE_MAKER(Two, __half2, halfraw2_to_fp8x2, KIND)                                                                                            \
    __HEDDLE_MAKER(Two, __nv_bfloat162, bfloat16raw2_to_fp8x2, KIND)                                                                                 \
    __HEDDLE_CAST(__half2, __nv_cvt_fp8x2_to_halfraw2(__x, KIND))                                                                                    \
    __HEDDLE_CAST(float2, __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, KIND)))                                                                     \
  };                                                                                                                                                 \
  struct Four {                                                                                                                                      \
    __nv_fp8x4_storage_t __x;                                                                                                                        \
    Four() = default;                                                                                                                                \
    __HEDDLE_MAKERS(                                                                                                                                 \
        template <class Pair>                                                                                                                        \
        __HEDDLE_ANYWHERE explicit Four(Pair low, Pair high) : __x(Two(low).__x | unsigned(Two(high).__x) << 16) {} __HEDDLE_ANYWHERE explicit Four( \
            float4 v) : Four(float2{v.x, v.y},                                                                                                       \
                             float2{v.z, v.w}) {} __HEDDLE_ANYWHERE explicit Four(double4 v) : Four(double2{v.x, v.y},                               \
                                                                                                    double2{v.z,                                     \
                                                                                                            v.w}){})                                 \
    __HEDDLE_CAST(float4, {at(0), at(8), at(16), at(24)})                                                                                            \
  private:                                                                                                                                           \
    __HEDDLE_ANYWHERE float at(int shift) const {                                                                                                    \
      return __half2float(__nv_cvt_fp8_to_halfraw(__x >> shift & 0xff, KIND));                                                                       \
    }                                                                                                                                                \
  };
__HEDDLE_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__HEDDLE_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

// E8M0 is a power of two, for scaling. Values lose their signs, and are rounded up or toward zero.
__HEDDLE_ANYWHERE __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation,
                                                             cudaRoundMode rounding) {
  unsigned long long bits = heddle::narrow::reinterpret<unsigned long long>(__builtin_fabs(x));
  int code = int((bits + (rounding == cudaRoundPosInf ? (1ull << 52) - 1 : 0)) >> 52) - 1023 + 127;
  return __nv_fp8_storage_t(x != x ? 255 : code < 0 ? 0 : code > 254 ? 254 + (saturation == __NV_NOSAT) : code);
}

#define __HEDDLE_TO_E8M0(name, Type, value)                                                                            \
  __HEDDLE_ANYWHERE __nv_fp8_storage_t __nv_cvt_##name##_to_e8m0(Type x, __nv_saturation_t saturation,                 \
                                                                 cudaRoundMode rounding) {                             \
    return __nv_cvt_double_to_e8m0(value, saturation, rounding);                                                       \
  }
__HEDDLE_TO_E8M0(float, float, x)
__HEDDLE_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, __bfloat162float(x))

__HEDDLE_ANYWHERE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return {(unsigned short)(x == 255 ? 0x7fff : x ? x << 7 : 0x40)};
}

struct __nv_fp8_e8m0 {
  __nv_fp8_storage_t __x;
  __nv_fp8_e8m0() = default;
  __HEDDLE_MAKERS(__HEDDLE_ANYWHERE explicit __nv_fp8_e8m0(double x) {
    __x = __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
  })
  __HEDDLE_CAST(float, heddle::narrow::widen_bf16(__nv_cvt_e8m0_to_bf16raw(__x).x))
  __HEDDLE_CAST(double, float(*this))
};
#endif
