// For a small source, nearly all of a pass goes on parsing the prelude. So the cache keeps that parsed.
#include "cc/job.h"

// A pair takes some tens of megabytes, and is not worth evicting the kernels for.
enum { LEAST_CACHE_BYTES = 128 << 20 };

// A flag such as -D or -I may change what the prelude means, and so would need a pair of its own.
static bool is_worthwhile(const Job *job) {
  return job->cache && job->cache->limit_bytes >= LEAST_CACHE_BYTES && !job->common.count && !job->forwarded.count &&
         !job->relocatable;
}

Precompiled precompiled_start(Job *job, const Words *flags) {
  if (!is_worthwhile(job)) return (Precompiled){0};
  Precompiled header = {job_scratch_file(job, "prelude.pch"), .slot = stored_slot(job, flags)};
  Text found = stored_find(job, header.slot);
  if (found.at) {
    file_write(header.path, found);
    return header;
  }
  Words command = {0};
  header.rule_file = job_scratch_file(job, "rule");
  words_append(job, &command, flags);
  WORDS_ADD(job, &command, "-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "/dev/null", "-o", header.path,
            "-MD", "-MT", "rule", "-MF", header.rule_file);
  header.process = process_start(job, &command);
  return header;
}

void precompiled_finish(Job *job, Precompiled header, Words *flags) {
  if (!header.path) return;
  if (header.rule_file) {
    // Without it, the pass itself will say what is wrong.
    if (!process_finish(job, header.process, (Text){0}).succeeded) return;
    Words listed = {0}, reads = {0};
    dependencies_read(job, header.rule_file, &listed);
    VEC_EACH (file, &listed)
      if (!has_prefix(file, "/dev/null")) WORDS_ADD(job, &reads, file);
    stored_keep(job, header.slot, &reads, file_read(job, header.path));
    words_append(job, &job->reads, &reads);
  }
  // clang would go by the headers' times. Their contents have been checked.
  WORDS_ADD(job, flags, "-Xclang", "-include-pch", "-Xclang", header.path, "-Xclang", "-fno-validate-pch");
}
