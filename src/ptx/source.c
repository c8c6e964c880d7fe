#include "ptx/source.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/names.h"

// How much of a long line is shown on each side of the caret.
enum { CONTEXT = 70, SHOWN_NAME_BYTES = 200 };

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

PtxLine ptx_line_at(const PtxSource *source, const char *at) {
  while (source->next && (uintptr_t)at - (uintptr_t)source->text > (uintptr_t)(source->end - source->text))
    source = source->next;
  PtxLine line = {source, source->text, 1};
  for (const char *newline; (newline = memchr(line.start, '\n', (size_t)(at - line.start))); line.number++)
    line.start = newline + 1;
  return line;
}

void ptx_fail_at(const PtxSource *source, const char *at, ErrorKind kind, const char *format, ...) {
  char message[sizeof(Error)];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);

  PtxLine line = ptx_line_at(source, at);
  const char *start = line.start;
  if (at - start > CONTEXT) start = at - CONTEXT;
  while (start < at && (*start == ' ' || *start == '\t')) start++;

  char shown[2 * CONTEXT];
  int size = 0;
  for (const char *c = start; size < (int)sizeof shown && c < line.source->end && *c != '\n' && *c != '\r'; c++)
    shown[size++] = *c == '\t' ? ' ' : *c >= ' ' && *c <= '~' ? *c : '?';
  fail(kind, "%s:%u: %s\n  %.*s\n  %*s^", line.source->origin, line.number, message, size, shown, (int)(at - start),
       "");
}
