// Guesses which name a mistyped word was meant to be.
#pragma once
#include <stddef.h>

// Start with only `word` and `length` set, and offer each name.
typedef struct Guess {
  const char *word;
  size_t length;
  const char *name; // The nearest so far, or NULL while none is near.
  size_t slips;
} Guess;

// `name` must outlive the guess. Of two that are equally near, the first stays.
void guess_offer(Guess *guess, const char *name);
