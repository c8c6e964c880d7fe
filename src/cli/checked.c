#include "cli/checked.h"

#include <stdio.h>
#include <stdlib.h>

#include "cc/checked.h"
#include "cli/command.h"

const char *const checked_source_flags[] = {CHECKED_BUILD_FLAGS, NULL};

void checked_host_options(void) {
  const char *own = getenv("ASAN_OPTIONS");
  char *options;
  if (asprintf(&options, "%s:%s", CHECKED_SANITISER_OPTIONS, own ? own : "") < 0) options = NULL;
  command_set_variable("ASAN_OPTIONS", options);
  free(options);
}
