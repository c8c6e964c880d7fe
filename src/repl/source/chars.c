#include "repl/source/chars.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char *chars_extend(Arena *arena, Chars *buffer, size_t length) {
  while (buffer->count + length >= buffer->capacity) buffer->at = vec_grow(arena, buffer->at, &buffer->capacity, 1);
  buffer->count += length;
  buffer->at[buffer->count] = '\0';
  return buffer->at + buffer->count - length;
}

void chars_add(Arena *arena, Chars *buffer, const char *text, size_t length) {
  memcpy(chars_extend(arena, buffer, length), text, length);
}

void chars_print(Arena *arena, Chars *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = chars_extend(arena, buffer, length);
  va_start(arguments, format);
  vsnprintf(room, length + 1, format, arguments);
  va_end(arguments);
}

const char *string_literal(Arena *arena, const char *text) {
  Chars literal = {0};
  chars_add(arena, &literal, "\"", 1);
  for (; *text; text++) {
    if (strchr("\"\\?\n\r", *text)) chars_print(arena, &literal, "\\%03o", *text);
    else chars_add(arena, &literal, text, 1);
  }
  chars_add(arena, &literal, "\"", 1);
  return literal.at;
}
