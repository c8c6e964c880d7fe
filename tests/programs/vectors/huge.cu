// In a buffer of more than 4 GB, neighbouring lanes may be on both sides of a 32-bit index's wrap.
#include "../expect.h"

#include <initializer_list>

enum { THREADS = 64, BEFORE_WRAP = 11, WINDOW = 256 };

template <class Index> __global__ void copy_around(char *buffer, unsigned start, int *seen, int idle) {
  if (threadIdx.x % 32 < idle) return;
  char *own = buffer + (Index)(start + threadIdx.x);
  seen[threadIdx.x] = *own;
  *own = (char)~threadIdx.x;
}

template <class Index> __global__ void count_around(char *buffer, unsigned start, int *seen, int idle) {
  if (threadIdx.x % 32 >= idle) seen[threadIdx.x] = atomicAdd((int *)(buffer + (Index)(start + 4 * threadIdx.x)), 1);
}

// `origin` is where index 0 lies, and `wrap` the first index that is less than the one before it.
template <class Index> void check(char *origin, unsigned wrap, int idle) {
  Managed<int> seen(THREADS);
  auto place = [&](unsigned index) { return origin + (Index)index; };
  auto peek = [&](auto value, unsigned index) {
    CUDA(cudaMemcpy(&value, place(index), sizeof value, cudaMemcpyDeviceToHost));
    return value;
  };
  CUDA(cudaMemset(place(wrap - WINDOW), 1, WINDOW));
  CUDA(cudaMemset(place(wrap), 2, WINDOW));

  count_around<Index><<<1, THREADS>>>(origin, wrap - 4 * BEFORE_WRAP, seen, idle);
  FINISH();
  for (int i = 0; i < THREADS; i++) {
    int old = i < BEFORE_WRAP ? 0x01010101 : 0x02020202, active = i % 32 >= idle;
    EXPECT(seen[i], active ? old : 0);
    EXPECT(peek(0, wrap + 4 * (i - BEFORE_WRAP)), old + active);
  }

  CUDA(cudaMemset(place(wrap - WINDOW), 1, WINDOW));
  CUDA(cudaMemset(place(wrap), 2, WINDOW));
  copy_around<Index><<<1, THREADS>>>(origin, wrap - BEFORE_WRAP, seen, idle);
  FINISH();
  for (int i = 0; i < THREADS; i++) {
    int old = i < BEFORE_WRAP ? 1 : 2, active = i % 32 >= idle;
    EXPECT(seen[i], active ? old : 0);
    EXPECT(peek('\0', wrap + i - BEFORE_WRAP), active ? (char)~i : old);
  }
}

int main() {
  // The kernel first runs while every buffer is small, with only its idle lanes beyond the wrap.
  Managed<char> small(THREADS);
  Managed<int> seen(THREADS);
  copy_around<unsigned><<<1, THREADS>>>(small, 0u - BEFORE_WRAP, seen, BEFORE_WRAP);
  FINISH();
  for (int i = 0; i < THREADS; i++)
    EXPECT(small[i], i + BEFORE_WRAP < THREADS && (i + BEFORE_WRAP) % 32 >= BEFORE_WRAP ? ~(i + BEFORE_WRAP) : 0);

  char *buffer;
  CUDA(cudaMalloc(&buffer, (1ull << 32) + 4096));
  for (int idle : {0, 3, 20}) {
    check<unsigned>(buffer, 0, idle);
    check<int>(buffer + (1ull << 31), 1u << 31, idle);
  }
  CUDA(cudaFree(buffer));
}
