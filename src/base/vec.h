// A growable array in an arena. A zeroed one is empty. Growing it moves its elements.
#pragma once
#include <stdint.h>

#include "base/arena.h"

#define VEC(Type)                                                                                                      \
  struct {                                                                                                             \
    Type *at;                                                                                                          \
    uint32_t count, capacity;                                                                                          \
  }

void *vec_grow(Arena *arena, const void *elements, uint32_t *capacity, size_t element_size);

#define VEC_PUSH(arena, vec, ...)                                                                                      \
  do {                                                                                                                 \
    if ((vec)->count == (vec)->capacity) (vec)->at = vec_grow(arena, (vec)->at, &(vec)->capacity, sizeof *(vec)->at);  \
    (vec)->at[(vec)->count] = __VA_ARGS__;                                                                             \
    (vec)->count++;                                                                                                    \
  } while (0)

#define VEC_POP(vec) ((vec)->at[--(vec)->count])
#define VEC_LAST(vec) ((vec)->at[(vec)->count - 1])

// Declares `element` as a copy of each element in turn, including those pushed meanwhile.
#define VEC_EACH(element, vec)                                                                                         \
  for (uint32_t element##_index = 0, element##_broke = 0; !element##_broke && element##_index < (vec)->count;          \
       element##_index++)                                                                                              \
    for (__typeof__(*(vec)->at) element = (vec)->at[element##_index]; (element##_broke = !element##_broke);)
