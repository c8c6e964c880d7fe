#include "device/capture.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
Status capture_check_submission(Stream *stream) { return STATUS_OK; }
Status capture_check_unsafe_call(void) { return STATUS_OK; }
Status capture_kernel(Stream *stream, Kernel *kernel, const GridShape *shape, void *const *arguments) {
  return STATUS_NOT_SUPPORTED;
}
Status capture_allocation(Stream *stream, size_t size, void **start) { return STATUS_NOT_SUPPORTED; }
Status capture_release(Stream *stream, void *start) { return STATUS_NOT_SUPPORTED; }
bool graph_set_condition(Stream *stream, uint64_t handle, uint32_t value) { return false; }
bool graph_release_allocation(void *start) { return false; }
