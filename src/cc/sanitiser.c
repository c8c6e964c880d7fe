#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "cc/job.h"

// clang's own, since gcc's may be too old for the kernel's layout of addresses. It keeps its libraries in a folder for
// the system, or in one for the target.
static const char *find_runtime(Job *job) {
  Words command = {0};
  WORDS_ADD(job, &command, clang_name(), "-print-resource-dir");
  char *folder = process_run(job, &command, (Text){0}).at;
  struct utsname host;
  if (job->dry_run || uname(&host) != 0) return NULL;
  folder[strcspn(folder, "\n")] = '\0';
  const char *const paths[] = {
      arena_format(&job->arena, "%s/lib/linux/libclang_rt.asan-%s.so", folder, host.machine),
      arena_format(&job->arena, "%s/lib/%s-pc-linux-gnu/libclang_rt.asan.so", folder, host.machine),
      arena_format(&job->arena, "%s/lib/%s-unknown-linux-gnu/libclang_rt.asan.so", folder, host.machine)};
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    if (!access(paths[i], R_OK)) return paths[i];
  return NULL;
}

static void add_to_link(Job *job, const char *word) { VEC_PUSH(&job->arena, &job->inputs, (Input){word, false}); }

void sanitiser_add(Job *job) {
  VEC_EACH (word, &job->forwarded)
    if (has_prefix(word, "-fsanitize=") && (strstr(word, "address") || strstr(word, "thread"))) return;
  const char *runtime = find_runtime(job);
  if (!runtime) {
    log_message("the host's buffers go unchecked, as %s lacks AddressSanitizer. Install libclang-rt-19-dev",
                clang_name());
    job->cache = NULL;
    return;
  }
  WORDS_ADD(job, &job->host, "-fsanitize=address", "-fsanitize-recover=address", "-fno-omit-frame-pointer");
  // It must come before the C++ library, to stand in for `new`.
  add_to_link(job, "-Wl,--push-state,--no-as-needed");
  add_to_link(job, runtime);
  add_to_link(job, "-Wl,--pop-state");
  add_to_link(job, arena_format(&job->arena, "-Wl,-rpath,%.*s", (int)(base_name(runtime) - runtime), runtime));
  static const char *const sizes[] = {"1", "2", "4", "8", "16", "_n"};
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    add_to_link(job, arena_format(&job->arena,
                                  "-Wl,--wrap=__asan_report_load%s_noabort,--wrap=__asan_report_store%s_noabort",
                                  sizes[i], sizes[i]));
}
