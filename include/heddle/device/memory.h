// Address spaces, and loads and stores with a hint for the cache. Include <cuda_runtime.h>, not this.
#pragma once

#define HEDDLE_SPACE(Name, name, builtin, number)                                                                      \
  HEDDLE_DEVICE unsigned __is##Name(const void *pointer) { return __nvvm_isspacep_##builtin(pointer); }                \
  HEDDLE_DEVICE size_t __cvta_generic_to_##name(const void *pointer) {                                                 \
    return (size_t)(const __attribute__((address_space(number))) void *)pointer;                                       \
  }                                                                                                                    \
  HEDDLE_DEVICE void *__cvta_##name##_to_generic(size_t address) {                                                     \
    return (void *)(__attribute__((address_space(number))) void *)address;                                             \
  }
HEDDLE_SPACE(Global, global, global, 1)
HEDDLE_SPACE(Shared, shared, shared, 3)
HEDDLE_SPACE(Constant, constant, const, 4)
HEDDLE_SPACE(Local, local, local, 5)

// clang copies a parameter whose address is taken, so no pointer leads to the original.
HEDDLE_DEVICE unsigned __isGridConstant(const void *) { return 0; }

namespace heddle {
// The widest word that moves a value of some alignment.
template <size_t alignment> struct word_of {
  typedef ulonglong2 type;
};
#define HEDDLE_WORD(Word)                                                                                              \
  template <> struct word_of<sizeof(Word)> {                                                                           \
    typedef Word type;                                                                                                 \
  };
HEDDLE_WORD(unsigned char)
HEDDLE_WORD(unsigned short)
HEDDLE_WORD(unsigned)
HEDDLE_WORD(unsigned long long)

template <class T> struct words_of {
  typedef T value;
  typedef typename word_of<alignof(T)>::type Word;
  Word words[sizeof(T) / sizeof(Word)];
};
} // namespace heddle

#define HEDDLE_LOAD(hint, Word, Register, type, kind)                                                                  \
  HEDDLE_DEVICE Word load_##hint(const Word *from) {                                                                   \
    Register word;                                                                                                     \
    __asm__ volatile("ld.global." #hint type " %0, [%1];" : "=" kind(word) : "l"(from) : "memory");                    \
    return (Word)word;                                                                                                 \
  }
#define HEDDLE_STORE(hint, Word, Register, type, kind)                                                                 \
  HEDDLE_DEVICE void store_##hint(Word *to, Word word) {                                                               \
    __asm__ volatile("st.global." #hint type " [%0], %1;" : : "l"(to), kind((Register)word) : "memory");               \
  }
#define HEDDLE_EACH_WORD(define, hint)                                                                                 \
  define(hint, unsigned char, unsigned short, ".u8", "h") define(hint, unsigned short, unsigned short, ".u16", "h")    \
      define(hint, unsigned, unsigned, ".u32", "r") define(hint, unsigned long long, unsigned long long, ".u64", "l")

#define HEDDLE_LOADS(hint)                                                                                             \
  namespace heddle {                                                                                                   \
  HEDDLE_EACH_WORD(HEDDLE_LOAD, hint)                                                                                  \
  HEDDLE_DEVICE ulonglong2 load_##hint(const ulonglong2 *from) {                                                       \
    ulonglong2 pair;                                                                                                   \
    __asm__ volatile("ld.global." #hint ".v2.u64 {%0, %1}, [%2];"                                                      \
                     : "=l"(pair.x), "=l"(pair.y)                                                                      \
                     : "l"(from)                                                                                       \
                     : "memory");                                                                                      \
    return pair;                                                                                                       \
  }                                                                                                                    \
  }                                                                                                                    \
  template <class T> HEDDLE_DEVICE T __ld##hint(const T *from) {                                                       \
    heddle::words_of<T> value;                                                                                         \
    auto next = (const typename heddle::words_of<T>::Word *)from;                                                      \
    for (auto &word : value.words) word = heddle::load_##hint(next++);                                                 \
    return __builtin_bit_cast(T, value);                                                                               \
  }
#define HEDDLE_STORES(hint)                                                                                            \
  namespace heddle {                                                                                                   \
  HEDDLE_EACH_WORD(HEDDLE_STORE, hint)                                                                                 \
  HEDDLE_DEVICE void store_##hint(ulonglong2 *to, ulonglong2 pair) {                                                   \
    __asm__ volatile("st.global." #hint ".v2.u64 [%0], {%1, %2};" : : "l"(to), "l"(pair.x), "l"(pair.y) : "memory");   \
  }                                                                                                                    \
  }                                                                                                                    \
  template <class T> HEDDLE_DEVICE void __st##hint(T *to, typename heddle::words_of<T>::value value) {                 \
    auto next = (typename heddle::words_of<T>::Word *)to;                                                              \
    for (auto word : __builtin_bit_cast(heddle::words_of<T>, value).words) heddle::store_##hint(next++, word);         \
  }
HEDDLE_LOADS(ca)
HEDDLE_LOADS(cg)
HEDDLE_LOADS(cs)
HEDDLE_LOADS(lu)
HEDDLE_LOADS(cv)
HEDDLE_STORES(wb)
HEDDLE_STORES(cg)
HEDDLE_STORES(cs)
HEDDLE_STORES(wt)

// A processor has no cache for what is only read, so all that this says is that the address is global.
template <class T> HEDDLE_DEVICE T __ldg(const T *from) {
  __builtin_assume(__nvvm_isspacep_global(from));
  return *from;
}

#undef HEDDLE_SPACE
#undef HEDDLE_WORD
#undef HEDDLE_LOAD
#undef HEDDLE_STORE
#undef HEDDLE_EACH_WORD
#undef HEDDLE_LOADS
#undef HEDDLE_STORES
