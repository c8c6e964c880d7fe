// Part of family.h: the scalar, the pair and their raw forms.
struct __HEDDLE_OTHER;

typedef struct alignas(2) {
  unsigned short x;
} __HEDDLE_ONE_RAW;

typedef struct alignas(4) {
  unsigned short x, y;
} __HEDDLE_TWO_RAW;

#define __HEDDLE_FROM(Type)                                                                                            \
  __HEDDLE_ANYWHERE __HEDDLE_ONE(Type value) : __x(__HEDDLE_FORMAT::from(value)) {}                                    \
  __HEDDLE_ANYWHERE __HEDDLE_ONE &operator=(Type value) { return __x = __HEDDLE_FORMAT::from(value), *this; }
#define __HEDDLE_TO(Type)                                                                                              \
  __HEDDLE_ANYWHERE operator Type() const { return ::heddle::narrow::to_integer<Type>(__HEDDLE_FORMAT::widen(__x)); }
#define __HEDDLE_BOTH_WAYS(Type) __HEDDLE_FROM(Type) __HEDDLE_TO(Type)

struct alignas(2) __HEDDLE_ONE {
protected:
  unsigned short __x;

public:
  __HEDDLE_ONE() = default;
  __HEDDLE_ANYWHERE constexpr __HEDDLE_ONE(const __HEDDLE_ONE_RAW &raw) : __x(raw.x) {}
  __HEDDLE_ANYWHERE __HEDDLE_ONE &operator=(const __HEDDLE_ONE_RAW &raw) { return __x = raw.x, *this; }
  __HEDDLE_ANYWHERE volatile __HEDDLE_ONE &operator=(const __HEDDLE_ONE_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }
  __HEDDLE_ANYWHERE volatile __HEDDLE_ONE &operator=(const volatile __HEDDLE_ONE_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }
  __HEDDLE_ANYWHERE operator __HEDDLE_ONE_RAW() const { return {__x}; }
  __HEDDLE_ANYWHERE operator __HEDDLE_ONE_RAW() const volatile { return {__x}; }
#ifdef __HEDDLE_CONVERSIONS
  __HEDDLE_ANYWHERE explicit __HEDDLE_ONE(__HEDDLE_OTHER other);
  __HEDDLE_ANYWHERE operator float() const { return __HEDDLE_FORMAT::widen(__x); }
  __HEDDLE_FROM(float)
  __HEDDLE_FROM(double)
#ifdef __HEDDLE_INTEGERS
  __HEDDLE_ANYWHERE constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  __HEDDLE_TO(char)
  __HEDDLE_TO(signed char)
  __HEDDLE_TO(unsigned char)
  __HEDDLE_BOTH_WAYS(short)
  __HEDDLE_BOTH_WAYS(unsigned short)
  __HEDDLE_BOTH_WAYS(int)
  __HEDDLE_BOTH_WAYS(unsigned)
  __HEDDLE_BOTH_WAYS(long)
  __HEDDLE_BOTH_WAYS(unsigned long)
  __HEDDLE_BOTH_WAYS(long long)
  __HEDDLE_BOTH_WAYS(unsigned long long)
#endif
#endif
};

#undef __HEDDLE_FROM
#undef __HEDDLE_TO
#undef __HEDDLE_BOTH_WAYS

namespace heddle {
namespace narrow {
__HEDDLE_ANYWHERE unsigned short bits_of(const __HEDDLE_ONE &a) { return a.operator __HEDDLE_ONE_RAW().x; }
} // namespace narrow
} // namespace heddle

// Programs move pairs through pointers to words, and words through pointers to pairs.
struct __attribute__((aligned(4), may_alias)) __HEDDLE_TWO {
  __HEDDLE_ONE x, y;

  __HEDDLE_TWO() = default;
  __HEDDLE_ANYWHERE constexpr __HEDDLE_TWO(const __HEDDLE_ONE &low, const __HEDDLE_ONE &high) : x(low), y(high) {}
  __HEDDLE_ANYWHERE __HEDDLE_TWO(const __HEDDLE_TWO_RAW &raw) : x(__HEDDLE_MAKE(raw.x)), y(__HEDDLE_MAKE(raw.y)) {}
  __HEDDLE_ANYWHERE __HEDDLE_TWO &operator=(const __HEDDLE_TWO_RAW &raw) { return *this = __HEDDLE_TWO(raw); }
  __HEDDLE_ANYWHERE operator __HEDDLE_TWO_RAW() const { return {__HEDDLE_BITS(x), __HEDDLE_BITS(y)}; }
};
