// Holds a mutex until the end of the enclosing block, however that is left.
#pragma once
#include <pthread.h>

static inline void unlock_at_end_of_scope(pthread_mutex_t *const *mutex) { pthread_mutex_unlock(*mutex); }

#define LOCK_FOR_SCOPE(mutex)                                                                                          \
  __attribute__((cleanup(unlock_at_end_of_scope))) pthread_mutex_t *const held = (mutex);                              \
  pthread_mutex_lock(held)
