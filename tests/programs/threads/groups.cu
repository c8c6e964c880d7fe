// ONE BUILD
// FLAGS: -arch=sm_90
// match, redux and elect, alone and under cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>

#include "../expect.h"

namespace cg = cooperative_groups;

enum { THREADS = 128, COLUMNS = 16 };

__host__ __device__ unsigned value_of(unsigned thread) { return thread * 2654435761u + 12345; }
__host__ __device__ unsigned long long key_of(unsigned thread) { return (thread % 3ull) << 32 | thread % 2; }

__device__ __forceinline__ void collect(unsigned *out, unsigned members) {
  unsigned thread = threadIdx.x, value = value_of(thread);
  int same;
  out += thread * COLUMNS;
  out[0] = __match_any_sync(members, (unsigned)key_of(thread));
  out[1] = __match_any_sync(members, key_of(thread));
  out[2] = __match_all_sync(members, thread / 48, &same);
  out[3] = same;
  out[4] = __match_all_sync(members, (thread / 48ull) << 32, &same);
  out[5] = __reduce_add_sync(members, value);
  out[6] = __reduce_min_sync(members, value);
  out[7] = __reduce_max_sync(members, value);
  out[8] = __reduce_min_sync(members, (int)value);
  out[9] = __reduce_max_sync(members, (int)value);
  out[10] = __reduce_and_sync(members, value | 0xff0);
  out[11] = __reduce_or_sync(members, value & 0x1111);
  out[12] = __reduce_xor_sync(members, value);
  asm volatile("{ .reg .pred p; elect.sync %0|p, %2; selp.u32 %1, 1, 0, p; }"
               : "=r"(out[13]), "=r"(out[14])
               : "r"(members));
}

__host__ __device__ bool exits(unsigned thread) { return thread % 7 == 0; }

__global__ void whole_warps(unsigned *out) {
  if (!exits(threadIdx.x)) collect(out, ~0u);
}

__global__ void quarters(unsigned *out) {
  if (!exits(threadIdx.x)) collect(out, 0xffu << (threadIdx.x & 24));
}

template <class Group> void check_collected(const unsigned *out, Group group_of) {
  for (unsigned thread = 0; thread < THREADS; thread++) {
    if (exits(thread)) continue;
    unsigned want[13] = {0, 0, 0, 1, 0, 0, ~0u, 0, INT_MAX, 1u << 31, ~0u, 0, 0}, elected = 0;
    const unsigned *got = out + thread * COLUMNS;
    for (unsigned other = 0; other < THREADS; other++) {
      if (exits(other) || group_of(other) != group_of(thread)) continue;
      unsigned bit = 1u << other % 32, value = value_of(other);
      want[0] |= (unsigned)key_of(other) == (unsigned)key_of(thread) ? bit : 0;
      want[1] |= key_of(other) == key_of(thread) ? bit : 0;
      want[2] |= bit;
      want[3] &= other / 48 == thread / 48;
      want[5] += value;
      want[6] = std::min(want[6], value);
      want[7] = std::max(want[7], value);
      want[8] = std::min<int>(want[8], value);
      want[9] = std::max<int>(want[9], value);
      want[10] &= value | 0xff0;
      want[11] |= value & 0x1111;
      want[12] ^= value;
      elected += out[other * COLUMNS + 14];
      EXPECT(out[other * COLUMNS + 13], got[13]);
    }
    want[4] = want[2] = want[3] ? want[2] : 0;
    for (int i = 0; i < 13; i++) EXPECT(got[i], want[i]);
    EXPECT(elected, 1);
    EXPECT(got[14], got[13] == thread % 32);
  }
}

// The two sides of a branch meet in one operation.
__global__ void apart(unsigned *out) {
  unsigned thread = threadIdx.x, peers, total;
  if (thread % 2)
    asm volatile("match.any.sync.b32 %0, %2, -1; redux.sync.add.u32 %1, %2, -1; // odd"
                 : "=&r"(peers), "=&r"(total)
                 : "r"(thread / 4));
  else
    asm volatile("match.any.sync.b32 %0, %2, -1; redux.sync.add.u32 %1, %2, -1; // even"
                 : "=&r"(peers), "=&r"(total)
                 : "r"(thread / 4));
  out[2 * thread] = peers;
  out[2 * thread + 1] = total;
}

// All 48 KB are the program's, although tiles wider than a warp need some too.
__global__ void groups(unsigned *out) {
  __shared__ unsigned filled[12 << 10];
  cg::thread_block block = cg::this_thread_block();
  unsigned thread = block.thread_rank();
  for (unsigned i = thread; i < 12 << 10; i += THREADS) filled[i] = i;
  block.sync();
  auto wide = cg::tiled_partition<64>(block);
  auto warp = cg::tiled_partition<32>(block);
  auto labelled = cg::labeled_partition(warp, thread % 3);
  out += thread * COLUMNS;
  out[0] = cg::reduce(wide, thread, cg::plus<unsigned>());
  out[1] = wide.shfl(thread, 40);
  out[2] = cg::reduce(labelled, thread, cg::greater<unsigned>());
  out[3] = labelled.thread_rank();
  out[4] = cg::inclusive_scan(cg::tiled_partition<8>(warp), thread);
  out[5] = cg::binary_partition(warp, thread % 32 < 5).size();
  if (thread % 4 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    out[6] = cg::exclusive_scan(active, 2u) == 2 * active.thread_rank();
  }
  out[7] = filled[thread] + filled[(12 << 10) - 1 - thread];
}

int main() {
  Managed<unsigned> out(THREADS * COLUMNS);
  whole_warps<<<1, THREADS>>>(out);
  FINISH();
  check_collected(out, [](unsigned thread) { return thread / 32; });
  quarters<<<1, THREADS>>>(out);
  FINISH();
  check_collected(out, [](unsigned thread) { return thread / 8; });

  apart<<<1, 32>>>(out);
  FINISH();
  for (unsigned thread = 0; thread < 32; thread++) {
    EXPECT(out[2 * thread], 15u << (thread & 28));
    EXPECT(out[2 * thread + 1], 4 * 28);
  }

  groups<<<1, THREADS>>>(out);
  FINISH();
  for (unsigned thread = 0; thread < THREADS; thread++) {
    const unsigned *got = out + thread * COLUMNS;
    EXPECT(got[0], 64 * (thread & 64) + 63 * 32);
    EXPECT(got[1], (thread & 64) + 40);
    EXPECT(got[2], thread + ((thread | 31) - thread) / 3 * 3);
    EXPECT(got[3], thread % 32 / 3);
    EXPECT(got[4], (thread + (thread & ~7)) * (thread % 8 + 1) / 2);
    EXPECT(got[5], thread % 32 < 5 ? 5 : 27);
    if (thread % 4 == 1) EXPECT(got[6], 1);
    EXPECT(got[7], (12 << 10) - 1);
  }
}
