#include "device/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/vec.h"
#include "device/host.h"

enum { KEY_DIGITS = 32, NAME_BYTES = 80 };

// Far more than a write takes, or than the clocks of machines that share the folder differ by.
enum { GRACE_SECONDS = 600 };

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
  VEC(Entry) entries; // Whole or not.
  uint64_t whole_count, bytes;
  bool tidies; // Abandoned files are removed rather than listed.
} Listing;

static void list_entries(void *argument) {
  Listing *listing = argument;
  time_t now = time(NULL);
  for (const struct dirent *found; (found = readdir(listing->names));) {
    struct stat status;
    if (!is_entry_name(found->d_name) || fstatat(listing->folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
        S_ISDIR(status.st_mode))
      continue;
    // A time from a wrong clock would otherwise keep its file for ever.
    struct timespec used = status.st_mtim;
    if (used.tv_sec < 0 || used.tv_sec > now + GRACE_SECONDS) used = (struct timespec){0};
    bool is_whole = !found->d_name[KEY_DIGITS];
    if (listing->tidies && !is_whole && used.tv_sec < now - GRACE_SECONDS &&
        !unlinkat(listing->folder, found->d_name, 0))
      continue;
    Entry entry = {.bytes = bytes_on_disk(status.st_size),
                   .used_at = (uint64_t)used.tv_sec * 1000000000 + used.tv_nsec};
    memcpy(entry.name.text, found->d_name, strlen(found->d_name));
    VEC_PUSH(&listing->arena, &listing->entries, entry);
    listing->whole_count += is_whole;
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
  Listing listing = {.folder = folder, .names = fdopendir(folder), .tidies = bytes_to_keep != UINT64_MAX};
  if (!listing.names) {
    close(folder);
    return error_set(error, ERROR_NO_MEMORY, "out of memory");
  }
  bool listed = attempt(error, list_entries, &listing);
  *usage = (CacheUsage){listing.whole_count, listing.bytes};
  bool done = listed && evict(&listing, bytes_to_keep, error);
  arena_release(&listing.arena);
  closedir(listing.names);
  return done;
}

// A rename replaces anything but a folder.
static bool put_in_place(int folder, const char *partial, const char *name) {
  return !renameat(folder, partial, folder, name) ||
         (errno == EISDIR && !unlinkat(folder, name, AT_REMOVEDIR) && !renameat(folder, partial, folder, name));
}

// There is no fsync: the seal exposes an entry that a crash has torn.
static void write_sealed(int folder, Digest key, const void *bytes, size_t size) {
  Name name = name_of(key), partial = name;
  snprintf(partial.text + KEY_DIGITS, NAME_BYTES - KEY_DIGITS, ".partial.%d.%" PRIx64, gettid(), host_nanoseconds());
  int file = openat(folder, partial.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  Seal seal = {key, digest_of(bytes, size)};
  ssize_t written = writev(file, (struct iovec[]){{(void *)bytes, size}, {&seal, sizeof seal}}, 2);
  if (close(file) || (size_t)written != size + sizeof seal || !put_in_place(folder, partial.text, name.text))
    unlinkat(folder, partial.text, 0);
}

// Returns -1 if an entry of that size is not allowed. To pass the limit on a file's size would raise SIGXFSZ.
static int open_for_writing(const Cache *cache, size_t size) {
  struct rlimit files;
  if (!cache->enabled || bytes_on_disk(size + sizeof(Seal)) > cache->limit_bytes ||
      (!getrlimit(RLIMIT_FSIZE, &files) && size + sizeof(Seal) > files.rlim_cur))
    return -1;
  make_folder(cache);
  return open_if_enabled(cache);
}

bool cache_has_room(const Cache *cache, size_t size) {
  int folder = open_for_writing(cache, size);
  if (folder < 0) return false;
  struct statvfs disk;
  // Some file systems give no size at all.
  bool is_full = !fstatvfs(folder, &disk) && disk.f_blocks && (uint64_t)disk.f_bavail * disk.f_frsize < size;
  bool is_writable = !faccessat(folder, ".", W_OK, 0);
  close(folder);
  return is_writable && !is_full;
}

void cache_write(const Cache *cache, Digest key, const void *bytes, size_t size) {
  int folder = open_for_writing(cache, size);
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
