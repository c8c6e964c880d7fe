#include "base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, const void *elements, uint32_t *capacity, size_t element_size) {
  if (*capacity > UINT32_MAX / 2) fail(ERROR_NO_MEMORY, "out of memory");
  uint32_t larger = *capacity ? *capacity * 2 : 4;
  void *moved = arena_allocate(arena, larger, element_size);
  if (*capacity) memcpy(moved, elements, *capacity * element_size);
  *capacity = larger;
  return moved;
}
