#include "device/settings.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/host.h"
#include "device/ranks.h"

enum { DEFAULT_CACHE_BYTES = 256 << 20 };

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

// Leaves `*count` as it is if the variable is unset.
static bool read_count(const char *name, int most, uint32_t *count, Error *error) {
  const char *value = variable(name);
  if (!value) return true;
  char *end;
  long number = strtol(value, &end, 10);
  if (*end || number < 1 || number > most)
    return error_set(error, ERROR_MALFORMED, "%s is '%s'; set it to a number from 1 to %d", name, value, most);
  *count = number;
  return true;
}

static bool read_seconds(const char *name, double *seconds, Error *error) {
  const char *value = variable(name);
  if (!value) return true;
  // The program may have chosen a locale with a decimal comma.
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  char *end;
  *seconds = strtod_l(value, &end, plain);
  freelocale(plain);
  return (!*end && isfinite(*seconds) && *seconds >= 0) ||
         error_set(error, ERROR_MALFORMED,
                   "%s is '%s'; set it to a number of seconds, such as 10 or 0.5, or to 0 for no limit", name, value);
}

static bool read_disabled(uint32_t *disabled, Error *error) {
  const char *value = variable("HEDDLE_DISABLE");
  Error cause;
  if (!value || ir_parse_optimisations(value, disabled, &cause)) return true;
  return error_set(error, ERROR_MALFORMED, "HEDDLE_DISABLE: %s", cause.message);
}

static bool read_switch(const char *name, bool by_default, bool *on, Error *error) {
  unsigned chosen;
  if (!read_choice(name, (const char *const[]){"0", "1", NULL}, &chosen, error)) return false;
  *on = variable(name) ? chosen : by_default;
  return true;
}

static bool read_cache_size(uint64_t *bytes, Error *error) {
  static const char units[] = "KMG";
  const char *value = variable("HEDDLE_CACHE_SIZE");
  *bytes = DEFAULT_CACHE_BYTES;
  if (!value) return true;
  char *end;
  uint64_t count = strtoull(value, &end, 10);
  const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
  if (!isdigit((unsigned char)*value) || !unit || count > UINT32_MAX)
    return error_set(error, ERROR_MALFORMED, "HEDDLE_CACHE_SIZE is '%s'; set it to a size such as 500K, 64M or 2G",
                     value);
  *bytes = count << 10 * (unit - units + 1);
  return true;
}

// The XDG specification has a relative path ignored. A program with raised privileges gets no cache.
static void find_cache_folder(char folder[PATH_MAX]) {
  const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "";
  if (!base || *base != '/') {
    base = secure_getenv("HOME");
    below = "/.cache";
  }
  if (!base || *base != '/' || snprintf(folder, PATH_MAX, "%s%s/heddle", base, below) >= PATH_MAX) *folder = '\0';
}

bool settings_read_tool(ToolChoice *choice, Error *error) {
  unsigned chosen;
  static const char *const names[] = {"none", "check", "debug", "profile", "sim", NULL};
  bool known = read_choice("HEDDLE_TOOL", names, &chosen, error);
  *choice = known ? chosen : TOOL_NONE;
  return known;
}

bool settings_read(Settings *settings, Error *error) {
  unsigned engine, cpu;
  if (!read_choice("HEDDLE_ENGINE", engine_names, &engine, error) || !read_choice("HEDDLE_CPU", cpu_names, &cpu, error))
    return false;
  *settings = (Settings){.engine = engine, .devices = 1, .device = variable("HEDDLE_DEVICE"), .cpu = cpu};
  if (!settings_read_tool(&settings->tool, error)) return false;
  if (!variable("HEDDLE_THREADS")) settings->threads = min_u64(host_cores(ranks_on_this_machine()), MAX_WORKERS);
  find_cache_folder(settings->cache.folder);
  return read_count("HEDDLE_THREADS", MAX_WORKERS, &settings->threads, error) &&
         read_count("HEDDLE_DEVICES", MAX_DEVICES, &settings->devices, error) &&
         read_seconds("HEDDLE_TIMEOUT", &settings->timeout, error) &&
         read_disabled(&settings->options.disabled, error) &&
         read_switch("HEDDLE_VERIFY", false, &settings->options.verify, error) &&
         read_switch("HEDDLE_STATS", false, &settings->stats, error) &&
         read_switch("HEDDLE_CACHE", true, &settings->cache.enabled, error) &&
         read_cache_size(&settings->cache.limit_bytes, error);
}
