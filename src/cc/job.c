#include "cc/job.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"

// For a pipe or a device, which may never end.
enum { MOST_STREAMED_BYTES = 64 << 20 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void job_release(Job *job) {
  if (job->scratch) nftw(job->scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
  free(job->entry);
  arena_release(&job->arena);
}

bool job_attempt(Job *job, void (*work)(void *), void *argument, Error *error) {
  // A write that fails must return, and a compiler that has ended must be there to wait for.
  static const struct {
    int number;
    void (*handler)(int);
  } signals[] = {{SIGPIPE, SIG_IGN}, {SIGXFSZ, SIG_IGN}, {SIGCHLD, SIG_DFL}};
  struct sigaction actions[COUNT_OF(signals)];
  sigset_t interrupts, before;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupts, &before);
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i].number, &(struct sigaction){.sa_handler = signals[i].handler}, &actions[i]);
  bool done = attempt(error, work, argument);
  job_release(job);
  for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i].number, &actions[i], NULL);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return done;
}

const char *job_scratch_file(Job *job, const char *suffix) {
  if (!job->scratch) {
    const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/tmp";
    if (!(job->scratch = mkdtemp(arena_format(&job->arena, "%s/heddle-XXXXXX", parent))))
      fail(ERROR_SYSTEM, "cannot make a folder in %s: %s. Set TMPDIR to one that you can write to", parent,
           strerror(errno));
  }
  return arena_format(&job->arena, "%s/%u-%s", job->scratch, ++job->scratch_files, suffix);
}

void words_add(Job *job, Words *words, const char *const *more) {
  for (; more && *more; more++) VEC_PUSH(&job->arena, words, *more);
}

void words_append(Job *job, Words *words, const Words *more) {
  VEC_EACH (word, more) VEC_PUSH(&job->arena, words, word);
}

Words words_split(Job *job, const char *text, const char *separators) {
  Words words = {0};
  char *to = arena_allocate(&job->arena, strlen(text) + 1, 1);
  while (*(text += strspn(text, separators))) {
    VEC_PUSH(&job->arena, &words, to);
    for (char quote = 0; *text && (quote || !strchr(separators, *text)); text++) {
      if (*text == '\\' && text[1] && quote != '\'') *to++ = *++text;
      else if (quote && *text == quote) quote = 0;
      else if (!quote && strchr("\"'", *text)) quote = *text;
      else *to++ = *text;
    }
    to++;
  }
  return words;
}

Text text_printed(Job *job, void (*write)(FILE *out, void *argument), void *argument) {
  Text text = {0};
  FILE *out = open_memstream(&text.at, &text.size);
  if (!out) fail(ERROR_NO_MEMORY, "out of memory");
  write(out, argument);
  bool has_failed = ferror(out);
  char *written = fclose(out) || has_failed ? NULL : arena_copy(&job->arena, text.at, text.size);
  free(text.at);
  if (!written) fail(ERROR_NO_MEMORY, "out of memory");
  return (Text){written, text.size};
}

const char *next_line(const char *line) {
  const char *end = strchrnul(line, '\n');
  return end + (*end == '\n');
}

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *with_extension(Job *job, const char *path, const char *extension) {
  const char *dot = strrchr(base_name(path), '.');
  return arena_format(&job->arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

Text file_try_read(Job *job, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return (Text){0};
  // The system provides only the pages that are used.
  size_t most = S_ISREG(status.st_mode) ? status.st_size : MOST_STREAMED_BYTES;
  Text text = {arena_allocate(&job->arena, most + 1, 1), 0};
  FILE *file = fopen(path, "rbe");
  if (!file) return (Text){0};
  text.size = fread(text.at, 1, most, file);
  int problem = ferror(file) ? errno : text.size == most && !S_ISREG(status.st_mode) ? EFBIG : 0;
  fclose(file);
  errno = problem;
  return problem ? (Text){0} : text;
}

Text file_read(Job *job, const char *path) {
  Text text = file_try_read(job, path);
  if (!text.at) fail(ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  return text;
}

bool descriptor_write(int descriptor, Text text) {
  for (size_t done = 0; done < text.size;) {
    ssize_t written = write(descriptor, text.at + done, text.size - done);
    if (written < 0) return false;
    done += written;
  }
  return true;
}

static bool is_standard_output(const char *path) { return !path || !strcmp(path, "-"); }

bool file_try_write(const char *path, Text text) {
  int file =
      is_standard_output(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
  if (file < 0) return false;
  if (descriptor_write(file, text)) return close(file) == 0;
  int problem = errno;
  close(file);
  // make would take a part of an object for a finished one.
  struct stat status;
  if (!is_standard_output(path) && lstat(path, &status) == 0 && S_ISREG(status.st_mode)) unlink(path);
  errno = problem;
  return false;
}

void file_write(const char *path, Text text) {
  if (!file_try_write(path, text))
    fail(ERROR_SYSTEM, "cannot write %s: %s", is_standard_output(path) ? "to standard output" : path, strerror(errno));
}
