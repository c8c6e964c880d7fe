// Part of family.h: the arithmetic, comparisons and operators that the host has too.
__HEDDLE_ANYWHERE bool __hisnan(__HEDDLE_ONE a) { return (__HEDDLE_BITS(a) & 0x7fff) > __HEDDLE_FORMAT::INFINITE; }
__HEDDLE_ANYWHERE int __hisinf(__HEDDLE_ONE a) {
  return (__HEDDLE_BITS(a) & 0x7fff) != __HEDDLE_FORMAT::INFINITE ? 0 : __HEDDLE_BITS(a) >> 15 ? -1 : 1;
}

namespace heddle {
namespace narrow {
__HEDDLE_ANYWHERE __HEDDLE_ONE unless_nan(__HEDDLE_ONE a, int bits) {
  return __HEDDLE_MAKE(__hisnan(a) ? int(CANONICAL_NAN) : bits);
}
// As unsigned numbers, the codes of NaNs and of negative values all lie above infinity's.
__HEDDLE_ANYWHERE __HEDDLE_ONE saturate(__HEDDLE_ONE a) {
  int bits = bits_of(a), one = __HEDDLE_KIND::ONE;
  return __HEDDLE_MAKE(bits > __HEDDLE_KIND::INFINITE ? 0 : bits > one ? one : bits);
}
// Orders all numbers, with -0 below +0.
__HEDDLE_ANYWHERE int rank(__HEDDLE_ONE a) { return bits_of(a) & SIGN ? ~(bits_of(a) & 0x7fff) : bits_of(a); }
} // namespace narrow
} // namespace heddle

#define __HEDDLE_UNARY(name, value)                                                                                    \
  __HEDDLE_ANYWHERE __HEDDLE_ONE name(__HEDDLE_ONE a) { return value; }                                                \
  __HEDDLE_ANYWHERE __HEDDLE_TWO name##2(__HEDDLE_TWO a) { return {name(a.x), name(a.y)}; }
