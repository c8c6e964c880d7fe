// IEEE half precision: __half and __half2. heddle/narrow/ has their functions. C gets only the raw forms.
#pragma once
#define __CUDA_FP16_H__

#ifdef __cplusplus
#define __HEDDLE_ONE __half
#define __HEDDLE_TWO __half2
#define __HEDDLE_OTHER __nv_bfloat16
#define __HEDDLE_STEM half
#define __HEDDLE_KIND f16
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __HEDDLE_CONVERSIONS
#endif
#if defined(__CUDACC__) || !defined(__CUDA_FP16_DISABLE_IMPLICIT_INTEGER_CONVERTS_FOR_HOST_COMPILERS__)
#define __HEDDLE_INTEGERS
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __HEDDLE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __HEDDLE_PAIR_OPERATORS
#endif
#endif
#include "heddle/narrow/family.h"

#define __CUDA_FP16_TYPES_EXIST__
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif
#else
typedef struct {
  unsigned short x;
} __half_raw;

typedef struct __attribute__((aligned(4))) {
  unsigned short x, y;
} __half2_raw;
#endif
