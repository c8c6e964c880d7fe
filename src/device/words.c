#include "device/words.h"

#include <time.h>

#include "base/bits.h"
#include "device/crew.h"
#include "device/idle.h"
#include "device/memory.h"
#include "exec/displacement.h"

enum { STACK_BYTES = 1 << 20, SHORTEST_PAUSE_NANOSECONDS = 2000, LONGEST_PAUSE_NANOSECONDS = 500000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static Stream *arrivals;
static bool started;

bool word_is_valid(const Word *word) {
  if (word->action == WORD_FENCE) return true;
  size_t size = word->wide ? sizeof(uint64_t) : sizeof(uint32_t);
  MemoryObject object = memory_find(word->address);
  return (uintptr_t)word->address % size == 0 && !(object.kind & MEMORY_ANY_MANAGED) &&
         (word->action == WORD_WRITE ? memory_takes : memory_holds)(object, word->address, size);
}

void word_note_user(const Word *word, const Context *context) {
  const Context *owner = memory_find(word->address).context;
  if (owner && owner != context) memory_note_copier(word->address, context->ordinal);
}

bool word_try(const Word *word) {
  _Atomic uint64_t *wide = displaced(word->address);
  _Atomic uint32_t *narrow = displaced(word->address);
  if (word->action == WORD_FENCE) return true; // Every operation ends in one.
  if (word->action == WORD_WRITE) {
    if (word->wide) *wide = word->value;
    else *narrow = (uint32_t)word->value;
    return true;
  }
  // At the top of 64 bits, both widths compare alike.
  unsigned shift = word->wide ? 0 : 32;
  uint64_t found = (word->wide ? *wide : *narrow) << shift, value = word->value << shift;
  switch (word->action) {
  case WORD_AT_LEAST: return (int64_t)(found - value) >= 0;
  case WORD_EQUAL: return found == value;
  case WORD_AND: return found & value;
  default: return ~(found | value) >> shift;
  }
}

static void pause_longer(uint64_t *nanoseconds) {
  *nanoseconds = min_u64(*nanoseconds + *nanoseconds / 4 + SHORTEST_PAUSE_NANOSECONDS, LONGEST_PAUSE_NANOSECONDS);
  nanosleep(&(struct timespec){.tv_nsec = (long)*nanoseconds}, NULL);
}

void word_wait(const Word *word) {
  for (uint64_t pause = 0; !word_try(word);) pause_longer(&pause);
}

static void *watch(void *unused) {
  pthread_setname_np(pthread_self(), "heddle-watcher");
  Stream *watched = NULL;
  for (uint64_t pause = 0;;) {
    Stream **link = &watched;
    for (Stream *stream; (stream = *link);) {
      if (!stream->context->failure && !word_try(&crew_operation(stream)->word)) {
        link = &stream->next_held;
        continue;
      }
      *link = stream->next_held;
      crew_complete(stream);
      crew_resign(stream);
      idle_pass_on();
    }
    if (watched) pause_longer(&pause);
    pthread_mutex_lock(&lock);
    while (!watched && !arrivals) pthread_cond_wait(&arrived, &lock);
    if (arrivals) pause = 0;
    *link = arrivals;
    arrivals = NULL;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

Status words_start(void) {
  pthread_t thread;
  pthread_mutex_lock(&lock);
  bool running = started = started || host_start_thread(&thread, STACK_BYTES, watch, NULL);
  pthread_mutex_unlock(&lock);
  return running ? STATUS_OK : STATUS_NO_MEMORY;
}

void words_take_over(Stream *stream) {
  pthread_mutex_lock(&lock);
  stream->next_held = arrivals;
  arrivals = stream;
  pthread_cond_signal(&arrived);
  pthread_mutex_unlock(&lock);
}
