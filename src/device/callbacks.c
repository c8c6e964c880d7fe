#include "device/callbacks.h"

#include "device/crew.h"
#include "device/idle.h"

enum { CALLBACK_STACK_BYTES = 8 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static Stream *waiting, **waiting_end = &waiting;
static Errand *errands;
static bool started;
static _Thread_local bool inside;

static Stream *next_stream(void) {
  pthread_mutex_lock(&lock);
  while (errands || !waiting) {
    Errand *errand = errands;
    if (!errand) {
      pthread_cond_wait(&arrived, &lock);
      continue;
    }
    errands = errand->next;
    pthread_mutex_unlock(&lock);
    errand->run(errand);
    pthread_mutex_lock(&lock);
  }
  Stream *stream = waiting;
  waiting = stream->next_held;
  if (!waiting) waiting_end = &waiting;
  pthread_mutex_unlock(&lock);
  return stream;
}

static void *serve(void *unused) {
  inside = true;
  pthread_setname_np(pthread_self(), "heddle-callback");
  for (;;) {
    Stream *stream = next_stream();
    const Call *call = &crew_operation(stream)->call;
    output_flush();
    call->run(call, stream);
    crew_complete(stream);
    crew_resign(stream);
    idle_pass_on();
  }
  return unused;
}

Status callbacks_start(void) {
  pthread_t thread;
  pthread_mutex_lock(&lock);
  bool running = started = started || host_start_thread(&thread, CALLBACK_STACK_BYTES, serve, NULL);
  pthread_mutex_unlock(&lock);
  return running ? STATUS_OK : STATUS_NO_MEMORY;
}

void callbacks_post(Errand *errand) {
  pthread_mutex_lock(&lock);
  errand->next = errands;
  errands = errand;
  pthread_cond_signal(&arrived);
  pthread_mutex_unlock(&lock);
}

Status callbacks_append(Stream *stream, Call call) {
  TRY(callbacks_start());
  stream_call(stream, OPERATION_CALLBACK, call);
  return STATUS_OK;
}

void callbacks_take_over(Stream *stream) {
  pthread_mutex_lock(&lock);
  stream->next_held = NULL;
  *waiting_end = stream;
  waiting_end = &stream->next_held;
  pthread_cond_signal(&arrived);
  pthread_mutex_unlock(&lock);
}

bool callbacks_inside(void) { return inside; }
