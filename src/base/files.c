#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

int descriptor_above_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}
