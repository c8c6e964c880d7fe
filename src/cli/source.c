#include "cli/source.h"

#include <stdlib.h>

bool source_build(const Command *command, const Settings *settings, CcProgram program, char path[PATH_MAX],
                  Error *error) {
  char folder[PATH_MAX];
  if (!find_library_folder(folder, error)) return false;
  program.capability = command_model(command, settings, folder).capability;
  program.user_flags = getenv("HEDDLE_CC_FLAGS");
  return cc_build_cached(&program, &settings->cache, folder, path, error);
}
