// The part of the C library that device code has. Include <cuda_runtime.h>, not this.
//
// This comes before any of the host's headers, whose `using ::malloc` brings into std only what is declared by then.
#pragma once

extern "C" {
__device__ int printf(const char *format, ...);
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                             size_t character_size) __attribute__((noreturn));
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
}

// What the host's assert() expands to.
HEDDLE_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *file, unsigned line,
                                                           const char *function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

HEDDLE_DEVICE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
HEDDLE_DEVICE void *memset(void *to, int value, size_t size) { return __builtin_memset(to, value, size); }
HEDDLE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
HEDDLE_DEVICE long clock() { return clock64(); }

HEDDLE_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
HEDDLE_DEVICE long abs(long x) { return x < 0 ? 0ul - x : x; }
HEDDLE_DEVICE long long abs(long long x) { return x < 0 ? 0ull - x : x; }
HEDDLE_DEVICE long labs(long x) { return abs(x); }
HEDDLE_DEVICE long long llabs(long long x) { return abs(x); }
