// libFuzzer changes bytes, which mostly makes text that fails at its first rule. These change tokens and lines as well.
#pragma once
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/bits.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak)); // A replay has none.

typedef struct Piece {
  size_t start, end;
} Piece;

static bool in_word(uint8_t c) { return isalnum(c) || c == '_' || c == '$'; }

static Piece line_at(const uint8_t *data, size_t size, size_t at) {
  Piece line = {at, at};
  while (line.start && data[line.start - 1] != '\n') line.start--;
  while (line.end < size && data[line.end] != '\n') line.end++;
  line.end += line.end < size;
  return line;
}

// The first word from `at` on, with its dot or per cent sign. It is empty at the end.
static Piece word_from(const uint8_t *data, size_t size, size_t at) {
  while (at < size && !in_word(data[at])) at++;
  Piece word = {at, at};
  if (at == size) return word;
  while (word.end < size && in_word(data[word.end])) word.end++;
  while (word.start && in_word(data[word.start - 1])) word.start--;
  if (word.start && (data[word.start - 1] == '.' || data[word.start - 1] == '%')) word.start--;
  return word;
}

static int kind_of(const uint8_t *data, Piece word) {
  if (word.start == word.end) return 0;
  return isdigit(data[word.start]) ? '0' : isalpha(data[word.start]) ? 'a' : data[word.start];
}

// `with` may lie in `data`.
static size_t replace(uint8_t *data, size_t size, size_t room, Piece old, const void *with, size_t length) {
  uint8_t copy[512];
  if (length > sizeof copy || size - (old.end - old.start) + length > room) return size;
  memcpy(copy, with, length);
  memmove(data + old.start + length, data + old.end, size - old.end);
  memcpy(data + old.start, copy, length);
  return size - (old.end - old.start) + length;
}

static size_t borrow_line(uint8_t *data, size_t size, size_t room, const uint8_t *donor, size_t donor_size,
                          unsigned *seed) {
  Piece line = line_at(donor, donor_size, rand_r(seed) % donor_size);
  size_t at = line_at(data, size, rand_r(seed) % size).start;
  return replace(data, size, room, (Piece){at, at}, donor + line.start, line.end - line.start);
}

static size_t borrow_word(uint8_t *data, size_t size, size_t room, const uint8_t *donor, size_t donor_size,
                          unsigned *seed) {
  Piece old = word_from(data, size, rand_r(seed) % size), word = {0};
  for (int tries = 0; tries < 8 && kind_of(donor, word) != kind_of(data, old); tries++)
    word = word_from(donor, donor_size, rand_r(seed) % donor_size);
  if (kind_of(data, old) == '.' && rand_r(seed) % 4 == 0) old.end = old.start;
  return replace(data, size, room, old, donor + word.start, word.end - word.start);
}

static size_t change_number(uint8_t *data, size_t size, size_t room, unsigned *seed) {
  Piece old = word_from(data, size, rand_r(seed) % size);
  while (kind_of(data, old) && kind_of(data, old) != '0') old = word_from(data, size, old.end);
  char number[24];
  uint64_t value = (UINT64_C(1) << rand_r(seed) % (rand_r(seed) % 2 ? 64 : 8)) - rand_r(seed) % 2;
  int length = snprintf(number, sizeof number, "%s%llu", rand_r(seed) % 6 ? "" : "-", (unsigned long long)value);
  return replace(data, size, room, old, number, length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  switch (size ? rand_r(&seed) % 10 : 9) {
  case 0: return replace(data, size, room, line_at(data, size, rand_r(&seed) % size), "", 0);
  case 1: return replace(data, size, room, word_from(data, size, rand_r(&seed) % size), "", 0);
  case 2:
  case 3: return borrow_line(data, size, room, data, size, &seed);
  case 4: return change_number(data, size, room, &seed);
  case 5:
  case 6:
  case 7: return borrow_word(data, size, room, data, size, &seed);
  default: return LLVMFuzzerMutate(data, size, room);
  }
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size, uint8_t *to,
                                 size_t room, unsigned seed) {
  size = min_u64(size, room);
  if (!size || !donor_size) return 0;
  memcpy(to, data, size);
  return (rand_r(&seed) % 2 ? borrow_line : borrow_word)(to, size, room, donor, donor_size, &seed);
}
