#include "device/context.h"

#include <stdlib.h>

#include "device/event.h"
#include "device/memory.h"
#include "device/module.h"
#include "device/stream.h"

static HandleTable contexts = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Context)};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Context *) primaries[MAX_DEVICES];
static _Atomic(ContextOwner *) owners;

typedef struct Peering {
  Context *context;
  const Context *peer;
  struct Peering *next;
} Peering;

static Peering *peerings; // Under the lock.

static _Thread_local struct Current {
  Context *context;
  Handle handle;
  struct Current *below; // On the heap.
} current;

_Thread_local uint32_t context_default_ordinal, context_driver_depth;

static pthread_key_t stack_key;

static void set_defaults(Context *context) {
  static const uint64_t limits[LIMIT_COUNT] = {
      [LIMIT_STACK] = 1 << 10, [LIMIT_PRINTF] = 1 << 20,        [LIMIT_HEAP] = 8 << 20,
      [LIMIT_SYNC_DEPTH] = 2,  [LIMIT_PENDING_LAUNCHES] = 2048, [LIMIT_L2_FETCH] = 64,
  };
  static _Atomic uint64_t last_id;
  context->id = ++last_id;
  context->active = context->held_by_runtime = false;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
    context->limits[limit] = limits[limit];
    context->limits_used[limit] = false;
  }
  context->flags = 0;
  context->cache_preference = 0;
  context->peers = 0;
  context_recover(context);
}

Status context_create(uint32_t ordinal, Context **result) {
  Context *context = *result = (Context *)handle_create(&contexts);
  if (!context) return STATUS_NO_MEMORY;
  context->ordinal = ordinal;
  context->primary = false;
  context->references = 1;
  set_defaults(context);
  return STATUS_OK;
}

Status context_primary(uint32_t ordinal, Context **context) {
  if ((*context = primaries[ordinal])) return STATUS_OK;
  pthread_mutex_lock(&lock);
  if (!(*context = primaries[ordinal]) && !context_create(ordinal, context)) {
    (*context)->primary = true;
    (*context)->references = 0;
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

Context *context_after(const Context *context) {
  for (uint32_t i = context ? context->handled.index + 1 : 0; i < contexts.count; i++)
    if (contexts.objects[i]->handle) return (Context *)contexts.objects[i];
  return NULL;
}

Context *context_current(void) {
  struct Current own = current;
  return own.context && own.context->handled.handle == own.handle ? own.context : NULL;
}

void context_make_current(Context *context) {
  current = (struct Current){context, context ? context->handled.handle : 0, current.below};
}

Handle context_current_handle(void) { return current.handle; }

void context_pop(void) {
  struct Current *below = current.below;
  current = below ? *below : (struct Current){0};
  free(below);
}

static void free_stack(void *unused) {
  (void)unused;
  while (current.below) context_pop();
}

static void create_stack_key(void) { pthread_key_create(&stack_key, free_stack); }

Status context_push(Context *context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (current.handle) {
    struct Current *below = malloc(sizeof *below);
    if (!below) return STATUS_NO_MEMORY;
    *below = current;
    current.below = below;
    pthread_once(&once, create_stack_key);
    pthread_setspecific(stack_key, &current);
  }
  context_make_current(context);
  return STATUS_OK;
}

Status context_choose(void) {
  if (device.forked) return device_check_process();
  Context *context = context_current();
  if (!context) {
    TRY(device_configure());
    if (!device.count) return STATUS_NO_DEVICE;
    TRY(context_primary(context_default_ordinal, &context));
    context_make_current(context);
  }
  if (!context->held_by_runtime && !context_driver_depth) context->active = context->held_by_runtime = true;
  return STATUS_OK;
}

Status context_enter(void) {
  TRY(device_check_caller());
  TRY(context_choose());
  return current.context->failure;
}

static void end_peering(Peering **link) {
  Peering *ended = *link;
  *link = ended->next;
  unsigned peers = 0;
  for (const Peering *other = peerings; other; other = other->next)
    if (other->context == ended->context) peers |= 1U << other->peer->ordinal;
  ended->context->peers = peers;
  free(ended);
}

static Status set_peer(Context *context, const Context *peer, bool allowed) {
  Peering **link = &peerings;
  while (*link && ((*link)->context != context || (*link)->peer != peer)) link = &(*link)->next;
  if (allowed == (*link != NULL)) return STATUS_ILLEGAL_STATE;
  if (*link) {
    end_peering(link);
    return STATUS_OK;
  }
  if (!(*link = malloc(sizeof **link))) return STATUS_NO_MEMORY;
  **link = (Peering){context, peer, NULL};
  context->peers |= 1U << peer->ordinal;
  return STATUS_OK;
}

Status context_set_peer(Context *context, const Context *peer, bool allowed) {
  pthread_mutex_lock(&lock);
  Status status = set_peer(context, peer, allowed);
  pthread_mutex_unlock(&lock);
  return status;
}

static void end_peerings(const Context *context) {
  pthread_mutex_lock(&lock);
  for (Peering **link = &peerings; *link;)
    if ((*link)->context == context || (*link)->peer == context) end_peering(link);
    else link = &(*link)->next;
  pthread_mutex_unlock(&lock);
}

void context_fail(Context *context, Status status) {
  Status none = STATUS_OK;
  if (atomic_compare_exchange_strong(&context->failure, &none, status)) watchdog_rouse();
}

void context_recover(Context *context) {
  context->failure_seen = false;
  context->failure = STATUS_OK;
}

Status context_synchronise(Context *context) {
  streams_wait(context);
  output_flush();
  return context->failure;
}

// Their queued copies and words would otherwise meet unmapped pages.
static void await_copiers(const Context *context) {
  uint32_t copiers = memory_copiers(context);
  for (const Context *other = NULL; copiers && (other = context_after(other));)
    if (other != context && copiers >> other->ordinal & 1) streams_wait(other);
}

void context_reset(Context *context) {
  await_copiers(context);
  context_synchronise(context);
  for (const ContextOwner *owner = owners; owner; owner = owner->next) owner->forget(context);
  streams_reset(context);
  events_reset(context);
  memory_reset(context);
  if (context->primary) modules_reset(context->ordinal);
  end_peerings(context);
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
