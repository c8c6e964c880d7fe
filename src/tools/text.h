// Users' text and paths, on their way to a terminal or into JSON.
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// The part of a path below the working folder, or else all of it.
const char *path_from_here(const char *path);

// Reads one character of UTF-8, and returns its length. That is 0 at a NUL, and for bytes that are not valid.
size_t text_decode(const char *text, uint32_t *point);

// Whether it would command the terminal, or reorder the text around it.
bool text_is_control(uint32_t point);

bool text_is_coloured(void); // Whether standard error should be.

// Any bytes as a string, with '?' for each that JSON cannot hold. NULL if memory runs out.
json_t *json_of_text(const char *text, size_t length);

static inline const char *json_text_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}
static inline long long json_number_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}
