// thread_group, which stands for any group, and the groups that a launch makes: the block, the cluster and the grid.
#pragma once
#include "primitives.h"

namespace cooperative_groups {
namespace __heddle {
enum class Kind { lanes, wide_tile, block, grid };

// A group's place in its parent. One that was not made by partitioning is the only part of itself.
struct Part {
  unsigned rank, count;
};

// Groups have no public constructors. This is how the functions that make them get in.
struct Access {
  template <class Group, class... Arguments> static __HEDDLE_GROUP Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  template <class Group> static __HEDDLE_GROUP Kind kind(const Group &group) { return group.kind_; }
  template <class Group> static __HEDDLE_GROUP unsigned lanes(const Group &group) { return group.lanes_; }
};
} // namespace __heddle

namespace __v1 {

// Every group derives from this and adds no data, so slicing loses nothing. Each hides these members with ones that
// need not ask for the kind.
class thread_group {
public:
  __HEDDLE_GROUP unsigned long long num_threads() const {
    if (kind_ == __heddle::Kind::block) return __heddle::threads_in_block();
    return kind_ == __heddle::Kind::grid ? __heddle::blocks_in_grid() * __heddle::threads_in_block() : size_;
  }
  __HEDDLE_GROUP unsigned long long size() const { return num_threads(); }
  __HEDDLE_GROUP unsigned long long thread_rank() const {
    if (kind_ == __heddle::Kind::block) return __heddle::rank_in_block();
    if (kind_ != __heddle::Kind::grid) return rank_;
    return __heddle::block_in_grid() * __heddle::threads_in_block() + __heddle::rank_in_block();
  }
  __HEDDLE_GROUP void sync() const {
    if (kind_ == __heddle::Kind::lanes) __nvvm_bar_warp_sync(lanes_);
    else if (kind_ == __heddle::Kind::block) __heddle::sync_block();
    else if (kind_ == __heddle::Kind::wide_tile) __heddle::sync_wide(size_);
    else __heddle::wait_in_grid(__heddle::arrive_in_grid());
  }

protected:
  friend __heddle::Access;
  __HEDDLE_GROUP explicit thread_group(__heddle::Kind kind, unsigned lanes = ~0u, unsigned rank = 0, unsigned size = 0,
                                       __heddle::Part part = {0, 1})
      : kind_(kind), lanes_(lanes), rank_(rank), size_(size), part_(part) {}

  __heddle::Kind kind_;
  unsigned lanes_;       // The members in the caller's warp.
  unsigned rank_, size_; // Only for groups smaller than a block.
  __heddle::Part part_;
};

// Older GPUs need this for tiles wider than a warp. Here they use the system's shared memory.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

class thread_block : public thread_group {
public:
  struct arrival_token {};

  static __HEDDLE_GROUP void sync() { __heddle::sync_block(); }
  static __HEDDLE_GROUP arrival_token barrier_arrive() { return {}; }
  static __HEDDLE_GROUP void barrier_wait(arrival_token &&) { sync(); }
  static __HEDDLE_GROUP unsigned thread_rank() { return __heddle::rank_in_block(); }
  static __HEDDLE_GROUP unsigned num_threads() { return __heddle::threads_in_block(); }
  static __HEDDLE_GROUP unsigned size() { return num_threads(); }
  static __HEDDLE_GROUP dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static __HEDDLE_GROUP dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static __HEDDLE_GROUP dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static __HEDDLE_GROUP dim3 group_dim() { return dim_threads(); }

private:
  friend __heddle::Access;
  __HEDDLE_GROUP thread_block() : thread_group(__heddle::Kind::block) {}
};

// Every cluster is one block.
class cluster_group : public thread_group {
public:
  struct arrival_token {};

