// The part of the C library that device code has, with clocks and traps. Include <cuda_runtime.h>, not this.
//
// This comes before any of the host's headers, whose `using ::malloc` brings into std only what is declared by then.
#pragma once

extern "C" {
__device__ int printf(const char *format, ...);
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *__heddle_malloc(size_t size) __asm__("malloc");
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                             size_t character_size) __attribute__((noreturn));
__device__ void *__cuda_syscall_aligned_malloc(size_t size, size_t alignment);
}

// What the host's assert() expands to.
HEDDLE_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *file, unsigned line,
                                                           const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

// The optimiser takes an allocation that it can see is unused to have succeeded, but programs probe the heap that way.
HEDDLE_DEVICE void *malloc(size_t size) {
  void *start = __heddle_malloc(size);
  __asm__("" : "+l"(start));
  return start;
}

HEDDLE_DEVICE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
HEDDLE_DEVICE void *memset(void *to, int value, size_t size) { return __builtin_memset(to, value, size); }
HEDDLE_DEVICE void *__nv_aligned_device_malloc(size_t size, size_t alignment) {
  return __cuda_syscall_aligned_malloc(size, alignment);
}

HEDDLE_DEVICE __attribute__((noreturn)) void __trap() {
  __asm__ volatile("trap;" ::: "memory");
  __builtin_unreachable();
}
HEDDLE_DEVICE void __brkpt() { __asm__ volatile("brkpt;"); }
HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds) { __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }
#define __prof_trigger(counter) __asm__ volatile("pmevent %0;" : : "n"(counter))
HEDDLE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
HEDDLE_DEVICE long clock() { return clock64(); }

HEDDLE_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
HEDDLE_DEVICE long abs(long x) { return x < 0 ? 0ul - x : x; }
HEDDLE_DEVICE long long abs(long long x) { return x < 0 ? 0ull - x : x; }
HEDDLE_DEVICE long labs(long x) { return abs(x); }
HEDDLE_DEVICE long long llabs(long long x) { return abs(x); }
