// Part of family.h: conversions, and moves between scalars and pairs.
#define __HEDDLE_FROM(name, Type, rounding)                                                                            \
  __HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__##name##2, _##rounding)(Type a) {                                    \
    return __HEDDLE_ROUND(a, ::heddle::narrow::rounding);                                                              \
  }
#define __HEDDLE_TO(name, Type, rounding)                                                                              \
  __HEDDLE_ANYWHERE Type __HEDDLE_NAMED(__, 2##name##_##rounding)(__HEDDLE_ONE a) {                                    \
    return ::heddle::narrow::to_integer<Type>(__HEDDLE_WIDE(a), ::heddle::narrow::rounding);                           \
  }
#define __HEDDLE_ROUNDINGS(each, name, Type)                                                                           \
  each(name, Type, rn) each(name, Type, rz) each(name, Type, rd) each(name, Type, ru)
#define __HEDDLE_BOTH_WAYS(name, Type)                                                                                 \
  __HEDDLE_ROUNDINGS(__HEDDLE_FROM, name, Type) __HEDDLE_ROUNDINGS(__HEDDLE_TO, name, Type)

__HEDDLE_ROUNDINGS(__HEDDLE_FROM, float, float)
__HEDDLE_TO(char, signed char, rz)
__HEDDLE_TO(uchar, unsigned char, rz)
__HEDDLE_BOTH_WAYS(short, short)
__HEDDLE_BOTH_WAYS(ushort, unsigned short)
__HEDDLE_BOTH_WAYS(int, int)
__HEDDLE_BOTH_WAYS(uint, unsigned)
__HEDDLE_BOTH_WAYS(ll, long long)
__HEDDLE_BOTH_WAYS(ull, unsigned long long)

#undef __HEDDLE_FROM
#undef __HEDDLE_TO
#undef __HEDDLE_ROUNDINGS
#undef __HEDDLE_BOTH_WAYS

__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__float2, )(float a) { return __HEDDLE_ROUND(a); }
__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__double2, )(double a) { return __HEDDLE_ROUND(a); }
__HEDDLE_ANYWHERE float __HEDDLE_NAMED(__, 2float)(__HEDDLE_ONE a) { return __HEDDLE_WIDE(a); }

__HEDDLE_ANYWHERE short __HEDDLE_NAMED(__, _as_short)(__HEDDLE_ONE a) { return (short)__HEDDLE_BITS(a); }
__HEDDLE_ANYWHERE unsigned short __HEDDLE_NAMED(__, _as_ushort)(__HEDDLE_ONE a) { return __HEDDLE_BITS(a); }
__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__short_as_, )(short bits) { return __HEDDLE_MAKE(bits); }
__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__ushort_as_, )(unsigned short bits) { return __HEDDLE_MAKE(bits); }

__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__floats2, 2_rn)(float a, float b) {
  return {__HEDDLE_ROUND(a), __HEDDLE_ROUND(b)};
}
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__float2, 2_rn)(float a) { return __HEDDLE_NAMED(__floats2, 2_rn)(a, a); }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__float22, 2_rn)(float2 a) {
  return __HEDDLE_NAMED(__floats2, 2_rn)(a.x, a.y);
}
__HEDDLE_ANYWHERE float __low2float(__HEDDLE_TWO a) { return __HEDDLE_WIDE(a.x); }
__HEDDLE_ANYWHERE float __high2float(__HEDDLE_TWO a) { return __HEDDLE_WIDE(a.y); }
__HEDDLE_ANYWHERE float2 __HEDDLE_NAMED(__, 22float2)(__HEDDLE_TWO a) { return {__low2float(a), __high2float(a)}; }

__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__low2, )(__HEDDLE_TWO a) { return a.x; }
__HEDDLE_ANYWHERE __HEDDLE_ONE __HEDDLE_NAMED(__high2, )(__HEDDLE_TWO a) { return a.y; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(make_, 2)(__HEDDLE_ONE a, __HEDDLE_ONE b) { return {a, b}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__halves2, 2)(__HEDDLE_ONE a, __HEDDLE_ONE b) { return {a, b}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__HEDDLE_NAMED(__, 2), 2)(__HEDDLE_ONE a) { return {a, a}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__low2, 2)(__HEDDLE_TWO a) { return {a.x, a.x}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__high2, 2)(__HEDDLE_TWO a) { return {a.y, a.y}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__lows2, 2)(__HEDDLE_TWO a, __HEDDLE_TWO b) { return {a.x, b.x}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __HEDDLE_NAMED(__highs2, 2)(__HEDDLE_TWO a, __HEDDLE_TWO b) { return {a.y, b.y}; }
__HEDDLE_ANYWHERE __HEDDLE_TWO __lowhigh2highlow(__HEDDLE_TWO a) { return {a.y, a.x}; }
