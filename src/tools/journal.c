#include "tools/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// The file is opened each time, since the program may close any descriptor. One write keeps processes' lines apart.
static bool write_line(const char *path, bool may_create, const char *line, size_t size) {
  int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666);
  if (file < 0) return false;
  errno = ENOSPC; // A short write sets none.
  bool written = write(file, line, size) == (ssize_t)size;
  return !close(file) && written;
}

// A hole takes no room, and reads as a NUL.
void journal_note_loss(const char *path) {
  struct stat status;
  if (write_line(path, false, "\n", 1) || stat(path, &status)) return;
  while (truncate(path, status.st_size + 1) && errno == EINTR) continue;
}

bool journal_append(const char *path, bool may_create, const char *line, size_t size) {
  if (write_line(path, may_create, line, size)) return true;
  int cause = errno;
  journal_note_loss(path);
  errno = cause;
  return false;
}
