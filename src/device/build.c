#include "device/build.h"

#include "base/log.h"
#include "base/names.h"
#include "device/watchdog.h"

enum { FRONT_END_STACK_BYTES = 128 << 20 };

Status module_status(const Error *error) {
  static const Status statuses[] = {
      [ERROR_NONE] = STATUS_INTERNAL,         [ERROR_NO_MEMORY] = STATUS_NO_MEMORY,
      [ERROR_MALFORMED] = STATUS_INVALID_PTX, [ERROR_UNSUPPORTED] = STATUS_NOT_SUPPORTED,
      [ERROR_NOT_FOUND] = STATUS_NO_PTX,      [ERROR_SYSTEM] = STATUS_NO_COMPILER,
      [ERROR_INTERNAL] = STATUS_INTERNAL,
  };
  return statuses[error->kind];
}

static void report(Build *build, const Error *error) {
  build->status = module_status(error);
  if (build->error) *build->error = *error;
  else if (build->kernel_name)
    log_message("cannot run kernel %s: %s", readable_name(build->kernel_name).text, error->message);
  else log_message("cannot load the program's device code: %s", error->message);
}

static void *run_step(void *argument) {
  Build *build = argument;
  Error error = {0};
  if (!build->step(build, &error)) report(build, &error);
  return NULL;
}

Status build_run(Build build) {
  watchdog_pause(); // A running kernel may be waiting for its child's code.
  bool ran = host_call_on_stack(FRONT_END_STACK_BYTES, run_step, &build);
  watchdog_resume();
  if (ran) return build.status;
  Error error;
  error_set(&error, ERROR_NO_MEMORY, "cannot start a thread; raise the limit on memory or processes");
  build.kernel_name = NULL; // This stack may be too small for reading it.
  report(&build, &error);
  return build.status;
}
