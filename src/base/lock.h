// Holds a mutex until the enclosing function returns, by whichever path.
#pragma once
#include <pthread.h>

static inline pthread_mutex_t *lock_take(pthread_mutex_t *mutex) {
  pthread_mutex_lock(mutex);
  return mutex;
}

static inline void lock_drop(pthread_mutex_t *const *mutex) { pthread_mutex_unlock(*mutex); }

#define LOCK_UNTIL_RETURN(mutex)                                                                                       \
  __attribute__((cleanup(lock_drop), unused)) pthread_mutex_t *const held = lock_take(mutex)
