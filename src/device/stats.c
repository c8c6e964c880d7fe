#include "device/stats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/map.h"
#include "base/names.h"
#include "base/vec.h"
#include "device/device.h"

enum { SHOWN_SLOW_PATHS = 10, REPORT_STACK_BYTES = 8 << 20 };

struct Stats {
  JitSpecialisation specialisation;
  _Atomic uint64_t launches, nanoseconds, interpreted_blocks, compiled_blocks;
  const char *form;
  uint64_t compile_nanoseconds;
  SlowPath *slow_paths;
  uint32_t slow_path_count;
  uint64_t *counts; // A row for each worker, in cache lines of its own.
};

typedef struct KernelStats {
  const char *name;
  VEC(Stats *) variants;
  uint64_t nanoseconds; // Summed for the report.
} KernelStats;

static struct {
  pthread_mutex_t lock;
  Arena arena;
  Map by_name;
  VEC(KernelStats *) kernels;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool attempt_locked(void (*work)(void *), void *argument) {
  Error ignored;
  pthread_mutex_lock(&all.lock);
  bool done = attempt(&ignored, work, argument);
  pthread_mutex_unlock(&all.lock);
  return done;
}

static const char *keep(const char *text) { return arena_copy(&all.arena, text, strlen(text)); }

typedef struct Creation {
  const char *name;
  JitSpecialisation specialisation;
  Stats *stats;
} Creation;

static void create(void *argument) {
  Creation *creation = argument;
  void **slot = map_slot(&all.arena, &all.by_name, creation->name, strlen(creation->name));
  KernelStats *kernel = *slot;
  if (!kernel) {
    kernel = NEW(&all.arena, KernelStats);
    kernel->name = keep(creation->name);
    VEC_PUSH(&all.arena, &all.kernels, kernel);
    *slot = kernel;
  }
  creation->stats = NEW(&all.arena, Stats);
  creation->stats->specialisation = creation->specialisation;
  VEC_PUSH(&all.arena, &kernel->variants, creation->stats);
}

Stats *stats_create(const char *kernel, JitSpecialisation specialisation) {
  Creation creation = {.name = kernel, .specialisation = specialisation};
  return attempt_locked(create, &creation) ? creation.stats : NULL;
}

static size_t row_length(uint32_t slow_paths) { return align_up(slow_paths, CACHE_LINE_BYTES / sizeof(uint64_t)); }

typedef struct NewCode {
  Stats *stats;
  const Program *program;
  uint64_t compile_nanoseconds;
} NewCode;

static void copy_code(void *argument) {
  const NewCode *code = argument;
  Stats *stats = code->stats;
  uint32_t count = code->program->slow_path_count;
  stats->slow_paths = NEW_ARRAY(&all.arena, SlowPath, count);
  for (uint32_t i = 0; i < count; i++) {
    SlowPath path = code->program->slow_paths[i];
    stats->slow_paths[i] = (SlowPath){keep(path.what), keep(path.file), path.line, path.ptx_line};
  }
  uint64_t *counts = NEW_ARRAY(&all.arena, uint64_t, row_length(count) * (device.settings.threads + 1));
  stats->counts = (uint64_t *)align_up((uintptr_t)counts, CACHE_LINE_BYTES);
  stats->form = keep(code->program->form);
  stats->slow_path_count = count;
  stats->compile_nanoseconds = code->compile_nanoseconds;
}

bool stats_set_code(Stats *stats, const Program *program, uint64_t compile_nanoseconds) {
  return attempt_locked(copy_code, &(NewCode){stats, program, compile_nanoseconds});
}

uint64_t *stats_counts(const Stats *stats, const Program *program, uint32_t worker) {
  return program->slow_path_count ? stats->counts + worker * row_length(program->slow_path_count) : NULL;
}

void stats_add_blocks(Stats *stats, const Program *program, uint64_t blocks) {
  if (program->form) stats->compiled_blocks += blocks;
  else stats->interpreted_blocks += blocks;
}

void stats_add_launch(Stats *stats, uint64_t nanoseconds) {
  stats->launches++;
  stats->nanoseconds += nanoseconds;
}

static const char *format_time(uint64_t nanoseconds) {
  double time = (double)nanoseconds;
  if (time < 1e6) return arena_format(&all.arena, "%.1f us", time / 1e3);
  return time < 1e9 ? arena_format(&all.arena, "%.1f ms", time / 1e6) : arena_format(&all.arena, "%.2f s", time / 1e9);
}

static const char *format_block(const uint32_t size[3]) {
  if (!size[0]) return size[1] ? "any 1-D" : "any";
  if (size[2] > 1) return arena_format(&all.arena, "%ux%ux%u", size[0], size[1], size[2]);
  return size[1] > 1 ? arena_format(&all.arena, "%ux%u", size[0], size[1]) : arena_format(&all.arena, "%u", size[0]);
}

static void print_row(FILE *out, const char *const cells[6]) {
  fprintf(out, "  %-10s %9s %10s %7s %9s  %s\n", cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]);
}

