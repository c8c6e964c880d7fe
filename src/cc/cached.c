// Programs that are built from source in order to be run or inspected at once.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cc/cc.h"
#include "cc/job.h"

typedef struct Request {
  Job job;
  const CcProgram *program;
  char *path;
} Request;

static Text build(Request *request, const Words *arguments) {
  Job *job = &request->job;
  char here[PATH_MAX];
  Words command = {0};
  WORDS_ADD(job, &command,
            arena_format(&job->arena, "%u %s", job->default_architecture, getcwd(here, sizeof here) ? here : ""));
  words_append(job, &command, arguments);
  Slot slot = stored_slot(job, &command);
  Text program = job->cache ? stored_find(job, slot) : (Text){0};
  if (program.at) return program;

  flags_read(job, arguments);
  if (job->output || job->dry_run || job->goal != (request->program->device_only ? GOAL_PTX : GOAL_LINK))
    fail(ERROR_MALFORMED, "the flags for %s choose what to make, or where. Use `heddle cc` for that",
         request->program->source);
  job->output = job_scratch_file(job, "program");
  job_build(job);
  program = file_read(job, job->output);
  if (job->cache) stored_keep(job, slot, &job->reads, program);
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
  Text built = build(request, &arguments);
  int file = descriptor_above_streams(
      memfd_create(arena_format(&job->arena, "%.200s", base_name(program->source)), MFD_CLOEXEC));
  if (file < 0 || !descriptor_write(file, built))
    fail(ERROR_SYSTEM, "cannot hold the program built from %s: %s", program->source, strerror(errno));
  snprintf(request->path, PATH_MAX, "/proc/self/fd/%d", file);
}

bool cc_build_cached(const CcProgram *program, const Cache *cache, const char *folder, char path[PATH_MAX],
                     Error *error) {
  Request request = {.job = {.folder = folder, .default_architecture = program->capability}, .program = program};
  request.job.cache = cache->enabled ? cache : NULL;
  request.path = path;
  return job_attempt(&request.job, provide, &request, error);
}
