// nvcuda::wmma: products of small matrices whose elements are spread over a warp.
#pragma once
#include "cuda_bf16.h"

#ifdef __CUDA__
namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

namespace __detail {

// How elements are stored, how many share a store, and what they are read from.
template <class S, int N, class M> struct Packing {
  typedef S Stored;
  typedef M Memory;
  enum { PACKED = N };
};
template <class T> struct Element : Packing<T, 1, T> {};
template <> struct Element<precision::tf32> : Packing<float, 1, float> {};
template <> struct Element<experimental::precision::u4> : Packing<unsigned, 8, void> {};
template <> struct Element<experimental::precision::s4> : Packing<int, 8, void> {};
template <> struct Element<experimental::precision::b1> : Packing<unsigned, 32, void> {};

// These exist only for the shapes and types that PTX has.
template <class Use, int M, int N, int K, class T> struct Access;
template <int M, int N, int K, class Factor, class D, class C> struct Product;

#define __HEDDLE_ACCESS(Use, M, N, K, T, W, read, store)                                                               \
  template <> struct Access<Use, M, N, K, T> {                                                                         \
    typedef W Word;                                                                                                    \
    template <int COLUMNS> static __HEDDLE_ON_DEVICE void load(W *words, const void *memory, unsigned stride) {        \
      read(words, (const W *)memory, stride, COLUMNS);                                                                 \
    }                                                                                                                  \
    store                                                                                                              \
  };
#define __HEDDLE_SUMS(M, N, K, T, W, read, write)                                                                      \
  __HEDDLE_ACCESS(                                                                                                     \
      accumulator, M, N, K, T, W, read,                                                                                \
      template <int COLUMNS> static __HEDDLE_ON_DEVICE void store(void *memory, W *words, unsigned stride) {           \
        write((W *)memory, words, stride, COLUMNS);                                                                    \
      })
#define __HEDDLE_FACTORS(M, N, K, T, W, prefix, suffix)                                                                \
  __HEDDLE_ACCESS(matrix_a, M, N, K, T, W, prefix##_ld_a##suffix, )                                                    \
  __HEDDLE_ACCESS(matrix_b, M, N, K, T, W, prefix##_ld_b##suffix, )
#define __HEDDLE_PRODUCT(M, N, K, T, D, C, builtin)                                                                    \
  template <> struct Product<M, N, K, T, D, C> {                                                                       \
    template <int LAYOUT, int SATURATE, class Out, class In, class Sum>                                                \
    static __HEDDLE_ON_DEVICE void run(Out *d, In *a, In *b, Sum *c) {                                                 \
      builtin(d, a, b, c, LAYOUT, SATURATE &&__is_same(D, int));                                                       \
    }                                                                                                                  \
  };
#define __HEDDLE_INTEGERS(M, N, K, T, shape, suffix)                                                                   \
  __HEDDLE_FACTORS(M, N, K, T, int, __imma_##shape, suffix)                                                            \
  __HEDDLE_PRODUCT(M, N, K, T, int, int, __imma_##shape##_mma##suffix)
#define __HEDDLE_SHAPE(M, N, shape)                                                                                    \
  __HEDDLE_FACTORS(M, N, 16, __half, int, __hmma_##shape, )                                                            \
  __HEDDLE_FACTORS(M, N, 16, __nv_bfloat16, int, __mma_bf16_##shape, )                                                 \
  __HEDDLE_INTEGERS(M, N, 16, signed char, shape, _s8)                                                                 \
  __HEDDLE_INTEGERS(M, N, 16, unsigned char, shape, _u8)                                                               \
  __HEDDLE_SUMS(M, N, 16, __half, int, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16)                           \
  __HEDDLE_SUMS(M, N, 16, float, float, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32)                          \
  __HEDDLE_SUMS(M, N, 16, int, int, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32)                                  \
  __HEDDLE_PRODUCT(M, N, 16, __half, __half, __half, __hmma_##shape##_mma_f16f16)                                      \
  __HEDDLE_PRODUCT(M, N, 16, __half, __half, float, __hmma_##shape##_mma_f16f32)                                       \
  __HEDDLE_PRODUCT(M, N, 16, __half, float, __half, __hmma_##shape##_mma_f32f16)                                       \
  __HEDDLE_PRODUCT(M, N, 16, __half, float, float, __hmma_##shape##_mma_f32f32)                                        \
  __HEDDLE_PRODUCT(M, N, 16, __nv_bfloat16, float, float, __mma_bf16_##shape##_mma_f32)

__HEDDLE_SHAPE(16, 16, m16n16k16)
__HEDDLE_SHAPE(32, 8, m32n8k16)
__HEDDLE_SHAPE(8, 32, m8n32k16)
__HEDDLE_FACTORS(16, 16, 8, precision::tf32, int, __mma_tf32_m16n16k8, )
__HEDDLE_SUMS(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__HEDDLE_PRODUCT(16, 16, 8, precision::tf32, float, float, __mma_tf32_m16n16k8_mma_f32)
__HEDDLE_FACTORS(8, 8, 4, double, double, __dmma_m8n8k4, )
__HEDDLE_SUMS(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__HEDDLE_PRODUCT(8, 8, 4, double, double, double, __dmma_m8n8k4_mma_f64)
__HEDDLE_INTEGERS(8, 8, 32, experimental::precision::s4, m8n8k32, _s4)
__HEDDLE_INTEGERS(8, 8, 32, experimental::precision::u4, m8n8k32, _u4)
__HEDDLE_SUMS(8, 8, 32, int, int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)
__HEDDLE_FACTORS(8, 8, 128, experimental::precision::b1, int, __bmma_m8n8k128, _b1)
__HEDDLE_SUMS(8, 8, 128, int, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

#undef __HEDDLE_ACCESS
#undef __HEDDLE_SUMS
#undef __HEDDLE_FACTORS
#undef __HEDDLE_PRODUCT
#undef __HEDDLE_INTEGERS
#undef __HEDDLE_SHAPE

// A fragment as the instructions take it.
template <class Fragment> struct Registers {
  typedef typename Fragment::__access::Word Word;
  Word words[sizeof(Fragment) / sizeof(Word)];
};
template <class F> __HEDDLE_ON_DEVICE Registers<F> registers(const F &f) { return __builtin_bit_cast(Registers<F>, f); }

template <int COLUMNS, class F> __HEDDLE_ON_DEVICE void load(F &f, const void *memory, unsigned stride) {
  Registers<F> loaded;
  F::__access::template load<COLUMNS>(loaded.words, memory, stride);
  f = __builtin_bit_cast(F, loaded);
}

// PTX saturates only integer sums.
template <class T> __HEDDLE_ON_DEVICE void make_finite(T &) {}
__HEDDLE_ON_DEVICE void make_finite(float &x) { x = x != x ? 0 : fminf(fmaxf(x, -__FLT_MAX__), __FLT_MAX__); }
__HEDDLE_ON_DEVICE void make_finite(__half &x) {
  x = __hisnan(x) ? CUDART_ZERO_FP16 : __hmin(__hmax(x, __hneg(CUDART_MAX_NORMAL_FP16)), CUDART_MAX_NORMAL_FP16);
}

} // namespace __detail

template <class Use, int M, int N, int K, class T, class Layout = void>
struct alignas(4) alignas(typename __detail::Element<T>::Stored) fragment {
  typedef __detail::Access<Use, M, N, K, T> __access;
  typedef T element_type;
  typedef typename __detail::Element<T>::Stored storage_element_type;
  // A factor of halves has 16 in each lane whatever its shape, some of them twice.
  enum {
    num_elements = __is_same(Use, accumulator) ? M * N / 32
                   : __is_same(T, __half)      ? 16
                                               : (__is_same(Use, matrix_a) ? M : N) * K / 32,
    num_storage_elements = num_elements / int(__detail::Element<T>::PACKED)
  };
  storage_element_type x[num_storage_elements];
};

template <class Use, int M, int N, int K, class T, class Layout>
__HEDDLE_ON_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &f,
                                         const typename __detail::Element<T>::Memory *memory, unsigned stride) {
  static_assert(!__is_same(Use, accumulator), "an accumulator is loaded with mem_row_major or mem_col_major");
  __detail::load<__is_same(Layout, col_major)>(f, memory, stride);
}

template <int M, int N, int K, class T>
__HEDDLE_ON_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, T> &f, const T *memory, unsigned stride,
                                         layout_t layout) {
  if (layout == mem_col_major) __detail::load<1>(f, memory, stride);
  else __detail::load<0>(f, memory, stride);
}

template <int M, int N, int K, class T>
__HEDDLE_ON_DEVICE void store_matrix_sync(T *memory, const fragment<accumulator, M, N, K, T> &f, unsigned stride,
                                          layout_t layout) {
  typedef __detail::Access<accumulator, M, N, K, T> Access;
  auto sums = __detail::registers(f);
  if (layout == mem_col_major) Access::template store<1>(memory, sums.words, stride);
  else Access::template store<0>(memory, sums.words, stride);
}

template <class Use, int M, int N, int K, class T, class Layout>
__HEDDLE_ON_DEVICE void fill_fragment(fragment<Use, M, N, K, T, Layout> &f,
                                      typename __detail::Element<T>::Stored value) {
  const int packed = __detail::Element<T>::PACKED;
  if (packed > 1) {
    unsigned mask = packed == 8 ? 15 : 1, word;
    __builtin_memcpy(&word, &value, packed > 1 ? 4 : 0);
    word = (word & mask) * (~0u / mask);
    __builtin_memcpy((void *)&value, &word, packed > 1 ? 4 : 0);
  }
#pragma unroll
  for (auto &element : f.x) element = value;
}

template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
__HEDDLE_ON_DEVICE void mma_sync(fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                                 const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                                 const fragment<accumulator, M, N, K, C> &c, bool saturate = false) {
  typedef __detail::Product<M, N, K, T, D, C> Product;
  const int layout = 2 * __is_same(LayoutA, col_major) + __is_same(LayoutB, col_major);
  auto left = __detail::registers(a);
  auto right = __detail::registers(b);
  auto before = __detail::registers(c);
  decltype(__detail::registers(d)) after;
  if (saturate) Product::template run<layout, 1>(after.words, left.words, right.words, before.words);
  else Product::template run<layout, 0>(after.words, left.words, right.words, before.words);
  __builtin_memcpy((void *)&d, &after, sizeof d);
  if (!saturate) return;
#pragma unroll
  for (auto &element : d.x) __detail::make_finite(element);
}

// Written as PTX, since the builtin for AND needs sm_80 even where it is not reached.
__HEDDLE_ON_DEVICE void bmma_sync(fragment<accumulator, 8, 8, 128, int> &d,
                                  const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> &a,
                                  const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> &b,
                                  const fragment<accumulator, 8, 8, 128, int> &c,
                                  experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                                  experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
#define __HEDDLE_BIT_PRODUCT(name)                                                                                     \
  asm volatile("wmma.mma." name ".popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 {%0, %1}, {%2}, {%3}, {%4, %5};"    \
               : "=r"(d.x[0]), "=r"(d.x[1])                                                                            \
               : "r"(a.x[0]), "r"(b.x[0]), "r"(c.x[0]), "r"(c.x[1]))
  if (operation == experimental::bmmaBitOpAND) __HEDDLE_BIT_PRODUCT("and");
  else __HEDDLE_BIT_PRODUCT("xor");
#undef __HEDDLE_BIT_PRODUCT
}

__HEDDLE_ON_DEVICE float __float_to_tf32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __builtin_bit_cast(float, bits);
}

} // namespace wmma
} // namespace nvcuda
#endif
