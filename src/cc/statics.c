// In relocatable code, clang gives a static device variable a longer name once it sees the host use it. Device code
// that it had emitted by then keeps the short name, which nothing defines.
#include <string.h>

#include "base/map.h"
#include "cc/job.h"

#define MARK "__static__"

static const char name_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";

// With NULL it only measures.
static size_t write_renamed(const Map *long_names, const char *from, char *to) {
  size_t size = 0;
  for (size_t length; *from; from += length) {
    length = strspn(from, name_characters);
    const char *name = length ? map_get(long_names, from, length) : NULL;
    if (!length) length = strcspn(from, name_characters);
    size_t written = name ? strspn(name, name_characters) : length;
    if (to) memcpy(to + size, name ? name : from, written);
    size += written;
  }
  return size;
}

Text statics_unify(Job *job, Text ptx) {
  Map long_names = {0};
  for (char *mark = ptx.at; (mark = strstr(mark, MARK)); mark++) {
    char *name = mark;
    while (name > ptx.at && strchr(name_characters, name[-1])) name--;
    if (has_prefix(name, "_Z")) *map_slot(&job->arena, &long_names, name, mark - name) = name;
  }
  Text unified = {.size = write_renamed(&long_names, ptx.at, NULL)};
  unified.at = arena_allocate(&job->arena, unified.size + 1, 1);
  write_renamed(&long_names, ptx.at, unified.at);
  return unified;
}
