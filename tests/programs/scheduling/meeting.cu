// Threads that meet: at named and divergent barriers, inside recursion, after exits, and after branches.
#include "../expect.h"

__device__ void wait_at(int number, int threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}
__device__ void arrive_at(int number, int threads) {
  asm volatile("barrier.arrive %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

// Two pairs of warps, each a consumer and a producer with their own barriers.
__global__ void pipelines(int *out) {
  __shared__ int buffers[2][32];
  int lane = threadIdx.x % 32, pair = threadIdx.x / 64, full = 1 + pair, empty = 14 + pair, total = 0;
  for (int i = 0; i < 5 + pair; i++) {
    if (threadIdx.x & 32) {
      wait_at(empty, 64);
      buffers[pair][lane] = lane * i;
      arrive_at(full, 64);
    } else {
      arrive_at(empty, 64);
      wait_at(full, 64);
      total += buffers[pair][31 - lane];
    }
  }
  out[threadIdx.x] = total;
}

// Lanes of one warp come to a barrier by different paths, and some threads never do.
__global__ void divergent_barrier(int *out) {
  __shared__ int cells[70];
  int t = threadIdx.x;
  if (t % 7 == 6) return;
  if (t % 7 < 3) {
    cells[t] = t;
    asm volatile("barrier.sync 0; // low" ::: "memory");
    out[t] = cells[(t + 38) % 70];
  } else {
    cells[t] = -t;
    asm volatile("barrier.sync 0; // high" ::: "memory");
    out[t] = 1000 + cells[(t + 32) % 70];
  }
}

// The members that exit, after a delay, release the shuffle and the vote that wait for them.
__global__ void exits_release(int *out) {
  int t = threadIdx.x;
  if (t % 32 >= 20) {
    for (int i = 0; i < t; i++) atomicAdd(out + 64, 1);
    return;
  }
  out[t] = __shfl_xor_sync(~0u, t, 3) + __popc(__ballot_sync(~0u, true)) * 100;
}

__device__ __noinline__ int tree_sum(int *cells, int count) {
  if (count == 1) return cells[0];
  if (threadIdx.x < count / 2) cells[threadIdx.x] += cells[threadIdx.x + count / 2];
  int workers = __syncthreads_count(threadIdx.x < count / 2);
  return tree_sum(cells, count / 2) * 2 - workers;
}

// Each level splits the group in two, and the halves recurse from different calls.
__device__ __noinline__ int split_sum(unsigned members, int half, int value) {
  if (half == 0) return value;
  int lane = threadIdx.x % 32;
  unsigned upper = __ballot_sync(members, lane & half);
  int part = lane & half ? split_sum(upper, half / 2, value + 1) - half : split_sum(members & ~upper, half / 2, value);
  return part + __shfl_xor_sync(members, part, half);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recursion(int *out) {
  __shared__ int cells[64];
  int t = threadIdx.x;
  cells[t] = t;
  __syncthreads();
  out[t] = tree_sum(cells, 64);
  out[64 + t] = split_sum(~0u, 16, t);
  out[128 + t] = __shfl_xor_sync(~0u, fibonacci(t % 12), 1);
}

// CUDA promises nothing here, but compilers reconverge after such branches and programs rely on it.
__global__ void reconverge(unsigned *out, const int *trips) {
  int lane = threadIdx.x;
  unsigned *row = out + 4 * lane;
  if (lane % 4 == 1) row[0] = __activemask();
  row[1] = __activemask();
  for (int i = 0; i < trips[lane]; i++) row[2] += i;
  row[3] = __activemask();
}

int main() {
  Managed<int> out(192);
  pipelines<<<1, 128>>>(out);
  FINISH();
  for (int t = 0; t < 128; t++) EXPECT(out[t], t & 32 ? 0 : (31 - t % 32) * (t < 64 ? 10 : 15));

  divergent_barrier<<<1, 70>>>(out);
  FINISH();
  for (int t = 0; t < 70; t++)
    if (t % 7 != 6) EXPECT(out[t], t % 7 < 3 ? -((t + 38) % 70) : 1000 + (t + 32) % 70);

  out[64] = 0;
  exits_release<<<1, 64>>>(out);
  FINISH();
  for (int t = 0; t < 64; t++)
    if (t % 32 < 20) EXPECT(out[t], (t ^ 3) + 2000);
  EXPECT(out[64], 2 * 306 + 12 * 32);

  recursion<<<1, 64>>>(out);
  FINISH();
  const int fibonaccis[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  for (int t = 0; t < 64; t++) {
    EXPECT(out[t], 2016 * 64 - 6 * 32);
    EXPECT(out[64 + t], t < 32 ? 496 : 496 + 32 * 32);
    EXPECT(out[128 + t], fibonaccis[(t ^ 1) % 12]);
  }

  Managed<unsigned> masks(128);
  Managed<int> trips(32);
  for (int lane = 0; lane < 32; lane++) trips[lane] = lane * 5 % 13;
  reconverge<<<1, 30>>>(masks, trips);
  FINISH();
  for (int lane = 0; lane < 30; lane++) {
    EXPECT(masks[4 * lane], lane % 4 == 1 ? 0x22222222 : 0);
    EXPECT(masks[4 * lane + 1], 0x3fffffff);
    EXPECT(masks[4 * lane + 2], trips[lane] * (trips[lane] - 1) / 2);
    EXPECT(masks[4 * lane + 3], 0x3fffffff);
  }
}
