// ONE BUILD
// FLAGS: -arch=sm_90
// RUN: --threads 1
// Named barriers, mbarriers, asynchronous copies, and the cluster of one block that every launch has.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "../expect.h"

namespace cg = cooperative_groups;

#pragma nv_diag_suppress static_var_with_dynamic_init

enum { THREADS = 96, ROUNDS = 5, COUNT = THREADS * ROUNDS };

__device__ unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// Warp 0 hands values to warp 1 through barriers 1 and 2, while warp 2 votes alone.
__global__ void named(int *out, int number) {
  __shared__ int box[32];
  int thread = threadIdx.x, lane = thread % 32, total = 0;
  for (int round = 0; round < ROUNDS && thread < 64; round++) {
    if (thread < 32) {
      box[lane] = round * lane;
      asm volatile("bar.arrive %0, 64; barrier.cta.sync.aligned 2, 64;" ::"r"(number) : "memory");
    } else {
      asm volatile("barrier.sync %0, 64;" ::"r"(number) : "memory");
      total += box[31 - lane];
      asm volatile("barrier.cta.arrive 2, 64;" ::: "memory");
    }
  }
  if (thread >= 64)
    asm volatile("{ .reg .pred p, all, any; setp.lt.s32 p, %1, 5; bar.red.popc.u32 %0, 15, 32, !p;"
                 "barrier.red.and.pred all, 15, 32, p; bar.cta.red.or.pred any, 15, 32, p;"
                 "@all add.s32 %0, %0, 100; @any add.s32 %0, %0, 1000; }"
                 : "=&r"(total)
                 : "r"(lane));
  out[thread] = total;
}

// One thread takes an mbarrier through its states, noting after each step whether the first phase has ended.
__global__ void states(int *out) {
  __shared__ unsigned long long barrier;
  unsigned long long token;
  unsigned at = shared_address(&barrier);
#define STEP(text) asm volatile(text : "+l"(token) : "r"(at), "l"(&barrier) : "memory")
#define NOTE(test)                                                                                                     \
  asm volatile("{ .reg .pred p; " test "; selp.s32 %0, 1, 0, p; }" : "=r"(*out++) : "r"(at), "l"(token) : "memory")
  token = 0;
  STEP("mbarrier.init.b64 [%2], 6; fence.mbarrier_init.release.cluster;");
  STEP("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;");
  STEP("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;");
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(token));
  STEP("mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%1], 16;");
  STEP("mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [%1], 48;");
  STEP("mbarrier.expect_tx.relaxed.cluster.shared::cluster.b64 [%1], 8;");
  STEP("cp.async.mbarrier.arrive.shared.b64 [%1];");
  STEP("mbarrier.arrive_drop.b64 %0, [%2];");
  NOTE("mbarrier.test_wait.shared.b64 p, [%1], %2");
  NOTE("mbarrier.test_wait.parity.shared.b64 p, [%1], 1");
  STEP("mbarrier.complete_tx.shared.b64 [%1], 40;");
  do NOTE("mbarrier.try_wait.acquire.cta.shared.b64 p, [%1], %2, 100");
  while (!*--out);
  out++;
  // Three have dropped out, so the next phase takes three.
  STEP("mbarrier.arrive.shared.b64 %0, [%1], 2;");
  NOTE("mbarrier.test_wait.parity.shared.b64 p, [%1], 1");
  STEP("cp.async.mbarrier.arrive.noinc.shared.b64 [%1];");
  do NOTE("mbarrier.try_wait.parity.shared.b64 p, [%1], 1");
  while (!*--out);
  STEP("mbarrier.inval.shared.b64 [%1];");
}

