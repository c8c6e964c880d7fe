#include "tools/check/findings/text.h"
#include "base/names.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAB_COLUMNS = 4, MOST_BEFORE_CARET = 100, MOST_COLUMNS = 160, MOST_NAME_BYTES = 120, MOST_HOST_FRAMES = 4 };

#define BOLD "1"
#define RED "1;31"
#define GREEN "1;32"
#define CYAN "1;36"
#define PLAIN "0"
#define INDENT "        "

typedef struct Page {
  FILE *out;
  bool coloured;
} Page;

static void paint(Page page, const char *colour) {
  if (page.coloured) fprintf(page.out, "\033[%sm", colour);
}

// wcwidth would depend on the program's locale.
static unsigned columns_of(uint32_t point) {
  if ((point >= 0x300 && point < 0x370) || point == 0xfeff) return 0;
  bool is_wide = (point >= 0x2e80 && point < 0xd7a4) || (point >= 0xff01 && point <= 0xff60) || point >= 0x1f300;
  return is_wide ? 2 : 1;
}

// Writes the next character harmlessly, and returns its width.
static unsigned put_character(Page page, const char **text, unsigned column) {
  uint32_t point;
  const char *start = *text;
  size_t length = text_decode(start, &point);
  *text += length ? length : 1;
  if (*start == '\t') return fprintf(page.out, "%*s", (int)(TAB_COLUMNS - column % TAB_COLUMNS), "");
  if (!length || text_is_control(point)) return fprintf(page.out, "?");
  fwrite(start, 1, length, page.out);
  return columns_of(point);
}

static void put_up_to(Page page, const char *text, size_t most) {
  const char *start = text;
  while (text && *text && (size_t)(text - start) < most) put_character(page, &text, 0);
  if (text && *text) fputs("...", page.out);
}

static void put(Page page, const char *text) { put_up_to(page, text, SIZE_MAX); }

static void put_file_and_line(Page page, const json_t *place) {
  put(page, path_from_here(name_of_file(json_text_at(place, "file"))));
  fprintf(page.out, ":%lld", json_number_at(place, "line"));
}

static void put_source(Page page, const json_t *place) {
  const char *line = json_text_at(place, "source");
  if (!line) return;
  size_t column = json_number_at(place, "column");
  const char *target = line + (column && column <= strlen(line) ? column - 1 : strspn(line, " \t")), *at = line;
  int margin = fprintf(page.out, "%5lld ", json_number_at(place, "line"));
  fputs("| ", page.out);
  unsigned width = 0, caret = 0;
  if (target - line > MOST_BEFORE_CARET) {
    for (at = target - MOST_BEFORE_CARET / 2; (*at & 0xc0) == 0x80;) at++;
    width = fprintf(page.out, "...");
  }
  while (*at && (at <= target || width < MOST_COLUMNS)) {
    if (at <= target) caret = width;
    width += put_character(page, &at, width);
  }
  fprintf(page.out, "%s\n%*s| %*s", *at ? "..." : "", margin, "", (int)caret, "");
  paint(page, GREEN);
  fputc('^', page.out);
  paint(page, PLAIN);
  fputc('\n', page.out);
}

static void put_headline(Page page, const json_t *place, const char *label, const char *colour) {
  const char *kind = json_text_at(place, "kind");
  paint(page, BOLD);
  if (json_text_at(place, "file")) {
    put_file_and_line(page, place);
    if (json_number_at(place, "column")) fprintf(page.out, ":%lld", json_number_at(place, "column"));
    fputs(": ", page.out);
  } else if (json_number_at(place, "ptx_line")) {
    fprintf(page.out, "PTX line %lld: ", json_number_at(place, "ptx_line"));
  } else {
    fputs(kind ? "heddle: " : "  ", page.out);
  }
  paint(page, colour);
  fprintf(page.out, "%s: ", label);
  if (kind) put(page, kind), fputs(": ", page.out);
  paint(page, PLAIN);
  if (kind) paint(page, BOLD);
  put(page, json_text_at(place, "message"));
  paint(page, PLAIN);
  fputc('\n', page.out);
  put_source(page, place);
}

static void put_index(Page page, const char *name, const json_t *index) {
  long long x = json_integer_value(json_array_get(index, 0)), y = json_integer_value(json_array_get(index, 1)),
            z = json_integer_value(json_array_get(index, 2));
  if (z) fprintf(page.out, "%s (%lld,%lld,%lld)", name, x, y, z);
  else if (y) fprintf(page.out, "%s (%lld,%lld)", name, x, y);
  else fprintf(page.out, "%s %lld", name, x);
}

