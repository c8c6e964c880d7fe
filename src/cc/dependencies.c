// Make rules. The passes may read different headers, so their rules are merged.
#include <string.h>

#include "base/map.h"
#include "cc/job.h"

void dependencies_read(Job *job, const char *rule_file, Words *files) {
  const char *from = strchr(file_read(job, rule_file).at, ':');
  if (!from) fail(ERROR_SYSTEM, "the compiler wrote no list of headers");
  char *to = arena_allocate(&job->arena, strlen(from++), 1), *name = to;
  for (;; from++) {
    if (has_prefix(from, "\\ ") || has_prefix(from, "\\#") || has_prefix(from, "$$")) {
      *to++ = *++from;
    } else if (*from && !strchr(" \n", *from) && !has_prefix(from, "\\\n")) {
      *to++ = *from;
    } else {
      if (*name) WORDS_ADD(job, files, name);
      if (!*from) return;
      name = ++to;
    }
  }
}

static const char *escaped(Job *job, const char *name) {
  char *result = arena_allocate(&job->arena, strlen(name) + 1, 2);
  for (char *to = result; *name; *to++ = *name++)
    if (strchr(" #$", *name)) *to++ = *name == '$' ? '$' : '\\';
  return result;
}

void dependencies_write(Job *job, const char *path, const char *target, const Words *files) {
  Words parts = {0}, phony = {0};
  Map seen = {0};
  WORDS_ADD(job, &parts, job->dependency_target ? job->dependency_target : escaped(job, target), " :");
  VEC_EACH (file, files) {
    void **slot = map_slot(&job->arena, &seen, file, strlen(file));
    if (*slot) continue;
    *slot = job;
    WORDS_ADD(job, &parts, file_index ? " \\\n    " : " ", escaped(job, file));
    if (file_index && job->phony_targets) WORDS_ADD(job, &phony, "\n", escaped(job, file), ":\n");
  }
  WORDS_ADD(job, &parts, "\n");
  words_append(job, &parts, &phony);
  Text rule = {0};
  VEC_EACH (part, &parts) rule.size += strlen(part);
  char *end = rule.at = arena_allocate(&job->arena, rule.size + 1, 1);
  VEC_EACH (part, &parts) end = stpcpy(end, part);
  file_write(path, rule);
}
