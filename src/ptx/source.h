// A module's text, pieces of it, and messages that point into it.
#pragma once
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

typedef struct PtxSource {
  const char *origin;
  const char *text, *end;       // `end` points at a NUL.
  const uint32_t *lines_before; // Each stretch of the text, so that no message has to count them all.
  const struct PtxSource *next; // The module's next text.
} PtxSource;

// Keeps `origin`. May `fail`.
PtxSource ptx_source_copy(Arena *arena, const char *origin, const char *text, size_t size);

// A piece of the source. It has no terminator.
typedef struct Text {
  const char *at;
  uint32_t size;
} Text;

// The arguments for "%.*s". Mangled names are cut short, to leave room for the rest of a message.
#define TEXT_ARGUMENTS(text) (int)((text).size < 200 ? (text).size : 200), (text).at

static inline bool text_is(Text text, const char *word) {
  return strlen(word) == text.size && !memcmp(text.at, word, text.size);
}

// Returns the position of `text` among `words`, which single spaces separate, or -1.
int text_find(Text text, const char *words);

// A C++ name as its author wrote it, cut short if it is long. Any other stays as it is.
const char *text_demangle(Arena *arena, Text name);

typedef struct PtxLine {
  const PtxSource *source;
  unsigned number;
} PtxLine;

// `at` lies in `source`, or in a text that follows it. If it is in another module of the family, the number is 0.
PtxLine ptx_line_at(const PtxSource *source, const char *at);

// Fails with "origin:line: message", then the line that holds `at`, and a caret under that.
_Noreturn void ptx_fail_at(const PtxSource *source, const char *at, ErrorKind kind, const char *format, ...)
    PRINTF_LIKE(4);
