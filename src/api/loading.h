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

unsigned loading_close(const void *handle, ModuleKind kind);
