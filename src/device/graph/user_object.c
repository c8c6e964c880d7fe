#include "device/graph/user_object.h"

static HandleTable objects = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(UserObject)};

static void finish(Errand *errand) {
  UserObject *object = (UserObject *)((char *)errand - offsetof(UserObject, errand));
  object->destroy(object->data);
  handle_destroy(&objects, &object->handled);
}

Status user_object_create(void (*destroy)(void *), void *data, uint32_t references, UserObject **result) {
  TRY(callbacks_start());
  UserObject *object = *result = (UserObject *)handle_create(&objects);
  if (!object) return STATUS_NO_MEMORY;
  object->references = object->programs = references;
  object->destroy = destroy;
  object->data = data;
  object->errand.run = finish;
  return STATUS_OK;
}

Status user_object_find(Handle handle, UserObject **object) {
  *object = (UserObject *)handle_find(&objects, handle);
  return *object && (*object)->references ? STATUS_OK : STATUS_INVALID_VALUE;
}

Status user_object_take(UserObject *object, uint64_t count) {
  for (uint64_t held = object->programs; held >= count;)
    if (atomic_compare_exchange_weak(&object->programs, &held, held - count)) return STATUS_OK;
  return STATUS_INVALID_VALUE;
}

void user_object_release(UserObject *object, uint64_t count) {
  if (!(object->references -= count)) callbacks_post(&object->errand);
}