static const char *format_share(uint64_t part, uint64_t rest) {
  return arena_format(&all.arena, "%.1f%%", part ? 100 * (double)part / (double)(part + rest) : 0);
}

static void print_variant(FILE *out, const Stats *stats) {
  uint64_t interpreted = stats->interpreted_blocks, compiled = stats->compiled_blocks;
  const char *block = format_block(stats->specialisation.block_size), *time = format_time(stats->nanoseconds);
  const char *launches = arena_format(&all.arena, "%" PRIu64, (uint64_t)stats->launches);
  if (stats->form) {
    const char *compile_time = stats->compile_nanoseconds ? format_time(stats->compile_nanoseconds) : "cached";
    print_row(out, (const char *[]){block, launches, time, format_share(compiled, interpreted), compile_time,
                                    arena_format(&all.arena, "jit: %s", stats->form)});
    block = launches = time = "";
  }
  if (interpreted || !stats->form)
    print_row(out, (const char *[]){block, launches, time, format_share(interpreted, compiled), "", "interp"});
}

// One kind of slow path at one line, however many copies of it the compilers made.
typedef struct Finding {
  const char *text;
  uint64_t count;
} Finding;

static int most_taken_first(const void *left, const void *right) {
  const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
  return a->count == b->count ? strcmp(a->text, b->text) : a->count < b->count ? 1 : -1;
}

static const char *describe(const SlowPath *path) {
  if (*path->file) return arena_format(&all.arena, "%s at %s:%u", path->what, path->file, path->line);
  return path->ptx_line ? arena_format(&all.arena, "%s at PTX line %u", path->what, path->ptx_line) : path->what;
}

static void print_slow_paths(FILE *out, const KernelStats *kernel) {
  Map by_text = {0};
  VEC(Finding *) findings = {0};
  VEC_EACH (stats, &kernel->variants) {
    for (uint32_t i = 0; i < stats->slow_path_count; i++) {
      uint64_t count = 0;
      for (uint32_t worker = 0; worker < device.settings.threads; worker++)
        count += stats->counts[worker * row_length(stats->slow_path_count) + i];
      if (!count) continue;
      const char *text = describe(&stats->slow_paths[i]);
      void **slot = map_slot(&all.arena, &by_text, text, strlen(text));
      if (!*slot) VEC_PUSH(&all.arena, &findings, *slot = NEW(&all.arena, Finding));
      Finding *finding = *slot;
      *finding = (Finding){text, finding->count + count};
    }
  }
  if (!findings.count) return;
  qsort(findings.at, findings.count, sizeof(Finding *), most_taken_first);
  for (uint32_t i = 0; i < findings.count && i < SHOWN_SLOW_PATHS; i++)
    fprintf(out, "  %-5s %14" PRIu64 "  %s\n", i ? "" : "slow", findings.at[i]->count, findings.at[i]->text);
  if (findings.count > SHOWN_SLOW_PATHS) fprintf(out, "%24sand %u more\n", "", findings.count - SHOWN_SLOW_PATHS);
}

static int longest_first(const void *left, const void *right) {
  const KernelStats *a = *(KernelStats *const *)left, *b = *(KernelStats *const *)right;
  return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

static void print_kernels(void *out) {
  uint64_t nanoseconds = 0;
  VEC_EACH (kernel, &all.kernels) {
    VEC_EACH (stats, &kernel->variants) kernel->nanoseconds += stats->nanoseconds;
    nanoseconds += kernel->nanoseconds;
  }
  fprintf(out, "heddle: %s spent %s in kernels\n", program_invocation_short_name, format_time(nanoseconds));
  if (!all.kernels.count) return;
  qsort(all.kernels.at, all.kernels.count, sizeof(KernelStats *), longest_first);
  fputc('\n', out);
  print_row(out, (const char *[]){"block size", "launches", "time", "blocks", "compile", "engine"});
  VEC_EACH (kernel, &all.kernels) {
    fprintf(out, "%s\n", readable_name(kernel->name).text);
    VEC_EACH (stats, &kernel->variants) print_variant(out, stats);
    print_slow_paths(out, kernel);
  }
}

// The table is written in one piece, since several processes may share the stream.
static void *report(void *unused) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  bool printed = out && attempt_locked(print_kernels, out);
  if (out && !fclose(out) && printed) fwrite(text, 1, size, stderr);
  else log_message("there is no memory left to show statistics");
  free(text);
  return unused;
}

void stats_report(void) {
  fflush(stdout);
  if (!host_call_on_stack(REPORT_STACK_BYTES, report, NULL)) log_message("cannot start a thread to show statistics");
}
