#include "device/imports.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/shared_file.h"

typedef struct Import {
  struct Import *next;
  MemoryObject object;
  uint64_t token, references;
} Import;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Import *imports;

static void unmap(const MemoryObject *object) {
  size_t lead = (uintptr_t)object->start % PAGE_BYTES;
  munmap(object->start - lead, lead + object->size);
}

static void drop(Import **link) {
  Import *import = *link;
  *link = import->next;
  memory_release(import->object.start, MEMORY_IMPORTED | MEMORY_DOOMED);
  unmap(&import->object);
  free(import);
}

static void forget(Context *context) {
  pthread_mutex_lock(&lock);
  for (Import **link = &imports; *link;) {
    if ((*link)->object.context == context && !(*link)->object.pool) drop(link);
    else link = &(*link)->next;
  }
  pthread_mutex_unlock(&lock);
}

static Status add(MemoryObject object, const MemoryShare *share, int file, void **start) {
  size_t lead = share->offset % PAGE_BYTES;
  char *pages = mmap(NULL, lead + object.size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)(share->offset - lead));
  if (pages == MAP_FAILED) return STATUS_NO_MEMORY;
  object.start = pages + lead;
  Import *import = malloc(sizeof *import);
  if (!import || memory_list(object)) {
    unmap(&object);
    free(import);
    return STATUS_NO_MEMORY;
  }
  *import = (Import){imports, object, share->token, 1};
  imports = import;
  *start = object.start;
  return STATUS_OK;
}

static bool is_live(const MemoryShare *share, int file) {
  uint64_t token, size = shared_file_size(file);
  return share->size && share->offset <= size && share->size <= size - share->offset &&
         shared_file_read(file, share->token_offset, &token, sizeof token) && token && token == share->token;
}

static Status open_locked(MemoryObject object, const MemoryShare *share, int file, void **start) {
  if (!is_live(share, file)) return STATUS_INVALID_HANDLE;
  for (Import *import = imports; import && !object.pool; import = import->next)
    if (import->token == share->token && import->object.context == object.context && !import->object.pool) {
      import->references++;
      *start = import->object.start;
      return STATUS_OK;
    }
  return add(object, share, file, start);
}

Status import_open(Context *context, const MemoryShare *share, struct StreamPool *pool, void **start) {
  static ContextOwner owner = {.forget = forget};
  context_add_owner(&owner);
  int file = shared_file_open(share->process, share->file);
  if (file < 0) return STATUS_INVALID_HANDLE;
  MemoryObject object = {.size = share->size, .kind = MEMORY_IMPORTED, .context = context, .pool = pool};
  pthread_mutex_lock(&lock);
  Status status = open_locked(object, share, file, start);
  pthread_mutex_unlock(&lock);
  close(file);
  return status;
}

bool import_close(void *start) {
  pthread_mutex_lock(&lock);
  Import **link = &imports;
  while (*link && (*link)->object.start != start) link = &(*link)->next;
  bool found = *link;
  if (found && !--(*link)->references) drop(link);
  pthread_mutex_unlock(&lock);
  return found;
}
