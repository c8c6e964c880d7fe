// Modules and libraries. A library is its own module in every context, under the same handle.
#include "api/driver/forward.h"
#include "api/loading.h"

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  DRIVER_IN_CONTEXT;
  return loading_open((const void **)module, NULL, path, context_current(), &(LoadOptions){0});
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  DRIVER_IN_CONTEXT;
  LoadOptions read;
  TRY(loading_begin(count, options, values, &read));
  return loading_open((const void **)module, image, NULL, context_current(), &read);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) { return cuModuleLoadData(module, image); }

CUresult cuModuleUnload(CUmodule handle) {
  DRIVER_AFTER_INIT;
  return loading_close(handle, MODULE_OF_CONTEXT);
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  DRIVER_ALWAYS;
  REQUIRE_VALID(mode);
  *mode = loading_is_eager() ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING;
  return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options, void **values, unsigned count,
                           CUlibraryOption *library_options, void **library_values, unsigned library_count) {
  DRIVER_AFTER_INIT;
  return cudaLibraryLoadData(library, image, (enum cudaJitOption *)options, values, count,
                             (enum cudaLibraryOption *)library_options, library_values, library_count);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options, void **values,
                               unsigned count, CUlibraryOption *library_options, void **library_values,
                               unsigned library_count) {
  DRIVER_AFTER_INIT;
  return cudaLibraryLoadFromFile(library, path, (enum cudaJitOption *)options, values, count,
                                 (enum cudaLibraryOption *)library_options, library_values, library_count);
}

CUresult cuLibraryUnload(CUlibrary library) {
  DRIVER_AFTER_INIT;
  return cudaLibraryUnload(library);
}

CUresult cuLibraryGetModule(CUmodule *handle, CUlibrary library) {
  DRIVER_IN_CONTEXT;
  Module *module;
  CHECK(loading_find(library, true, &module));
  REQUIRE_VALID(handle);
  *handle = (CUmodule)library;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  DRIVER_AFTER_INIT;
  return cudaLibraryGetKernel(kernel, library, name);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  DRIVER_IN_CONTEXT;
  Kernel *kernel;
  TRY(loading_get_kernel((CUkernel *)function, module, false, name));
  CHECK(module_identify_kernel(*function, &kernel));
  kernel->is_asked_for = true;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library) {
  DRIVER_AFTER_INIT;
  return cudaLibraryGetKernelCount(count, library);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
  DRIVER_AFTER_INIT;
  return loading_count_kernels(count, module, false);
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned room, CUlibrary library) {
  DRIVER_AFTER_INIT;
  return cudaLibraryEnumerateKernels(kernels, room, library);
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned room, CUmodule module) {
  DRIVER_AFTER_INIT;
  return loading_list_kernels((CUkernel *)functions, room, module, false);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  DRIVER_IN_CONTEXT;
  return cudaLibraryGetGlobal((void **)address, size, library, name);
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  DRIVER_IN_CONTEXT;
  return loading_get_variable((void **)address, size, module, false, name, false);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  DRIVER_AFTER_INIT;
  BORROW(NULL);
  return cudaLibraryGetManaged((void **)address, size, library, name);
}
