// Each type and shape of <mma.h>, through memory in both layouts. The numbers are small, so every sum is exact.
// FLAGS: -arch=sm_80
// ONE BUILD
#include "../expect.h"
#include <mma.h>
using namespace nvcuda::wmma;

enum { STRIDE = 64, CELLS = 32 * STRIDE };

template <int M, int N, int K, class Factor, class Stored, class Sum, class LayoutA, class LayoutB>
__global__ void multiply(const Stored *a, const Stored *b, const Sum *c, Sum *d, unsigned stride) {
  fragment<matrix_a, M, N, K, Factor, LayoutA> left;
  fragment<matrix_b, M, N, K, Factor, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, a, stride);
  load_matrix_sync(right, b, STRIDE);
  load_matrix_sync(sum, c, stride, mem_col_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, STRIDE, mem_row_major);
}

template <class Layout> int at(int row, int column) {
  return std::is_same<Layout, row_major>::value ? row * STRIDE + column : column * STRIDE + row;
}

template <int M, int N, int K, class Factor, class Sum, class LayoutA, class LayoutB, class Stored = Factor>
void check() {
  Managed<Stored> a(CELLS), b(CELLS);
  Managed<Sum> c(CELLS), d(CELLS);
  int low = std::is_unsigned<Stored>::value ? 0 : -5;
  for (int i = 0; i < CELLS; i++)
    a[i] = float(rand() % 11 + low), b[i] = float(rand() % 11 + low), c[i] = float(rand() % 99);
  multiply<M, N, K, Factor, Stored, Sum, LayoutA, LayoutB><<<1, 32>>>(a, b, c, d, STRIDE);
  FINISH();
  for (int row = 0; row < 32; row++)
    for (int column = 0; column < STRIDE; column++) {
      bool inside = row < M && column < N;
      float want = inside ? float(c[at<col_major>(row, column)]) : 0;
      for (int k = 0; inside && k < K; k++) want += float(a[at<LayoutA>(row, k)]) * float(b[at<LayoutB>(k, column)]);
      EXPECT(float(d[row * STRIDE + column]), want);
    }
}

__global__ void packed(const unsigned *a, const unsigned *b, int *d) {
  fragment<matrix_a, 8, 8, 32, experimental::precision::s4, row_major> nibbles_a;
  fragment<matrix_b, 8, 8, 32, experimental::precision::s4, col_major> nibbles_b;
  fragment<accumulator, 8, 8, 32, int> sums;
  load_matrix_sync(nibbles_a, a, 64), load_matrix_sync(nibbles_b, b, 64), fill_fragment(sums, 0);
  mma_sync(sums, nibbles_a, nibbles_b, sums);
  store_matrix_sync(d, sums, 8, mem_row_major);
  fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> bits_a;
  fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> bits_b;
  fragment<accumulator, 8, 8, 128, int> counts;
  load_matrix_sync(bits_a, a, 256), load_matrix_sync(bits_b, b, 256), fill_fragment(counts, 0);
  bmma_sync(counts, bits_a, bits_b, counts);
  store_matrix_sync(d + 64, counts, 8, mem_col_major);
}

static void check_packed() {
  Managed<unsigned> a(64), b(64);
  Managed<int> d(128);
  for (int i = 0; i < 64; i++) a[i] = mrand48(), b[i] = mrand48();
  packed<<<1, 32>>>(a, b, d);
  FINISH();
  for (int i = 0; i < 64; i++) {
    const unsigned *row = a + i / 8 * 8, *column = b + i % 8 * 8;
    int sum = 0, count = 0;
    for (int k = 0; k < 32; k++) sum += (int(row[k / 8] << k % 8 * 4) >> 28) * (int(column[k / 8] << k % 8 * 4) >> 28);
    for (int k = 0; k < 4; k++) count += __builtin_popcount(row[k] ^ column[k]);
    EXPECT(d[i], sum);
    EXPECT(d[64 + i % 8 * 8 + i / 8], count);
  }
}

int main() {
  check<16, 16, 16, half, float, row_major, col_major>();
  check<8, 32, 16, half, half, col_major, row_major>();
  check<32, 8, 16, __nv_bfloat16, float, row_major, row_major>();
  check<16, 16, 8, precision::tf32, float, col_major, col_major, float>();
  check<8, 32, 16, signed char, int, row_major, row_major>();
  check<32, 8, 16, unsigned char, int, col_major, col_major>();
  check<8, 8, 4, double, double, col_major, row_major>();
  check_packed();
}
