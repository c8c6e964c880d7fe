// Reverses each run of 64 numbers, through shared memory. It is small enough to step through.
//
//   heddle debug reverse.cu
#include <cstdio>
#include <cstdlib>

constexpr int BLOCKS = 4, COUNT = BLOCKS * 64;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Each thread stores one element, waits for the rest of its block, and takes the element opposite.
__global__ void reverse(const int *in, int *out) {
  __shared__ int tile[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  int mirror = tile[63 - threadIdx.x];
  out[i] = mirror;
}

int main() {
  int *in, *out;
  check(cudaMallocManaged(&in, COUNT * sizeof(int)));
  check(cudaMallocManaged(&out, COUNT * sizeof(int)));
  for (int i = 0; i < COUNT; i++) in[i] = 10 * i;

  reverse<<<BLOCKS, 64>>>(in, out);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());

  int wrong = 0;
  for (int i = 0; i < COUNT; i++) wrong += out[i] != in[i ^ 63];
  printf("%d numbers, %d wrong\n", COUNT, wrong);
  check(cudaFree(in));
  check(cudaFree(out));
  return wrong != 0;
}
