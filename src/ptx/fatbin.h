// Fat binaries: the containers in which nvcc and clang embed device code.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

// Returns the size of the fatbin at `bytes`, header included, or 0 if no whole one lies within `available`
// bytes. Pass SIZE_MAX for a fatbin that a running program registered, whose extent only its header gives.
size_t fatbin_size(const void *bytes, size_t available);

typedef enum FatbinKind {
  FATBIN_PTX = 1,
  FATBIN_CUBIN = 2,
  FATBIN_LTO = 8,
  FATBIN_LINKED_PTX = 0x4844, // Our own. Where NVIDIA's entries are alternatives, all of these belong together.
} FatbinKind;

// It points into its fatbin.
typedef struct FatbinEntry {
  unsigned kind, architecture;
  const char *name; // Of FATBIN_LINKED_PTX only.
  const char *header, *payload;
  size_t stored_size, size, next;
  uint64_t compression;
} FatbinEntry;

// Steps `*entry`, which starts zeroed, through the entries of a whole fatbin. At the end, `error->kind` is ERROR_NONE
// unless the fatbin is damaged.
bool fatbin_next(const void *bytes, FatbinEntry *entry, Error *error);

// Finds the PTX in a whole fatbin that suits a device of compute capability `capability` (80 for 8.0): the newest that
// is not newer than the device, or else the oldest. If there is none, the error is ERROR_NOT_FOUND and names the flag
// to add.
bool fatbin_choose_ptx(const void *bytes, unsigned capability, FatbinEntry *best, Error *error);

// Returns `entry->size` bytes and a NUL. The caller has seen that the size is within its limits. May `fail`.
char *fatbin_unpack(Arena *arena, const FatbinEntry *entry);

// Sets the error for device code that has only machine code for `architecture`, and returns false.
bool fatbin_lacks_ptx(Error *error, unsigned architecture);

// These write a fatbin's header, and one entry of FATBIN_LINKED_PTX. Each returns its size, and with NULL only that.
size_t fatbin_write_header(char *to, size_t entry_bytes);
size_t fatbin_write_linked(char *to, const char *name, const char *text, size_t size);
