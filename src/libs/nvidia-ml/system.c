// Starting NVML, its versions, and finding devices.
#include "libs/nvidia-ml/system.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

// The first driver for the version of CUDA that Heddle presents. Clients compare it with the least that they need.
#define DRIVER_VERSION "580.65.06"

static atomic_uint users;

// Checks that NVML is initialised, and then the caller's arguments.
static nvmlReturn_t system_enter(bool has_valid_arguments) {
  return !users ? NVML_ERROR_UNINITIALIZED : has_valid_arguments ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

static nvmlDevice_t handle_of(unsigned number) { return (nvmlDevice_t)((uintptr_t)number + 1); }
unsigned system_number_of(nvmlDevice_t device) { return (unsigned)(uintptr_t)device - 1; }

nvmlReturn_t system_describe(nvmlDevice_t device, bool has_valid_arguments, heddleDeviceFacts *facts) {
  TRY(system_enter(has_valid_arguments));
  REQUIRE_VALID(device && (uintptr_t)device <= heddleCountDevices());
  *facts = heddleDescribeDevice(system_number_of(device));
  return NVML_SUCCESS;
}

nvmlReturn_t system_give_text(const char *text, char *buffer, unsigned length) {
  size_t size = strlen(text) + 1;
  if (size > length) return NVML_ERROR_INSUFFICIENT_SIZE;
  memcpy(buffer, text, size);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void) {
  if (!heddleCountDevices()) return NVML_ERROR_DRIVER_NOT_LOADED;
  users++;
  return NVML_SUCCESS;
}

// The flags only let a machine without working GPUs succeed.
nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
  (void)flags;
  return nvmlInit_v2();
}

nvmlReturn_t nvmlShutdown(void) {
  for (unsigned seen = users; seen;)
    if (atomic_compare_exchange_weak(&users, &seen, seen - 1)) return NVML_SUCCESS;
  return NVML_ERROR_UNINITIALIZED;
}

const char *nvmlErrorString(nvmlReturn_t result) {
  switch (result) {
#define X(name, value, description)                                                                                    \
  case name: return description;
    HEDDLE_NVML_RESULTS(X)
#undef X
  }
  return nvmlErrorString(NVML_ERROR_UNKNOWN);
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned length) {
  TRY(system_enter(version));
  return system_give_text(DRIVER_VERSION, version, length);
}

// These two need no nvmlInit.
nvmlReturn_t nvmlSystemGetNVMLVersion(char *version, unsigned length) {
  REQUIRE_VALID(version);
  return system_give_text("13." DRIVER_VERSION, version, length);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int *version) {
  REQUIRE_VALID(version);
  *version = CUDART_VERSION;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(system_enter(count));
  *count = heddleCountDevices();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
  TRY(system_enter(device));
  REQUIRE_VALID(index < heddleCountDevices());
  *device = handle_of(index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
  TRY(system_enter(uuid && device));
  for (unsigned number = 0; number < heddleCountDevices(); number++)
    if (!strcasecmp(heddleDescribeDevice(number).uuid, uuid)) return nvmlDeviceGetHandleByIndex_v2(number, device);
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *busId, nvmlDevice_t *device) {
  TRY(system_enter(busId && device));
  int number = heddleFindDevice(busId);
  REQUIRE_VALID(number >= 0);
  return (unsigned)number < heddleCountDevices() ? nvmlDeviceGetHandleByIndex_v2(number, device) : NVML_ERROR_NOT_FOUND;
}

ALIAS(nvmlInit, nvmlInit_v2);
ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);
ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);
ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);
ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);
