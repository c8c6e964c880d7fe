#include "cli/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/bits.h"

static bool are_alike(char typed, char meant) { return tolower((unsigned char)typed) == meant; }

// How many letters were added, dropped, changed or swapped with the next, or `most` + 1 if that is more.
static size_t count_slips(const char *word, const char *end, const char *name, size_t most) {
  while (word < end && are_alike(*word, *name)) word++, name++;
  if (word == end || !*name) return min_u64((size_t)(end - word) + strlen(name), most + 1);
  if (!most) return 1;
  size_t rest = min_u64(count_slips(word + 1, end, name, most - 1), count_slips(word, end, name + 1, most - 1));
  rest = min_u64(rest, count_slips(word + 1, end, name + 1, most - 1));
  if (word + 1 < end && name[1] && are_alike(word[0], name[1]) && are_alike(word[1], name[0]))
    rest = min_u64(rest, count_slips(word + 2, end, name + 2, most - 1));
  return 1 + rest;
}

void guess_offer(Guess *guess, const char *name) {
  if (guess->length < 2) return;
  size_t most = guess->length < 6 ? 1 : 2;
  size_t slips = count_slips(guess->word, guess->word + guess->length, name, most);
  bool is_start = guess->length > 2 && !strncmp(guess->word, name, guess->length);
  if ((slips > most && !is_start) || (guess->name && guess->slips <= slips)) return;
  guess->name = name;
  guess->slips = slips;
}
