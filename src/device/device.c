#include "device/device.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/log.h"
#include "device/callbacks.h"
#include "device/ending.h"
#include "device/metering.h"
#include "device/tool.h"

Device device;
static Status configured;

// Keeps host memory out of a window, so that no host pointer looks like a shared or a local one.
static bool reserve_window(uintptr_t start, Error *error) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  void *found = mmap((void *)start, IR_WINDOW_BYTES, PROT_NONE, flags, -1, 0);
  if (found == (void *)start) return true;
  if (found == MAP_FAILED && errno == ENOMEM)
    return error_set(error, ERROR_NO_MEMORY, "there is no address space left for the device; raise `ulimit -v`");
  return error_set(error, ERROR_SYSTEM, "the program uses addresses at %#zx that kernels need; link it with -pie",
                   start);
}

bool device_describe(Settings *settings, DeviceModel *model, Error *error) {
  char library[PATH_MAX];
  snprintf(library, sizeof library, "%s", host_file_at(&device));
  return settings_read(settings, error) && model_choose(settings, dirname(library), model, error);
}

static void configure(void) {
  Error error;
  if (!device_describe(&device.settings, &device.model, &error) || !reserve_window(IR_SHARED_WINDOW, &error) ||
      !reserve_window(IR_LOCAL_WINDOW, &error) || !metering_start(&error)) {
    log_message("%s", error.message);
    configured = error.kind == ERROR_NO_MEMORY ? STATUS_NO_MEMORY : STATUS_CANNOT_START;
    return;
  }
  if (!tool && device_start_tool) tool_switch(device_start_tool(device.settings.tool));
  if (tool && tool->steps) device.settings.threads = 1;
  device.count = identity_list_visible(device.settings.devices, device.numbers);
}

Status device_configure(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, configure);
  return configured;
}

static void mark_forked(void) { device.forked = true; }

static void watch_process(void) {
  pthread_atfork(NULL, NULL, mark_forked);
  ending_prepare();
}

Status device_check_process(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static atomic_flag told = ATOMIC_FLAG_INIT;
  TRY(device_configure());
  pthread_once(&once, watch_process);
  if (!device.forked) return STATUS_OK;
  if (!atomic_flag_test_and_set(&told))
    log_message("this process was forked after its parent started CUDA, so it cannot use CUDA; fork earlier, or exec "
                "after forking (in Python, use the start method \"spawn\")");
  return STATUS_CANNOT_START;
}

Status device_check_caller(void) {
  TRY(device_check_process());
  return callbacks_inside() ? STATUS_NOT_PERMITTED : STATUS_OK;
}
