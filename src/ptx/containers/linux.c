// Asks Linux where the memory around an address ends.
#include <stdio.h>
#include <stdlib.h>

#include "ptx/containers/input.h"

// The mappings are listed in the order of their addresses.
size_t readable_bytes(const void *at) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps) return UNKNOWN_SIZE;
  uintptr_t reached = (uintptr_t)at;
  char range[48], access;
  while (fscanf(maps, "%47s %c%*[^\n]", range, &access) == 2) {
    char *dash;
    uintptr_t start = strtoull(range, &dash, 16), end = strtoull(dash + (*dash == '-'), NULL, 16);
    if (end <= reached) continue;
    if (start > reached || access != 'r') break;
    reached = end;
  }
  fclose(maps);
  return reached > (uintptr_t)at ? reached - (uintptr_t)at : UNKNOWN_SIZE;
}
