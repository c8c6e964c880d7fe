// Multiplies two matrices with cuBLAS, which stores them by columns.
//
//   heddle run gemm.cu
#include <cstdio>
#include <cublas_v2.h>

int main() {
  const float factors[] = {1, 3, 2, 4, 5, 7, 6, 8}, one = 1, zero = 0;
  float *a, *c, product[4];
  cublasHandle_t handle;
  if (cudaMalloc(&a, sizeof factors) || cudaMalloc(&c, sizeof product) || cublasCreate(&handle) ||
      cudaMemcpy(a, factors, sizeof factors, cudaMemcpyHostToDevice) ||
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2, a + 4, 2, &zero, c, 2) ||
      cudaMemcpy(product, c, sizeof product, cudaMemcpyDeviceToHost)) {
    fputs("A call failed\n", stderr);
    return 1;
  }
  printf("%g %g\n%g %g\n", product[0], product[2], product[1], product[3]);
  return cublasDestroy(handle) || cudaFree(a) || cudaFree(c);
}