static void put_frame(Page page, const char *lead, const json_t *frame) {
  const char *function = json_text_at(frame, "function"), *file = json_text_at(frame, "file");
  if (!function && !file) return;
  fprintf(page.out, INDENT "%s ", lead);
  put_up_to(page, function, MOST_NAME_BYTES);
  if (function && file) fputs(" at ", page.out);
  if (file) put_file_and_line(page, frame);
  fputc('\n', page.out);
}

static bool is_library(const json_t *frame) { return json_is_true(json_object_get(frame, "library")); }

static bool are_on_one_line(const json_t *a, const json_t *b) {
  return json_equal(json_object_get(a, "file"), json_object_get(b, "file")) &&
         json_number_at(a, "line") == json_number_at(b, "line");
}

// Of a run of frames in CUDA's headers, only the one that the user called is worth a line.
static void put_device_stack(Page page, const json_t *stack) {
  size_t count = json_array_size(stack), shown = 0;
  for (size_t i = 0; count > 1 && i < count; i++) {
    const json_t *frame = json_array_get(stack, i);
    if (!is_library(frame) || !is_library(json_array_get(stack, i + 1)))
      put_frame(page, shown++ ? "called from" : "in", frame);
  }
}

static void put_kernel(Page page, const json_t *place) {
  fputs(INDENT "in kernel ", page.out);
  put_up_to(page, json_text_at(place, "kernel"), MOST_NAME_BYTES);
  if (json_object_get(place, "thread")) {
    put_index(page, ", thread", json_object_get(place, "thread"));
    put_index(page, " of block", json_object_get(place, "block"));
  }
  if (json_number_at(place, "stream")) fprintf(page.out, ", on stream %lld", json_number_at(place, "stream"));
  if (json_number_at(place, "ptx_line") && json_text_at(place, "file"))
    fprintf(page.out, ", at PTX line %lld", json_number_at(place, "ptx_line"));
  fputc('\n', page.out);
}

// What a note would only repeat of its `finding` is left out.
static void put_context(Page page, const json_t *place, const json_t *finding) {
  const json_t *host = json_object_get(place, "host_stack");
  bool in_kernel = json_text_at(place, "kernel");
  put_device_stack(page, json_object_get(place, "stack"));
  if (json_object_get(place, "thread") || (in_kernel && finding)) put_kernel(page, place);
  if (finding && json_equal(host, json_object_get(finding, "host_stack"))) return;
  for (size_t i = 0; i < json_array_size(host) && i < MOST_HOST_FRAMES; i++) {
    const json_t *frame = json_array_get(host, i);
    if (!i && json_text_at(frame, "file") && are_on_one_line(frame, place)) continue;
    put_frame(page, i ? "called from" : in_kernel ? "launched by" : "in", frame);
  }
}

static void put_aside(Page page, const char *label, const char *colour, const char *text) {
  paint(page, colour);
  fprintf(page.out, "  %s: ", label);
  paint(page, PLAIN);
  put(page, text);
  fputc('\n', page.out);
}

static void put_finding(Page page, const json_t *finding) {
  put_headline(page, finding, "error", RED);
  put_context(page, finding, NULL);
  if (json_number_at(finding, "count") > 1)
    fprintf(page.out, INDENT "it happened %lld times, and this is the first\n", json_number_at(finding, "count"));
  const json_t *notes = json_object_get(finding, "notes");
  for (size_t i = 0; i < json_array_size(notes); i++) {
    put_headline(page, json_array_get(notes, i), "note", CYAN);
    put_context(page, json_array_get(notes, i), finding);
  }
  if (json_number_at(finding, "ptx_line"))
    put_aside(page, "note", CYAN,
              "build with -lineinfo to see the kernel's source lines; `heddle dump --ptx` shows the PTX");
  else if (!json_text_at(finding, "file"))
    put_aside(page, "note", CYAN, "build with -g to see the host's source lines");
  if (json_text_at(finding, "help")) put_aside(page, "help", GREEN, json_text_at(finding, "help"));
  fputc('\n', page.out);
}

// The program's own `stderr` is not used, as the thread that has its lock may be waiting for this one.
void finding_print(const json_t *finding) {
  char *text;
  size_t size;
  Page page = {open_memstream(&text, &size), text_is_coloured()};
  if (!page.out) return;
  put_finding(page, finding);
  fclose(page.out);
  for (size_t done = 0; done < size;) {
    ssize_t written = write(STDERR_FILENO, text + done, size - done);
    if (written < 0 && errno != EINTR) break;
    if (written > 0) done += written;
  }
  free(text);
}
