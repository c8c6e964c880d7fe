#include "inject/preload/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "inject/program.h"

enum { MOST_SETTINGS = 64 };

static char folder[PATH_MAX];
static char *settings[MOST_SETTINGS + 1];

static void find_folder(void) {
  Dl_info self;
  if (!dladdr(folder, &self)) return;
  const char *slash = strrchr(self.dli_fname, '/');
  if (slash) snprintf(folder, sizeof folder, "%.*s", (int)(slash - self.dli_fname), self.dli_fname);
}

const char *process_library_folder(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_folder);
  return folder;
}

// These are copies because a program may clear its environment, or write its title over it, before an exec.
__attribute__((constructor)) static void remember_settings(void) {
  size_t count = 0;
  for (char **entry = environ; entry && *entry && count < MOST_SETTINGS; entry++)
    if (strncmp(*entry, "HEDDLE_", strlen("HEDDLE_")) == 0 && (settings[count] = strdup(*entry))) count++;
  process_library_folder();
}

char *const *process_settings(void) { return settings; }

void process_refuse(const Error *error) {
  log_message("%s", error->message);
  _exit(STATUS_CANNOT_RUN);
}
