// Device printf's formats, its result and its order, with strings from every space and the device heap.
#include "../expect.h"

__constant__ char in_constant[] = "constant";
__device__ char in_global[] = "global";

__global__ void formats(int *results, const char *nothing) {
  printf("[%d|%i|%u|%o|%x|%X|%c|%%]\n", -1, 42, -1, 8, 255, 255, 'q');
  printf("[%+d|% d|%05d|%-5d|%+05d|%.3d|%6.3d|%#x|%#o|%#08x|%.0d]\n", 1, 2, -3, 4, 5, -6, 7, 8, 9, 10, 0);
  printf("[%hd|%hu|%ld|%d|%llu|%llx]\n", 98304, 98304, -5000000000L, 1, ~0ull, 1ull << 60);
  printf("[%f|%.0f|%#.0f|%10.2f|%-10.1e|%E|%g|%G|%#g|%+08.2f|%a]\n", 1.5f, 2.5, 3.0, 3.14159, 1250.0, 1e-10, 1e6, 1e-5,
         2.0, -1.0, 0.75);
  printf("[%f|%05f|%F]\n", 1 / (double)results[0], -1 / (double)results[0], 1 / (double)results[0]);
  printf("[%*d|%-*d|%5s|%-5s|%.2s|%3c|%s|%p]\n", 4, 1, 4, 2, "ab", "cd", "efg", 'h', nothing, (void *)0x1234);
  results[0] = printf("no arguments\n");
  results[1] = printf("%d %s %f\n", 1, "two", 3.0);
  results[2] = printf(nothing);
}

// Threads print in turn, so that a GPU has one order too.
__global__ void spaces() {
  __shared__ char in_shared[8];
  char in_local[12], *on_heap = (char *)malloc(2);
  for (int i = 0; i < 11; i++) in_local[i] = 'a' + i + threadIdx.x;
  in_local[11] = 0;
  on_heap[0] = '0' + threadIdx.x;
  on_heap[1] = 0;
  if (threadIdx.x == 0) memcpy(in_shared, "shared", 7);
  for (int turn = 0; turn < blockDim.x; turn++) {
    __syncthreads();
    if (threadIdx.x == turn) printf("%s %s %s %s %s\n", in_constant, in_global, in_shared, in_local + 1, on_heap);
  }
  __syncthreads();
  free(on_heap);
  free(nullptr);
}

int main() {
  Managed<int> results(3);
  formats<<<1, 1>>>(results, nullptr);
  spaces<<<1, 3>>>();
  FINISH();
  EXPECT(results[0], 0);
  EXPECT(results[1], 3);
  EXPECT(results[2], -1);
}
