// The groups that a program makes for itself: tiles, and any set of one warp's lanes.
#pragma once
#include "implicit.h"

namespace cooperative_groups {
namespace __v1 {

class coalesced_group : public thread_group {
public:
  __HEDDLE_GROUP void sync() const { __nvvm_bar_warp_sync(lanes_); }
  __HEDDLE_GROUP unsigned thread_rank() const { return rank_; }
  __HEDDLE_GROUP unsigned num_threads() const { return size_; }
  __HEDDLE_GROUP unsigned size() const { return size_; }
  __HEDDLE_GROUP unsigned meta_group_rank() const { return part_.rank; }
  __HEDDLE_GROUP unsigned meta_group_size() const { return part_.count; }

  template <class Value> __HEDDLE_GROUP Value shfl(Value value __HEDDLE_MAYBE_UNSET, unsigned rank) const {
    return from(value, rank % size_);
  }
  template <class Value> __HEDDLE_GROUP Value shfl_up(Value value __HEDDLE_MAYBE_UNSET, unsigned delta) const {
    return from(value, delta <= rank_ ? rank_ - delta : rank_);
  }
  template <class Value> __HEDDLE_GROUP Value shfl_down(Value value __HEDDLE_MAYBE_UNSET, unsigned delta) const {
    return from(value, delta < size_ - rank_ ? rank_ + delta : rank_);
  }
  __HEDDLE_GROUP int any(int predicate) const { return __nvvm_vote_any_sync(lanes_, predicate); }
  __HEDDLE_GROUP int all(int predicate) const { return __nvvm_vote_all_sync(lanes_, predicate); }
  __HEDDLE_GROUP unsigned ballot(int predicate) const {
    return __heddle::ranks_of(__nvvm_vote_ballot_sync(lanes_, predicate), lanes_);
  }
  template <class Value> __HEDDLE_GROUP unsigned match_any(Value value) const {
    return __heddle::ranks_of(__heddle::match(lanes_, value), lanes_);
  }
  template <class Value> __HEDDLE_GROUP unsigned match_all(Value value, int &same) const {
    same = __heddle::all_match(lanes_, value);
    return same ? __heddle::first_lanes(size_) : 0;
  }

private:
  friend __heddle::Access;
  __HEDDLE_GROUP coalesced_group(unsigned lanes, __heddle::Part part)
      : thread_group(__heddle::Kind::lanes, lanes, __heddle::rank_among(lanes), __heddle::count(lanes), part) {}

