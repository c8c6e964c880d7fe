// What a string starts and ends with.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool has_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool has_suffix(const char *text, const char *suffix) {
  return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

// Editors on Windows may start a file of UTF-8 with a mark. This gives its length, or 0, and reads no more than `size`.
static inline size_t byte_order_mark_length(const char *text, size_t size) {
  static const char mark[] = "\xef\xbb\xbf";
  return size >= strlen(mark) && has_prefix(text, mark) ? strlen(mark) : 0;
}

static inline const char *past_byte_order_mark(const char *text) {
  return text + byte_order_mark_length(text, SIZE_MAX);
}
