#include "device/shared_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "device/host.h"

#define NAME "heddle-memory"
enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL, PIECE_BYTES = 64 << 10 };

// A standard stream that the program has closed must not come to mean a buffer.
int shared_file_duplicate(int file) { return fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

int shared_file_create(size_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) || size > limit.rlim_cur) return -1; // Beyond it lies a fatal signal.
  int file = memfd_create(NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0) return -1;
  bool made = !fchmod(file, S_IRUSR | S_IWUSR) && !ftruncate(file, (off_t)size) && !fcntl(file, F_ADD_SEALS, SEALS);
  if (made && file > STDERR_FILENO) return file;
  int moved = made ? shared_file_duplicate(file) : -1;
  close(file);
  return moved;
}

int shared_file_labelled(size_t size, const void *label, size_t label_size) {
  int file = shared_file_create(size + label_size);
  if (file < 0 || shared_file_write(file, size, label, label_size)) return file;
  close(file);
  return -1;
}

// The numbers may by now mean a pipe or a terminal, which must not even be opened.
int shared_file_open(int process, int file) {
  static const char expected[] = "/memfd:" NAME " (deleted)";
  char path[64], target[sizeof expected] = {0};
  snprintf(path, sizeof path, "/proc/%d/fd/%d", process, file);
  if (readlink(path, target, sizeof target) != sizeof expected - 1 || strcmp(target, expected) != 0) return -1;
  return open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

size_t shared_file_size(int file) {
  struct stat status;
  int seals = fcntl(file, F_GET_SEALS);
  return seals >= 0 && (seals & SEALS) == SEALS && !fstat(file, &status) ? (size_t)status.st_size : 0;
}

bool shared_file_read(int file, size_t offset, void *bytes, size_t size) {
  return shared_file_size(file) && pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool shared_file_write(int file, size_t offset, const void *bytes, size_t size) {
  return shared_file_size(file) && pwrite(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool shared_file_adopt(int file, char *pages, size_t size) {
  for (size_t done = 0; done < size; done += PIECE_BYTES) {
    const char *piece = pages + done;
    size_t length = min_u64(PIECE_BYTES, size - done);
    bool is_blank = !*piece && !memcmp(piece, piece + 1, length - 1);
    if (!is_blank && !shared_file_write(file, done, piece, length)) return false;
  }
  return size && mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == pages;
}

uint64_t shared_file_token(void) {
  uint64_t token;
  if (getrandom(&token, sizeof token, GRND_NONBLOCK) != sizeof token)
    token = (uint64_t)getpid() << 40 ^ host_nanoseconds() << 1;
  return token | 1;
}
