// What was built, in the user's cache. An entry is the name and the digest of each file that the build read, then an
// empty name, and then the product.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/map.h"
#include "cc/job.h"
#include "device/build_id.h"
#include "inject/program.h"

enum { FORMAT_VERSION = 1 };

static void mix(Digest *key, const char *text) { *key = digest_chain(*key, text ? text : "", text ? strlen(text) : 0); }

Slot stored_slot(Job *job, const Words *command) {
  static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
  Slot slot = {0};
  clock_gettime(CLOCK_REALTIME, &slot.start);
  build_id_at(variables, &slot.key);
  char path[PATH_MAX];
  struct stat clang = {0};
  if (program_find(clang_name(), path)) stat(path, &clang);
  mix(&slot.key, arena_format(&job->arena, "built %d %s %s %lld %lld", FORMAT_VERSION, job->folder, clang_name(),
                              (long long)clang.st_size, (long long)clang.st_mtime));
  for (size_t i = 0; i < COUNT_OF(variables); i++) mix(&slot.key, getenv(variables[i]));
  VEC_EACH (word, command) mix(&slot.key, word);
  return slot;
}

// What a pipe or a device gave once says nothing of what it will give. A precompiled header's source is /dev/null.
static bool digest_file(Job *job, const char *path, Digest *digest) {
  Text text = file_is_regular(path) || !strcmp(path, "/dev/null") ? file_try_read(job, path) : (Text){0};
  if (text.at) *digest = digest_of(text.at, text.size);
  return text.at;
}

Text stored_parse(Job *job, Text entry, Words *files) {
  for (size_t done = 0, length; done < entry.size; done += length + 1 + sizeof(Digest)) {
    length = strnlen(entry.at + done, entry.size - done);
    if (!length) return (Text){entry.at + done + 1, entry.size - done - 1};
    WORDS_ADD(job, files, entry.at + done);
  }
  return (Text){0};
}

Text stored_find(Job *job, Slot slot) {
  size_t size = 0;
  free(job->entry);
  if (!(job->entry = cache_read(job->cache, slot.key, &size))) return (Text){0};
  Words files = {0};
  Text product = stored_parse(job, (Text){job->entry, size}, &files);
  if (!product.size) return (Text){0};
  VEC_EACH (file, &files) {
    Digest now;
    if (!digest_file(job, file, &now) || memcmp(file + strlen(file) + 1, &now, sizeof now) != 0) return (Text){0};
  }
  VEC_EACH (file, &files) WORDS_ADD(job, &job->reads, arena_format(&job->arena, "%s", file));
  return product;
}

// The compiler may have read a file before such a change, and the digest would be from after it.
static bool changed_since(const char *path, struct timespec start) {
  struct stat status;
  if (stat(path, &status) != 0) return true;
  struct timespec changed = status.st_ctim;
  return changed.tv_sec > start.tv_sec || (changed.tv_sec == start.tv_sec && changed.tv_nsec > start.tv_nsec);
}

void stored_keep(Job *job, Slot slot, const Words *reads, Text product) {
  size_t room = product.size + 1;
  VEC_EACH (file, reads) room += strlen(file) + 1 + sizeof(Digest);
  char *entry = arena_allocate(&job->arena, room, 1), *at = entry;
  Map seen = {0};
  VEC_EACH (file, reads) {
    void **mark = map_slot(&job->arena, &seen, file, strlen(file));
    if (*mark) continue;
    *mark = job;
    Digest digest;
    if (!digest_file(job, file, &digest) || changed_since(file, slot.start)) return;
    at = mempcpy(stpcpy(at, file) + 1, &digest, sizeof digest);
  }
  at = mempcpy(at + 1, product.at, product.size);
  cache_write(job->cache, slot.key, entry, at - entry);
}
