#include "device/trailing.h"

#include "base/lock.h"
#include "device/tool.h"

// One context of each device has such a stream, until it is reset.
static _Atomic Handle handles[MAX_DEVICES];

static Stream *find_or_create(const Context *context) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  LOCK_UNTIL_RETURN(&lock);
  Stream *stream;
  if (!stream_find(handles[context->ordinal], &stream)) return stream->context == context ? stream : NULL;
  if (stream_create(false, &stream)) return NULL;
  handles[context->ordinal] = stream->handled.handle;
  return stream;
}

Stream *trailing_stream(const Context *context) {
  if (tool || meter || context != context_current() || streams_are_idle()) return NULL;
  Stream *stream = find_or_create(context);
  if (stream) stream_await_context(stream);
  return stream;
}

void trailing_finish(const Context *context) {
  Stream *stream;
  if (!stream_find(handles[context->ordinal], &stream)) milestone_synchronise(stream_end(stream));
}
