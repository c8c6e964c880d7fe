#include "device/virtual.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/lock.h"
#include "device/pool.h"
#include "device/shared_file.h"

// It follows the bytes in an exportable file.
typedef struct Trailer {
  uint64_t format;
  Backing backing;
} Trailer;
static const uint64_t trailer_format = 0x3130766c64646568; // "heddlv01"

typedef struct Physical {
  Handled handled;
  Backing backing;
  char
      *pages; // An inaccessible mapping, of which the others are copies. So only exportable backing needs a descriptor.
  int file;
  bool imported;
  uint64_t holds, mappings;
} Physical;

// A reservation, or a mapping.
typedef struct Range {
  char *start;
  size_t size;
  Physical *physical;
  Grants grants;
} Range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HandleTable physicals = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Physical)};
static void *reservations, *mappings;

static int compare(const void *left, const void *right) {
  const Range *a = left, *b = right;
  return compare_ranges((uintptr_t)a->start, a->size, (uintptr_t)b->start, b->size);
}

static Range *find(void *const *tree, const void *start, size_t size) {
  Range **found = tfind(&(Range){.start = (char *)start, .size = size}, tree, compare);
  return found ? *found : NULL;
}

static Range *insert(void **tree, Range range) {
  Range *copy = malloc(sizeof *copy);
  if (!copy) return NULL;
  *copy = range;
  Range **node = tsearch(copy, tree, compare);
  if (node && *node == copy) return *node;
  free(copy);
  return NULL;
}

static void erase(void **tree, Range *range) {
  tdelete(range, tree, compare);
  free(range);
}

// With `exactly`, none may reach outside.
static bool covers(void *const *tree, const char *start, size_t size, bool exactly) {
  size_t done = 0;
  while (done < size) {
    const Range *range = find(tree, start + done, 1);
    if (!range || (exactly && range->start != start + done)) return false;
    done = (size_t)(range->start + range->size - start);
  }
  return size && (!exactly || done == size);
}

