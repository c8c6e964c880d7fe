// Has a bug on purpose: the Collatz sequence never gets from 0 to 1. Without `volatile`, a compiler may assume
// that it does.
//
//   heddle run --timeout 1 endless.cu
#include <cstdio>

__global__ void collatz(int *steps) {
  unsigned count = 0;
  for (volatile int n = threadIdx.x; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) count++;
  steps[threadIdx.x] = count;
}

int main() {
  int *steps;
  cudaMalloc(&steps, 32 * sizeof(int));
  collatz<<<1, 32>>>(steps);
  cudaError_t error = cudaDeviceSynchronize();
  puts(cudaGetErrorName(error));
  return error != cudaSuccess;
}
