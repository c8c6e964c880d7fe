#include "base/folders.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void make_folders(Arena *arena, const char *path) {
  char *part = arena_format(arena, "%s", path);
  for (char *end = part + (*part == '/');; end++) {
    char kept = *end;
    if (kept && kept != '/') continue;
    *end = '\0';
    if (mkdir(part, ACCESSPERMS) && errno != EEXIST) fail(ERROR_SYSTEM, "cannot make %s: %s", part, strerror(errno));
    if (!(*end = kept)) return;
  }
}

bool file_is_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