// Each round's tile comes by a bulk copy, and each thread sums the element opposite its own.
__global__ void with_barrier(int *out, const int *in) {
  alignas(16) __shared__ int tile[THREADS];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  cg::thread_block block = cg::this_thread_block();
  if (!threadIdx.x) init(&barrier, THREADS);
  block.sync();
  int total = 0;
#pragma unroll 1
  for (int round = 0; round < ROUNDS; round++) {
    cuda::memcpy_async(block, tile, in + round * THREADS, cuda::aligned_size_t<16>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    total += tile[THREADS - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
  out[threadIdx.x] = total;
}

__global__ void with_pipeline(int *out, const int *in) {
  __shared__ int tiles[2][THREADS];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int total = 0;
#pragma unroll 1
  for (int round = 0; round <= ROUNDS; round++) {
    if (round < ROUNDS) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[round % 2][threadIdx.x], &in[round * THREADS + threadIdx.x], sizeof(int), pipeline);
      pipeline.producer_commit();
    }
    if (!round) continue;
    pipeline.consumer_wait();
    total += tiles[(round - 1) % 2][THREADS - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = total;
}

__global__ void with_group(int *out, const int *in) {
  alignas(16) __shared__ int all[COUNT];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, all, in, cuda::aligned_size_t<16>(sizeof all));
  cg::wait(block);
  int total = 0;
  for (int round = 0; round < ROUNDS; round++) total += all[round * THREADS + THREADS - 1 - threadIdx.x];
  out[threadIdx.x] = total;
}

// Thread n copies n bytes of 16, and odd threads ignore a source that does not exist.
__global__ void short_copies(uint4 *out, const uint4 *in) {
  __shared__ uint4 tile[2][17];
  unsigned thread = threadIdx.x;
  tile[0][thread] = tile[1][thread] = make_uint4(~0u, ~0u, ~0u, ~0u);
  asm volatile(
      "{ .reg .pred odd; .reg .b64 policy; setp.eq.u64 odd, %3, 0;"
      "createpolicy.fractional.L2::evict_first.b64 policy, 0.5;"
      "cp.async.cg.shared.global.L2::cache_hint.L2::128B [%0], [%2], 16, %4, policy; cp.async.commit_group;"
      "cp.async.ca.shared::cta.global [%1], [%3], 8, odd; cp.async.wait_all; }" ::"r"(shared_address(&tile[0][thread])),
      "r"(shared_address(&tile[1][thread])), "l"(in), "l"(thread % 2 ? nullptr : in), "r"(thread)
      : "memory");
  out[2 * thread] = tile[0][thread];
  out[2 * thread + 1] = tile[1][thread];
}

__global__ void bulk_out(int *out) {
  alignas(16) __shared__ int tile[THREADS];
  tile[threadIdx.x] = threadIdx.x + blockIdx.x;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 16;"
               "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%2], %3;"
               "cp.async.bulk.global.shared::cta.bulk_group [%1], [%2], %3;"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(out),
               "l"(out + (1 + blockIdx.x) * THREADS), "r"(shared_address(tile)), "n"(sizeof tile)
               : "memory");
}

// The first warp waits for the cluster before a barrier of the block, and the others after it.
__global__ void alone_in_cluster(int *out) {
  __shared__ int ranks[THREADS];
  cg::cluster_group cluster = cg::this_cluster();
  int thread = threadIdx.x, opposite = 0;
  ranks[thread] = thread;
  cluster.barrier_arrive();
  if (thread >= 32) asm volatile("barrier.sync 0;" ::: "memory");
  cluster.barrier_wait();
  opposite = *cluster.map_shared_rank(&ranks[THREADS - 1 - thread], 0);
  if (thread < 32) asm volatile("barrier.sync 0;" ::: "memory");
  cluster.sync();
  bool alone = cluster.num_blocks() == 1 && cluster.block_rank() == 0 && cluster.query_shared_rank(ranks) == 0 &&
               cluster.dim_blocks().y == 1 && cluster.block_index().x == 0 && __clusterIdx().y == blockIdx.y &&
               __clusterGridDimInClusters().y == gridDim.y && !__clusterDimIsSpecified();
  out[blockIdx.y * THREADS + thread] = alone ? opposite : -1;
}

// One warp, whose collectives end in atomics.
__global__ void with_atomics(int *out) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int lane = threadIdx.x;
  cuda::atomic_ref<int, cuda::thread_scope_block> sum(out[64]), largest(out[65]), stored(out[66]);
  out[lane] = cg::exclusive_scan_update(warp, sum, 2);
  out[32 + lane] = cg::inclusive_scan_update(warp, sum, 1, cg::plus<int>());
  cg::reduce_update_async(warp, largest, lane, cg::greater<int>());
  cg::reduce_store_async(warp, stored, lane, cg::plus<int>());
  cg::reduce_store_async(warp, &out[67], lane + 5, cg::less<int>());
}

int main() {
  Managed<int> out(COUNT), in(COUNT);
  for (int i = 0; i < COUNT; i++) in[i] = i * 0x01030507u >> 4 | 0x01010101;

  Managed<int> updated(68);
  updated[64] = 100;
  with_atomics<<<1, 32>>>(updated);
  FINISH();
  for (int i = 0; i < 64; i++) EXPECT(updated[i], i < 32 ? 100 + 2 * i : 164 + i - 31);
  int totals[] = {196, 31, 496, 5};
  for (int i = 0; i < 4; i++) EXPECT(updated[64 + i], totals[i]);

  named<<<1, THREADS>>>(out, 1);
  FINISH();
  for (int i = 0; i < THREADS; i++) EXPECT(out[i], i < 32 ? 0 : i < 64 ? 10 * (63 - i) : 1027);

  states<<<1, 1>>>(out);
  FINISH();
  int steps[] = {4, 0, 1, 1, 0, 1};
  for (int i = 0; i < 6; i++) EXPECT(out[i], steps[i]);

  for (auto kernel : {with_barrier, with_pipeline, with_group}) {
    memset(out, 0, COUNT * sizeof(int));
    kernel<<<1, THREADS>>>(out, in);
    FINISH();
    for (int i = 0; i < THREADS; i++) {
      int total = 0;
      for (int round = 0; round < ROUNDS; round++) total += in[round * THREADS + THREADS - 1 - i];
      EXPECT(out[i], total);
    }
  }

  short_copies<<<1, 17>>>((uint4 *)out.data, (uint4 *)in.data);
  FINISH();
  const unsigned char *source = (unsigned char *)in.data, *copied = (unsigned char *)out.data;
  for (int thread = 0; thread < 17; thread++)
    for (int i = 0; i < 16; i++) {
      EXPECT(copied[32 * thread + i], i < thread ? source[i] : 0);
      EXPECT(copied[32 * thread + 16 + i], i >= 8 ? 0xff : thread % 2 ? 0 : source[i]);
    }

  memset(out, 0, COUNT * sizeof(int));
  bulk_out<<<3, THREADS>>>(out);
  FINISH();
  for (int i = 0; i < 4 * THREADS; i++) EXPECT(out[i], i < THREADS ? 3 * i + 3 : i % THREADS + i / THREADS - 1);

  alone_in_cluster<<<dim3(1, 2), THREADS>>>(out);
  FINISH();
  for (int i = 0; i < 2 * THREADS; i++) EXPECT(out[i], THREADS - 1 - i % THREADS);
}
