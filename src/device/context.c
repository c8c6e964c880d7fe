#include "device/context.h"

#include "device/event.h"
#include "device/memory.h"
#include "device/module.h"
#include "device/stream.h"

static HandleTable contexts = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Context)};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Context *) primaries[MAX_DEVICES];
static _Atomic(ContextOwner *) owners;

static _Thread_local struct Current {
  Context *context;
  Handle handle;
} current;

static void set_defaults(Context *context) {
  static const uint64_t limits[LIMIT_COUNT] = {
      [LIMIT_STACK] = 1 << 10, [LIMIT_PRINTF] = 1 << 20,        [LIMIT_HEAP] = 8 << 20,
      [LIMIT_SYNC_DEPTH] = 2,  [LIMIT_PENDING_LAUNCHES] = 2048, [LIMIT_L2_FETCH] = 64,
  };
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) context->limits[limit] = limits[limit];
  context->flags = 0;
  context->cache_preference = 0;
  context->peers = 0;
  context->failure_seen = false;
  context->failure = STATUS_OK;
}

Status context_create(uint32_t ordinal, Context **result) {
  Context *context = *result = (Context *)handle_create(&contexts);
  if (!context) return STATUS_NO_MEMORY;
  context->ordinal = ordinal;
  context->primary = false;
  set_defaults(context);
  return STATUS_OK;
}

Status context_primary(uint32_t ordinal, Context **context) {
  if ((*context = primaries[ordinal])) return STATUS_OK;
  pthread_mutex_lock(&lock);
  if (!(*context = primaries[ordinal]) && !context_create(ordinal, context)) {
    (*context)->primary = true;
    primaries[ordinal] = *context;
  }
  pthread_mutex_unlock(&lock);
  return *context ? STATUS_OK : STATUS_NO_MEMORY;
}

Status context_find(Handle handle, Context **context) {
  *context = (Context *)handle_find(&contexts, handle);
  return *context ? STATUS_OK : STATUS_INVALID_CONTEXT;
}

bool context_any_was_made(void) { return contexts.count; }

Context *context_current(void) {
  struct Current own = current;
  return own.context && own.context->handled.handle == own.handle ? own.context : NULL;
}

void context_make_current(Context *context) {
  current = (struct Current){context, context ? context->handled.handle : 0};
}

Status context_choose(void) {
  if (context_current()) return STATUS_OK;
  Context *context;
  TRY(device_configure());
  if (!device.count) return STATUS_NO_DEVICE;
  TRY(context_primary(0, &context));
  context_make_current(context);
  return STATUS_OK;
}

Status context_enter(void) {
  TRY(device_check_caller());
  TRY(context_choose());
  return current.context->failure;
}

void context_fail(Context *context, Status status) {
  Status none = STATUS_OK;
  atomic_compare_exchange_strong(&context->failure, &none, status);
}

Status context_synchronise(Context *context) {
  streams_wait(context);
  output_flush();
  return context->failure;
}

void context_reset(Context *context) {
  context_synchronise(context);
  for (const ContextOwner *owner = owners; owner; owner = owner->next) owner->forget(context);
  streams_reset(context);
  events_reset(context);
  memory_reset(context);
  if (context->primary) modules_reset(context->ordinal);
  set_defaults(context);
}

// Its legacy stream stays with the object, for the next context to be made there.
void context_destroy(Context *context) {
  context_reset(context);
  handle_destroy(&contexts, &context->handled);
}

void context_add_owner(ContextOwner *owner) {
  if (owner->registered || atomic_exchange(&owner->registered, true)) return;
  owner->next = owners;
  while (!atomic_compare_exchange_weak(&owners, &owner->next, owner)) continue;
}
