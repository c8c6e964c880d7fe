#include "cli/report_file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/files.h"
#include "base/log.h"
#include "cc/cc.h"

static bool are_one(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// In `--json solver.py data`, where the report's name was forgotten, the next word must not be lost.
static bool is_source(const char *path) {
  static const char *const endings[] = {".c", ".cc", ".cpp", ".cuh", ".cxx", ".h", ".hpp", ".ptx", ".py", ".sh"};
  const char *ending = strrchr(path, '.');
  for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
    if (!strcmp(ending, endings[i])) return true;
  return cc_is_source(path);
}

static bool is_program(const char *path) {
  char start[SELFMAG] = {0};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool is_read = read(file, start, sizeof start) > 0;
  close(file);
  return is_read && (!memcmp(start, ELFMAG, SELFMAG) || !memcmp(start, "#!", 2));
}

void report_file_open(const Command *command, ReportFile *file, const char *const *inputs) {
  if (!file->path) return;
  if (is_source(file->path))
    command_misused(command, "the report would be written to %s, which is a source's name. Give it another",
                    file->path);
  struct stat status, other;
  bool exists = !stat(file->path, &status);
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    if (!exists || fstat(stream, &other) || !are_one(&status, &other)) continue;
    *file = (ReportFile){file->path, stream, true};
    return;
  }
  for (; exists && S_ISREG(status.st_mode) && *inputs; inputs++)
    if (!stat(*inputs, &other) && are_one(&status, &other))
      command_misused(command, "the report would overwrite %s. Give it another name", *inputs);
  if (exists && S_ISREG(status.st_mode) && is_program(file->path))
    command_misused(command, "the report would overwrite the program %s. Give it another name", file->path);
  file->is_stream = exists && !S_ISREG(status.st_mode);
  // It must not take the place of a standard stream that is closed, or messages would go into it.
  file->descriptor = descriptor_above_streams(open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file->descriptor < 0) command_misused(command, "cannot write %s: %s", file->path, strerror(errno));
}

bool report_file_render(const ReportFile *file, Renderer *render, const json_t *report) {
  if (!file->path) return true;
  int copy = file->is_stream || !ftruncate(file->descriptor, 0) ? dup(file->descriptor) : -1;
  FILE *out = copy < 0 ? NULL : fdopen(copy, "w");
  if (copy >= 0 && !out) close(copy);
  bool written = out && render(report, out) && !ferror(out);
  if (out && fclose(out)) written = false;
  if (!written) log_message("cannot write %s: %s", file->path, strerror(errno));
  return written;
}

bool render_json(const json_t *report, FILE *out) {
  return !json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) && fputc('\n', out) != EOF;
}

bool report_file_write(const ReportFile *file, json_t *report) {
  bool written = report_file_render(file, render_json, report);
  json_decref(report);
  return written;
}
