// ONE BUILD
// FLAGS: -arch=sm_90
// Atomics on halves, vectors and 128 bits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cuda/atomic>

#include "../expect.h"

enum { HALVES = 1 << 16, ADD = 0, MIN, MAX, THREADS = 64, BLOCKS = 4, TOTAL = THREADS * BLOCKS };

// Each of the three rows of `cells` starts as every half, and meets `operands` by one operation.
#define COMBINE(name, type)                                                                                            \
  __global__ void name(unsigned short *cells, const unsigned short *operands, unsigned short *olds) {                  \
    unsigned i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);                                                          \
    asm volatile("atom.global.add.noftz." type " %0, [%2], %3; atom.add.noftz." type " %1, [%2+2], %4;"                \
                 "red.global.v2." type ".min.noftz [%2+0x20000], {%3, %4};"                                            \
                 "red.release.sys.global.v2." type ".max.noftz [%2+0x40000], {%3, %4};"                                \
                 : "=&h"(olds[i]), "=&h"(olds[i + 1])                                                                  \
                 : "l"(cells + i), "h"(operands[i]), "h"(operands[i + 1])                                              \
                 : "memory");                                                                                          \
  }
COMBINE(combine_f16, "f16")
COMBINE(combine_bf16, "bf16")

template <class Half> Half from_bits(unsigned short bits) {
  Half half;
  memcpy((void *)&half, &bits, sizeof bits);
  return half;
}

template <class Half, class Kernel> void check_halves(Kernel kernel) {
  Managed<unsigned short> cells(3 * HALVES), operands(HALVES), olds(HALVES);
  for (unsigned round = 0; round < 3; round++) {
    for (unsigned i = 0; i < HALVES; i++) {
      cells[i] = cells[HALVES + i] = cells[2 * HALVES + i] = i;
      unsigned random = i * 2654435761u >> 16; // Then a neighbour of either sign, then the opposite.
      operands[i] = round == 0 ? random : round == 1 ? i ^ (random & 0x8fff) : i ^ 0x8000;
    }
    kernel<<<HALVES / 2 / THREADS, THREADS>>>(cells, operands, olds);
    FINISH();
    for (unsigned i = 0; i < HALVES; i++) {
      double a = (float)from_bits<Half>(i), b = (float)from_bits<Half>(operands[i]);
      bool a_first = a < b || (a == b && std::signbit(a));
      double want[] = {a + b, std::isnan(b) || a_first ? a : b, std::isnan(a) || a_first ? b : a};
      EXPECT(olds[i], i);
      for (int row : {ADD, MIN, MAX}) {
        Half rounded(want[row]), got = from_bits<Half>(cells[row * HALVES + i]);
        if (std::isnan(want[row])) EXPECT(std::isnan((float)got), true);
        else EXPECT(cells[row * HALVES + i], *(unsigned short *)&rounded);
      }
    }
  }
}

struct alignas(16) Pair {
  unsigned long long low, high;
};

struct Totals {
  float4 floats;
  __half halves[8];
  __nv_bfloat162 brains[4];
  Pair counted, exchanged, locked;
  unsigned long long taken_low, taken_high;
  __half2 from_shared;
  unsigned guarded;
  unsigned short short_count;
  int most;
};

__global__ void contend(Totals *totals) {
  __shared__ __half2 own;
  __shared__ Pair own_pair;
  unsigned rank = blockIdx.x * THREADS + threadIdx.x;
  if (!threadIdx.x) own = __floats2half2_rn(0, 0), own_pair = {0, 0};
  __syncthreads();
  atomicAdd(&own, __floats2half2_rn(1, 2));
  atomicAdd(&totals->floats, make_float4(1, 2, 3, rank));
  asm volatile("{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy;"
               "red.global.add.noftz.L2::cache_hint.v8.f16 [%0], {%2, %3, %2, %3, %2, %3, %2, %3}, policy;"
               "red.global.add.noftz.v4.bf16x2 [%1], {%4, %4, %4, %4}; }" ::"l"(totals->halves),
               "l"(totals->brains), "h"((short)0x3c00), "h"((short)0x4000), "r"(0x40003f80)
               : "memory");
  for (Pair *pair : {&own_pair, &totals->counted})
    for (Pair seen = {0, 0}, expected = {1, 1}; seen.low != expected.low;)
      expected = seen, seen = atomicCAS(pair, expected, Pair{expected.low + 1, expected.high + 3});
  Pair taken = atomicExch(&totals->exchanged, Pair{rank, 2ull * rank});
  atomicAdd(&totals->taken_low, taken.low);
  atomicAdd(&totals->taken_high, taken.high);

  // The holder may be in the same warp.
  while (atomicCAS(&totals->locked, Pair{0, 0}, Pair{0, 1}).high) {
  }
  __threadfence();
  ++*(volatile unsigned *)&totals->guarded;
  __threadfence();
  atomicExch(&totals->locked, Pair{0, 0});

  for (unsigned short seen = 0, expected = 1; seen != expected;)
    expected = seen, seen = atomicCAS(&totals->short_count, expected, (unsigned short)(expected + 1));
  cuda::atomic_ref<int, cuda::thread_scope_system>(totals->most).fetch_max(rank, cuda::memory_order_acq_rel);
  __syncthreads();
  if (!threadIdx.x && own_pair.high == 3 * THREADS) atomicAdd(&totals->from_shared, own);
}

int main() {
  check_halves<__half>(combine_f16);
  check_halves<__nv_bfloat16>(combine_bf16);

  Managed<Totals> managed(1);
  contend<<<BLOCKS, THREADS>>>(managed);
  FINISH();
  const Totals &totals = managed[0];
  const int ranks = TOTAL * (TOTAL - 1) / 2;
  EXPECT(totals.floats.x, TOTAL);
  EXPECT(totals.floats.z, 3 * TOTAL);
  EXPECT(totals.floats.w, ranks);
  for (int i = 0; i < 8; i++) EXPECT((float)totals.halves[i], TOTAL << i % 2);
  for (int i = 0; i < 8; i++) EXPECT((float)(i % 2 ? totals.brains[i / 2].y : totals.brains[i / 2].x), TOTAL << i % 2);
  EXPECT(totals.counted.low, TOTAL);
  EXPECT(totals.counted.high, 3 * TOTAL);
  EXPECT(totals.taken_low + totals.exchanged.low, ranks);
  EXPECT(totals.taken_high + totals.exchanged.high, 2 * ranks);
  EXPECT(totals.guarded, TOTAL);
  EXPECT(totals.short_count, TOTAL);
  EXPECT(totals.most, TOTAL - 1);
  EXPECT((float)totals.from_shared.x, TOTAL);
  EXPECT((float)totals.from_shared.y, 2 * TOTAL);
}
