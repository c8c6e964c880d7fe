// A context is one program's use of one device: it owns streams, events and memory, and fails as a whole. The runtime
// uses each device's primary context, and the driver API may make more. Any thread may call.
#pragma once
#include "device/device.h"
#include "device/handles.h"

typedef enum Limit {
  LIMIT_STACK,
  LIMIT_PRINTF,
  LIMIT_HEAP,
  LIMIT_SYNC_DEPTH,
  LIMIT_PENDING_LAUNCHES,
  LIMIT_L2_FETCH,
  LIMIT_PERSISTING_L2,
  LIMIT_COUNT
} Limit;

typedef struct Context {
  Handled handled;
  uint32_t ordinal;
  bool primary;
  _Atomic(struct Stream *) legacy; // Made on first use.
  atomic_uint references;          // Those that the program holds through the driver API.
  // A reset restores the rest.
  _Atomic uint64_t id; // No other context has had it, nor this one before its last reset.
  atomic_bool active, held_by_runtime;
  _Atomic uint64_t limits[LIMIT_COUNT];
  atomic_bool limits_used[LIMIT_COUNT]; // A kernel has relied on it, so it can no longer change.
  atomic_uint flags, cache_preference;  // The API's.
  atomic_uint peers;                    // A bit for each device whose memory it has asked to reach.
  _Atomic Status failure;               // Sticky: queued work is dropped and new work refused.
  atomic_bool failure_seen;             // A call has returned it. Until then the program cannot know of it.
} Context;

// `ordinal` is below `device.count`. A primary context is never destroyed.
Status context_primary(uint32_t ordinal, Context **context);
Status context_create(uint32_t ordinal, Context **result);
Status context_find(Handle handle, Context **context);

bool context_any_was_made(void);

// Walks through the contexts that exist, from NULL to NULL.
Context *context_after(const Context *context);

// The calling thread's. NULL if it has none, or that one has been destroyed.
Context *context_current(void);
void context_make_current(Context *context);

// The current context is the top of the thread's stack. Its handle is 0 if that is empty, and stays if it is destroyed.
Handle context_current_handle(void);
Status context_push(Context *context);
void context_pop(void);

// For the calling thread: the device that it uses if it has no context, and how many calls of the driver API it is in.
extern _Thread_local uint32_t context_default_ordinal, context_driver_depth;

// Gives the calling thread its default device's primary context, unless it has one. Outside the driver API, the runtime
// then holds the context until it is reset.
Status context_choose(void);

// `device_check_caller` and `context_choose`. Then gives the context's failure.
Status context_enter(void);

// Records whether `context` has asked to reach `peer`'s memory, until either is reset. It is STATUS_ILLEGAL_STATE if
// that changes nothing.
Status context_set_peer(Context *context, const Context *peer, bool allowed);

// Makes `status` the sticky failure, unless there is one already.
void context_fail(Context *context, Status status);

// Forgets the failure of a context whose work is done. All that it owns stays as it is.
void context_recover(Context *context);

// Waits for all its work queued so far, and writes what that printed.
Status context_synchronise(Context *context);

// Destroys all that it owns, and forgets any failure. Variables get their initial values if it is primary.
void context_reset(Context *context);
void context_destroy(Context *context);

// For other modules' objects: `forget` is called in each reset, once the context's work is done. A module registers
// one, statically allocated, before it makes its first object; registering it again does nothing.
typedef struct ContextOwner {
  void (*forget)(Context *context);
  struct ContextOwner *next;
  atomic_bool registered;
} ContextOwner;

void context_add_owner(ContextOwner *owner);
