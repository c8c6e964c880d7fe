// host.h's knowledge of the processor, for x86-64.
#pragma once
#include <stdint.h>
#include <ucontext.h>

enum { PAGE_BYTES = 4096 };

static inline uint64_t host_ticks(void) { return __builtin_ia32_rdtsc(); }
static inline void host_relax(void) { __builtin_ia32_pause(); }

static inline char *host_counter(const void *context) {
  return (char *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}
