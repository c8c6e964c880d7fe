// What cooperative groups are made of: positions, shuffles and matches of any type, and the barriers that the hardware
// lacks. A mask, a lane or a width that is constant for the caller is constant in the PTX, which the JIT relies on.
#pragma once
#include <cuda_runtime.h>
#include <type_traits>

#define __HEDDLE_GROUP __device__ inline __attribute__((always_inline, nodebug))
// Lanes that only receive need not set what they pass to a shuffle.
#define __HEDDLE_MAYBE_UNSET __attribute__((maybe_undef))

// libcu++ declares the groups in a namespace of this name.
namespace cooperative_groups {
namespace __v1 {}
using namespace __v1;

namespace __heddle {

__HEDDLE_GROUP unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__HEDDLE_GROUP unsigned count(unsigned lanes) { return __builtin_popcount(lanes); }
__HEDDLE_GROUP unsigned rank_among(unsigned lanes) { return count(lanes & __nvvm_read_ptx_sreg_lanemask_lt()); }
__HEDDLE_GROUP unsigned first_lanes(unsigned length) { return length < 32 ? (1u << length) - 1 : ~0u; }

__HEDDLE_GROUP unsigned lane_with_rank(unsigned lanes, unsigned rank) {
  if (lanes == ~0u) return rank;
  unsigned found;
  asm("fns.b32 %0, %1, 0, %2;" : "=r"(found) : "r"(lanes), "r"(rank + 1));
  return found;
}

// Turns a set of lanes into the set of their ranks among the members.
__HEDDLE_GROUP unsigned ranks_of(unsigned lanes, unsigned members) {
  if (members == ~0u) return lanes;
  unsigned ranks = 0;
  for (; lanes; lanes &= lanes - 1) ranks |= 1u << count(members & ~lanes & (lanes - 1));
  return ranks;
}

__HEDDLE_GROUP unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__HEDDLE_GROUP unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__HEDDLE_GROUP unsigned long long blocks_in_grid() { return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z); }
__HEDDLE_GROUP unsigned long long block_in_grid() {
  return (unsigned long long)(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

template <class Value> struct Words {
  static_assert(__is_trivially_copyable(Value), "threads can exchange only trivially copyable types");
  static constexpr unsigned length = (sizeof(Value) + 3) / 4;
  unsigned at[length];

  __HEDDLE_GROUP explicit Words(const Value &value) {
    at[length - 1] = 0;
    __builtin_memcpy(at, (const void *)__builtin_addressof(value), sizeof(Value));
  }
  // Starts from a copy, since the type may have no default constructor.
  __HEDDLE_GROUP Value replace(const Value &old) const {
    Value value(old);
    __builtin_memcpy((void *)__builtin_addressof(value), at, sizeof(Value));
    return value;
  }
};

#define __HEDDLE_SHUFFLE(name, mode, limit)                                                                            \
  template <unsigned Width, class Value>                                                                               \
  __HEDDLE_GROUP Value name(unsigned members, const Value &value, unsigned operand) {                                  \
    Words<Value> words(value);                                                                                         \
    _Pragma("unroll") for (unsigned i = 0; i < words.length; i++) words.at[i] =                                        \
        __nvvm_shfl_sync_##mode##_i32(members, words.at[i], operand, (32 - Width) << 8 | limit);                       \
    return words.replace(value);                                                                                       \
  }
__HEDDLE_SHUFFLE(shuffle, idx, 31)
__HEDDLE_SHUFFLE(shuffle_up, up, 0)
__HEDDLE_SHUFFLE(shuffle_down, down, 31)
__HEDDLE_SHUFFLE(shuffle_xor, bfly, 31)
#undef __HEDDLE_SHUFFLE

// The members whose value has the same bits as the caller's.
template <class Value> __HEDDLE_GROUP unsigned match(unsigned members, const Value &value) {
  Words<Value> words(value);
  unsigned peers = members;
#pragma unroll
  for (unsigned i = 0; i < words.length; i++) {
    unsigned same;
    asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(same) : "r"(words.at[i]), "r"(members));
    peers &= same;
  }
  return peers;
}

template <class Value> __HEDDLE_GROUP bool all_match(unsigned members, const Value &value) {
  return __nvvm_vote_all_sync(members, match(members, value) == __nvvm_vote_ballot_sync(members, true));
}

__HEDDLE_GROUP void sync_block() { __nvvm_barrier_sync(0); }

// A barrier in memory is one word. The arrivals of a round add up to its top bit, which so flips when the last is in.
__HEDDLE_GROUP unsigned arrival(bool first, unsigned parties) { return first ? (1u << 31) - (parties - 1) : 1; }
__HEDDLE_GROUP bool flipped(unsigned before, unsigned now) { return (before ^ now) >> 31; }

// Null unless the launch is cooperative. The second word is the grid's barrier.
__HEDDLE_GROUP unsigned *grid_workspace() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  return (unsigned *)((unsigned long long)high << 32 | low);
}

__HEDDLE_GROUP unsigned arrive_in_grid() {
  unsigned *workspace = grid_workspace(), before = 0;
  if (!workspace) asm volatile("trap;");
  sync_block();
  if (rank_in_block() == 0)
    asm volatile("atom.add.release.gpu.global.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(workspace + 1), "r"(arrival(block_in_grid() == 0, blocks_in_grid()))
                 : "memory");
  return before;
}

__HEDDLE_GROUP void wait_in_grid(unsigned before) {
  unsigned *barrier = grid_workspace() + 1;
  if (rank_in_block() == 0)
    for (unsigned now = before; !flipped(before, now);)
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(barrier) : "memory");
  sync_block();
}

