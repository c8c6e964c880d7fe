// A VEC on the heap, for what outlives any arena and must report that memory ran out. Its owner frees `at`.
#pragma once
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "device/status.h"

// Returns the elements, moved if need be. `*capacity` stays below `wanted` if there is no room.
static inline void *list_grow(void *elements, uint32_t *capacity, uint64_t wanted, size_t element_bytes) {
  if (wanted <= *capacity || wanted > UINT32_MAX / 2) return elements;
  void *moved = realloc(elements, wanted * 2 * element_bytes);
  if (!moved) return elements;
  *capacity = wanted * 2;
  return moved;
}

// Makes room for `more` elements, and gives a Status.
#define LIST_RESERVE(list, more)                                                                                       \
  ((list)->at =                                                                                                        \
       list_grow((list)->at, &(list)->capacity, (list)->count + (uint64_t)(more), sizeof(__typeof__(*(list)->at))),    \
   (list)->count + (uint64_t)(more) <= (list)->capacity ? STATUS_OK : STATUS_NO_MEMORY)

// Uses room that was reserved.
#define LIST_PUT(list, ...) ((list)->at[(list)->count++] = __VA_ARGS__)

#define LIST_PUSH(list, ...) (LIST_RESERVE(list, 1) ? STATUS_NO_MEMORY : (LIST_PUT(list, __VA_ARGS__), STATUS_OK))

#define LIST_REMOVE(list, index)                                                                                       \
  memmove((list)->at + (index), (list)->at + (index) + 1, (--(list)->count - (index)) * sizeof(__typeof__(*(list)->at)))
