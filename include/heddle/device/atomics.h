// Atomic functions, fences and barriers. Include <cuda_runtime.h>, not this.
#pragma once

// clang has __syncthreads() built in.
HEDDLE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
HEDDLE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
HEDDLE_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
HEDDLE_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}
HEDDLE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
HEDDLE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
HEDDLE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

// The device's scope uses a builtin, from which clang learns the address space. Its builtins for the other scopes take
// every minimum and maximum as signed.
#define HEDDLE_SCOPED(name, T, instruction, kind)                                                                      \
  HEDDLE_DEVICE T name(T *address, T value) {                                                                          \
    T old;                                                                                                             \
    __asm__ volatile(instruction " %0, [%1], %2;" : "=" kind(old) : "l"(address), kind(value) : "memory");             \
    return old;                                                                                                        \
  }
#define HEDDLE_ATOMIC(name, T, builtin, Word, operation, kind)                                                         \
  HEDDLE_DEVICE T name(T *address, T value) {                                                                          \
    return __builtin_bit_cast(T, __nvvm_atom_##builtin((Word *)address, __builtin_bit_cast(Word, value)));             \
  }                                                                                                                    \
  HEDDLE_SCOPED(name##_block, T, "atom.cta." operation, kind)                                                          \
  HEDDLE_SCOPED(name##_system, T, "atom.sys." operation, kind)
#define HEDDLE_SIGNLESS(name, builtin, operation)                                                                      \
  HEDDLE_ATOMIC(name, int, builtin##_gen_i, int, operation "32", "r")                                                  \
  HEDDLE_ATOMIC(name, unsigned, builtin##_gen_i, int, operation "32", "r")                                             \
  HEDDLE_ATOMIC(name, unsigned long long, builtin##_gen_ll, long long, operation "64", "l")
#define HEDDLE_BITWISE(name, builtin, operation)                                                                       \
  HEDDLE_SIGNLESS(name, builtin, operation)                                                                            \
  HEDDLE_ATOMIC(name, long long, builtin##_gen_ll, long long, operation "64", "l")
#define HEDDLE_ORDERED(name, pick)                                                                                     \
  HEDDLE_ATOMIC(name, int, pick##_gen_i, int, #pick ".s32", "r")                                                       \
  HEDDLE_ATOMIC(name, unsigned, pick##_gen_ui, unsigned, #pick ".u32", "r")                                            \
  HEDDLE_ATOMIC(name, long long, pick##_gen_ll, long long, #pick ".s64", "l")                                          \
  HEDDLE_ATOMIC(name, unsigned long long, pick##_gen_ull, unsigned long long, #pick ".u64", "l")
HEDDLE_SIGNLESS(atomicAdd, add, "add.u")
HEDDLE_ATOMIC(atomicAdd, float, add_gen_f, float, "add.f32", "f")
HEDDLE_ATOMIC(atomicAdd, double, add_gen_d, double, "add.f64", "d")
HEDDLE_SIGNLESS(atomicExch, xchg, "exch.b")
HEDDLE_ATOMIC(atomicExch, float, xchg_gen_i, int, "exch.b32", "f")
HEDDLE_ATOMIC(atomicInc, unsigned, inc_gen_ui, unsigned, "inc.u32", "r")
HEDDLE_ATOMIC(atomicDec, unsigned, dec_gen_ui, unsigned, "dec.u32", "r")
HEDDLE_BITWISE(atomicAnd, and, "and.b")
HEDDLE_BITWISE(atomicOr, or, "or.b")
HEDDLE_BITWISE(atomicXor, xor, "xor.b")
HEDDLE_ORDERED(atomicMin, min)
HEDDLE_ORDERED(atomicMax, max)

#define HEDDLE_SWAP(name, T, instruction, kind)                                                                        \
  HEDDLE_DEVICE T name(T *address, T expected, T value) {                                                              \
    T old;                                                                                                             \
    __asm__ volatile(instruction " %0, [%1], %2, %3;"                                                                  \
                     : "=" kind(old)                                                                                   \
                     : "l"(address), kind(expected), kind(value)                                                       \
                     : "memory");                                                                                      \
    return old;                                                                                                        \
  }
#define HEDDLE_SWAPS(T, builtin, Word, type, kind)                                                                     \
  HEDDLE_DEVICE T atomicCAS(T *address, T expected, T value) {                                                         \
    return __nvvm_atom_cas_gen_##builtin((Word *)address, expected, value);                                            \
  }                                                                                                                    \
  HEDDLE_SWAP(atomicCAS_block, T, "atom.cta.cas" type, kind)                                                           \
  HEDDLE_SWAP(atomicCAS_system, T, "atom.sys.cas" type, kind)
HEDDLE_SWAPS(int, i, int, ".b32", "r")
HEDDLE_SWAPS(unsigned, i, int, ".b32", "r")
HEDDLE_SWAPS(unsigned long long, ll, long long, ".b64", "l")

namespace heddle {
// `type` is T if it has 16 bytes, aligned as such. Otherwise there is none, which hides an overload.
template <class T, bool = sizeof(T) == 16 && alignof(T) >= 16> struct if_quadword {};
template <class T> struct if_quadword<T, true> {
  typedef T type;
};
} // namespace heddle

// `operands` names those of the 128-bit registers `expected` and `value` that the operation takes.
#define HEDDLE_QUADWORD(instruction, operands, expected, value)                                                        \
  ulonglong2 old, a = __builtin_bit_cast(ulonglong2, expected), b = __builtin_bit_cast(ulonglong2, value);             \
  __asm__ volatile(                                                                                                    \
      "{ .reg .b128 old, expected, value; mov.b128 expected, {%3, %4}; mov.b128 value, {%5, %6}; " instruction         \
      ".b128 old, [%2], " operands "; mov.b128 {%0, %1}, old; }"                                                       \
      : "=l"(old.x), "=l"(old.y)                                                                                       \
      : "l"(address), "l"(a.x), "l"(a.y), "l"(b.x), "l"(b.y)                                                           \
      : "memory");                                                                                                     \
  return __builtin_bit_cast(T, old);

// A vector is added atomically only element by element.
#define HEDDLE_SCOPE(suffix, scope)                                                                                    \
  HEDDLE_SWAP(atomicCAS##suffix, unsigned short, "atom" scope ".cas.b16", "h")                                         \
  HEDDLE_DEVICE int atomicSub##suffix(int *address, int value) { return atomicAdd##suffix(address, 0u - value); }      \
  HEDDLE_DEVICE unsigned atomicSub##suffix(unsigned *address, unsigned value) {                                        \
    return atomicAdd##suffix(address, 0u - value);                                                                     \
  }                                                                                                                    \
  template <int = 0> HEDDLE_DEVICE float2 atomicAdd##suffix(float2 *address, float2 value) {                           \
    return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y)};                         \
  }                                                                                                                    \
  template <int = 0> HEDDLE_DEVICE float4 atomicAdd##suffix(float4 *address, float4 value) {                           \
    return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y),                          \
            atomicAdd##suffix(&address->z, value.z), atomicAdd##suffix(&address->w, value.w)};                         \
  }                                                                                                                    \
  template <class T> HEDDLE_DEVICE typename heddle::if_quadword<T>::type atomicExch##suffix(T *address, T value) {     \
    HEDDLE_QUADWORD("atom" scope ".exch", "value", value, value)                                                       \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  HEDDLE_DEVICE typename heddle::if_quadword<T>::type atomicCAS##suffix(T *address, T expected, T value) {             \
    HEDDLE_QUADWORD("atom" scope ".cas", "expected, value", expected, value)                                           \
  }
HEDDLE_SCOPE(, "")
HEDDLE_SCOPE(_block, ".cta")
HEDDLE_SCOPE(_system, ".sys")

#undef HEDDLE_SCOPED
#undef HEDDLE_ATOMIC
#undef HEDDLE_SIGNLESS
#undef HEDDLE_BITWISE
#undef HEDDLE_ORDERED
#undef HEDDLE_SWAP
#undef HEDDLE_SWAPS
#undef HEDDLE_QUADWORD
#undef HEDDLE_SCOPE
