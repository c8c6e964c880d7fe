// Reductions over a tile or a coalesced group. The asynchronous forms finish before they return.
#pragma once
#ifdef __CUDA__
#include "../heddle/groups/collectives.h"

namespace cooperative_groups {
namespace __v1 {

template <class Group, class Value, class Operator>
__HEDDLE_GROUP __heddle::Combined<Value, Operator> reduce(const Group &group, Value value, Operator combine) {
  return __heddle::total(group, __heddle::Combined<Value, Operator>(value), combine);
}

template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_GROUP void reduce_update_async(const Group &group, Atomic &&atomic, Value value, Operator combine) {
  auto total = __v1::reduce(group, value, combine);
  if (group.thread_rank() == 0) __heddle::update(atomic, total, combine);
}

template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_GROUP auto reduce_store_async(const Group &group, Atomic &&atomic, Value value, Operator combine)
    -> decltype(atomic.store(value)) {
  auto total = __v1::reduce(group, value, combine);
  if (group.thread_rank() == 0) atomic.store(total);
}

template <class Group, class Stored, class Value, class Operator>
__HEDDLE_GROUP void reduce_store_async(const Group &group, Stored *destination, Value value, Operator combine) {
  auto total = __v1::reduce(group, value, combine);
  if (group.thread_rank() == 0) *destination = total;
}

} // namespace __v1
} // namespace cooperative_groups
#endif
