// Checks the program's code on the host: what it touches, and what it does about errors. Any thread may call.
#pragma once
#include <signal.h>

#include "tools/check/buffers/buffer.h"

// Comes before anything else here, as the library loads under HEDDLE_TOOL=check, whether or not CUDA is ever called.
// It reads the options and arranges for what happens at exit: the last findings, leaks (by `buffers_each_live`), errors
// that went unchecked and the exit status. Calling again does nothing.
void host_start(void);

// A SIGSEGV or SIGBUS in the program's own code, in its handler. If the address is among the device's allocations, this
// reports it and, unless it is a prompt, ends the program. Otherwise the signal is the program's.
void host_fault(siginfo_t *signal, void *context);

// As `host_fault`, for a signal that it has declined and the program has no handler for. It says where the crash was.
void host_crashed(siginfo_t *signal, void *context);

// The ordinary memory on one side of a copy, on the thread that asks for the copy. Returns false if it has reported the
// range, which the copy must then leave alone. It knows the host's buffers only under AddressSanitizer.
bool host_check_range(const void *address, uint64_t size, bool writes);

// These are called on the program's thread, from within the API. `error` is a name that lasts for ever, such as
// "cudaErrorInvalidValue". cudaErrorNotReady is not a failure.
void host_call_failed(const char *error); // Any entry point but the last error's two is about to return this.
// A launch is refused. `kernel` is mangled, or NULL. `why` is such as "a block of 2048 threads is over the limit of
// 1024", or NULL if Heddle has already said. `host_call_failed` may follow for the same call.
void host_launch_failed(const char *kernel, const char *error, const char *why);
void host_error_fetched(void); // cudaGetLastError or cudaPeekAtLastError.

// Makes the same failures news again.
void host_forget_failures(void);

// A running kernel has failed and left a sticky error, on any thread. `launch` is its deed's trace.
void host_kernel_failed(const char *kernel, const struct HostTrace *launch, const char *error);

// cudaDeviceReset or a context's end is about to free a buffer that the program has not.
void host_buffer_abandoned(const Buffer *buffer);
