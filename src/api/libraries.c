// Libraries: device code that belongs to no context.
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

cudaError_t cudaLibraryGetKernel(cudaKernel_t *handle, cudaLibrary_t library, const char *name) {
  return loading_get_kernel(handle, library, true, name);
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
  return loading_count_kernels(count, library, true);
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *handles, unsigned room, cudaLibrary_t library) {
  return loading_list_kernels(handles, room, library, true);
}

cudaError_t cudaLibraryGetGlobal(void **address, size_t *size, cudaLibrary_t library, const char *name) {
  return loading_get_variable(address, size, library, true, name, false);
}

cudaError_t cudaLibraryGetManaged(void **address, size_t *size, cudaLibrary_t library, const char *name) {
  return loading_get_variable(address, size, library, true, name, true);
}
