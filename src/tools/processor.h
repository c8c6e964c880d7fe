// What the tools need to know of the processor.
#pragma once

typedef enum FaultedAccess { FAULTED_READ, FAULTED_WRITE, FAULTED_UNKNOWN } FaultedAccess;

#if defined(__x86_64__)
#include "tools/x86_64.h"
#else
enum { ADDRESS_BITS = 48 };
static inline FaultedAccess context_access(const void *context) { return (void)context, FAULTED_UNKNOWN; }
#endif
