// Counts how often each byte occurs, with an atomic addition for each.
//
//   heddle run --stats --engine jit histogram.cu
#include <cstdio>
#include <cstdlib>

constexpr int LENGTH = 1 << 20, BINS = 256;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void count(const unsigned char *bytes, int *bins) {
  atomicAdd(&bins[bytes[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

int main() {
  unsigned char *bytes;
  int *bins;
  check(cudaMallocManaged(&bytes, LENGTH));
  check(cudaMallocManaged(&bins, BINS * sizeof(int)));
  for (int i = 0; i < LENGTH; i++) bytes[i] = i * 7;
  check(cudaMemset(bins, 0, BINS * sizeof(int)));

  count<<<LENGTH / 256, 256>>>(bytes, bins);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());

  int wrong = 0;
  for (int bin = 0; bin < BINS; bin++) wrong += bins[bin] != LENGTH / BINS;
  printf("%d bins, %d wrong\n", BINS, wrong);
  check(cudaFree(bytes));
  check(cudaFree(bins));
  return wrong != 0;
}
