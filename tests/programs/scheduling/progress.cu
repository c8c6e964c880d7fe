// Threads that wait for one another by spinning: lanes of a warp, warps of a block, and blocks.
#include "../expect.h"

__device__ __noinline__ void acquire(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ __noinline__ void release(int *lock) {
  __threadfence();
  atomicExch(lock, 0);
}

// Each thread takes two of five locks, the lower first, and moves a unit between their accounts.
__global__ void transfer(int *locks, volatile int *accounts) {
  for (int round = 0; round < 3; round++) {
    int from = (threadIdx.x + round) % 5, to = (from + 1 + blockIdx.x) % 5;
    acquire(locks + min(from, to));
    acquire(locks + max(from, to));
    accounts[from] = accounts[from] - from;
    accounts[to] = accounts[to] + from;
    release(locks + from);
    release(locks + to);
  }
}

// Two threads pass numbers through a one-place queue. Whichever of them runs first has to wait for the other.
__global__ void queue(int producer, int consumer, int *total) {
  __shared__ volatile int place;
  if (threadIdx.x == 0) place = 0;
  __syncthreads();
  if (threadIdx.x == consumer) {
    for (int i = 1; i <= 100; i++) {
      while (place == 0) {
      }
      *total += place * i;
      place = 0;
    }
  } else if (threadIdx.x == producer) {
    for (int i = 1; i <= 100; i++) {
      while (place != 0) __nanosleep(20);
      place = i;
    }
  }
}

// One thread polls for the whole block, and the last block goes first.
__global__ void blocks_in_reverse(volatile int *turn, int *order) {
  while (!__syncthreads_or(threadIdx.x == 37 && *turn == gridDim.x - 1 - blockIdx.x)) {
  }
  if (threadIdx.x != 0) return;
  order[*turn] = blockIdx.x;
  __threadfence();
  *turn = *turn + 1;
}

// A flag and its payload are published in one store, and a warp polls its predecessors together.
__global__ void look_back(unsigned *ticket, ulonglong2 *cells) {
  int mine = __shfl_sync(~0u, threadIdx.x ? 0 : atomicAdd(ticket, 1), 0), other = mine - 1 - threadIdx.x;
  unsigned long long ready = 1, value = 0;
  do {
    if (other >= 0) asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(ready), "=l"(value) : "l"(cells + other));
  } while (__any_sync(~0u, !ready));
  if (threadIdx.x == 0)
    asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(cells + mine), "l"(1ull), "l"(value + mine));
}

int main() {
  Managed<int> locks(5), accounts(5);
  transfer<<<4, 67>>>(locks, accounts);
  FINISH();
  int wanted[5] = {};
  for (int block = 0; block < 4; block++)
    for (int t = 0; t < 67; t++)
      for (int round = 0; round < 3; round++) {
        int from = (t + round) % 5;
        wanted[from] -= from;
        wanted[(from + 1 + block) % 5] += from;
      }
  for (int i = 0; i < 5; i++) EXPECT(accounts[i], wanted[i]);

  const int pairs[][2] = {{0, 1}, {31, 4}, {3, 90}, {64, 33}};
  for (auto &pair : pairs) {
    Managed<int> total(1);
    queue<<<1, 96>>>(pair[0], pair[1], total);
    FINISH();
    EXPECT(total[0], 100 * 101 * 201 / 6);
  }

  Managed<int> turn(1), order(6);
  blocks_in_reverse<<<6, 40>>>(turn, order);
  FINISH();
  for (int i = 0; i < 6; i++) EXPECT(order[i], 5 - i);

  Managed<unsigned> ticket(1);
  Managed<ulonglong2> cells(500);
  look_back<<<500, 32>>>(ticket, cells);
  FINISH();
  for (int i = 0; i < 500; i++) EXPECT(cells[i].y, i * (i + 1) / 2);
}
