#include "ptx/source.h"

#include <stdarg.h>
#include <stdio.h>

// How much of a long line is shown on each side of the caret.
enum { CONTEXT = 70 };

int text_find(Text text, const char *words) {
  for (int position = 0; *words; position++) {
    size_t size = strcspn(words, " ");
    if (size == text.size && !memcmp(words, text.at, size)) return position;
    words += size + (words[size] == ' ');
  }
  return -1;
}

void ptx_fail_at(const PtxSource *source, const char *at, ErrorKind kind, const char *format, ...) {
  char message[sizeof(Error)];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);

  unsigned line = 1;
  const char *start = source->text;
  for (const char *newline; (newline = memchr(start, '\n', (size_t)(at - start))); line++) start = newline + 1;
  if (at - start > CONTEXT) start = at - CONTEXT;
  while (start < at && (*start == ' ' || *start == '\t')) start++;

  char shown[2 * CONTEXT];
  int size = 0;
  for (const char *c = start; size < (int)sizeof shown && c < source->end && *c != '\n' && *c != '\r'; c++)
    shown[size++] = *c == '\t' ? ' ' : *c >= ' ' && *c <= '~' ? *c : '?';
  fail(kind, "%s:%u: %s\n  %.*s\n  %*s^", source->origin, line, message, size, shown, (int)(at - start), "");
}
