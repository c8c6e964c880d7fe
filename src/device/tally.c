#include "device/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lock.h"

enum { VERSION = 0x48457601, FILE_BYTES = MAX_HANDLES * sizeof(Tally) };

typedef struct Mapping {
  TallyName name;
  Tally *tallies;
  struct Mapping *next;
} Mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Mapping own, *others;

static Tally *map(int descriptor) {
  void *start = mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return start == MAP_FAILED ? NULL : start;
}

// For just after a call has failed.
static Status failure_or(Status otherwise) { return errno == ENOMEM ? STATUS_NO_MEMORY : otherwise; }

static Status make_file(void) {
  struct stat file;
  int descriptor = memfd_create("heddle-events", MFD_CLOEXEC);
  if (descriptor < 0) return failure_or(STATUS_SYSTEM);
  if (ftruncate(descriptor, FILE_BYTES) || fstat(descriptor, &file) || !(own.tallies = map(descriptor))) {
    Status status = failure_or(STATUS_SYSTEM);
    close(descriptor);
    return status;
  }
  own.name = (TallyName){.version = VERSION, .process = getpid(), .descriptor = descriptor, .inode = file.st_ino};
  return STATUS_OK;
}

Status tally_own(uint32_t index, Tally **tally, TallyName *name) {
  LOCK_UNTIL_RETURN(&lock);
  if (!own.tallies) TRY(make_file());
  *tally = &own.tallies[index];
  *name = own.name;
  name->index = index;
  return STATUS_OK;
}

static bool is_named(const struct stat *file, const TallyName *name) {
  return S_ISREG(file->st_mode) && file->st_ino == name->inode && file->st_size == FILE_BYTES;
}

static Status map_other(const TallyName *name, Tally **tallies) {
  char path[64];
  struct stat file;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", name->process, name->descriptor);
  // A stale name may lead to any file at all, and merely opening some has effects.
  if (stat(path, &file) || !is_named(&file, name)) return STATUS_INVALID_HANDLE;
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return failure_or(STATUS_INVALID_HANDLE);
  Status status = fstat(descriptor, &file) || !is_named(&file, name) ? STATUS_INVALID_HANDLE
                  : (*tallies = map(descriptor))                     ? STATUS_OK
                                                                     : failure_or(STATUS_INVALID_HANDLE);
  close(descriptor);
  return status;
}

static Status add_mapping(const TallyName *name, Mapping **result) {
  Tally *tallies = NULL;
  TRY(map_other(name, &tallies));
  Mapping *mapping = malloc(sizeof *mapping);
  if (!mapping) {
    munmap(tallies, FILE_BYTES);
    return STATUS_NO_MEMORY;
  }
  *mapping = (Mapping){*name, tallies, others};
  *result = others = mapping;
  return STATUS_OK;
}

Status tally_open(const TallyName *name, Tally **tally) {
  if (name->version != VERSION || name->index >= MAX_HANDLES) return STATUS_INVALID_VALUE;
  if (name->process == getpid()) return STATUS_INVALID_CONTEXT;
  LOCK_UNTIL_RETURN(&lock);
  Mapping *mapping = others;
  while (mapping && (mapping->name.process != name->process || mapping->name.inode != name->inode))
    mapping = mapping->next;
  if (!mapping) TRY(add_mapping(name, &mapping));
  *tally = &mapping->tallies[name->index];
  return STATUS_OK;
}
