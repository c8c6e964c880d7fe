#include "cli/processor.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "device/settings.h"

const char *processor_name(char buffer[PROCESSOR_NAME_BYTES]) {
  FILE *facts = fopen("/proc/cpuinfo", "re");
  bool is_found = false;
  while (facts && !is_found && fgets(buffer, PROCESSOR_NAME_BYTES, facts))
    is_found = !strncmp(buffer, "model name", strlen("model name")) && strstr(buffer, ": ");
  if (facts) fclose(facts);
  if (is_found) {
    buffer[strcspn(buffer, "\n")] = '\0';
    return strstr(buffer, ": ") + strlen(": ");
  }
  struct utsname system;
  snprintf(buffer, PROCESSOR_NAME_BYTES, "%s", uname(&system) == 0 ? system.machine : "unknown");
  return buffer;
}

bool processor_check(JitCpu cpu, Error *error) {
  return jit_host_runs(cpu) ||
         error_set(error, ERROR_UNSUPPORTED, "this processor cannot run %s code. Leave out --cpu and HEDDLE_CPU",
                   cpu_names[cpu]);
}
