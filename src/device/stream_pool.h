// Stream-ordered allocation. A pool keeps a freed block, with the milestone after which nothing uses it, and hands it
// out again at once to the stream that freed it. Pools and their memory outlive contexts. Any thread may call.
#pragma once
#include "device/memory.h"
#include "device/stream.h"

typedef struct StreamPool StreamPool;

typedef struct StreamPoolShape {
  MemoryKind kind;  // Device, pinned or managed.
  uint32_t ordinal; // Or HOST_ORDINAL.
  uint32_t place;   // The API's name for where it lies.
  uint64_t limit;   // Zero if it has none.
  uint64_t token;   // Its name among processes. Zero if it cannot be shared.
  uint64_t note;    // What the pages of its allocations start with.
  bool imported, permanent;
} StreamPoolShape;

// In the API's order.
typedef enum StreamPoolValue {
  POOL_FOLLOWS_EVENTS = 1,
  POOL_REUSES_FINISHED,
  POOL_ADDS_WAITS,
  POOL_THRESHOLD, // It gives back what it holds beyond this, as soon as nothing uses that.
  POOL_RESERVED,
  POOL_RESERVED_PEAK,
  POOL_USED,
  POOL_USED_PEAK,
  POOL_GRANTS,
  POOL_VALUE_COUNT
} StreamPoolValue;

Status stream_pool_create(StreamPoolShape shape, Handle *handle);
StreamPool *stream_pool_find(Handle handle); // NULL if there is none.
Handle stream_pool_handle(const StreamPool *pool);
const StreamPoolShape *stream_pool_shape(const StreamPool *pool);

// Its allocations last until they are freed.
void stream_pool_destroy(StreamPool *pool);

uint64_t stream_pool_get(StreamPool *pool, StreamPoolValue which);

// Changes the bits of `mask`. A peak never falls below the present value.
void stream_pool_set(StreamPool *pool, StreamPoolValue which, uint64_t mask, uint64_t bits);
void stream_pool_trim(StreamPool *pool, uint64_t kept_bytes);

Status stream_pool_allocate(StreamPool *pool, Stream *stream, size_t size, void **start);

// Takes what `memory_doom` returned. Without a stream, nothing uses it any more.
void stream_pool_free(MemoryObject object, Stream *stream);

// Comes before a question about free memory.
void stream_pools_settle(void);

// For when memory has run out: every pool gives back what nothing uses. Returns false if that was nothing.
bool stream_pools_make_room(void);
