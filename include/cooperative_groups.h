// Cooperative groups. Reductions, scans and copies are in the headers under cooperative_groups/.
#pragma once
#ifdef __CUDA__
#include "heddle/groups/partitions.h"

namespace cooperative_groups {
namespace __v1 {

template <class Group> __HEDDLE_GROUP void sync(const Group &group) { group.sync(); }
template <class Group> __HEDDLE_GROUP void synchronize(const Group &group) { group.sync(); }
template <class Group> __HEDDLE_GROUP auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group> __HEDDLE_GROUP auto group_size(const Group &group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
__HEDDLE_GROUP void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) static_cast<Function &&>(function)(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HEDDLE_GROUP auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) ->
    typename std::decay<decltype(static_cast<Function &&>(function)(static_cast<Arguments &&>(arguments)...))>::type {
  using Result = decltype(invoke_one_broadcast(group, static_cast<Function &&>(function),
                                               static_cast<Arguments &&>(arguments)...));
  // The result's type may have no default constructor.
  alignas(Result) unsigned char bytes[sizeof(Result)] = {};
  if (group.thread_rank() == 0) {
    Result result = static_cast<Function &&>(function)(static_cast<Arguments &&>(arguments)...);
    __builtin_memcpy(bytes, (const void *)__builtin_addressof(result), sizeof bytes);
  }
  return group.shfl(__builtin_bit_cast(Result, bytes), 0);
}

} // namespace __v1
} // namespace cooperative_groups
#endif
