// The CUDA runtime for C and C++. In CUDA source, which gets it without asking, also all that device code can call.
#pragma once
#define __CUDA_RUNTIME_H__
#pragma GCC system_header

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#if defined(__CUDA__) && defined(__clang__)
#include "heddle/cccl.h"

// The device's overloads of standard functions come before the standard headers.
// clang-format off
#include "heddle/device/variables.h"
#include "heddle/device/library.h"
#include "heddle/device/integers.h"
#include "heddle/device/packed.h"
#include "heddle/device/atomics.h"
#include "heddle/device/warps.h"
#include "heddle/device/memory.h"
#include "heddle/device/runtime.h"
#include "heddle/device/maths.h"

// Programs count on these, because nvcc includes them.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

#include "heddle/device/textures.h"
// clang-format on
#endif

#ifdef __cplusplus
#include "heddle/runtime/overloads.h"
#endif
#include "heddle/runtime/withdrawn.h"
