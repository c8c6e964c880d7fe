// Scans over a tile or a coalesced group. An update form starts from an atomic's value, and adds the group's total to
// it.
#pragma once
#ifdef __CUDA__
#include "../heddle/groups/collectives.h"

namespace cooperative_groups {
namespace __heddle {
// Gives every thread what the atomic held before the last one combined its inclusive scan into it.
template <class Group, class Atomic, class Value, class Operator>
__HEDDLE_GROUP Value claim(const Group &group, Atomic &atomic, Value scanned, Operator &combine) {
  unsigned last = group.size() - 1;
  if (group.thread_rank() == last) scanned = __heddle::update(atomic, scanned, combine);
  return group.shfl(scanned, last);
}
} // namespace __heddle

namespace __v1 {

template <class Group, class Value, class Operator = plus<Value>>
__HEDDLE_GROUP __heddle::Combined<Value, Operator> inclusive_scan(const Group &group, Value value,
                                                                  Operator combine = Operator()) {
  return __heddle::scan(group, __heddle::Combined<Value, Operator>(value), combine);
}

// Rank 0 gets a value-initialised result, whatever the operator.
template <class Group, class Value, class Operator = plus<Value>>
__HEDDLE_GROUP __heddle::Combined<Value, Operator> exclusive_scan(const Group &group, Value value,
                                                                  Operator combine = Operator()) {
  auto earlier = __heddle::previous(group, __v1::inclusive_scan(group, value, combine));
  return group.thread_rank() > 0 ? earlier : decltype(earlier){};
}

template <class Group, class Atomic, class Value, class Operator = plus<typename std::decay<Atomic>::type::value_type>>
__HEDDLE_GROUP __heddle::Combined<Value, Operator> inclusive_scan_update(const Group &group, Atomic &&atomic,
                                                                         Value value, Operator combine = Operator()) {
  auto scanned = __v1::inclusive_scan(group, value, combine), start = __heddle::claim(group, atomic, scanned, combine);
  return combine(start, scanned);
}

template <class Group, class Atomic, class Value, class Operator = plus<typename std::decay<Atomic>::type::value_type>>
__HEDDLE_GROUP __heddle::Combined<Value, Operator> exclusive_scan_update(const Group &group, Atomic &&atomic,
                                                                         Value value, Operator combine = Operator()) {
  auto scanned = __v1::inclusive_scan(group, value, combine), start = __heddle::claim(group, atomic, scanned, combine);
  auto earlier = __heddle::previous(group, scanned);
  return group.thread_rank() > 0 ? combine(start, earlier) : start;
}

} // namespace __v1
} // namespace cooperative_groups
#endif
