// Listeners for a device's notifications come and go, and hear nothing while memory is plentiful.
// ONE BUILD
// NOT CLEAN
#include "../expect.h"

static void count(cudaAsyncNotificationInfo_t *, void *calls, cudaAsyncCallbackHandle_t) { ++*(int *)calls; }

int main() {
  cudaAsyncCallbackHandle_t first, second;
  int calls = 0, devices;
  CUDA(cudaGetDeviceCount(&devices));
  CUDA(cudaDeviceRegisterAsyncNotification(0, count, &calls, &first));
  CUDA(cudaDeviceRegisterAsyncNotification(0, count, &calls, &second));
  EXPECT(first != second, true);
  EXPECT(cudaDeviceRegisterAsyncNotification(devices, count, &calls, &second), cudaErrorInvalidDevice);
  Managed<int> memory(1 << 20);
  CUDA(cudaDeviceUnregisterAsyncNotification(0, first));
  EXPECT(cudaDeviceUnregisterAsyncNotification(0, first), cudaErrorInvalidValue);
  CUDA(cudaDeviceUnregisterAsyncNotification(0, second));
  EXPECT(calls, 0);
}
