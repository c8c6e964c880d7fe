// Questions about kernels, and their attributes. A kernel has one handle, which is its CUfunction and its CUkernel.
#include "api/driver/forward.h"
#include "api/launches.h"
#include "api/loading.h"
#include "base/bits.h"

// The function of a context's own module is not a CUkernel.
static Status identify_kernel(CUkernel handle, Kernel **kernel) {
  TRY(api_identify_kernel(handle, kernel));
  return (*kernel)->context ? STATUS_INVALID_HANDLE : STATUS_OK;
}

#define ON_KERNEL(kernel)                                                                                              \
  DRIVER_AFTER_INIT;                                                                                                   \
  Kernel *kernel;                                                                                                      \
  CHECK(identify_kernel(handle, &(kernel)))

// A module's function has its attributes in the module's context, whichever is current.
#define ON_FUNCTION                                                                                                    \
  DRIVER_IN_CONTEXT;                                                                                                   \
  Kernel *kernel;                                                                                                      \
  CHECK(api_identify_kernel(function, &kernel));                                                                       \
  BORROW((Context *)kernel->context)

static CUresult get_attribute(int *value, CUfunction_attribute attribute, const void *handle, CUdevice ordinal) {
  Kernel *kernel;
  CHECK(api_kernel_on_device(handle, ordinal, &kernel));
  REQUIRE_VALID(value && attribute < CU_FUNC_ATTRIBUTE_MAX);
  *value = kernel_attribute(kernel, ordinal, attribute);
  return CUDA_SUCCESS;
}

// What was set for the function overrides the kernel's own settings, but is not reported here.
CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel handle, CUdevice ordinal) {
  ON_KERNEL(kernel);
  TRY(get_attribute(value, attribute, handle, ordinal));
  const atomic_int *settings = kernel->attributes[ordinal].of_kernel;
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) *value = settings[SETTING_SHARED_CARVEOUT];
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    int asked = settings[SETTING_DYNAMIC_SHARED_LIMIT], limit = (int)device.model.shared_bytes_per_block;
    *value = asked >= 0 ? asked : limit - (int)min_u64(limit, kernel_attribute(kernel, ordinal, KERNEL_SHARED_BYTES));
  }
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  ON_FUNCTION;
  return get_attribute(value, attribute, function, context_current()->ordinal);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel handle, CUdevice ordinal) {
  ON_KERNEL(kernel);
  return cudaKernelSetAttributeForDevice(handle, attribute, value, ordinal);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ON_FUNCTION;
  return cudaFuncSetAttribute(function, attribute, value);
}

CUresult cuKernelSetCacheConfig(CUkernel handle, CUfunc_cache preference, CUdevice ordinal) {
  ON_KERNEL(kernel);
  REQUIRE_VALID(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
  return api_finish(api_kernel_on_device(handle, ordinal, &kernel));
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  DRIVER_IN_CONTEXT;
  return cudaFuncSetCacheConfig(function, preference);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks) {
  DRIVER_IN_CONTEXT;
  return cudaFuncSetSharedMemConfig(function, banks);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel handle) {
  ON_KERNEL(kernel);
  TRY(driver_check_context(context_current()));
  TRY(cudaGetFuncBySymbol(function, handle));
  kernel->is_asked_for = true;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
  DRIVER_AFTER_INIT;
  Kernel *kernel;
  REQUIRE_VALID(module && function);
  CHECK(api_identify_kernel(function, &kernel));
  *module = (CUmodule)module_handle(kernel->module);
  return CUDA_SUCCESS;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel handle) {
  ON_KERNEL(kernel);
  return cuFuncGetModule((CUmodule *)library, (CUfunction)handle);
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(name && function);
  return cudaFuncGetName(name, function);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(function);
  return cudaFuncGetParamInfo(function, index, offset, size);
}

CUresult cuKernelGetName(const char **name, CUkernel handle) {
  DRIVER_AFTER_INIT;
  if (handle) CHECK(identify_kernel(handle, &(Kernel *){0}));
  return cuFuncGetName(name, (CUfunction)handle);
}

CUresult cuKernelGetParamInfo(CUkernel handle, size_t index, size_t *offset, size_t *size) {
  DRIVER_AFTER_INIT;
  if (handle) CHECK(identify_kernel(handle, &(Kernel *){0}));
  return cuFuncGetParamInfo((CUfunction)handle, index, offset, size);
}

// A kernel is lowered only when that is needed. To a program it is loaded as soon as it would be on a GPU.
CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
  DRIVER_AFTER_INIT;
  Kernel *kernel;
  CHECK(api_identify_kernel(function, &kernel));
  REQUIRE_VALID(state);
  const KernelForm *form = kernel->form;
  bool loaded = form ? !form->lowering_failure : kernel->is_asked_for || loading_is_eager();
  *state = loaded ? CU_FUNCTION_LOADING_STATE_LOADED : CU_FUNCTION_LOADING_STATE_UNLOADED;
  return CUDA_SUCCESS;
}

CUresult cuFuncLoad(CUfunction function) {
  DRIVER_IN_CONTEXT;
  Kernel *kernel;
  return api_finish(api_kernel_on_device(function, context_current()->ordinal, &kernel));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function, int threads,
                                                              size_t shared_bytes, unsigned flags) {
  DRIVER_IN_CONTEXT;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, flags);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, CUfunction function, int blocks, int threads) {
  DRIVER_IN_CONTEXT;
  return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, function, blocks, threads);
}

// The largest of the blocks that keep the most threads resident.
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_for, size_t shared_bytes, int limit,
                                                   unsigned flags) {
  DRIVER_IN_CONTEXT;
  Kernel *kernel;
  uint32_t ordinal = context_current()->ordinal, most = 0;
  CHECK(api_kernel_on_device(function, ordinal, &kernel));
  REQUIRE_VALID(blocks && threads && limit >= 0 && !(flags & ~CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE));
  *blocks = *threads = 0;
  for (int size = min_u64(kernel_max_threads(kernel), limit ? limit : INT32_MAX); size;
       size = (size - 1) / WARP_SIZE * WARP_SIZE) {
    uint32_t resident = kernel_occupancy(kernel, ordinal, size, shared_for ? shared_for(size) : shared_bytes);
    if (resident * size <= most) continue;
    most = resident * size;
    *threads = size;
    *blocks = resident * device.model.multiprocessors;
  }
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, CUfunction function, CUoccupancyB2DSize shared_for,
                                          size_t shared_bytes, int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_for, shared_bytes, limit, 0);
}
