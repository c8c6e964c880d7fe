// Listeners for a device's notifications. The only one that CUDA defines says that a process is over the budget of
// memory that the system gave it. Heddle's devices have no budget, since an allocation that does not fit fails.
#include "api/devices.h"
#include "device/handles.h"

typedef struct Listener {
  Handled handled;
  int ordinal;
} Listener;

static HandleTable listeners = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Listener)};

cudaError_t cudaDeviceRegisterAsyncNotification(int ordinal, cudaAsyncCallback callback, void *data,
                                                cudaAsyncCallbackHandle_t *result) {
  (void)data;
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(callback && result);
  Listener *listener = (Listener *)handle_create(&listeners);
  REQUIRE(listener, cudaErrorMemoryAllocation);
  listener->ordinal = ordinal;
  *result = (cudaAsyncCallbackHandle_t)listener->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaDeviceUnregisterAsyncNotification(int ordinal, cudaAsyncCallbackHandle_t handle) {
  TRY(api_check_device(ordinal));
  Listener *listener = (Listener *)handle_find(&listeners, (Handle)handle);
  REQUIRE_VALID(listener && listener->ordinal == ordinal);
  handle_destroy(&listeners, &listener->handled);
  return cudaSuccess;
}
