#include "device/handles.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

// Shared by all tables, so that one kind of handle cannot pass for another.
static atomic_uint serial;

static Handled *reuse(HandleTable *table) {
  for (Handled **link = &table->free; *link; link = &(*link)->next_free) {
    Handled *object = *link;
    if (table->reusable && !table->reusable(object)) continue;
    *link = object->next_free;
    return object;
  }
  return NULL;
}

static Handled *add(HandleTable *table) {
  if (!table->objects) table->objects = calloc(MAX_HANDLES, sizeof(Handled *));
  if (!table->objects || table->count == MAX_HANDLES) return NULL;
  Handled *object = aligned_alloc(CACHE_LINE_BYTES, align_up(table->object_bytes, CACHE_LINE_BYTES));
  if (!object) return NULL;
  memset(object, 0, table->object_bytes);
  object->index = table->count;
  table->objects[object->index] = object;
  table->count++;
  return object;
}

Handled *handle_create(HandleTable *table) {
  pthread_mutex_lock(&table->lock);
  Handled *object = reuse(table);
  if (!object) object = add(table);
  if (object) object->handle = (Handle)(serial++ % INT32_MAX + 1) << 32 | object->index;
  pthread_mutex_unlock(&table->lock);
  return object;
}

Handled *handle_find(HandleTable *table, Handle handle) {
  uint32_t index = (uint32_t)handle;
  if (!handle || index >= table->count) return NULL;
  return table->objects[index]->handle == handle ? table->objects[index] : NULL;
}

void handle_destroy(HandleTable *table, Handled *object) {
  pthread_mutex_lock(&table->lock);
  if (atomic_exchange(&object->handle, 0)) {
    object->next_free = table->free;
    table->free = object;
  }
  pthread_mutex_unlock(&table->lock);
}
