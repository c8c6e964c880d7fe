// A source is compiled for one architecture, however many the command line names.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "cc/job.h"

static const unsigned known[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

// That of the default device.
enum { PREFERRED = 80 };

static unsigned nearest_known(unsigned long wanted) {
  size_t i = COUNT_OF(known) - 1;
  while (i && known[i] > wanted) i--;
  return known[i];
}

void architecture_request(Job *job, const char *name) {
  unsigned long number = PREFERRED;
  char *suffix = "";
  if (has_prefix(name, "sm_") || has_prefix(name, "compute_") || has_prefix(name, "lto_"))
    number = strtoul(strchr(name, '_') + 1, &suffix, 10);
  else if (strcmp(name, "native") != 0 && strcmp(name, "all") != 0 && strcmp(name, "all-major") != 0) number = 0;
  if (number < 10 || (*suffix && strcmp(suffix, "a") != 0 && strcmp(suffix, "f") != 0))
    fail(ERROR_MALFORMED, "unknown architecture '%s'. Name one such as sm_80, compute_80 or native", name);

  // The same choice as a device makes among a fatbin's alternatives.
  unsigned candidate = nearest_known(number), best = job->architecture;
  if (best && (best > PREFERRED ? candidate >= best : candidate <= best || candidate > PREFERRED)) return;
  job->architecture = candidate;
  job->architecture_specific = number == 90 && *suffix == 'a';
}

void architectures_list(const char *prefix) {
  for (size_t i = 0; i < COUNT_OF(known); i++) printf("%s_%u\n", prefix, known[i]);
}
