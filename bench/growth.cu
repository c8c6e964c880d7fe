// Usage: growth BLOCKS LAUNCHES
// Queues the launches without waiting, then prints the peak resident memory in KiB. The kernel has shared memory,
// a barrier and a local array, but the program's one buffer has the same size for any grid.
#include "resident.h"

enum { THREADS = 64, COUNTERS = 1024 };

__global__ void count_blocks(unsigned *counters, int length) {
  __shared__ unsigned passed[THREADS];
  unsigned own[16];
  for (int i = 0; i < length; i++) own[i] = i;
  passed[threadIdx.x] = own[threadIdx.x % length];
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&counters[blockIdx.x % COUNTERS], passed[1]);
}

int main(int argc, char **argv) {
  long blocks = argc == 3 ? atol(argv[1]) : 0, launches = argc == 3 ? atol(argv[2]) : 0;
  if (blocks < 1 || launches < 1) {
    fprintf(stderr, "Usage: growth BLOCKS LAUNCHES\n");
    return 2;
  }
  unsigned *counters, counted[COUNTERS] = {};
  cudaMalloc(&counters, sizeof counted);
  cudaMemset(counters, 0, sizeof counted);
  for (long i = 0; i < launches; i++) count_blocks<<<blocks, THREADS>>>(counters, 4);
  cudaMemcpy(counted, counters, sizeof counted, cudaMemcpyDeviceToHost);
  long total = 0;
  for (unsigned count : counted) total += count;
  if (total != blocks * launches) {
    fprintf(stderr, "%ld of %ld blocks ran: %s\n", total, blocks * launches, cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  printf("%ld\n", peak_resident_kib());
}
