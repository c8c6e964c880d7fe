// The C interface to arrive/wait barriers, which live in shared memory.
#pragma once
#include <cuda_runtime.h>
#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#ifdef __CUDA__
#define __HEDDLE_PRIMITIVE static __device__ inline __attribute__((always_inline, nodebug))

__HEDDLE_PRIMITIVE uint32_t __heddle_shared_offset(const void *address) {
  return (uint32_t)(uintptr_t)(const __attribute__((address_space(3))) void *)address;
}

__host__ __HEDDLE_PRIMITIVE constexpr uint32_t __mbarrier_maximum_count() { return (1u << 20) - 1; }

__HEDDLE_PRIMITIVE void __mbarrier_init(__mbarrier_t *barrier, uint32_t expected) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(__heddle_shared_offset(barrier)), "r"(expected) : "memory");
}

__HEDDLE_PRIMITIVE void __mbarrier_inval(__mbarrier_t *barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(__heddle_shared_offset(barrier)) : "memory");
}

#define __HEDDLE_ARRIVE(name, operation)                                                                               \
  __HEDDLE_PRIMITIVE __mbarrier_token_t name(__mbarrier_t *barrier) {                                                  \
    __mbarrier_token_t token;                                                                                          \
    asm volatile("mbarrier." operation ".shared.b64 %0, [%1];"                                                         \
                 : "=l"(token)                                                                                         \
                 : "r"(__heddle_shared_offset(barrier))                                                                \
                 : "memory");                                                                                          \
    return token;                                                                                                      \
  }
__HEDDLE_ARRIVE(__mbarrier_arrive, "arrive")
__HEDDLE_ARRIVE(__mbarrier_arrive_and_drop, "arrive_drop")
#undef __HEDDLE_ARRIVE

__HEDDLE_PRIMITIVE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  uint32_t pending;
  asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(token));
  return pending;
}

__HEDDLE_PRIMITIVE uint64_t __heddle_nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

#define __HEDDLE_WAIT(suffix, Phase, modifier, operand)                                                                \
  __HEDDLE_PRIMITIVE bool __mbarrier_test_wait##suffix(__mbarrier_t *barrier, Phase phase) {                           \
    uint32_t complete;                                                                                                 \
    asm volatile("{ .reg .pred p; mbarrier.test_wait" modifier ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"      \
                 : "=r"(complete)                                                                                      \
                 : "r"(__heddle_shared_offset(barrier)), operand                                                       \
                 : "memory");                                                                                          \
    return complete;                                                                                                   \
  }                                                                                                                    \
  __HEDDLE_PRIMITIVE bool __mbarrier_try_wait##suffix(__mbarrier_t *barrier, Phase phase, uint32_t nanoseconds) {      \
    for (uint64_t start = __heddle_nanoseconds(); !__mbarrier_test_wait##suffix(barrier, phase);)                      \
      if (__heddle_nanoseconds() - start >= nanoseconds) return false;                                                 \
    return true;                                                                                                       \
  }
__HEDDLE_WAIT(, __mbarrier_token_t, "", "l"(phase))
__HEDDLE_WAIT(_parity, bool, ".parity", "r"((uint32_t)phase))
#undef __HEDDLE_WAIT
#endif
