// A lab's data, after one byte that chooses the file's extension and the call. What is read must survive being written
// and read again, and must pass when graded against its own file.
// LINKS: heddle-base m
// OPTIONS: -max_len=600
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "scratch.h"

// libwb ends the process on a refusal, and so frees nothing. It is compiled here with a list of what it holds, which
// also gives it the sanitisers that its archive lacks.
static void *held[64];

static void *replace_held(const void *before, void *after) {
  for (size_t i = 0; i < sizeof held / sizeof *held; i++)
    if (held[i] == before) return held[i] = after;
  FUZZ_REQUIRE(before && !after); // It came from vasprintf.
  return after;
}

static void *hold_again(void *memory, size_t size) {
  void *larger = malloc(size);
  FUZZ_REQUIRE(!memory); // Only a pipe's contents grow.
  return replace_held(NULL, larger);
}

static void let_go(void *memory) {
  replace_held(memory, NULL);
  free(memory);
}

#define calloc(count, size) replace_held(NULL, calloc(count, size))
#define realloc hold_again
#define free let_go
// NOLINTBEGIN(bugprone-suspicious-include)
#include "libs/wb/export.c"
#include "libs/wb/files.c"
#include "libs/wb/grade.c"
#include "libs/wb/image.c"
#include "libs/wb/import.c"
// NOLINTEND(bugprone-suspicious-include)

static jmp_buf refusal;
static bool may_refuse;

void wb_stop(const char *message) {
  if (!may_refuse || getenv("FUZZ_VERBOSE")) fprintf(stderr, "refused: %s\n", message);
  FUZZ_REQUIRE(may_refuse && strstr(message, scratch_folder()));
  free((void *)message);
  longjmp(refusal, 1);
}

// The rest of report.c and arguments.c, which a grade with an expected file and no announcement never reaches.
void wb_announce(const Verdict *verdict) { FUZZ_REQUIRE(!verdict); }
void wb_exit_later(int status) { FUZZ_REQUIRE(!status); }
char *wb_explain_absence(const wbArg_t *arguments, const char *stem) { return FUZZ_REQUIRE(!arguments && !stem), NULL; }

static bool is_finite(wb_table table) {
  for (size_t i = 0; i < (size_t)table.rows * table.columns; i++)
    if (!isfinite(wb_value_at(table, i))) return false;
  return true;
}

static void read_table(Path path, Path copy, wb_element element) {
  wb_table table = wb_read_table(path.text, element);
  may_refuse = false;
  if (table.rows && table.columns && is_finite(table)) {
    FUZZ_REQUIRE(wb_grade(&(wbArg_t){.expected = path.text, .output = copy.text}, table, false));
    FUZZ_REQUIRE(wb_grade(&(wbArg_t){.expected = copy.text}, table, false));
  }
  free((void *)table.values);
}

static void read_image(Path path, Path copy) {
  wbImage_t image = wb_import_image(path.text);
  may_refuse = false;
  FUZZ_REQUIRE(wb_grade_image(&(wbArg_t){.expected = path.text, .output = copy.text}, image, false));
  FUZZ_REQUIRE(wb_grade_image(&(wbArg_t){.expected = copy.text}, image, false));
  wb_delete_image(image);
}

static void read_as(uint8_t choice, const uint8_t *data, size_t size) {
  static const char *const names[] = {"a.raw", "a.raw", "a.csv", "a.csv", "a.tsv", "a.tsv", "a.ppm", "a.txt"};
  static const char *const copies[] = {"b.csv", "b.tsv", "b.raw", "b.tsv", "b.raw", "b.csv", "b.ppm", "b.txt"};
  size_t kind = choice % COUNT_OF(names);
  Path path = scratch_file(names[kind], data, size), copy = scratch_file(copies[kind], "", 0);
  unlink(copy.text);
  may_refuse = true;
  if (choice == 'F') wb_import_flag(path.text);
  else if (wb_format_of(path.text) == FORMAT_IMAGE) read_image(path, copy);
  else read_table(path, copy, wb_format_of(path.text) == FORMAT_TEXT ? wb_text : kind % 2 ? wb_int : wb_float);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size) return 0;
  if (setjmp(refusal)) {
    for (size_t i = 0; i < COUNT_OF(held); i++) free(held[i]);
    return 0;
  }
  read_as(*data, data + 1, size - 1);
  for (size_t i = 0; i < COUNT_OF(held); i++) FUZZ_REQUIRE(!held[i]);
  return 0;
}