  static __HEDDLE_GROUP void sync() { __heddle::sync_block(); }
  static __HEDDLE_GROUP arrival_token barrier_arrive() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
    return {};
  }
  static __HEDDLE_GROUP void barrier_wait(arrival_token && = {}) { asm volatile("barrier.cluster.wait;" ::: "memory"); }
  static __HEDDLE_GROUP unsigned thread_rank() { return thread_block::thread_rank(); }
  static __HEDDLE_GROUP unsigned num_threads() { return thread_block::num_threads(); }
  static __HEDDLE_GROUP unsigned size() { return num_threads(); }
  static __HEDDLE_GROUP dim3 thread_index() { return thread_block::thread_index(); }
  static __HEDDLE_GROUP dim3 dim_threads() { return thread_block::dim_threads(); }
  static __HEDDLE_GROUP unsigned block_rank() { return 0; }
  static __HEDDLE_GROUP unsigned num_blocks() { return 1; }
  static __HEDDLE_GROUP dim3 block_index() { return dim3(0, 0, 0); }
  static __HEDDLE_GROUP dim3 dim_blocks() { return dim3(1, 1, 1); }
  static __HEDDLE_GROUP unsigned query_shared_rank(const void *) { return 0; }
  template <class Value> static __HEDDLE_GROUP Value *map_shared_rank(Value *address, int rank) {
    if (rank != 0) asm volatile("trap;");
    return address;
  }

private:
  friend __heddle::Access;
  __HEDDLE_GROUP cluster_group() : thread_group(__heddle::Kind::block) {}
};

// Synchronising traps, as on a GPU, unless the launch is cooperative.
class grid_group : public thread_group {
public:
  using arrival_token = unsigned;

  static __HEDDLE_GROUP bool is_valid() { return __heddle::grid_workspace() != nullptr; }
  static __HEDDLE_GROUP void sync() { barrier_wait(barrier_arrive()); }
  static __HEDDLE_GROUP arrival_token barrier_arrive() { return __heddle::arrive_in_grid(); }
  static __HEDDLE_GROUP void barrier_wait(arrival_token &&token) { __heddle::wait_in_grid(token); }
  static __HEDDLE_GROUP unsigned long long thread_rank() {
    return block_rank() * thread_block::num_threads() + thread_block::thread_rank();
  }
  static __HEDDLE_GROUP unsigned long long num_threads() { return num_blocks() * thread_block::num_threads(); }
  static __HEDDLE_GROUP unsigned long long size() { return num_threads(); }
  static __HEDDLE_GROUP dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  static __HEDDLE_GROUP dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  static __HEDDLE_GROUP unsigned long long block_rank() { return __heddle::block_in_grid(); }
  static __HEDDLE_GROUP unsigned long long num_blocks() { return __heddle::blocks_in_grid(); }
  static __HEDDLE_GROUP dim3 block_index() { return thread_block::group_index(); }
  static __HEDDLE_GROUP dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static __HEDDLE_GROUP dim3 group_dim() { return dim_blocks(); }
  static __HEDDLE_GROUP unsigned long long cluster_rank() { return block_rank(); }
  static __HEDDLE_GROUP unsigned long long num_clusters() { return num_blocks(); }
  static __HEDDLE_GROUP dim3 cluster_index() { return block_index(); }
  static __HEDDLE_GROUP dim3 dim_clusters() { return dim_blocks(); }

private:
  friend __heddle::Access;
  __HEDDLE_GROUP grid_group() : thread_group(__heddle::Kind::grid) {}
};

__HEDDLE_GROUP thread_block this_thread_block() { return __heddle::Access::make<thread_block>(); }
template <unsigned Size> __HEDDLE_GROUP thread_block this_thread_block(block_tile_memory<Size> &) {
  return this_thread_block();
}
__HEDDLE_GROUP cluster_group this_cluster() { return __heddle::Access::make<cluster_group>(); }
__HEDDLE_GROUP grid_group this_grid() { return __heddle::Access::make<grid_group>(); }

} // namespace __v1
} // namespace cooperative_groups
