// Stops kernels, even one that would never end. The interpreter looks for the request at each jump, and compiled code
// when it yields or calls a builtin. Otherwise compiled code pays nothing: its thread is signalled again and again, and
// unwinds once it is caught in the kernel's own instructions, where it holds no lock.
//
// Any thread may call, but only `interrupt_applies` from a signal handler.
#pragma once
#include "device/context.h"
#include "device/seat.h"

// A message says "kernel NAME ", then `what`, where it was, and `advice`.
typedef struct StopReason {
  const char *what, *advice;
} StopReason;

// Marks the stream's kernel of that serial, if it is still running. Once it is caught, that is reported, and its
// context fails with STATUS_INTERRUPTED. The reason must last for ever.
void interrupt_blame(Stream *stream, uint32_t serial, const StopReason *reason);

// Tries to catch the kernels that are blamed, and those that have failed. While it returns true some are still running,
// and it must be called again soon.
bool interrupt_press(void);

// Fails each context that has work with STATUS_INTERRUPTED, and returns when no kernel runs. A callback is not stopped,
// and nor is anything under the debugger. `what_happened` is a StopReason's `what`, such as "was interrupted". Calling
// again for work that has been failed says nothing. Returns false if there was no work.
bool devices_interrupt(const char *what_happened);

// Forgets the failure of a context whose work is done. It first waits for an interruption to end, so that the context's
// next kernel is safe from it.
void interrupt_recover(Context *context);

// Whether the stream's blocks are to be given up now.
bool interrupt_applies(const Stream *stream);

// For a worker that gives up a block, or else ends a kernel, during an interruption. A blamed kernel's first is
// reported. `thread` is a rank in the block, or UNKNOWN_THREAD.
void interrupt_note_block(const Seat *seat, uint32_t thread);
void interrupt_note_kernel(Stream *stream, const KernelRun *run);
