// Programs built from source, in the user's cache. The key is the command. The entry is the name and the digest of each
// file that the build read, then an empty name, and then the program.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/map.h"
#include "cc/cc.h"
#include "cc/job.h"
#include "device/build_id.h"

enum { FORMAT_VERSION = 1 };

typedef struct Request {
  Job job;
  const CcProgram *program;
  const Cache *cache;
  char *path;
  void *entry; // From malloc.
} Request;

static void mix(Digest *key, const char *text) {
  Digest chain[] = {*key, digest_of(text ? text : "", text ? strlen(text) : 0)};
  *key = digest_of(chain, sizeof chain);
}

static Digest key_of(Job *job, const Words *arguments) {
  static const char *const variables[] = {"HEDDLE_CLANG", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                          "LIBRARY_PATH"};
  Digest key = {0};
  char here[PATH_MAX];
  build_id_at(variables, &key);
  mix(&key, arena_format(&job->arena, "program %d %u %s", FORMAT_VERSION, job->default_architecture, job->folder));
  mix(&key, getcwd(here, sizeof here));
  for (size_t i = 0; i < COUNT_OF(variables); i++) mix(&key, getenv(variables[i]));
  VEC_EACH (word, arguments) mix(&key, word);
  return key;
}

static bool digest_file(Job *job, const char *path, Digest *digest) {
  Text text = file_try_read(job, path);
  if (text.at) *digest = digest_of(text.at, text.size);
  return text.at;
}

// Returns no program if a file has changed.
static Text look_up(Request *request, Digest key) {
  size_t size;
  char *at = request->entry = cache_read(request->cache, key, &size);
  if (!at) return (Text){0};
  const char *end = at + size;
  for (Digest now; *at; at += sizeof now) {
    if (!digest_file(&request->job, at, &now)) return (Text){0};
    at += strlen(at) + 1;
    if (memcmp(at, &now, sizeof now) != 0) return (Text){0};
  }
  return (Text){at + 1, end - at - 1};
}

// The compiler may have read a file before such a change, and the digest would be from after it.
static bool changed_since(const char *path, struct timespec start) {
  struct stat status;
  if (stat(path, &status) != 0) return true;
  struct timespec changed = status.st_ctim;
  return changed.tv_sec > start.tv_sec || (changed.tv_sec == start.tv_sec && changed.tv_nsec > start.tv_nsec);
}

static void store(Request *request, Digest key, Text program, struct timespec start) {
  Job *job = &request->job;
  size_t room = program.size + 1;
  VEC_EACH (file, &job->reads) room += strlen(file) + 1 + sizeof(Digest);
  char *entry = arena_allocate(&job->arena, room, 1), *at = entry;
  Map seen = {0};
  VEC_EACH (file, &job->reads) {
    void **slot = map_slot(&job->arena, &seen, file, strlen(file));
    if (*slot) continue;
    *slot = job;
    Digest digest;
    if (!digest_file(job, file, &digest) || changed_since(file, start)) return;
    at = mempcpy(stpcpy(at, file) + 1, &digest, sizeof digest);
  }
  at = mempcpy(at + 1, program.at, program.size);
  cache_write(request->cache, key, entry, at - entry);
}

static Text build(Request *request, const Words *arguments, Digest key) {
  Job *job = &request->job;
  struct timespec start;
  clock_gettime(CLOCK_REALTIME, &start);
  flags_read(job, arguments);
  if (job->output || job->dry_run || job->goal != (request->program->device_only ? GOAL_PTX : GOAL_LINK))
    fail(ERROR_MALFORMED, "the flags for %s choose what to make, or where. Use `heddle cc` for that",
         request->program->source);
  job->output = job_scratch_file(job, "program");
  job->tracks_reads = request->cache->enabled;
  job_build(job);
  Text program = file_read(job, job->output);
  if (job->tracks_reads) store(request, key, program, start);
  return program;
}

// A file in memory cannot be evicted by another process, needs no removing, and runs where the cache is noexec.
static void provide(void *argument) {
  Request *request = argument;
  Job *job = &request->job;
  const CcProgram *program = request->program;
  Words arguments = {0}, user_flags = words_split(job, program->user_flags ? program->user_flags : "", " \t\n");
  WORDS_ADD(job, &arguments, arena_format(&job->arena, strchr("-@", *program->source) ? "./%s" : "%s", program->source),
            program->device_only ? "-ptx" : "-link");
  words_add(job, &arguments, program->tool_flags);
  words_append(job, &arguments, &user_flags);
  Digest key = key_of(job, &arguments);
  Text built = look_up(request, key);
  if (!built.at) built = build(request, &arguments, key);
  int file = memfd_create(arena_format(&job->arena, "%.200s", base_name(program->source)), MFD_CLOEXEC);
  if (file < 0 || !descriptor_write(file, built))
    fail(ERROR_SYSTEM, "cannot hold the program built from %s: %s", program->source, strerror(errno));
  snprintf(request->path, PATH_MAX, "/proc/self/fd/%d", file);
}

bool cc_build_cached(const CcProgram *program, const Cache *cache, const char *folder, char path[PATH_MAX],
                     Error *error) {
  Request request = {{.folder = folder, .default_architecture = program->capability}, program, cache, .path = path};
  bool done = job_attempt(&request.job, provide, &request, error);
  free(request.entry);
  return done;
}
