// The operators, and how each kind of group reduces and scans with one.
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {
namespace __v1 {
#define __HEDDLE_OPERATOR(name, result)                                                                                \
  template <class Value> struct name {                                                                                 \
    __HEDDLE_GROUP Value operator()(Value left, Value right) const { return result; }                                  \
  };
__HEDDLE_OPERATOR(plus, left + right)
__HEDDLE_OPERATOR(less, right < left ? right : left)
__HEDDLE_OPERATOR(greater, left < right ? right : left)
__HEDDLE_OPERATOR(bit_and, left &right)
__HEDDLE_OPERATOR(bit_or, left | right)
__HEDDLE_OPERATOR(bit_xor, left ^ right)
#undef __HEDDLE_OPERATOR
} // namespace __v1

namespace __heddle {

template <class Value> __host__ __device__ Value &some();
template <class Value, class Operator>
using Combined = typename std::decay<decltype(some<Operator>()(some<Value>(), some<Value>()))>::type;

// A tile's steps are written out, so that each shuffle's distance is a constant however the program is optimised.
template <unsigned Size, unsigned Distance = Size / 2> struct Steps {
  using Rest = Steps<Size, Distance / 2>;
  using Lanes = Tile<Size>;

  template <class Value, class Operator> static __HEDDLE_GROUP Value reduce(Value value, Operator &combine) {
    Value other = Lanes::shfl_xor(value, Distance);
    return Rest::template reduce<Value>(combine(value, other), combine);
  }
  template <class Value, class Operator> static __HEDDLE_GROUP Value scan(Value value, Operator &combine) {
    value = Rest::scan(value, combine);
    Value earlier = Lanes::shfl_up(value, Distance);
    if (Lanes::thread_rank() >= Distance) value = combine(earlier, value);
    return value;
  }
};

template <unsigned Size> struct Steps<Size, 0> {
  template <class Value, class Operator> static __HEDDLE_GROUP Value reduce(Value value, Operator &) { return value; }
  template <class Value, class Operator> static __HEDDLE_GROUP Value scan(Value value, Operator &) { return value; }
};

// scan is inclusive. previous is the value of the thread one rank lower, and means nothing in rank 0.
template <class Value, class Operator>
__HEDDLE_GROUP Value scan(const coalesced_group &group, Value value, Operator &combine) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

template <unsigned Size, class Value, class Operator>
__HEDDLE_GROUP Value scan(const Tile<Size, false> &, Value value, Operator &combine) {
  return Steps<Size>::scan(value, combine);
}

template <unsigned Size, class Value, class Operator>
__HEDDLE_GROUP Value scan(const Tile<Size, true> &tile, Value value, Operator &combine) {
  unsigned warp = tile.thread_rank() / 32;
  value = Steps<32>::scan(value, combine);
  Value earlier = Tile<32>::shfl(Steps<Size / 32>::scan(between_warps<Size>(value, 31, lane()), combine), warp - 1);
  if (warp > 0) value = combine(earlier, value);
  return value;
}

template <class Value> __HEDDLE_GROUP Value previous(const coalesced_group &group, const Value &value) {
  return group.shfl_up(value, 1);
}
template <unsigned Size, class Value> __HEDDLE_GROUP Value previous(const Tile<Size, false> &tile, const Value &value) {
  return tile.shfl_up(value, 1);
}
template <unsigned Size, class Value> __HEDDLE_GROUP Value previous(const Tile<Size, true> &tile, const Value &value) {
  Value within = Tile<32>::shfl_up(value, 1), across = between_warps<Size>(value, 31, tile.thread_rank() / 32 - 1);
  return lane() > 0 ? within : across;
}

// Our operators on 32-bit integers are one instruction.
template <class Value, class Operator> struct Instruction : std::false_type {};
#define __HEDDLE_REDUX(name, Value, operation)                                                                         \
  template <> struct Instruction<Value, name<Value>> : std::true_type {                                                \
    static __HEDDLE_GROUP Value reduce(unsigned members, Value value) {                                                \
      asm volatile("redux.sync." operation " %0, %0, %1;" : "+r"(value) : "r"(members));                               \
      return value;                                                                                                    \
    }                                                                                                                  \
  };
#define __HEDDLE_REDUXES(Value, type)                                                                                  \
  __HEDDLE_REDUX(plus, Value, "add." type)                                                                             \
  __HEDDLE_REDUX(less, Value, "min." type)                                                                             \
  __HEDDLE_REDUX(greater, Value, "max." type)                                                                          \
  __HEDDLE_REDUX(bit_and, Value, "and.b32")                                                                            \
  __HEDDLE_REDUX(bit_or, Value, "or.b32")                                                                              \
  __HEDDLE_REDUX(bit_xor, Value, "xor.b32")
__HEDDLE_REDUXES(int, "s32")
__HEDDLE_REDUXES(unsigned, "u32")
#undef __HEDDLE_REDUXES
#undef __HEDDLE_REDUX

template <class Value, class Operator, bool = Instruction<Value, Operator>::value> struct Reduction {
  static __HEDDLE_GROUP Value of_warp(Value value, Operator &combine) { return Steps<32>::reduce(value, combine); }
  static __HEDDLE_GROUP Value of(const coalesced_group &group, Value value, Operator &combine) {
    return group.shfl(scan(group, value, combine), group.size() - 1);
  }
};

template <class Value, class Operator> struct Reduction<Value, Operator, true> {
  static __HEDDLE_GROUP Value of_warp(Value value, Operator &) {
    return Instruction<Value, Operator>::reduce(~0u, value);
  }
  static __HEDDLE_GROUP Value of(const coalesced_group &group, Value value, Operator &) {
    return Instruction<Value, Operator>::reduce(Access::lanes(group), value);
  }
};

template <class Value, class Operator>
__HEDDLE_GROUP Value total(const coalesced_group &group, Value value, Operator &combine) {
  return Reduction<Value, Operator>::of(group, value, combine);
}
template <unsigned Size, class Value, class Operator>
__HEDDLE_GROUP Value total(const Tile<Size, false> &, Value value, Operator &combine) {
  return Steps<Size>::reduce(value, combine);
}
template <class Value, class Operator>
__HEDDLE_GROUP Value total(const Tile<32, false> &, Value value, Operator &combine) {
  return Reduction<Value, Operator>::of_warp(value, combine);
}
template <unsigned Size, class Value, class Operator>
__HEDDLE_GROUP Value total(const Tile<Size, true> &, Value value, Operator &combine) {
  return Steps<Size / 32>::reduce(between_warps<Size>(Reduction<Value, Operator>::of_warp(value, combine), 0, lane()),
                                  combine);
}

// Combines a value into a cuda::atomic or cuda::atomic_ref, and returns what was there.
template <class Atomic, class Value, class Operator>
__HEDDLE_GROUP Value update(Atomic &atomic, Value value, Operator &combine) {
  Value old = atomic.load();
  while (!atomic.compare_exchange_weak(old, combine(old, value))) continue;
  return old;
}
template <class Atomic, class Value, class = typename std::enable_if<std::is_arithmetic<Value>::value>::type>
__HEDDLE_GROUP Value update(Atomic &atomic, Value value, plus<Value> &) {
  return atomic.fetch_add(value);
}

} // namespace __heddle
} // namespace cooperative_groups
