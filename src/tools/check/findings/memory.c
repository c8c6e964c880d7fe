#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/check/findings/finding.h"

enum { STATUS_UNCHECKED = 125 };

void check_out_of_memory(void) {
  findings_note_incomplete(
      "the checker has run out of memory, so the rest of the program is unchecked. Try a smaller input");
  _exit(STATUS_UNCHECKED);
}

void *check_allocate(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  if (!memory) check_out_of_memory();
  return memory;
}

void *check_reserve(size_t size) {
  void *memory =
      mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) check_out_of_memory();
  return memory;
}
