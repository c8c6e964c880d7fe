// Questions about one device.
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "libs/nvidia-ml/system.h"

// Declares `facts`, or returns from the entry point.
#define DESCRIBE(has_valid_arguments)                                                                                  \
  heddleDeviceFacts facts;                                                                                             \
  TRY(system_describe(device, has_valid_arguments, &facts))

static nvmlDeviceArchitecture_t architecture_of(unsigned capability) {
  static const struct {
    unsigned since;
    nvmlDeviceArchitecture_t architecture;
  } generations[] = {{90, NVML_DEVICE_ARCH_HOPPER},  {89, NVML_DEVICE_ARCH_ADA},   {80, NVML_DEVICE_ARCH_AMPERE},
                     {75, NVML_DEVICE_ARCH_TURING},  {70, NVML_DEVICE_ARCH_VOLTA}, {60, NVML_DEVICE_ARCH_PASCAL},
                     {50, NVML_DEVICE_ARCH_MAXWELL}, {0, NVML_DEVICE_ARCH_KEPLER}};
  size_t i = 0;
  while (capability < generations[i].since) i++;
  return generations[i].architecture;
}

// Defines a query whose one answer is `value`.
#define QUERY(name, Type, value)                                                                                       \
  nvmlReturn_t name(nvmlDevice_t device, __typeof__(Type) *answer) {                                                   \
    DESCRIBE(answer);                                                                                                  \
    *answer = value;                                                                                                   \
    return NVML_SUCCESS;                                                                                               \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header names each answer.
QUERY(nvmlDeviceGetArchitecture, nvmlDeviceArchitecture_t, architecture_of(facts.capability))
QUERY(nvmlDeviceGetBrand, nvmlBrandType_t, NVML_BRAND_UNKNOWN)
QUERY(nvmlDeviceGetComputeMode, nvmlComputeMode_t, NVML_COMPUTEMODE_DEFAULT)
QUERY(nvmlDeviceGetDisplayActive, nvmlEnableState_t, NVML_FEATURE_DISABLED)
QUERY(nvmlDeviceGetIndex, unsigned, system_number_of(device))
QUERY(nvmlDeviceGetMaxMigDeviceCount, unsigned, 0)
QUERY(nvmlDeviceGetMemoryBusWidth, unsigned, facts.memoryBusBits)
QUERY(nvmlDeviceGetMinorNumber, unsigned, system_number_of(device))
QUERY(nvmlDeviceGetPersistenceMode, nvmlEnableState_t, NVML_FEATURE_DISABLED)
QUERY(nvmlDeviceIsMigDeviceHandle, unsigned, 0)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length) {
  DESCRIBE(name);
  return system_give_text(facts.name, name, length);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length) {
  DESCRIBE(uuid);
  return system_give_text(facts.uuid, uuid, length);
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor) {
  DESCRIBE(major && minor);
  *major = (int)facts.capability / 10;
  *minor = (int)facts.capability % 10;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
  DESCRIBE(pci);
  unsigned char bus = facts.pciBus;
  *pci = (nvmlPciInfo_t){.bus = bus};
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, 0, bus, 0);
  snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, 0, bus, 0);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  DESCRIBE(memory);
  *memory = (nvmlMemory_t){facts.totalBytes, facts.totalBytes - facts.usedBytes, facts.usedBytes};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
  DESCRIBE(memory);
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  *memory = (nvmlMemory_v2_t){nvmlMemory_v2, facts.totalBytes, 0, facts.totalBytes - facts.usedBytes, facts.usedBytes};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
  DESCRIBE(megahertz && type < NVML_CLOCK_COUNT);
  if (type == NVML_CLOCK_VIDEO) return NVML_ERROR_NOT_SUPPORTED;
  *megahertz = (type == NVML_CLOCK_MEM ? facts.memoryKilohertz : facts.clockKilohertz) / 1000;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *processes) {
  DESCRIBE(count && (processes || !*count));
  unsigned room = *count;
  *count = facts.isInUse;
  if (*count > room) return NVML_ERROR_INSUFFICIENT_SIZE;
  if (*count) *processes = (nvmlProcessInfo_t){getpid(), facts.usedBytes, UINT_MAX, UINT_MAX};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                      nvmlProcessInfo_t *processes) {
  DESCRIBE(count && (processes || !*count));
  *count = 0;
  return NVML_SUCCESS;
}

ALIAS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo);
ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses_v3);
ALIAS(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlDeviceGetGraphicsRunningProcesses_v3);

// Many GPUs lack these too, and clients poll them, so they are refused without a message.
#define ABSENT(name, has_valid_arguments, ...)                                                                         \
  nvmlReturn_t name(nvmlDevice_t device, __VA_ARGS__) {                                                                \
    DESCRIBE(has_valid_arguments);                                                                                     \
    return NVML_ERROR_NOT_SUPPORTED;                                                                                   \
  }

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): there is no answer to give.
ABSENT(nvmlDeviceGetDecoderUtilization, percent &&microseconds, unsigned *percent, unsigned *microseconds)
ABSENT(nvmlDeviceGetEncoderUtilization, percent &&microseconds, unsigned *percent, unsigned *microseconds)
ABSENT(nvmlDeviceGetEnforcedPowerLimit, milliwatts, unsigned *milliwatts)
ABSENT(nvmlDeviceGetFanSpeed, percent, unsigned *percent)
ABSENT(nvmlDeviceGetMigMode, current &&pending, unsigned *current, unsigned *pending)
ABSENT(nvmlDeviceGetNvLinkState, isActive, unsigned link, nvmlEnableState_t *isActive)
ABSENT(nvmlDeviceGetPowerManagementLimit, milliwatts, unsigned *milliwatts)
ABSENT(nvmlDeviceGetPowerUsage, milliwatts, unsigned *milliwatts)
ABSENT(nvmlDeviceGetSerial, serial, char *serial, unsigned length)
ABSENT(nvmlDeviceGetTemperature, celsius, nvmlTemperatureSensors_t sensor, unsigned *celsius)
ABSENT(nvmlDeviceGetTemperatureV, temperature, nvmlTemperature_t *temperature)
ABSENT(nvmlDeviceGetTotalEnergyConsumption, millijoules, unsigned long long *millijoules)
ABSENT(nvmlDeviceGetUtilizationRates, utilization, nvmlUtilization_t *utilization)
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
