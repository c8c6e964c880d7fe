#include "device/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/host.h"

const char *const engine_names[] = {"auto", "jit", "interp", NULL};
const char *const cpu_names[] = {"host", "avx512", "avx2", "baseline", NULL};

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

// The first choice is the default.
static bool read_choice(const char *name, const char *const *choices, unsigned *chosen, Error *error) {
  const char *value = variable(name);
  char list[128] = "";
  for (*chosen = 0; choices[*chosen]; ++*chosen) {
    if (!value || !strcmp(value, choices[*chosen])) return true;
    size_t used = strlen(list);
    snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", choices[*chosen]);
  }
  return error_set(error, ERROR_MALFORMED, "%s is '%s'; set it to one of: %s", name, value, list);
}

static bool read_threads(uint32_t *threads, Error *error) {
  const char *value = variable("HEDDLE_THREADS");
  if (!value) {
    *threads = min_u64(host_cores(), MAX_WORKERS);
    return true;
  }
  char *end;
  long count = strtol(value, &end, 10);
  if (*end || count < 1 || count > MAX_WORKERS)
    return error_set(error, ERROR_MALFORMED, "HEDDLE_THREADS is '%s'; set it to a number from 1 to %d", value,
                     MAX_WORKERS);
  *threads = count;
  return true;
}

static bool read_disabled(uint32_t *disabled, Error *error) {
  const char *value = variable("HEDDLE_DISABLE");
  Error cause;
  if (!value || ir_parse_optimisations(value, disabled, &cause)) return true;
  return error_set(error, ERROR_MALFORMED, "HEDDLE_DISABLE: %s", cause.message);
}

bool settings_read(Settings *settings, Error *error) {
  unsigned engine, cpu, verify;
  if (!read_choice("HEDDLE_ENGINE", engine_names, &engine, error) ||
      !read_choice("HEDDLE_CPU", cpu_names, &cpu, error) ||
      !read_choice("HEDDLE_VERIFY", (const char *const[]){"0", "1", NULL}, &verify, error))
    return false;
  *settings = (Settings){.engine = engine, .cpu = cpu, .options.verify = verify};
  return read_threads(&settings->threads, error) && read_disabled(&settings->options.disabled, error);
}
