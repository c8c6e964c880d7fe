// Shuffles, votes, matches and reductions. Include <cuda_runtime.h>, not this.
#pragma once

HEDDLE_DEVICE void __syncwarp(unsigned mask = 0xffffffff) { __nvvm_bar_warp_sync(mask); }
HEDDLE_DEVICE unsigned __activemask() {
  unsigned mask;
  __asm__ volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

#define HEDDLE_VOTE(Result, name)                                                                                      \
  HEDDLE_DEVICE Result __##name##_sync(unsigned mask, int predicate) {                                                 \
    return __nvvm_vote_##name##_sync(mask, predicate);                                                                 \
  }                                                                                                                    \
  HEDDLE_WITHDRAWN("__" #name "_sync") HEDDLE_DEVICE Result __##name(int predicate) {                                  \
    return __##name##_sync(__activemask(), predicate);                                                                 \
  }
HEDDLE_VOTE(int, all)
HEDDLE_VOTE(int, any)
HEDDLE_VOTE(unsigned, ballot)
HEDDLE_DEVICE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }

#define HEDDLE_EACH_TYPE(define, ...)                                                                                  \
  define(int, int, __VA_ARGS__) define(unsigned, int, __VA_ARGS__) define(float, int, __VA_ARGS__)                     \
      define(long, long long, __VA_ARGS__) define(unsigned long, long long, __VA_ARGS__)                               \
          define(long long, long long, __VA_ARGS__) define(unsigned long long, long long, __VA_ARGS__)                 \
              define(double, long long, __VA_ARGS__)

// A broadcast's value is often unset in every other lane, which without `maybe_undef` is undefined behaviour.
#define HEDDLE_SHUFFLE(T, Word, name, mode, Lane)                                                                      \
  HEDDLE_DEVICE T name##_sync(unsigned mask, __attribute__((maybe_undef)) T value, Lane lane, int width = 32) {        \
    return __builtin_bit_cast(T, heddle::shuffle_##mode(mask, __builtin_bit_cast(Word, value), lane, width));          \
  }
#define HEDDLE_SHUFFLES(name, mode, Lane, last)                                                                        \
  namespace heddle {                                                                                                   \
  HEDDLE_DEVICE int shuffle_##mode(unsigned mask, int value, int lane, int width) {                                    \
    return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (32 - width) << 8 | last);                                 \
  }                                                                                                                    \
  HEDDLE_DEVICE long long shuffle_##mode(unsigned mask, long long value, int lane, int width) {                        \
    unsigned low = shuffle_##mode(mask, (int)value, lane, width);                                                      \
    return (unsigned long long)shuffle_##mode(mask, (int)(value >> 32), lane, width) << 32 | low;                      \
  }                                                                                                                    \
  }                                                                                                                    \
  HEDDLE_EACH_TYPE(HEDDLE_SHUFFLE, name, mode, Lane)                                                                   \
  template <class T>                                                                                                   \
  HEDDLE_WITHDRAWN(#name "_sync")                                                                                      \
  HEDDLE_DEVICE auto name(__attribute__((maybe_undef)) T value, Lane lane, int width = 32)                             \
      -> decltype(name##_sync(0, value, lane)) {                                                                       \
    return name##_sync(__activemask(), value, lane, width);                                                            \
  }
HEDDLE_SHUFFLES(__shfl, idx, int, 31)
HEDDLE_SHUFFLES(__shfl_up, up, unsigned, 0)
HEDDLE_SHUFFLES(__shfl_down, down, unsigned, 31)
HEDDLE_SHUFFLES(__shfl_xor, bfly, int, 31)

namespace heddle {
HEDDLE_DEVICE unsigned match_any(unsigned mask, int value) {
  __asm__ volatile("match.any.sync.b32 %0, %1, %0;" : "+r"(mask) : "r"(value) : "memory");
  return mask;
}
HEDDLE_DEVICE unsigned match_any(unsigned mask, long long value) {
  __asm__ volatile("match.any.sync.b64 %0, %1, %0;" : "+r"(mask) : "l"(value) : "memory");
  return mask;
}
HEDDLE_DEVICE unsigned match_all(unsigned mask, int value) {
  __asm__ volatile("match.all.sync.b32 %0, %1, %0;" : "+r"(mask) : "r"(value) : "memory");
  return mask;
}
HEDDLE_DEVICE unsigned match_all(unsigned mask, long long value) {
  __asm__ volatile("match.all.sync.b64 %0, %1, %0;" : "+r"(mask) : "l"(value) : "memory");
  return mask;
}
} // namespace heddle

#define HEDDLE_MATCH(T, Word, ...)                                                                                     \
  HEDDLE_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                                                    \
    return heddle::match_any(mask, __builtin_bit_cast(Word, value));                                                   \
  }                                                                                                                    \
  HEDDLE_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *same) {                                         \
    unsigned lanes = heddle::match_all(mask, __builtin_bit_cast(Word, value));                                         \
    *same = lanes != 0;                                                                                                \
    return lanes;                                                                                                      \
  }
HEDDLE_EACH_TYPE(HEDDLE_MATCH, )

#define HEDDLE_REDUCE(T, name, operation)                                                                              \
  HEDDLE_DEVICE T name(unsigned mask, T value) {                                                                       \
    __asm__ volatile("redux.sync." operation " %0, %0, %1;" : "+r"(value) : "r"(mask) : "memory");                     \
    return value;                                                                                                      \
  }
HEDDLE_REDUCE(int, __reduce_add_sync, "add.s32")
HEDDLE_REDUCE(int, __reduce_min_sync, "min.s32")
HEDDLE_REDUCE(int, __reduce_max_sync, "max.s32")
HEDDLE_REDUCE(unsigned, __reduce_add_sync, "add.u32")
HEDDLE_REDUCE(unsigned, __reduce_min_sync, "min.u32")
HEDDLE_REDUCE(unsigned, __reduce_max_sync, "max.u32")
HEDDLE_REDUCE(unsigned, __reduce_and_sync, "and.b32")
HEDDLE_REDUCE(unsigned, __reduce_or_sync, "or.b32")
HEDDLE_REDUCE(unsigned, __reduce_xor_sync, "xor.b32")

#undef HEDDLE_VOTE
#undef HEDDLE_EACH_TYPE
#undef HEDDLE_SHUFFLE
#undef HEDDLE_SHUFFLES
#undef HEDDLE_MATCH
#undef HEDDLE_REDUCE
