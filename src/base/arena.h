// An arena owns many small allocations and frees them together. A zeroed Arena is an empty one.
// Running out of memory calls `fail`, so arenas are used inside an `attempt`.
#pragma once
#include <stddef.h>

#include "base/error.h"

typedef struct Arena {
  struct ArenaChunk *chunks;
  char *next, *end;
} Arena;

// Returns `count * size` zeroed bytes, aligned to 16.
void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(arena, Type) ((Type *)arena_allocate(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

// Copies `size` bytes and adds a terminating NUL.
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Frees everything and leaves the arena empty.
void arena_release(Arena *arena);
