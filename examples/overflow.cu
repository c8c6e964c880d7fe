// Has a bug on purpose, which a GPU would hide: one thread too many passes the test.
//
//   heddle check overflow.cu
__global__ void fill(float *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) v[i] = 1;
}

int main() {
  float *v;
  cudaMalloc(&v, 100 * sizeof(float));
  fill<<<4, 32>>>(v, 100);
  return cudaFree(v) != cudaSuccess;
}
