// Each marked line reads something that was never written, and the value then matters.
#include <cuda_fp16.h>
#include <mma.h>
#include <stdio.h>

#include <initializer_list>

__global__ void branches(const int *fresh, int *out) {
  int value = fresh[threadIdx.x]; // FAULT uninitialized
  if (value > 3) atomicAdd(out, 1);
}

__global__ void indexes(const int *fresh, int *out) {
  int index = fresh[threadIdx.x]; // FAULT uninitialized
  out[index & 7] = 1;
}

__global__ void prints(const int *fresh) {
  int shown = fresh[5]; // FAULT uninitialized
  printf("%d\n", shown);
}

__global__ void doubles(const float *half_filled, float *out) {
  out[threadIdx.x] = 2 * half_filled[threadIdx.x]; // FAULT uninitialized
}

__global__ void accumulates(int *fresh) {
  fresh[threadIdx.x] += 3; // FAULT uninitialized
}

__global__ void counts(int *fresh) {
  atomicAdd(fresh, 1); // FAULT uninitialized
}

__global__ void flags(int *fresh) {
  atomicOr(fresh, 1 << threadIdx.x % 4); // FAULT uninitialized
}

__global__ void short_tile(int *out, int filled) {
  __shared__ int tile[32];
  if (threadIdx.x < filled) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = 1 + tile[31 - threadIdx.x]; // FAULT uninitialized
}

// The first block's values must not pass for the second's.
__global__ void stale_tile(int *out) {
  extern __shared__ int dynamic[];
  if (blockIdx.x == 0) dynamic[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 16 + threadIdx.x] = 3 * dynamic[15 - threadIdx.x]; // FAULT uninitialized
}

__device__ __noinline__ int stack_item(int filled, int wanted) {
  int items[16];
  for (int i = 0; i < filled; i++) items[i] = i * wanted;
  return items[wanted]; // FAULT uninitialized
}

__global__ void stale_stack(int *out, int all) { out[threadIdx.x] = stack_item(all, all - 1) + stack_item(2, all - 1); }

__device__ __noinline__ int descend(int value, int depth) {
  return depth ? descend(value, depth - 1) * 3 + depth : value;
}

__global__ void through_calls(const int *fresh, int *out, int depth) {
  int value = fresh[threadIdx.x]; // FAULT uninitialized
  out[threadIdx.x] = descend(value, depth);
}

__global__ void through_phis(const int *fresh, int *out, int turns) {
  int a = fresh[threadIdx.x], b = 1; // FAULT uninitialized
#pragma unroll 1
  for (int i = 0; i < turns; i++) {
    int old = a;
    a = b, b = old;
  }
  out[threadIdx.x] = b * 5;
}

__global__ void through_shuffles(const float *fresh, float *out) {
  float value = 1;
  if (threadIdx.x == 19) value = fresh[0]; // FAULT uninitialized
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (threadIdx.x == 0) *out = value;
}

__global__ void through_votes(const int *fresh, int *out) {
  int value = fresh[threadIdx.x]; // FAULT uninitialized
  out[threadIdx.x] = __ballot_sync(~0u, value);
}

__global__ void through_barrier(const int *fresh) {
  int value = fresh[threadIdx.x]; // FAULT uninitialized
  if (__syncthreads_count(value) == 77) printf("never\n");
}

__global__ void through_maths(const float4 *fresh, float *out) {
  float value = float4(fresh[threadIdx.x % 8]).z; // FAULT uninitialized
  out[threadIdx.x] = erff(value);
}

__global__ void through_matrices(float *out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half tile[16 * 16];
  for (int i = threadIdx.x; i < 15 * 16; i += 32) tile[i] = 1.0f;
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  fill_fragment(b, 1.0f);
  load_matrix_sync(a, tile, 16); // FAULT uninitialized
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 16, mem_row_major);
}

__global__ void from_heap(int *out) {
  int *volatile cells = (int *)malloc(16);
  cells[0] = 1;
  out[0] = cells[0] + cells[1]; // FAULT uninitialized
  free(cells);
}

__global__ void stages(const int *fresh, int *out) {
  out[threadIdx.x] = fresh[threadIdx.x] - 1; // FAULT uninitialized
}

__global__ void to_managed(const int *fresh, int *managed) {
  managed[threadIdx.x] = fresh[threadIdx.x] << 1; // FAULT uninitialized
}

__global__ void absent_lane(int *out) {
  int other = __shfl_down_sync(~0u, threadIdx.x, 16); // FAULT uninitialized
  out[threadIdx.x] = other + 1;
}

__global__ void wrong_mask(int *out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(0xffff, threadIdx.x, 20); // FAULT barrier-divergence
}

__global__ void unset_register(int *out) {
  asm volatile("{ .reg .b32 never; add.s32 never, never, 1; st.u32 [%0], never; }" ::"l"(out)); // FAULT uninitialized
}

__global__ void unset_sum(float *out, int count) {
  float sum;
  for (int i = 0; i < count; i++) sum += out[i]; // FAULT uninitialized
  out[0] = sum;
}

static char host[1024];

template <class T> static T *fresh(int count = 64) {
  T *buffer;
  cudaMalloc(&buffer, count * sizeof(T));
  return buffer;
}

// Runs the launch with a cleared `out`, and fetches that.
#define INTO(T, ...)                                                                                                   \
  {                                                                                                                    \
    T *out = fresh<T>(256);                                                                                            \
    cudaMemset(out, 0, sizeof host);                                                                                   \
    __VA_ARGS__;                                                                                                       \
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);                                                        \
  }

int main() {
  INTO(int, branches<<<1, 32>>>(fresh<int>(), out));
  INTO(int, indexes<<<1, 1>>>(fresh<int>(), out));
  prints<<<1, 1>>>(fresh<int>());
  float *half_filled = fresh<float>();
  cudaMemcpy(half_filled, host, 64, cudaMemcpyHostToDevice);
  INTO(float, doubles<<<1, 64>>>(half_filled, out));
  for (auto kernel : {accumulates, counts, flags}) {
    int *cells = fresh<int>();
    kernel<<<1, 32>>>(cells);
    cudaMemcpy(host, cells, 4, cudaMemcpyDeviceToHost);
  }
  INTO(int, short_tile<<<1, 32>>>(out, 31));
  INTO(int, stale_tile<<<8, 16, 64>>>(out));
  INTO(int, stale_stack<<<1, 32>>>(out, 16));
  INTO(int, through_calls<<<1, 32>>>(fresh<int>(), out, 3));
  INTO(int, through_phis<<<1, 32>>>(fresh<int>(), out, 3));
  INTO(float, through_shuffles<<<1, 32>>>(fresh<float>(), out));
  INTO(int, through_votes<<<1, 32>>>(fresh<int>(), out));
  through_barrier<<<1, 64>>>(fresh<int>());
  INTO(float, through_maths<<<1, 32>>>(fresh<float4>(), out));
  INTO(float, through_matrices<<<1, 32>>>(out));
  INTO(int, from_heap<<<1, 1>>>(out));
  int *staged = fresh<int>(), *managed;
  stages<<<1, 32>>>(fresh<int>(), staged);
  INTO(int, cudaMemcpy(out + 1, staged, 128, cudaMemcpyDeviceToDevice));
  cudaMallocManaged(&managed, 128);
  to_managed<<<1, 32>>>(fresh<int>(), managed);
  INTO(int, absent_lane<<<1, 20>>>(out));
  INTO(int, wrong_mask<<<1, 32>>>(out));
  INTO(float, unset_sum<<<1, 1>>>(out, 9));
  INTO(int, unset_register<<<1, 1>>>(out));
}
