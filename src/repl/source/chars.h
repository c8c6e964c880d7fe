// Text that grows in an arena.
#pragma once
#include "base/vec.h"

typedef VEC(char) Chars; // A NUL follows its contents, once it has been added to.

void chars_add(Arena *arena, Chars *buffer, const char *text, size_t length);
void chars_print(Arena *arena, Chars *buffer, const char *format, ...) PRINTF_LIKE(3);
const char *string_literal(Arena *arena, const char *text);
