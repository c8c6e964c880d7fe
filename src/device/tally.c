#include "device/tally.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

static void make_file(void) {
  struct stat file;
  int descriptor = memfd_create("heddle-events", MFD_CLOEXEC);
  if (descriptor < 0) return;
  if (!ftruncate(descriptor, FILE_BYTES) && !fstat(descriptor, &file) && (own.tallies = map(descriptor)))
    own.name = (TallyName){.version = VERSION, .process = getpid(), .descriptor = descriptor, .inode = file.st_ino};
  else close(descriptor);
}

Status tally_own(uint32_t index, Tally **tally, TallyName *name) {
  pthread_mutex_lock(&lock);
  if (!own.tallies) make_file();
  Mapping mapping = own;
  pthread_mutex_unlock(&lock);
  if (!mapping.tallies) return STATUS_SYSTEM;
  *tally = &mapping.tallies[index];
  *name = mapping.name;
  name->index = index;
  return STATUS_OK;
}

static bool is_named(const struct stat *file, const TallyName *name) {
  return S_ISREG(file->st_mode) && file->st_ino == name->inode && file->st_size == FILE_BYTES;
}

static Tally *find_file(const TallyName *name) {
  for (const Mapping *known = others; known; known = known->next)
    if (known->name.process == name->process && known->name.inode == name->inode) return known->tallies;
  char path[64];
  struct stat file;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", name->process, name->descriptor);
  // A stale name may lead to any file at all, and merely opening some has effects.
  int descriptor = !stat(path, &file) && is_named(&file, name) ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (descriptor < 0) return NULL;
  Mapping *mapping = malloc(sizeof *mapping);
  Tally *tallies = mapping && !fstat(descriptor, &file) && is_named(&file, name) ? map(descriptor) : NULL;
  close(descriptor);
  if (!tallies) {
    free(mapping);
    return NULL;
  }
  *mapping = (Mapping){*name, tallies, others};
  others = mapping;
  return tallies;
}

Status tally_open(const TallyName *name, Tally **tally) {
  if (name->version != VERSION || name->index >= MAX_HANDLES) return STATUS_INVALID_VALUE;
  if (name->process == getpid()) return STATUS_INVALID_CONTEXT;
  pthread_mutex_lock(&lock);
  Tally *tallies = find_file(name);
  pthread_mutex_unlock(&lock);
  if (!tallies) return STATUS_INVALID_HANDLE;
  *tally = &tallies[name->index];
  return STATUS_OK;
}
