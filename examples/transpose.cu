// Transposes a matrix in three ways, of which each mends what slows the one before.
//
//   heddle profile transpose.cu
//   heddle sim transpose.cu
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int SIZE = 512, TILE = 32, ROWS = 8;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// A warp reads a row and writes a column, so each of its writes goes to a sector of its own.
__global__ void direct(const float *in, float *out) {
  int x = blockIdx.x * TILE + threadIdx.x, top = blockIdx.y * TILE;
  for (int y = threadIdx.y; y < TILE; y += ROWS) out[x * SIZE + top + y] = in[(top + y) * SIZE + x];
}

// The turn is made in shared memory instead. Without padding, a column of the tile lies in one bank.
template <int PADDING> __global__ void tiled(const float *in, float *out) {
  __shared__ float tile[TILE][TILE + PADDING];
  int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int y = threadIdx.y; y < TILE; y += ROWS) tile[y][x] = in[(top + y) * SIZE + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += ROWS) out[(left + y) * SIZE + top + x] = tile[x][y];
}

int main() {
  float *in, *out;
  for (float **matrix : {&in, &out}) check(cudaMallocManaged(matrix, sizeof(float) * SIZE * SIZE));
  for (int i = 0; i < SIZE * SIZE; i++) in[i] = i;

  int wrong = 0;
  for (auto transpose : {direct, tiled<0>, tiled<1>}) {
    check(cudaMemset(out, 0, sizeof(float) * SIZE * SIZE));
    transpose<<<dim3(SIZE / TILE, SIZE / TILE), dim3(TILE, ROWS)>>>(in, out);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    for (int i = 0; i < SIZE * SIZE; i++) wrong += out[i] != in[i % SIZE * SIZE + i / SIZE];
  }
  printf("3 transposes, %d wrong\n", wrong);
  for (float *matrix : {in, out}) check(cudaFree(matrix));
  return wrong != 0;
}
