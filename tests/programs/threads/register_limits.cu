// One warpgroup gives up registers and fills a tile. The other takes them, and sums it.
// FLAGS: -gencode arch=compute_90a,code=compute_90a
// ONE BUILD
#include "../expect.h"

enum { GROUP = 128 };

__global__ void __launch_bounds__(2 * GROUP, 1) specialise(int *sums) {
  __shared__ int tile[GROUP];
  int own = threadIdx.x % GROUP;
  bool produces = threadIdx.x < GROUP;
  if (produces) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  if (produces) tile[own] = own;
  __syncthreads();
  if (!produces) sums[own] = tile[own] + tile[GROUP - 1 - own];
}

int main() {
  Managed<int> sums(GROUP);
  specialise<<<1, 2 * GROUP>>>(sums);
  FINISH();
  for (int i = 0; i < GROUP; i++) EXPECT(sums[i], GROUP - 1);
}
