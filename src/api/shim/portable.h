// A shim's entry points on a processor that has no file of its own. GCC's builtins pass on arguments of any shape.
#pragma once

// No call of CUDA's has more than this on the stack.
enum { FORWARDED_STACK_BYTES = 128 };

// As in x86_64.h.
#define FORWARDING_ENTRY(name, target, missing)                                                                        \
  int missing(const char *lacking);                                                                                    \
  __attribute__((visibility("default"), no_sanitize_address)) int name(void) {                                         \
    void *arguments = __builtin_apply_args();                                                                          \
    if (!(target)) return missing(#name);                                                                              \
    __builtin_return(__builtin_apply((void (*)())(target), arguments, FORWARDED_STACK_BYTES));                         \
  }