// Tiles wider than a warp meet in the system's part of shared memory, which costs the program none of its own. It holds
// a barrier for each possible tile, numbered like the nodes of a heap, and then a mailbox for each warp.
constexpr unsigned wide_barriers = 32, mailbox_words = 4;

__HEDDLE_GROUP unsigned reserved_word(unsigned index) {
  unsigned start;
  asm("mov.u32 %0, %%reserved_smem_offset_begin;" : "=r"(start));
  return start + 4 * index;
}
__HEDDLE_GROUP void store_reserved(unsigned index, unsigned word) {
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(reserved_word(index)), "r"(word) : "memory");
}
__HEDDLE_GROUP unsigned load_reserved(unsigned index) {
  unsigned word;
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(reserved_word(index)) : "memory");
  return word;
}

// The first barrier lets the tiles of an earlier partition finish.
__HEDDLE_GROUP void reset_wide_barriers() {
  sync_block();
  if (rank_in_block() < wide_barriers) store_reserved(rank_in_block(), 0);
  sync_block();
}

// The JIT knows the block's size, so a tile that is the whole block never spins. In any other, whole warps do.
__HEDDLE_GROUP void sync_wide(unsigned size) {
  if (size == threads_in_block()) return sync_block();
  unsigned rank = rank_in_block(), barrier = reserved_word((1024 + rank) / size), before = 0;
  __nvvm_bar_warp_sync(~0u);
  if (lane() == 0)
    asm volatile("atom.add.release.cta.shared.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "r"(barrier), "r"(arrival(rank % size == 0, size / 32))
                 : "memory");
  before = shuffle<32>(~0u, before, 0);
  for (unsigned now = before; !flipped(before, now);)
    asm volatile("ld.acquire.cta.shared.u32 %0, [%1];" : "=r"(now) : "r"(barrier) : "memory");
}

// Each warp of a wide tile posts the value of its lane `sender`. A thread gets that of the tile's warp `source`.
template <unsigned Size, class Value>
__HEDDLE_GROUP Value between_warps(const Value &value, unsigned sender, unsigned source) {
  constexpr unsigned warps = Size / 32;
  unsigned own = rank_in_block() / 32, other = own / warps * warps + source % warps;
  Words<Value> words(value);
#pragma unroll
  for (unsigned start = 0; start < words.length; start += mailbox_words) {
    if (lane() == sender)
      for (unsigned i = 0; i < mailbox_words && start + i < words.length; i++)
        store_reserved(wide_barriers + own * mailbox_words + i, words.at[start + i]);
    sync_wide(Size);
    for (unsigned i = 0; i < mailbox_words && start + i < words.length; i++)
      words.at[start + i] = load_reserved(wide_barriers + other * mailbox_words + i);
    sync_wide(Size);
  }
  return words.replace(value);
}

} // namespace __heddle
} // namespace cooperative_groups
