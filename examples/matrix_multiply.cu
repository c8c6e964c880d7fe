// Multiplies square matrices in tiles. A block loads one tile of each into shared memory, where its threads use every
// element TILE times.
//
//   heddle run --stats matrix_multiply.cu [SIZE]
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int TILE = 16;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void multiply(const float *a, const float *b, float *product, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    // A thread beyond the edge cannot leave early, since the others need its part of each tile.
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads(); // The tiles are whole.
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads(); // Nobody still reads them.
  }
  if (row < n && column < n) product[row * n + column] = sum;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 300;
  if (n < 1 || n > 16384) {
    fprintf(stderr, "SIZE must be from 1 to 16384\n");
    return 2;
  }
  float *a, *b, *product;
  for (float **matrix : {&a, &b, &product}) check(cudaMallocManaged(matrix, sizeof(float) * n * n));
  for (int i = 0; i < n * n; i++) a[i] = i % 7 - 3, b[i] = i % 5 - 2; // Small integers add up exactly.

  int tiles = (n + TILE - 1) / TILE;
  multiply<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(a, b, product, n);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());

  int wrong = 0;
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      wrong += product[row * n + column] != sum;
    }
  }
  printf("%d elements, %d wrong\n", n * n, wrong);
  for (float *matrix : {a, b, product}) check(cudaFree(matrix));
  return wrong != 0;
}
