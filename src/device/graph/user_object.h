// A resource of the program's with a count of references. After the last, its destructor runs on the callbacks' thread.
// Any thread may call.
#pragma once
#include "device/callbacks.h"
#include "device/handles.h"

typedef struct UserObject {
  Handled handled;
  _Atomic uint64_t references;
  _Atomic uint64_t programs; // How many of those the program holds, rather than graphs.
  void (*destroy)(void *data);
  void *data;
  Errand errand;
} UserObject;

Status user_object_create(void (*destroy)(void *), void *data, uint32_t references, UserObject **result);
Status user_object_find(Handle handle, UserObject **object);

// Takes references from the program for the caller, if it holds so many.
Status user_object_take(UserObject *object, uint64_t count);
void user_object_release(UserObject *object, uint64_t count);
