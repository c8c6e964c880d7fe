// One 16-bit type, its pair, and all their functions. It is read once for each type, with these defined:
//   __HEDDLE_ONE, __HEDDLE_TWO   the scalar and the pair
//   __HEDDLE_OTHER               the other family's scalar
//   __HEDDLE_STEM                what stands for the type in functions' names
//   __HEDDLE_KIND                the type in PTX, and its struct in formats.h
//   __HEDDLE_CONVERSIONS, __HEDDLE_INTEGERS, __HEDDLE_OPERATORS, __HEDDLE_PAIR_OPERATORS   unless the program declines
//   them
#include "../../vector_types.h"
#include "formats.h"

#define __HEDDLE_PASTE3_(a, b, c) a##b##c
#define __HEDDLE_PASTE3(a, b, c) __HEDDLE_PASTE3_(a, b, c)
#define __HEDDLE_QUOTE_(text) #text
#define __HEDDLE_QUOTE(text) __HEDDLE_QUOTE_(text)
#define __HEDDLE_NAMED(before, after) __HEDDLE_PASTE3(before, __HEDDLE_STEM, after)
#define __HEDDLE_ONE_RAW __HEDDLE_PASTE3(__HEDDLE_ONE, _raw, )
#define __HEDDLE_TWO_RAW __HEDDLE_PASTE3(__HEDDLE_TWO, _raw, )
#define __HEDDLE_FORMAT ::heddle::narrow::__HEDDLE_KIND
#define __HEDDLE_BITS(a) ::heddle::narrow::bits_of(a)
#define __HEDDLE_MAKE(bits) __HEDDLE_ONE(__HEDDLE_ONE_RAW{(unsigned short)(bits)})
#define __HEDDLE_WIDE(a) __HEDDLE_FORMAT::widen(__HEDDLE_BITS(a))
#define __HEDDLE_ROUND(...) __HEDDLE_MAKE(__HEDDLE_FORMAT::from(__VA_ARGS__))

#include "types.h"

#include "conversions.h"

#include "arithmetic.h"
#ifdef __CUDA__
#include "device.h"
#endif

#undef __HEDDLE_ONE
#undef __HEDDLE_TWO
#undef __HEDDLE_OTHER
#undef __HEDDLE_STEM
#undef __HEDDLE_KIND
#undef __HEDDLE_CONVERSIONS
#undef __HEDDLE_INTEGERS
#undef __HEDDLE_OPERATORS
#undef __HEDDLE_PAIR_OPERATORS
#undef __HEDDLE_FORMAT
