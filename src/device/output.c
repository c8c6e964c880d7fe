#include "device/output.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Output waits for the host, so that it follows what that prints meanwhile. A long queue's cannot all wait.
enum { MAX_HELD_BYTES = 32 << 20, MAX_HELD_LAUNCHES = 8192 };

typedef struct OutputRecord {
  struct OutputRecord *next;
  uint64_t block;
  uint32_t thread, call;
  size_t size;
  bool is_error;
  char text[];
} OutputRecord;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static OutputRecord *finished, **finished_end = &finished;
static atomic_size_t finished_bytes;
static size_t finished_launches;

static int compare(const void *left, const void *right) {
  const OutputRecord *a = *(OutputRecord *const *)left, *b = *(OutputRecord *const *)right;
  if (a->block != b->block) return a->block < b->block ? -1 : 1;
  if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
  return a->call < b->call ? -1 : 1;
}

static void write_finished(void) {
  while (finished) {
    OutputRecord *record = finished;
    finished = record->next;
    fwrite(record->text, 1, record->size, record->is_error ? stderr : stdout);
    free(record);
  }
  fflush(stdout);
  finished_end = &finished;
  finished_bytes = finished_launches = 0;
}

static void hand_over(Output *output) {
  qsort(output->records, output->count, sizeof(OutputRecord *), compare);
  for (size_t i = 0; i < output->count; i++) {
    *finished_end = output->records[i];
    finished_end = &output->records[i]->next;
  }
  finished_bytes += output->bytes;
  free(output->records);
  *output = (Output){0};
  if (++finished_launches == MAX_HELD_LAUNCHES || finished_bytes >= MAX_HELD_BYTES) write_finished();
}

static bool make_room(Output *output) {
  if (output->count < output->capacity) return true;
  size_t capacity = output->capacity * 2 + 64;
  OutputRecord **grown = realloc(output->records, capacity * sizeof(OutputRecord *));
  if (!grown) return false;
  output->records = grown;
  output->capacity = capacity;
  return true;
}

bool output_add(Output *output, uint64_t block, uint32_t thread, bool is_error, const char *text, size_t size) {
  OutputRecord *record = malloc(sizeof *record + size);
  if (!record) return false;
  *record = (OutputRecord){.block = block, .thread = thread, .size = size, .is_error = is_error};
  memcpy(record->text, text, size);
  pthread_mutex_lock(&lock);
  bool added = make_room(output);
  if (added) {
    record->call = output->count;
    output->records[output->count++] = record;
    output->bytes += sizeof *record + size;
    if (output->bytes >= MAX_HELD_BYTES) hand_over(output);
  } else {
    free(record);
  }
  pthread_mutex_unlock(&lock);
  return added;
}

void output_finish(Output *output) {
  if (!output->count) return;
  pthread_mutex_lock(&lock);
  hand_over(output);
  pthread_mutex_unlock(&lock);
}

void output_flush(void) {
  // A write may block for long, and a signal handler that then calls `exit` comes here again.
  static _Thread_local volatile bool is_flushing;
  if (!finished_bytes || is_flushing) return;
  is_flushing = true;
  pthread_mutex_lock(&lock);
  write_finished();
  pthread_mutex_unlock(&lock);
  is_flushing = false;
}
