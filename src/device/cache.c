#include "device/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/vec.h"
#include "device/host.h"

enum { KEY_DIGITS = 32, NAME_BYTES = 80 };

// Follows the contents of each file.
typedef struct Seal {
  Digest key, contents;
} Seal;

// A finished entry is named by its key. One that is being written, or was abandoned, has a suffix too.
typedef struct Name {
  char text[NAME_BYTES];
} Name;

static Name name_of(Digest key) {
  Name name;
  snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
  return name;
}

static bool is_entry_name(const char *name) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < NAME_BYTES &&
         (!name[KEY_DIGITS] || !strncmp(name + KEY_DIGITS, ".partial", strlen(".partial")));
}

static uint64_t bytes_on_disk(uint64_t size) { return align_up(max_u64(size, 1), PAGE_BYTES); }

static bool is_private(const struct stat *status) {
  return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

// All else goes through this descriptor, so the folder that was checked is the one that is used.
static int open_folder(const Cache *cache, Error *error) {
  int folder = open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status;
  if (folder < 0) {
    error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM,
              "cannot use %s: %s. Set XDG_CACHE_HOME to a folder of your own", cache->folder, strerror(errno));
  } else if (fstat(folder, &status) || !is_private(&status)) {
    error_set(error, ERROR_SYSTEM,
              "another user owns %s or can write to it, so it is not used. Remove it, or set XDG_CACHE_HOME to a "
              "folder of your own",
              cache->folder);
    close(folder);
    return -1;
  }
  return folder;
}

static int open_if_enabled(const Cache *cache) {
  Error ignored;
  return cache->enabled ? open_folder(cache, &ignored) : -1;
}

static void make_folder(const Cache *cache) {
  if (!mkdir(cache->folder, S_IRWXU) || errno != ENOENT) return;
  char path[PATH_MAX];
  for (const char *slash = cache->folder; *slash && (slash = strchr(slash + 1, '/'));) {
    snprintf(path, sizeof path, "%.*s", (int)(slash - cache->folder), cache->folder);
    mkdir(path, S_IRWXU);
  }
  mkdir(cache->folder, S_IRWXU);
}

static void *read_sealed(const Cache *cache, int file, Digest key, size_t *size) {
  struct stat status;
  Seal seal;
  if (fstat(file, &status) || !S_ISREG(status.st_mode) || !is_private(&status) ||
      (size_t)status.st_size <= sizeof seal || (uint64_t)status.st_size > cache->limit_bytes)
    return NULL;
  *size = status.st_size - sizeof seal;
  void *bytes = malloc(*size);
  if (bytes && readv(file, (struct iovec[]){{bytes, *size}, {&seal, sizeof seal}}, 2) == status.st_size &&
      digest_equals(seal.key, key) && digest_equals(seal.contents, digest_of(bytes, *size)))
    return bytes;
  free(bytes);
  return NULL;
}

void *cache_read(const Cache *cache, Digest key, size_t *size) {
  int folder = open_if_enabled(cache);
  if (folder < 0) return NULL;
  int file = openat(folder, name_of(key).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  close(folder);
  if (file < 0) return NULL;
  void *bytes = read_sealed(cache, file, key, size);
  if (bytes) futimens(file, NULL); // Access times are seldom kept, so the time of change records the use.
  close(file);
  return bytes;
}

typedef struct Entry {
  Name name;
  uint64_t bytes, used_at;
} Entry;

typedef struct Listing {
  int folder;
  DIR *names; // Owns `folder`.
  Arena arena;
  VEC(Entry) entries;
  uint64_t bytes;
} Listing;

static void list_entries(void *argument) {
  Listing *listing = argument;
  for (const struct dirent *found; (found = readdir(listing->names));) {
    struct stat status;
    if (!is_entry_name(found->d_name) || fstatat(listing->folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
        S_ISDIR(status.st_mode))
      continue;
    Entry entry = {.bytes = bytes_on_disk(status.st_size),
                   .used_at = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
    memcpy(entry.name.text, found->d_name, strlen(found->d_name));
    VEC_PUSH(&listing->arena, &listing->entries, entry);
    listing->bytes += entry.bytes;
  }
}

static int oldest_first(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return (a->used_at > b->used_at) - (a->used_at < b->used_at);
}

static bool evict(Listing *listing, uint64_t bytes_to_keep, Error *error) {
  if (listing->bytes <= bytes_to_keep) return true;
  qsort(listing->entries.at, listing->entries.count, sizeof(Entry), oldest_first);
  for (const Entry *entry = listing->entries.at; listing->bytes > bytes_to_keep; entry++) {
    if (unlinkat(listing->folder, entry->name.text, 0) && errno != ENOENT)
      return error_set(error, ERROR_SYSTEM, "cannot remove an entry from the cache: %s", strerror(errno));
    listing->bytes -= entry->bytes;
  }
  return true;
}

// `*usage` is from before.
static bool shrink(const Cache *cache, uint64_t bytes_to_keep, CacheUsage *usage, Error *error) {
  *usage = (CacheUsage){0};
  if (!*cache->folder)
    return error_set(error, ERROR_NOT_FOUND, "there is no cache folder. Set HOME or XDG_CACHE_HOME to a full path");
  int folder = open_folder(cache, error);
  if (folder < 0) return error->kind == ERROR_NOT_FOUND;
  Listing listing = {.folder = folder, .names = fdopendir(folder)};
  if (!listing.names) {
    close(folder);
    return error_set(error, ERROR_NO_MEMORY, "out of memory");
  }
  bool listed = attempt(error, list_entries, &listing);
  *usage = (CacheUsage){listing.entries.count, listing.bytes};
  bool done = listed && evict(&listing, bytes_to_keep, error);
  arena_release(&listing.arena);
  closedir(listing.names);
  return done;
}

// There is no fsync: the seal exposes an entry that a crash has torn.
static void write_sealed(int folder, Digest key, const void *bytes, size_t size) {
  Name name = name_of(key), partial = name;
  snprintf(partial.text + KEY_DIGITS, NAME_BYTES - KEY_DIGITS, ".partial.%d.%" PRIx64, gettid(), host_nanoseconds());
  int file = openat(folder, partial.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  Seal seal = {key, digest_of(bytes, size)};
  ssize_t written = writev(file, (struct iovec[]){{(void *)bytes, size}, {&seal, sizeof seal}}, 2);
  if (close(file) || (size_t)written != size + sizeof seal || renameat(folder, partial.text, folder, name.text))
    unlinkat(folder, partial.text, 0);
}

void cache_write(const Cache *cache, Digest key, const void *bytes, size_t size) {
  if (!cache->enabled || bytes_on_disk(size + sizeof(Seal)) > cache->limit_bytes) return;
  make_folder(cache);
  int folder = open_if_enabled(cache);
  if (folder < 0) return;
  write_sealed(folder, key, bytes, size);
  close(folder);
  CacheUsage usage;
  Error ignored;
  shrink(cache, cache->limit_bytes, &usage, &ignored);
}

void cache_remove(const Cache *cache, Digest key) {
  int folder = open_if_enabled(cache);
  if (folder < 0) return;
  unlinkat(folder, name_of(key).text, 0);
  close(folder);
}

bool cache_measure(const Cache *cache, CacheUsage *usage, Error *error) {
  return shrink(cache, UINT64_MAX, usage, error);
}

bool cache_clear(const Cache *cache, CacheUsage *usage, Error *error) { return shrink(cache, 0, usage, error); }
