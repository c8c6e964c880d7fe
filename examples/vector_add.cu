// The first CUDA program: each thread adds one pair of numbers.
//
//   heddle run vector_add.cu
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void add(const float *a, const float *b, float *sum, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i]; // The last block has threads to spare.
}

int main() {
  const int count = 100000, threads = 256, blocks = (count + threads - 1) / threads;
  const size_t bytes = count * sizeof(float);
  std::vector<float> a(count), b(count), sum(count);
  for (int i = 0; i < count; i++) a[i] = i, b[i] = 2 * i;

  float *device_a, *device_b, *device_sum;
  check(cudaMalloc(&device_a, bytes));
  check(cudaMalloc(&device_b, bytes));
  check(cudaMalloc(&device_sum, bytes));
  check(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

  add<<<blocks, threads>>>(device_a, device_b, device_sum, count);
  check(cudaGetLastError());
  check(cudaMemcpy(sum.data(), device_sum, bytes, cudaMemcpyDeviceToHost)); // This waits for the kernel.
  for (float *buffer : {device_a, device_b, device_sum}) check(cudaFree(buffer));

  int wrong = 0;
  for (int i = 0; i < count; i++) wrong += sum[i] != a[i] + b[i];
  printf("%d sums, %d wrong\n", count, wrong);
  return wrong != 0;
}
