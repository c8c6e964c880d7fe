// The CUDA Math API. This must be read before <cmath>: clang takes the library's constexpr overloads for device code
// too, unless a device function of that signature is already declared in a system header.
#pragma once
#pragma clang system_header

#define __HEDDLE_MATHS static inline __attribute__((device, always_inline, nodebug))
#define __HEDDLE_MATHS_BOTH static inline __attribute__((host, device, always_inline, nodebug))

// Each of these relies on those before it.
// clang-format off
#include <stdlib.h>
#include "maths_intrinsics.h"
#include "maths_exact.h"
#include "maths_functions.h"
#include "maths_overloads.h"
#include <cmath>
#include <math.h>
#include "maths_host.h"
#include "maths_complex.h"
// clang-format on

#undef __HEDDLE_MATHS
#undef __HEDDLE_MATHS_BOTH
