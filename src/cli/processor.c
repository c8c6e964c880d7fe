#include "cli/processor.h"

#include <cpuid.h>
#include <string.h>

#include "device/settings.h"

const char *processor_name(char buffer[PROCESSOR_NAME_BYTES]) {
  unsigned words[3][4] = {0};
  for (unsigned i = 0; i < 3; i++) __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
  memcpy(buffer, words, sizeof words);
  size_t length = strnlen(buffer, sizeof words);
  while (length && buffer[length - 1] == ' ') length--;
  buffer[length] = '\0';
  return buffer + strspn(buffer, " ");
}

bool processor_check(JitCpu cpu, Error *error) {
  return jit_host_runs(cpu) ||
         error_set(error, ERROR_UNSUPPORTED, "this processor cannot run %s code. Leave out --cpu and HEDDLE_CPU",
                   cpu_names[cpu]);
}