static char *map_nothing(char *start, size_t size, int flags) {
  return mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

Status virtual_reserve(size_t size, size_t alignment, char *hint, char **start) {
  LOCK_UNTIL_RETURN(&lock);
  alignment = max_u64(alignment, VIRTUAL_GRANULE_BYTES);
  bool hinted = hint && !((uintptr_t)hint % alignment) && map_nothing(hint, size, MAP_FIXED_NOREPLACE) == hint;
  char *bytes = hinted ? hint : pool_reserve(size, alignment, memory_is_kept_low());
  if (!bytes) return STATUS_NO_MEMORY;
  if (!insert(&reservations, (Range){.start = bytes, .size = size})) {
    munmap(bytes, size);
    return STATUS_NO_MEMORY;
  }
  *start = bytes;
  return STATUS_OK;
}

Status virtual_unreserve(char *start, size_t size) {
  LOCK_UNTIL_RETURN(&lock);
  Range *range = find(&reservations, start, 1);
  if (!range || range->start != start || range->size != size || find(&mappings, start, size))
    return STATUS_INVALID_VALUE;
  erase(&reservations, range);
  munmap(start, size);
  return STATUS_OK;
}

// Takes over the file, if there is one.
static Status add_physical(Backing backing, int file, bool imported, Handle *handle) {
  LOCK_UNTIL_RETURN(&lock);
  char *pages = mmap(NULL, backing.size, PROT_NONE, MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  Physical *physical = pages == MAP_FAILED ? NULL : (Physical *)handle_create(&physicals);
  if (!physical) {
    if (pages != MAP_FAILED) munmap(pages, backing.size);
    if (file >= 0) close(file);
    return STATUS_NO_MEMORY;
  }
  physical->backing = backing;
  physical->pages = pages;
  physical->file = file;
  physical->imported = imported;
  physical->holds = 1;
  *handle = physical->handled.handle;
  return STATUS_OK;
}

static void drop_if_unused(Physical *physical) {
  if (physical->holds || physical->mappings) return;
  munmap(physical->pages, physical->backing.size);
  if (physical->file >= 0) close(physical->file);
  if (!physical->imported) memory_refund(physical->backing.ordinal, physical->backing.size);
  handle_destroy(&physicals, &physical->handled);
}

Status virtual_create(Backing backing, Handle *handle) {
  TRY(memory_charge(backing.ordinal, backing.size));
  Trailer trailer = {trailer_format, backing};
  int file = backing.exportable ? shared_file_labelled(backing.size, &trailer, sizeof trailer) : -1;
  Status status = backing.exportable && file < 0 ? STATUS_NO_MEMORY : add_physical(backing, file, false, handle);
  if (status) memory_refund(backing.ordinal, backing.size);
  return status;
}

Status virtual_import(int file, Handle *handle) {
  Trailer trailer;
  size_t size = shared_file_size(file) - sizeof trailer;
  if (!shared_file_read(file, size, &trailer, sizeof trailer) || trailer.format != trailer_format ||
      trailer.backing.size != size)
    return STATUS_INVALID_VALUE;
  // This process may see fewer devices than that one.
  if (trailer.backing.ordinal != HOST_ORDINAL && trailer.backing.ordinal >= device.count) trailer.backing.ordinal = 0;
  int own = shared_file_duplicate(file);
  return own < 0 ? STATUS_SYSTEM : add_physical(trailer.backing, own, true, handle);
}

static Status find_held(Handle handle, Physical **physical) {
  *physical = (Physical *)handle_find(&physicals, handle);
  return *physical && (*physical)->holds ? STATUS_OK : STATUS_INVALID_VALUE;
}

Status virtual_retain(const void *address, Handle *handle) {
  LOCK_UNTIL_RETURN(&lock);
  const Range *mapping = find(&mappings, address, 1);
  if (!mapping) return STATUS_INVALID_VALUE;
  mapping->physical->holds++;
  *handle = mapping->physical->handled.handle;
  return STATUS_OK;
}

Status virtual_release(Handle handle) {
  LOCK_UNTIL_RETURN(&lock);
  Physical *physical;
  TRY(find_held(handle, &physical));
  physical->holds--;
  drop_if_unused(physical);
  return STATUS_OK;
}

Status virtual_describe(Handle handle, Backing *backing) {
  LOCK_UNTIL_RETURN(&lock);
  Physical *physical;
  TRY(find_held(handle, &physical));
  *backing = physical->backing;
  return STATUS_OK;
}

Status virtual_export(Handle handle, int *file) {
  LOCK_UNTIL_RETURN(&lock);
  Physical *physical;
  TRY(find_held(handle, &physical));
  if (physical->file < 0) return STATUS_INVALID_VALUE;
  *file = shared_file_duplicate(physical->file);
  return *file < 0 ? STATUS_SYSTEM : STATUS_OK;
}

static void unmap(Range *mapping) {
  Physical *physical = mapping->physical;
  memory_release(mapping->start, MEMORY_MAPPED);
  map_nothing(mapping->start, mapping->size, MAP_FIXED);
  erase(&mappings, mapping);
  physical->mappings--;
  drop_if_unused(physical);
}

Status virtual_map(char *start, size_t size, Handle handle) {
  LOCK_UNTIL_RETURN(&lock);
  Physical *physical;
  TRY(find_held(handle, &physical));
  if (size > physical->backing.size || !covers(&reservations, start, size, false) || find(&mappings, start, size))
    return STATUS_INVALID_VALUE;
  MemoryObject object = {.start = start, .size = size, .kind = MEMORY_MAPPED};
  TRY(context_primary(physical->backing.ordinal == HOST_ORDINAL ? 0 : physical->backing.ordinal, &object.context));
  Range *mapping = insert(&mappings, (Range){.start = start, .size = size, .physical = physical});
  if (!mapping) return STATUS_NO_MEMORY;
  physical->mappings++;
  if (mremap(physical->pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start && !memory_list(object))
    return STATUS_OK;
  unmap(mapping);
  return STATUS_NO_MEMORY;
}

Status virtual_unmap(char *start, size_t size) {
  LOCK_UNTIL_RETURN(&lock);
  if (!covers(&mappings, start, size, true)) return STATUS_INVALID_VALUE;
  for (Range *mapping; (mapping = find(&mappings, start, size));) unmap(mapping);
  return STATUS_OK;
}

Status virtual_grant(char *start, size_t size, Grants mask, Grants grants) {
  static const int protections[] = {[ACCESS_READ] = PROT_READ, [ACCESS_ALL] = PROT_READ | PROT_WRITE};
  LOCK_UNTIL_RETURN(&lock);
  if (!covers(&mappings, start, size, true)) return STATUS_INVALID_VALUE;
  for (Range *mapping; size && (mapping = find(&mappings, start, 1)); start += mapping->size, size -= mapping->size) {
    Grants all = (mapping->grants & ~mask) | grants;
    Access most = ACCESS_NONE;
    for (uint32_t ordinal = 0; ordinal <= HOST_ORDINAL; ordinal++) most |= grants_get(all, ordinal);
    if (mprotect(start, mapping->size, protections[most])) return STATUS_NO_MEMORY;
    mapping->grants = all;
    memory_set_access(start, most);
  }
  return STATUS_OK;
}

VirtualAddress virtual_find(const void *address) {
  LOCK_UNTIL_RETURN(&lock);
  const Range *reservation = find(&reservations, address, 1), *mapping = find(&mappings, address, 1);
  if (!reservation) return (VirtualAddress){0};
  if (!mapping) return (VirtualAddress){.reservation = reservation->start, .reserved_bytes = reservation->size};
  return (VirtualAddress){reservation->start, reservation->size, mapping->physical->backing,
                          mapping->physical->handled.handle, mapping->grants};
}