  template <class Value> __HEDDLE_GROUP Value from(const Value &value, unsigned rank) const {
    return __heddle::shuffle<32>(lanes_, value, __heddle::lane_with_rank(lanes_, rank));
  }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

} // namespace __v1

namespace __heddle {

template <unsigned Size, bool Wide = (Size > 32)> class Tile : public thread_group {
public:
  static __HEDDLE_GROUP void sync() { __nvvm_bar_warp_sync(members()); }
  static __HEDDLE_GROUP unsigned thread_rank() { return lane() % Size; }

#define __HEDDLE_SHUFFLE(name, primitive)                                                                              \
  template <class Value> static __HEDDLE_GROUP Value name(Value value __HEDDLE_MAYBE_UNSET, unsigned operand) {        \
    return primitive<Size>(members(), value, operand);                                                                 \
  }
  __HEDDLE_SHUFFLE(shfl, shuffle)
  __HEDDLE_SHUFFLE(shfl_up, shuffle_up)
  __HEDDLE_SHUFFLE(shfl_down, shuffle_down)
  __HEDDLE_SHUFFLE(shfl_xor, shuffle_xor)
#undef __HEDDLE_SHUFFLE

  static __HEDDLE_GROUP int any(int predicate) { return __nvvm_vote_any_sync(members(), predicate); }
  static __HEDDLE_GROUP int all(int predicate) { return __nvvm_vote_all_sync(members(), predicate); }
  static __HEDDLE_GROUP unsigned ballot(int predicate) {
    return (__nvvm_vote_ballot_sync(members(), predicate) & members()) >> first();
  }
  template <class Value> static __HEDDLE_GROUP unsigned match_any(Value value) {
    return match(members(), value) >> first();
  }
  template <class Value> static __HEDDLE_GROUP unsigned match_all(Value value, int &same) {
    same = all_match(members(), value);
    return same ? ones : 0;
  }

protected:
  __HEDDLE_GROUP explicit Tile(Part part) : thread_group(Kind::lanes, members(), thread_rank(), Size, part) {}

private:
  static constexpr unsigned ones = ~0u >> (32 - Size);
  static __HEDDLE_GROUP unsigned first() { return Size == 32 ? 0 : lane() & ~(Size - 1); }
  static __HEDDLE_GROUP unsigned members() { return Size == 32 ? ~0u : ones << first(); }
};

template <unsigned Size> class Tile<Size, true> : public thread_group {
public:
  static __HEDDLE_GROUP void sync() { sync_wide(Size); }
  static __HEDDLE_GROUP unsigned thread_rank() { return rank_in_block() % Size; }

  // All threads must name the same rank.
  template <class Value> static __HEDDLE_GROUP Value shfl(Value value __HEDDLE_MAYBE_UNSET, unsigned rank) {
    return between_warps<Size>(value, rank % 32, rank / 32);
  }
  static __HEDDLE_GROUP int any(int predicate) {
    return Tile<32>::any(between_warps<Size>(Tile<32>::any(predicate), 0, lane()));
  }
  static __HEDDLE_GROUP int all(int predicate) { return !any(!predicate); }

protected:
  __HEDDLE_GROUP explicit Tile(Part part) : thread_group(Kind::wide_tile, ~0u, thread_rank(), Size, part) {}
};

template <class Group> __HEDDLE_GROUP Part part_of(const Group &parent, unsigned size) {
  return {unsigned(parent.thread_rank() / size), unsigned((parent.num_threads() + size - 1) / size)};
}

// The most threads that a tile of this group can have.
template <class Group> struct Capacity : std::integral_constant<unsigned, 1024> {};
template <> struct Capacity<coalesced_group> : std::integral_constant<unsigned, 0> {};
template <unsigned Size, class Parent>
struct Capacity<thread_block_tile<Size, Parent>> : std::integral_constant<unsigned, Size> {};

__HEDDLE_GROUP void require_tile_size(unsigned size) {
  if (size - 1 >= 32 || (size & (size - 1))) asm volatile("trap;");
}

// The lanes of the caller's tile, when the members are dealt out `size` at a time.
__HEDDLE_GROUP unsigned tile_among(unsigned members, unsigned size) {
  unsigned start = rank_among(members) & ~(size - 1), end = start + size;
  unsigned below_end = end < count(members) ? first_lanes(lane_with_rank(members, end)) : ~0u;
  return members & below_end & ~first_lanes(lane_with_rank(members, start));
}

template <class Group> __HEDDLE_GROUP unsigned lanes_to_partition(const Group &parent) {
  static_assert(Capacity<Group>::value <= 32,
                "only a coalesced group or a tile of at most 32 threads can be divided so");
  return Access::lanes(parent);
}

} // namespace __heddle

namespace __v1 {

template <unsigned Size> class thread_block_tile<Size, void> : public __heddle::Tile<Size> {
  static_assert(Size >= 1 && Size <= 1024 && !(Size & (Size - 1)), "a tile's size is a power of two, up to 1024");

public:
  static __host__ __HEDDLE_GROUP constexpr unsigned num_threads() { return Size; }
  static __host__ __HEDDLE_GROUP constexpr unsigned size() { return Size; }
  __HEDDLE_GROUP unsigned meta_group_rank() const { return this->part_.rank; }
  __HEDDLE_GROUP unsigned meta_group_size() const { return this->part_.count; }

protected:
  friend __heddle::Access;
  __HEDDLE_GROUP explicit thread_block_tile(__heddle::Part part) : __heddle::Tile<Size>(part) {}
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
  friend __heddle::Access;
  __HEDDLE_GROUP explicit thread_block_tile(__heddle::Part part) : thread_block_tile<Size, void>(part) {}
};

__HEDDLE_GROUP thread_block_tile<1> this_thread() {
  return __heddle::Access::make<thread_block_tile<1>>(__heddle::part_of(this_thread_block(), 1));
}

__HEDDLE_GROUP coalesced_group coalesced_threads() {
  unsigned active;
  asm volatile("activemask.b32 %0;" : "=r"(active));
  return __heddle::Access::make<coalesced_group>(active, __heddle::Part{0, 1});
}

template <unsigned Size, class Parent>
__HEDDLE_GROUP thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  static_assert(Size <= __heddle::Capacity<Parent>::value, "the parent must be a block, or a tile at least as large");
  if (Size > 32 && __heddle::Access::kind(parent) != __heddle::Kind::wide_tile) __heddle::reset_wide_barriers();
  return __heddle::Access::make<thread_block_tile<Size, Parent>>(__heddle::part_of(parent, Size));
}

__HEDDLE_GROUP coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  __heddle::require_tile_size(size);
  return __heddle::Access::make<coalesced_group>(__heddle::tile_among(__heddle::Access::lanes(parent), size),
                                                 __heddle::part_of(parent, size));
}

__HEDDLE_GROUP thread_group tiled_partition(const thread_group &parent, unsigned size) {
  using namespace __heddle;
  require_tile_size(size);
  if (Access::kind(parent) == Kind::lanes)
    return Access::make<coalesced_group>(tile_among(Access::lanes(parent), size), part_of(parent, size));
  // The block's last tile may be short. Testing for that first lets the JIT fold the usual case.
  unsigned left = threads_in_block() - (rank_in_block() & ~(size - 1));
  unsigned length = threads_in_block() % size == 0 || left > size ? size : left;
  return Access::make<thread_group>(Kind::lanes, first_lanes(length) << (lane() & 31 & ~(size - 1)), lane() % size,
                                    length, part_of(parent, size));
}

// The parts are numbered in the order of their first lanes.
template <class Group, class Label> __HEDDLE_GROUP coalesced_group labeled_partition(const Group &parent, Label label) {
  using namespace __heddle;
  unsigned members = lanes_to_partition(parent), peers = match(members, label);
  unsigned leaders = __nvvm_vote_ballot_sync(members, rank_among(peers) == 0) & members;
  return Access::make<coalesced_group>(peers, Part{count(leaders & ~peers & (peers - 1)), count(leaders)});
}

template <class Group> __HEDDLE_GROUP coalesced_group binary_partition(const Group &parent, bool predicate) {
  using namespace __heddle;
  unsigned members = lanes_to_partition(parent), chosen = __nvvm_vote_ballot_sync(members, predicate) & members;
  bool divided = chosen != 0 && chosen != members;
  return Access::make<coalesced_group>(predicate ? chosen : members & ~chosen,
                                       Part{divided && predicate, 1u + divided});
}

} // namespace __v1
} // namespace cooperative_groups
