// ONE BUILD
// FLAGS: -arch=sm_90
// Each kind of cooperative group, and the primitives for asynchronous copies and barriers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#include "../expect.h"

namespace cg = cooperative_groups;

__device__ int failed_line;
#define HOLDS(condition) ((condition) ? 0 : failed_line = __LINE__)

void finish() {
  int line;
  FINISH();
  CUDA(cudaMemcpyFromSymbol(&line, failed_line, sizeof line));
  EXPECT(line, 0);
}

struct Odd {
  __device__ explicit Odd(unsigned seed) : first(seed), middle{}, last(seed + 1) {}
  unsigned char first, middle[5], last;
};

template <class Group> __device__ void within_warp(const Group &group) {
  unsigned rank = group.thread_rank(), size = group.size(), everyone = ~0u >> (32 - size);
  int same;
  HOLDS(group.shfl(Odd(rank), size - 1).last == size);
  HOLDS(group.shfl_up(rank + 0.5, 2) == (rank < 2 ? rank : rank - 2) + 0.5);
  HOLDS(group.shfl_down(rank, 3) == (rank + 3 < size ? rank + 3 : rank));
  HOLDS(group.ballot(rank % 2) == (0xaaaaaaaa & everyone));
  HOLDS(group.any(rank == 1) && !group.all(rank == 1));
  HOLDS(group.match_any((rank % 2ull) << 32) == (0x55555555u << rank % 2 & everyone));
  HOLDS(group.match_all(7, same) == everyone && same);
  HOLDS(group.match_all(rank, same) == 0 && !same);
  HOLDS(cg::reduce(group, (float)rank, cg::plus<float>()) == size * (size - 1) / 2);
  HOLDS(cg::reduce(group, -(int)rank, cg::less<int>()) == 1 - (int)size);
  HOLDS(cg::exclusive_scan(group, rank) == rank * (rank - 1) / 2);
  HOLDS(cg::invoke_one_broadcast(group, [](unsigned value) { return value + 1; }, size) == size + 1);
}

__device__ __noinline__ unsigned long long describe(cg::thread_group group) {
  group.sync();
  return group.size() * 1000 + group.thread_rank();
}

__global__ void narrow() {
  cg::thread_block block = cg::this_thread_block();
  unsigned thread = threadIdx.y * 16 + threadIdx.x, lane = thread % 32;
  auto warp = cg::tiled_partition<32>(block);
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(warp);
  HOLDS(warp.meta_group_rank() == thread / 32 && warp.meta_group_size() == 2);
  HOLDS(tile.meta_group_rank() == lane / 8 && tile.meta_group_size() == 4);
  HOLDS(tile.shfl_xor(thread, 5) == (thread ^ 5));
  within_warp(tile);

  cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
  HOLDS(third.thread_rank() == lane / 3 && third.size() == (lane % 3 < 2 ? 11 : 10) && third.meta_group_size() == 3);
  within_warp(third);
  cg::coalesced_group four = cg::tiled_partition(third, 4);
  HOLDS(four.shfl(lane, 0) == lane / 12 * 12 + lane % 3 && four.size() == (lane < 24 ? 4 : third.size() - 8));
  HOLDS(cg::binary_partition(tile, lane % 8 < 3).size() == (lane % 8 < 3 ? 3 : 5));

  HOLDS(describe(block) == 64000 + thread);
  HOLDS(describe(third) == third.size() * 1000 + lane / 3);
  HOLDS(describe(cg::tiled_partition(block, 16)) == 16000 + thread % 16);
  HOLDS(describe(cg::tiled_partition(cg::tiled_partition(block, 16), 4)) == 4000 + thread % 4);
  HOLDS(cg::this_thread().size() == 1 && !cg::this_grid().is_valid());
}

// The two halves of the block do different things, so neither may wait for the other.
__global__ void wide() {
  __shared__ cg::block_tile_memory<256> memory;
  auto half = cg::tiled_partition<128>(cg::this_thread_block(memory));
  unsigned rank = half.thread_rank();
  if (half.meta_group_rank()) {
    HOLDS(cg::exclusive_scan(half, rank) == rank * (rank - 1) / 2);
  } else {
    auto quarter = cg::tiled_partition<64>(half);
    HOLDS(cg::reduce(quarter, (double)rank, cg::greater<double>()) == (rank | 63));
    HOLDS(half.any(rank == 100));
  }
}

__global__ void whole_grid(unsigned *cells) {
  cg::grid_group grid = cg::this_grid();
  unsigned rank = grid.thread_rank(), size = grid.size();
  HOLDS(grid.is_valid() && size == 4 * 32 && grid.block_rank() == blockIdx.y * 2 + blockIdx.x);
  cells[rank] = rank;
  grid.barrier_wait(grid.barrier_arrive());
  unsigned opposite = cells[size - 1 - rank];
  grid.sync();
  cells[rank] = opposite;
}

__global__ void copies(const unsigned *in) {
  alignas(8) __shared__ unsigned pairs[64];
  __shared__ unsigned char bytes[64];
  __shared__ __mbarrier_t barrier;
  cg::thread_block block = cg::this_thread_block();
  unsigned thread = threadIdx.x;
  bytes[thread] = bytes[32 + thread] = 9;
  cg::invoke_one(block, [&] { __mbarrier_init(&barrier, 32); });
  block.sync();
  cg::memcpy_async(block, bytes, 64, (const unsigned char *)in + 1, 45);
  cg::wait(block);
  HOLDS(bytes[43] == in[11] && bytes[44] == 0 && bytes[45] == 9);

  __pipeline_memcpy_async(&pairs[2 * thread], &in[2 * thread], 8, 4);
  __pipeline_arrive_on(&barrier);
  __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_try_wait(&barrier, token, 1000)) continue;
  HOLDS(pairs[62 - 2 * thread] == in[62 - 2 * thread] && pairs[63 - 2 * thread] == 0);
  HOLDS(__mbarrier_test_wait_parity(&barrier, false) && !__mbarrier_try_wait_parity(&barrier, true, 1000));
}

int main() {
  narrow<<<1, dim3(16, 4)>>>();
  finish();
  wide<<<2, 256>>>();
  finish();

  Managed<unsigned> cells(128);
  void *arguments[] = {&cells.data};
  CUDA(cudaLaunchCooperativeKernel((void *)whole_grid, dim3(2, 2), 32, arguments));
  finish();
  for (int i = 0; i < 128; i++) EXPECT(cells[i], 127 - i);

  copies<<<1, 32>>>(cells);
  finish();
}
