// Libraries: device code that belongs to no context. The questions here serve the driver's modules too.
#include "api/loading.h"

static unsigned load(cudaLibrary_t *library, const void *image, const char *path, enum cudaJitOption *options,
                     void **values, unsigned count, const enum cudaLibraryOption *library_options,
                     unsigned library_count) {
  LoadOptions read;
  TRY(loading_begin(count, (const CUjit_option *)options, values, &read));
  for (unsigned i = 0; i < library_count; i++) {
    REQUIRE_VALID(library_options && library_options[i] <= cudaLibraryBinaryIsPreserved);
    if (library_options[i] == cudaLibraryHostUniversalFunctionAndDataTable)
      return api_refuse("a table of unified function pointers");
  }
  return loading_open((const void **)library, image, path, NULL, &read);
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image, enum cudaJitOption *options, void **values,
                                unsigned count, enum cudaLibraryOption *library_options, void **library_values,
                                unsigned library_count) {
  (void)library_values;
  return load(library, image, NULL, options, values, count, library_options, library_count);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path, enum cudaJitOption *options,
                                    void **values, unsigned count, enum cudaLibraryOption *library_options,
                                    void **library_values, unsigned library_count) {
  (void)library_values;
  return load(library, NULL, path, options, values, count, library_options, library_count);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) { return loading_close(library, MODULE_LIBRARY); }

static Status find(cudaLibrary_t library, Module **module) {
  TRY(device_check_caller());
  return module_find(library, module);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *handle, cudaLibrary_t library, const char *name) {
  Module *module;
  Kernel *kernel;
  CHECK(find(library, &module));
  REQUIRE_VALID(handle && name);
  CHECK(module_kernel_named(module, name, &kernel));
  *handle = (cudaKernel_t)kernel_handle(kernel);
  return cudaSuccess;
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
  Module *module;
  CHECK(find(library, &module));
  REQUIRE_VALID(count);
  module_kernels(module, count);
  return cudaSuccess;
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *handles, unsigned room, cudaLibrary_t library) {
  Module *module;
  uint32_t count;
  CHECK(find(library, &module));
  REQUIRE_VALID(handles || !room);
  const Kernel *kernels = module_kernels(module, &count);
  for (uint32_t i = 0; i < count && i < room; i++) handles[i] = (cudaKernel_t)kernel_handle(&kernels[i]);
  return cudaSuccess;
}

static cudaError_t get_variable(void **address, size_t *size, cudaLibrary_t library, const char *name,
                                bool only_managed) {
  Module *module;
  const PtxVariable *variable;
  void *start;
  CHECK(context_enter());
  CHECK(module_find(library, &module));
  REQUIRE_VALID(name && (address || size));
  CHECK(module_variable_named(module, name, &start, &variable));
  REQUIRE(variable->managed || !only_managed, cudaErrorSymbolNotFound);
  if (address) *address = start;
  if (size) *size = variable->size;
  return cudaSuccess;
}

cudaError_t cudaLibraryGetGlobal(void **address, size_t *size, cudaLibrary_t library, const char *name) {
  return get_variable(address, size, library, name, false);
}

cudaError_t cudaLibraryGetManaged(void **address, size_t *size, cudaLibrary_t library, const char *name) {
  return get_variable(address, size, library, name, true);
}
