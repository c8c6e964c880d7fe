// ONE BUILD
// More values are live at once than the JIT will optimise.
#include "../expect.h"

enum { THREADS = 70, VALUES = 1200 };

// Every value is read before the last, with which the sum starts.
__host__ __device__ unsigned fold(const volatile unsigned *words) {
  unsigned values[VALUES], sum = 1;
#pragma unroll
  for (int i = 0; i < VALUES; i++) values[i] = words[i];
#pragma unroll
  for (int i = VALUES - 1; i >= 0; i--) sum = sum * (sum | 1) + values[i];
  return sum;
}

__global__ void fold_each(const unsigned *words, unsigned *sums) { sums[threadIdx.x] = fold(words + threadIdx.x); }

int main() {
  Managed<unsigned> words(VALUES + THREADS), sums(THREADS);
  for (unsigned i = 0; i < VALUES + THREADS; i++) words[i] = i * 2654435761u;
  fold_each<<<1, THREADS>>>(words, sums);
  FINISH();
  for (int i = 0; i < THREADS; i++) EXPECT(sums[i], fold(words + i));
}
