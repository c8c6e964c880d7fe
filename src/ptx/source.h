// A module's text, pieces of it, and messages that point into it.
#pragma once
#include <stdint.h>
#include <string.h>

#include "base/error.h"

typedef struct PtxSource {
  const char *origin;
  const char *text, *end; // `end` points at a NUL.
} PtxSource;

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

// Fails with "origin:line: message", then that line of the source, and a caret under `at`.
_Noreturn void ptx_fail_at(const PtxSource *source, const char *at, ErrorKind kind, const char *format, ...)
    PRINTF_LIKE(4);
