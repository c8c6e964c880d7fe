// What takes the place of three of nvJitLink's entry points, so that the cubin that it links keeps all its PTX. Each
// has nvJitLink's parameters, and then the library that was called.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum LinkerCall { LINKER_CREATE, LINKER_ADD_DATA, LINKER_ADD_FILE, LINKER_CALLS } LinkerCall;

// One loaded copy of the library.
typedef struct Linker {
  const void *original[LINKER_CALLS];
} Linker;

int linker_create(void **handle, uint32_t count, const char *const *options, const Linker *linker);
int linker_add_data(void *handle, int type, const void *bytes, size_t size, const char *name, const Linker *linker);
int linker_add_file(void *handle, int type, const char *path, const Linker *linker);
