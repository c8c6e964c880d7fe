#include "ptx/source.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/names.h"

// How much of a long line is shown on each side of the caret.
enum { CONTEXT = 70, SHOWN_NAME_BYTES = 200 };
enum { STRETCH_BYTES = 4096 };

static uint32_t count_lines(const char *at, const char *end) {
  uint32_t count = 0;
  for (; (at = memchr(at, '\n', (size_t)(end - at))); at++) count++;
  return count;
}

PtxSource ptx_source_copy(Arena *arena, const char *origin, const char *text, size_t size) {
  const char *kept = arena_copy(arena, text, size);
  uint32_t *lines = NEW_ARRAY(arena, uint32_t, size / STRETCH_BYTES + 1);
  for (size_t i = 1; i <= size / STRETCH_BYTES; i++)
    lines[i] = lines[i - 1] + count_lines(kept + (i - 1) * STRETCH_BYTES, kept + i * STRETCH_BYTES);
  return (PtxSource){origin, kept, kept + size, lines, NULL};
}

int text_find(Text text, const char *words) {
  for (int position = 0; *words; position++) {
    size_t size = strcspn(words, " ");
    if (size == text.size && !memcmp(words, text.at, size)) return position;
    words += size + (words[size] == ' ');
  }
  return -1;
}

const char *text_demangle(Arena *arena, Text name) {
  return arena_format(arena, "%.*s", SHOWN_NAME_BYTES, readable_name(arena_copy(arena, name.at, name.size)).text);
}

static bool holds(const PtxSource *source, const char *at) {
  return (uintptr_t)at - (uintptr_t)source->text <= (uintptr_t)(source->end - source->text);
}

PtxLine ptx_line_at(const PtxSource *source, const char *at) {
  while (source->next && !holds(source, at)) source = source->next;
  if (!holds(source, at)) return (PtxLine){source, 0};
  size_t stretch = (size_t)(at - source->text) / STRETCH_BYTES;
  return (PtxLine){source, 1 + source->lines_before[stretch] + count_lines(source->text + stretch * STRETCH_BYTES, at)};
}

void ptx_fail_at(const PtxSource *source, const char *at, ErrorKind kind, const char *format, ...) {
  char message[sizeof(Error)];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);

  PtxLine line = ptx_line_at(source, at);
  if (!line.number) fail(kind, "%s: %s", source->origin, message);
  const char *start = at;
  while (start > line.source->text && at - start < CONTEXT && start[-1] != '\n') start--;
  while (start < at && (*start == ' ' || *start == '\t')) start++;

  char shown[2 * CONTEXT];
  int size = 0;
  for (const char *c = start; size < (int)sizeof shown && c < line.source->end && *c != '\n' && *c != '\r'; c++)
    shown[size++] = *c == '\t' ? ' ' : *c >= ' ' && *c <= '~' ? *c : '?';
  fail(kind, "%s:%u: %s\n  %.*s\n  %*s^", line.source->origin, line.number, message, size, shown, (int)(at - start),
       "");
}
