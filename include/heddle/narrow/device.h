// Part of family.h: what only the device has.
#define __HEDDLE_FUSED(suffix, modifier, finish)                                                                       \
  __HEDDLE_ON_DEVICE __HEDDLE_ONE __hfma##suffix(__HEDDLE_ONE a, __HEDDLE_ONE b, __HEDDLE_ONE c) {                     \
    unsigned short bits;                                                                                               \
    asm("fma.rn." modifier __HEDDLE_QUOTE(__HEDDLE_KIND) " %0, %1, %2, %3;"                                            \
        : "=h"(bits)                                                                                                   \
        : "h"(__HEDDLE_BITS(a)), "h"(__HEDDLE_BITS(b)), "h"(__HEDDLE_BITS(c)));                                        \
    return finish(__HEDDLE_MAKE(bits));                                                                                \
  }                                                                                                                    \
  __HEDDLE_ON_DEVICE __HEDDLE_TWO __hfma2##suffix(__HEDDLE_TWO a, __HEDDLE_TWO b, __HEDDLE_TWO c) {                    \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                                             \
  }
__HEDDLE_FUSED(, "", )
__HEDDLE_FUSED(_sat, "", ::heddle::narrow::saturate)
__HEDDLE_FUSED(_relu, "relu.", )

__HEDDLE_ON_DEVICE __HEDDLE_TWO __hcmadd(__HEDDLE_TWO a, __HEDDLE_TWO b, __HEDDLE_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __HEDDLE_THROUGH_FLOAT(name, function)                                                                         \
  __HEDDLE_ON_DEVICE __HEDDLE_ONE h##name(__HEDDLE_ONE a) { return __HEDDLE_ROUND(function(__HEDDLE_WIDE(a))); }       \
  __HEDDLE_ON_DEVICE __HEDDLE_TWO h2##name(__HEDDLE_TWO a) { return {h##name(a.x), h##name(a.y)}; }
__HEDDLE_THROUGH_FLOAT(trunc, truncf)
__HEDDLE_THROUGH_FLOAT(ceil, ceilf)
__HEDDLE_THROUGH_FLOAT(floor, floorf)
__HEDDLE_THROUGH_FLOAT(rint, rintf)
__HEDDLE_THROUGH_FLOAT(sqrt, sqrtf)
__HEDDLE_THROUGH_FLOAT(rsqrt, rsqrtf)
__HEDDLE_THROUGH_FLOAT(rcp, __frcp_rn)
__HEDDLE_THROUGH_FLOAT(log, logf)
__HEDDLE_THROUGH_FLOAT(log2, log2f)
__HEDDLE_THROUGH_FLOAT(log10, log10f)
__HEDDLE_THROUGH_FLOAT(exp, expf)
__HEDDLE_THROUGH_FLOAT(exp2, exp2f)
__HEDDLE_THROUGH_FLOAT(exp10, exp10f)
__HEDDLE_THROUGH_FLOAT(sin, sinf)
__HEDDLE_THROUGH_FLOAT(cos, cosf)
__HEDDLE_THROUGH_FLOAT(tanh, tanhf)
__HEDDLE_THROUGH_FLOAT(tanh_approx, tanhf)

#define __HEDDLE_SHUFFLE(name, Lane, Type, Word)                                                                       \
  __HEDDLE_ON_DEVICE Type name##_sync(unsigned mask, Type value, Lane lane, int width = 32) {                          \
    unsigned word = ::heddle::narrow::reinterpret<Word>(value);                                                        \
    return ::heddle::narrow::reinterpret<Type>((Word)(name##_sync(mask, word, lane, width)));                          \
  }                                                                                                                    \
  __attribute__((deprecated("use " #name "_sync"))) __HEDDLE_ON_DEVICE Type name(Type value, Lane lane,                \
                                                                                 int width = 32) {                     \
    return name##_sync(__activemask(), value, lane, width);                                                            \
  }
#define __HEDDLE_LOAD(cache, Type, Word, size, constraint)                                                             \
  __HEDDLE_ON_DEVICE Type __ld##cache(const Type *address) {                                                           \
    Word word;                                                                                                         \
    asm volatile("ld.global." #cache size " %0, [%1];" : "=" constraint(word) : "l"(address) : "memory");              \
    return ::heddle::narrow::reinterpret<Type>(word);                                                                  \
  }
#define __HEDDLE_STORE(cache, Type, Word, size, constraint)                                                            \
  __HEDDLE_ON_DEVICE void __st##cache(Type *address, Type value) {                                                     \
    Word word = ::heddle::narrow::reinterpret<Word>(value);                                                            \
    asm volatile("st.global." #cache size " [%0], %1;" : : "l"(address), constraint(word) : "memory");                 \
  }
#define __HEDDLE_MOVES(Type, Word, size, constraint, packing)                                                          \
  __HEDDLE_SHUFFLE(__shfl, int, Type, Word)                                                                            \
  __HEDDLE_SHUFFLE(__shfl_up, unsigned, Type, Word)                                                                    \
  __HEDDLE_SHUFFLE(__shfl_down, unsigned, Type, Word)                                                                  \
  __HEDDLE_SHUFFLE(__shfl_xor, int, Type, Word)                                                                        \
  __HEDDLE_LOAD(ca, Type, Word, size, constraint)                                                                      \
  __HEDDLE_LOAD(cg, Type, Word, size, constraint)                                                                      \
  __HEDDLE_LOAD(cs, Type, Word, size, constraint)                                                                      \
  __HEDDLE_LOAD(lu, Type, Word, size, constraint)                                                                      \
  __HEDDLE_LOAD(cv, Type, Word, size, constraint)                                                                      \
  __HEDDLE_STORE(wb, Type, Word, size, constraint)                                                                     \
  __HEDDLE_STORE(cg, Type, Word, size, constraint)                                                                     \
  __HEDDLE_STORE(cs, Type, Word, size, constraint)                                                                     \
  __HEDDLE_STORE(wt, Type, Word, size, constraint)                                                                     \
  __HEDDLE_ON_DEVICE Type __ldg(const Type *address) { return *address; }                                              \
  __HEDDLE_ON_DEVICE Type atomicAdd(Type *address, Type value) {                                                       \
    Word before;                                                                                                       \
    asm volatile("atom.add.noftz." __HEDDLE_QUOTE(__HEDDLE_KIND) packing " %0, [%1], %2;"                              \
                 : "=" constraint(before)                                                                              \
                 : "l"(address), constraint(::heddle::narrow::reinterpret<Word>(value))                                \
                 : "memory");                                                                                          \
    return ::heddle::narrow::reinterpret<Type>(before);                                                                \
  }
__HEDDLE_MOVES(__HEDDLE_ONE, unsigned short, ".b16", "h", "")
__HEDDLE_MOVES(__HEDDLE_TWO, unsigned, ".b32", "r", "x2")

#undef __HEDDLE_FUSED
#undef __HEDDLE_THROUGH_FLOAT
#undef __HEDDLE_SHUFFLE
#undef __HEDDLE_LOAD
#undef __HEDDLE_STORE
#undef __HEDDLE_MOVES
