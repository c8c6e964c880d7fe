// The upper half of a float: __nv_bfloat16 and __nv_bfloat162. heddle/narrow/ has their functions.
#pragma once
#define __CUDA_BF16_H__
#include "cuda_fp16.h"

#ifdef __cplusplus
#define __HEDDLE_ONE __nv_bfloat16
#define __HEDDLE_TWO __nv_bfloat162
#define __HEDDLE_OTHER __half
#define __HEDDLE_STEM bfloat16
#define __HEDDLE_KIND bf16
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __HEDDLE_CONVERSIONS
#endif
#if defined(__CUDACC__) || !defined(__CUDA_BF16_DISABLE_IMPLICIT_INTEGER_CONVERTS_FOR_HOST_COMPILERS__)
#define __HEDDLE_INTEGERS
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __HEDDLE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __HEDDLE_PAIR_OPERATORS
#endif
#endif
#include "heddle/narrow/family.h"

#define __CUDA_BF16_TYPES_EXIST__
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#ifndef __CUDA_NO_HALF_CONVERSIONS__
__HEDDLE_ANYWHERE __half::__half(__nv_bfloat16 other) : __half(__bfloat162float(other)) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
__HEDDLE_ANYWHERE __nv_bfloat16::__nv_bfloat16(__half other) : __nv_bfloat16(__half2float(other)) {}
#endif

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#endif
