// Qualifiers for the optional headers, which a plain C or C++ compiler may also read.
#pragma once

#ifdef __CUDA__
#define __HEDDLE_ANYWHERE inline __attribute__((host, device, always_inline, nodebug))
#define __HEDDLE_ON_DEVICE inline __attribute__((device, always_inline, nodebug))
// For what is too long to repeat at each call.
#define __HEDDLE_ROUTINE inline __attribute__((host, device, nodebug))
#else
#define __HEDDLE_ANYWHERE inline
#define __HEDDLE_ROUTINE inline
#endif
