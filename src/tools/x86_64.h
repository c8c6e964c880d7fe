// processor.h on x86-64 Linux.
#pragma once
#include <ucontext.h>

enum { ADDRESS_BITS = 47 }; // That a process's addresses have, unless it asks for more.

// By the context of a page fault's signal.
static inline FaultedAccess context_access(const void *context) {
  return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & 2 ? FAULTED_WRITE : FAULTED_READ;
}
