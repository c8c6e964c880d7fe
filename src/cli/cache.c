#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"

static void print_size(uint64_t bytes) {
  if (bytes < 1 << 20) printf("%" PRIu64 " KiB", bytes >> 10);
  else printf("%.1f MiB", (double)bytes / (1 << 20));
}

static bool show(const Cache *cache, Error *error) {
  CacheUsage usage;
  if (!cache_measure(cache, &usage, error)) return false;
  printf("folder   %s%s\nentries  %" PRIu64 "\nsize     ", cache->folder,
         cache->enabled ? "" : " (not used, since HEDDLE_CACHE is 0)", usage.entries);
  print_size(usage.bytes);
  fputs("\nlimit    ", stdout);
  print_size(cache->limit_bytes);
  putchar('\n');
  return true;
}

static bool clear(const Cache *cache, Error *error) {
  CacheUsage usage;
  if (!cache_clear(cache, &usage, error)) return false;
  printf("Removed %" PRIu64 " %s (", usage.entries, usage.entries == 1 ? "entry" : "entries");
  print_size(usage.bytes);
  printf(") from %s\n", cache->folder);
  return true;
}

static int run(int argc, char **argv) {
  Settings settings;
  char **operands = command_parse(&cache_command, (const Option[]){{0}}, OPTIONS_ANYWHERE, argc, argv, &settings);
  bool clears = *operands && !strcmp(*operands, "clear");
  if (operands[clears])
    command_misused(&cache_command, "unexpected argument '%s'%s", operands[clears],
                    clears ? "" : "; give `clear`, or none");
  Error error;
  if ((clears ? clear : show)(&settings.cache, &error)) return EXIT_SUCCESS;
  log_message("%s", error.message);
  return EXIT_FAILURE;
}

const Command cache_command = {
    "cache", "Show or clear the cache of compiled kernels and programs",
    "Usage: heddle cache [clear]\n\n"
    "Shows where compiled kernels and the programs built from .cu files are kept, and how much room they take,\n"
    "or removes them all.\n\n"
    "  XDG_CACHE_HOME      the cache is the folder heddle in this one (default: ~/.cache)\n"
    "  HEDDLE_CACHE_SIZE   its limit, such as 500K, 64M or 2G (default: 256M)\n"
    "  HEDDLE_CACHE=0      programs neither read nor write it\n\n"
    "Example:\n  heddle cache\n  heddle cache clear\n",
    run};
