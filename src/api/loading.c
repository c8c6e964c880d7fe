#include "api/loading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

// What only tunes a GPU's compiler is accepted, and changes nothing.
unsigned loading_begin(unsigned count, const CUjit_option *options, void **values, LoadOptions *result) {
  *result = (LoadOptions){.began = host_nanoseconds()};
  REQUIRE_VALID(!count || (options && values));
  for (unsigned i = 0; i < count; i++) {
    REQUIRE_VALID(options[i] < CU_JIT_NUM_OPTIONS);
    unsigned number = (uintptr_t)values[i];
    switch (options[i]) {
    case CU_JIT_INFO_LOG_BUFFER: result->info_log = values[i]; break;
    case CU_JIT_ERROR_LOG_BUFFER: result->error_log = values[i]; break;
    case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: result->info_size = &values[i], result->info_room = number; break;
    case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: result->error_size = &values[i], result->error_room = number; break;
    case CU_JIT_WALL_TIME: result->wall_time = &values[i]; break;
    case CU_JIT_GLOBAL_SYMBOL_COUNT:
      if (number) return api_refuse("binding symbols to host addresses with CU_JIT_GLOBAL_SYMBOL_NAMES");
      break;
    default: break;
    }
  }
  if (result->info_log && result->info_room) *result->info_log = '\0';
  if (result->error_log && result->error_room) *result->error_log = '\0';
  return cudaSuccess;
}

// A link's log gathers the errors of all its calls.
static void append_to_log(char *log, size_t room, const char *message) {
  size_t used = strnlen(log, room - 1);
  snprintf(log + used, room - used, "%s%s", used ? "\n" : "", message);
}

// A mistake that the program has asked to hear of is its own to report. What Heddle lacks is always said.
unsigned loading_end(const LoadOptions *options, unsigned code, const Error *error) {
  bool has_log = options->error_log && options->error_room;
  if (error && has_log) append_to_log(options->error_log, options->error_room, error->message);
  if (error && (!has_log || error->kind != ERROR_MALFORMED)) log_message("cannot load a module: %s", error->message);
  if (options->info_size) *options->info_size = NULL;
  if (options->error_size)
    *options->error_size = (void *)(has_log ? strnlen(options->error_log, options->error_room) : 0);
  float milliseconds = (float)(host_nanoseconds() - options->began) / 1e6f;
  if (options->wall_time) memcpy((void *)options->wall_time, &milliseconds, sizeof milliseconds);
  return code ? api_record(code) : cudaSuccess;
}

unsigned loading_input_code(const Error *error) {
  if (error->kind == ERROR_SYSTEM) return cudaErrorFileNotFound;
  return error->kind == ERROR_MALFORMED ? cudaErrorInvalidKernelImage : api_error(module_status(error));
}

unsigned loading_open(const void **handle, const void *image, const char *path, Context *context,
                      const LoadOptions *options) {
  CHECK(device_check_caller());
  CHECK(context ? context->failure : device_configure());
  REQUIRE_VALID(handle && (image || (path && *path)));
  DeviceCode code = module_new_code();
  Module *module = NULL;
  Error error;
  bool read =
      image ? container_add(&code, image, UNKNOWN_SIZE, "the image", &error) : container_add_file(&code, path, &error);
  unsigned result = read ? api_error(module_open(&code, context, &module, &error)) : loading_input_code(&error);
  container_destroy(&code);
  if (module) *handle = module_handle(module);
  return loading_end(options, result, module ? NULL : &error);
}

bool loading_is_eager(void) {
  const char *mode = getenv("CUDA_MODULE_LOADING");
  return mode && !strcmp(mode, "EAGER");
}

Status loading_find(const void *handle, bool only_library, Module **module) {
  TRY(device_check_caller());
  TRY(module_find(handle, module));
  return only_library && module_kind(*module) == MODULE_OF_CONTEXT ? STATUS_INVALID_HANDLE : STATUS_OK;
}

unsigned loading_close(const void *handle, ModuleKind kind) {
  Module *module;
  CHECK(loading_find(handle, kind == MODULE_LIBRARY, &module));
  REQUIRE(module_kind(module) == kind, cudaErrorNotPermitted);
  module_close(module);
  return cudaSuccess;
}

unsigned loading_get_kernel(cudaKernel_t *result, const void *handle, bool only_library, const char *name) {
  Module *module;
  Kernel *kernel;
  CHECK(loading_find(handle, only_library, &module));
  REQUIRE_VALID(result && name && *name);
  CHECK(module_kernel_named(module, name, &kernel));
  *result = (cudaKernel_t)kernel_handle(kernel);
  return cudaSuccess;
}

unsigned loading_count_kernels(unsigned *count, const void *handle, bool only_library) {
  Module *module;
  CHECK(loading_find(handle, only_library, &module));
  REQUIRE_VALID(count);
  module_kernels(module, count);
  return cudaSuccess;
}

unsigned loading_list_kernels(cudaKernel_t *results, unsigned room, const void *handle, bool only_library) {
  Module *module;
  uint32_t count;
  CHECK(loading_find(handle, only_library, &module));
  REQUIRE_VALID(results || !room);
  const Kernel *kernels = module_kernels(module, &count);
  for (uint32_t i = 0; i < count && i < room; i++) results[i] = (cudaKernel_t)kernel_handle(&kernels[i]);
  return cudaSuccess;
}

unsigned loading_get_variable(void **address, size_t *size, const void *handle, bool only_library, const char *name,
                              bool only_managed) {
  Module *module;
  const PtxVariable *variable;
  void *start;
  CHECK(context_enter());
  CHECK(loading_find(handle, only_library, &module));
  REQUIRE_VALID(name && *name && (address || size));
  CHECK(module_variable_named(module, name, &start, &variable));
  REQUIRE(variable->managed || !only_managed, cudaErrorSymbolNotFound);
  if (address) *address = start;
  if (size) *size = variable->size;
  return cudaSuccess;
}
