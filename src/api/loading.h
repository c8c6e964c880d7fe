// Loading device code at a program's request: its options, its logs, and its errors. These record what they return.
#pragma once
#include "api/driver.h"
#include "device/module.h"

// The options of one call, or of a link. The values stay the program's, because some of them are outputs.
typedef struct LoadOptions {
  char *info_log, *error_log;
  size_t info_room, error_room;
  void **info_size, **error_size, **wall_time;
  uint64_t began;
} LoadOptions;

// Reads the options, and empties their logs.
unsigned loading_begin(unsigned count, const CUjit_option *options, void **values, LoadOptions *result);

// Writes the outputs, and returns `code`. `error` is NULL after success.
unsigned loading_end(const LoadOptions *options, unsigned code, const Error *error);

// The code for an error from `container_add` or `container_add_file`.
unsigned loading_input_code(const Error *error);

// Loads `image`, or else the file at `path`. It is a library if there is no context.
unsigned loading_open(const void **handle, const void *image, const char *path, Context *context,
                      const LoadOptions *options);

// Whether the user has asked that a module's kernels be loaded with it. That changes only what is reported.
bool loading_is_eager(void);

unsigned loading_close(const void *handle, ModuleKind kind);

// A library's handle is also that of its module in any context, but a context's own module is not a library. So each of
// these takes either, unless `only_library`.
Status loading_find(const void *handle, bool only_library, Module **module);
unsigned loading_get_kernel(cudaKernel_t *result, const void *handle, bool only_library, const char *name);
unsigned loading_count_kernels(unsigned *count, const void *handle, bool only_library);
unsigned loading_list_kernels(cudaKernel_t *results, unsigned room, const void *handle, bool only_library);
unsigned loading_get_variable(void **address, size_t *size, const void *handle, bool only_library, const char *name,
                              bool only_managed);
