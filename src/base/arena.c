#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { CHUNK_BYTES = 32 << 10, ALIGNMENT = 16 };

// To AddressSanitizer a chunk is one object, so it is told which parts are in use, and they are kept apart.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { GAP_BYTES = ALIGNMENT };
#else
enum { GAP_BYTES = 0 };
#endif

typedef struct ArenaChunk {
  struct ArenaChunk *older;
  _Alignas(ALIGNMENT) char bytes[];
} ArenaChunk;

static char *add_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
  if (!chunk) fail(ERROR_NO_MEMORY, "out of memory");
  chunk->older = arena->chunks;
  arena->chunks = chunk;
  ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
  return chunk->bytes;
}

static char *take(Arena *arena, size_t bytes) {
  if (bytes > CHUNK_BYTES / 4) return add_chunk(arena, bytes);
  if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
    arena->next = add_chunk(arena, CHUNK_BYTES);
    arena->end = arena->next + CHUNK_BYTES;
  }
  arena->next += bytes;
  return arena->next - bytes;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) fail(ERROR_NO_MEMORY, "out of memory");
  char *start = take(arena, align_up(bytes ? bytes : 1, ALIGNMENT) + GAP_BYTES);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  return start;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  void *copy = arena_allocate(arena, 1, size + 1);
  return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list values;
  va_start(values, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
  va_end(values);
  char *text = arena_allocate(arena, 1, size);
  va_start(values, format);
  vsnprintf(text, size, format, values);
  va_end(values);
  return text;
}

void arena_release(Arena *arena) {
  for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
    older = chunk->older;
    free(chunk);
  }
  *arena = (Arena){0};
}