#define __HEDDLE_BINARY(name, paired, value)                                                                           \
  __HEDDLE_ANYWHERE __HEDDLE_ONE name(__HEDDLE_ONE a, __HEDDLE_ONE b) { return value; }                                \
  __HEDDLE_ANYWHERE __HEDDLE_TWO paired(__HEDDLE_TWO a, __HEDDLE_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __HEDDLE_BASIC(name)                                                                                           \
  __HEDDLE_BINARY(__h##name, __h##name##2, __HEDDLE_MAKE(__HEDDLE_FORMAT::name(__HEDDLE_BITS(a), __HEDDLE_BITS(b))))   \
  __HEDDLE_BINARY(__h##name##_rn, __h##name##2_rn, __h##name(a, b))                                                    \
  __HEDDLE_BINARY(__h##name##_sat, __h##name##2_sat, ::heddle::narrow::saturate(__h##name(a, b)))
#define __HEDDLE_EXTREME(name, beats)                                                                                  \
  __HEDDLE_BINARY(name, name##2,                                                                                       \
                  __hisnan(a) ? ::heddle::narrow::unless_nan(b, __HEDDLE_BITS(b))                                      \
                  : __hisnan(b) || ::heddle::narrow::rank(a) beats ::heddle::narrow::rank(b) ? a                       \
                                                                                             : b)                      \
  __HEDDLE_BINARY(name##_nan, name##2_nan,                                                                             \
                  __hisnan(a) || __hisnan(b) ? __HEDDLE_MAKE(::heddle::narrow::CANONICAL_NAN) : name(a, b))
#define __HEDDLE_TRUTH(condition) __HEDDLE_MAKE(condition ? int(__HEDDLE_FORMAT::ONE) : 0)
#define __HEDDLE_COMPARISON(name, condition)                                                                           \
  __HEDDLE_ANYWHERE bool __h##name(__HEDDLE_ONE left, __HEDDLE_ONE right) {                                            \
    float a = __HEDDLE_WIDE(left), b = __HEDDLE_WIDE(right);                                                           \
    return condition;                                                                                                  \
  }                                                                                                                    \
  __HEDDLE_ANYWHERE bool __hb##name##2(__HEDDLE_TWO a, __HEDDLE_TWO b) {                                               \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                                                 \
  }                                                                                                                    \
  __HEDDLE_ANYWHERE __HEDDLE_TWO __h##name##2(__HEDDLE_TWO a, __HEDDLE_TWO b) {                                        \
    return {__HEDDLE_TRUTH(__h##name(a.x, b.x)), __HEDDLE_TRUTH(__h##name(a.y, b.y))};                                 \
  }                                                                                                                    \
  __HEDDLE_ANYWHERE unsigned __h##name##2_mask(__HEDDLE_TWO a, __HEDDLE_TWO b) {                                       \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);                              \
  }
// The unordered comparison is the opposite of another ordered one.
#define __HEDDLE_COMPARISONS(name, opposite, condition)                                                                \
  __HEDDLE_COMPARISON(name, condition) __HEDDLE_COMPARISON(opposite##u, !(condition))

__HEDDLE_UNARY(__hneg, ::heddle::narrow::unless_nan(a, __HEDDLE_BITS(a) ^ 0x8000))
__HEDDLE_UNARY(__habs, ::heddle::narrow::unless_nan(a, __HEDDLE_BITS(a) & 0x7fff))
__HEDDLE_BASIC(add)
__HEDDLE_BASIC(sub)
__HEDDLE_BASIC(mul)
__HEDDLE_BINARY(__hdiv, __h2div, __HEDDLE_ROUND(__HEDDLE_WIDE(a) / __HEDDLE_WIDE(b)))
__HEDDLE_EXTREME(__hmax, >)
__HEDDLE_EXTREME(__hmin, <)
__HEDDLE_COMPARISONS(eq, ne, a == b)
__HEDDLE_COMPARISONS(ne, eq, a < b || b < a)
__HEDDLE_COMPARISONS(lt, ge, a < b)
__HEDDLE_COMPARISONS(le, gt, a <= b)
__HEDDLE_COMPARISONS(gt, le, a > b)
__HEDDLE_COMPARISONS(ge, lt, a >= b)

__HEDDLE_ANYWHERE __HEDDLE_TWO __hisnan2(__HEDDLE_TWO a) { return __hneu2(a, a); }

#define __HEDDLE_OPERATOR(Type, symbol, function)                                                                      \
  __HEDDLE_ANYWHERE Type operator symbol(const Type &a, const Type &b) { return function(a, b); }                      \
  __HEDDLE_ANYWHERE Type &operator symbol##=(Type & a, const Type & b) { return a = function(a, b); }
#define __HEDDLE_STEP(Type, symbol, step)                                                                              \
  __HEDDLE_ANYWHERE Type &operator symbol(Type & a) { return step; }                                                   \
  __HEDDLE_ANYWHERE Type operator symbol(Type &a, int) {                                                               \
    Type before = a;                                                                                                   \
    return step, before;                                                                                               \
  }
#define __HEDDLE_RELATION(Type, symbol, function)                                                                      \
  __HEDDLE_ANYWHERE bool operator symbol(const Type &a, const Type &b) { return function(a, b); }
#define __HEDDLE_ALL_OPERATORS(Type, all, suffix, divide, one)                                                         \
  __HEDDLE_ANYWHERE Type operator+(const Type &a) { return a; }                                                        \
  __HEDDLE_ANYWHERE Type operator-(const Type &a) { return __hneg##suffix(a); }                                        \
  __HEDDLE_OPERATOR(Type, +, __hadd##suffix)                                                                           \
  __HEDDLE_OPERATOR(Type, -, __hsub##suffix)                                                                           \
  __HEDDLE_OPERATOR(Type, *, __hmul##suffix)                                                                           \
  __HEDDLE_OPERATOR(Type, /, divide)                                                                                   \
  __HEDDLE_STEP(Type, ++, a += one)                                                                                    \
  __HEDDLE_STEP(Type, --, a -= one)                                                                                    \
  __HEDDLE_RELATION(Type, ==, all##eq##suffix)                                                                         \
  __HEDDLE_RELATION(Type, !=, all##neu##suffix)                                                                        \
  __HEDDLE_RELATION(Type, <, all##lt##suffix)                                                                          \
  __HEDDLE_RELATION(Type, <=, all##le##suffix)                                                                         \
  __HEDDLE_RELATION(Type, >, all##gt##suffix)                                                                          \
  __HEDDLE_RELATION(Type, >=, all##ge##suffix)

#ifdef __HEDDLE_OPERATORS
__HEDDLE_ALL_OPERATORS(__HEDDLE_ONE, __h, , __hdiv, __HEDDLE_MAKE(__HEDDLE_FORMAT::ONE))
#endif
#ifdef __HEDDLE_PAIR_OPERATORS
__HEDDLE_ALL_OPERATORS(__HEDDLE_TWO, __hb, 2, __h2div, __HEDDLE_NAMED(__float2, 2_rn)(1))
#endif

#undef __HEDDLE_UNARY
#undef __HEDDLE_BINARY
#undef __HEDDLE_BASIC
#undef __HEDDLE_EXTREME
#undef __HEDDLE_TRUTH
#undef __HEDDLE_COMPARISON
#undef __HEDDLE_COMPARISONS
#undef __HEDDLE_OPERATOR
#undef __HEDDLE_STEP
#undef __HEDDLE_RELATION
#undef __HEDDLE_ALL_OPERATORS
