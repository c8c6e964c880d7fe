// Lanes that exit while their warp is split do not count at later barriers.
#include "../expect.h"

enum { THREADS = 128, STAYING = 70 };

struct Triple {
  int x, y, z;
};

__host__ __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// The recursion splits the warps. The fields' accesses can be combined, after which the kernel is analysed again.
__global__ void leave_early(Triple *triples, int *out) {
  __shared__ int tile[THREADS];
  int t = threadIdx.x;
  Triple own = triples[t];
  tile[t] = fibonacci(own.x + own.y + own.z) + t;
  if (t >= STAYING) return;
  __syncthreads();
  int other = tile[STAYING - 1 - t];
  __syncthreads();
  tile[t] = other;
  __syncthreads();
  out[t] = tile[(t + 1) % STAYING];
}

int main() {
  Managed<Triple> triples(THREADS);
  Managed<int> out(THREADS);
  for (int t = 0; t < THREADS; t++) triples[t] = {t % 5, 1, 2};
  leave_early<<<1, THREADS>>>(triples, out);
  FINISH();
  for (int t = 0; t < THREADS; t++) {
    int source = STAYING - 1 - (t + 1) % STAYING;
    EXPECT(out[t], t >= STAYING ? 0 : fibonacci(source % 5 + 3) + source);
  }
}
