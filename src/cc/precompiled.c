// For a small source, nearly all of a pass goes on parsing the prelude. So the cache keeps that parsed.
#include "cc/job.h"

// A pair takes some tens of megabytes, and is not worth evicting the kernels for.
enum { LEAST_CACHE_BYTES = 128 << 20, USUAL_HEADER_BYTES = 32 << 20 };

static bool uses_cache(const Job *job) { return job->cache && job->cache->limit_bytes >= LEAST_CACHE_BYTES; }

void precompiled_add_action(Job *job, Words *command, const char *source, const char *path) {
  WORDS_ADD(job, command, "-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", source, "-o", path);
}

// clang would go by the headers' times. Their contents have been checked.
void precompiled_add_use(Job *job, Words *flags, const char *path) {
  WORDS_ADD(job, flags, "-Xclang", "-include-pch", "-Xclang", path, "-Xclang", "-fno-validate-pch");
}

static bool fetch(Job *job, const Words *flags, Precompiled *header) {
  *header = (Precompiled){job_scratch_file(job, "prelude.pch"), .slot = stored_slot(job, flags)};
  Text found = uses_cache(job) ? stored_find(job, header->slot) : (Text){0};
  return found.at && file_try_write(header->path, found);
}

static Precompiled start_making(Job *job, const Words *flags, Precompiled header) {
  Words command = {0};
  header.rule_file = job_scratch_file(job, "rule");
  words_append(job, &command, flags);
  precompiled_add_action(job, &command, "/dev/null", header.path);
  WORDS_ADD(job, &command, "-MD", "-MT", "rule", "-MF", header.rule_file);
  header.process = process_start(job, &command);
  return header;
}

Precompiled precompiled_start(Job *job, const Words *flags) {
  // A flag such as -D or -I may change what the prelude means, and so would need a pair of its own.
  if (!uses_cache(job) || job->common.count || job->forwarded.count || job->relocatable) return (Precompiled){0};
  Precompiled header;
  if (fetch(job, flags, &header)) return header;
  return cache_has_room(job->cache, USUAL_HEADER_BYTES) ? start_making(job, flags, header) : (Precompiled){0};
}

Precompiled precompiled_require(Job *job, const Words *flags) {
  Precompiled header;
  return fetch(job, flags, &header) ? header : start_making(job, flags, header);
}

Outcome precompiled_wait(Job *job, Precompiled header) {
  if (!header.rule_file) return (Outcome){true, {"", 0}, {"", 0}};
  Outcome outcome = process_finish(job, header.process, (Text){0});
  if (!outcome.succeeded || !uses_cache(job)) return outcome;
  Words listed = {0}, reads = {0};
  dependencies_read(job, header.rule_file, &listed);
  VEC_EACH (file, &listed)
    if (!has_prefix(file, "/dev/null")) WORDS_ADD(job, &reads, file);
  stored_keep(job, header.slot, &reads, file_read(job, header.path));
  words_append(job, &job->reads, &reads);
  return outcome;
}

// Without the header, the pass itself will say what is wrong.
void precompiled_finish(Job *job, Precompiled header, Words *flags) {
  if (header.path && precompiled_wait(job, header).succeeded) precompiled_add_use(job, flags, header.path);
}
