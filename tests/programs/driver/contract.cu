// What the driver's reference says of contexts, modules, links, copies and words, where a program gets them wrong.
// FLAGS: -lcuda -Wno-deprecated-declarations
// ONE BUILD
// NOT CLEAN
#include <cuda.h>
#include <thread>

#include "../expect.h"

#define HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"
#define INVALID(call) EXPECT(call, CUDA_ERROR_INVALID_VALUE)
#define WRONG_HANDLE(call) EXPECT(call, CUDA_ERROR_INVALID_HANDLE)
#define DESTROYED(call) EXPECT(call, CUDA_ERROR_CONTEXT_IS_DESTROYED)

static const char text[] = HEADER R"(
.visible .global .attribute(.managed) .align 4 .u32 common = 9;
.visible .entry count(.param .u64 out) { .reg .b64 %a; ld.param.u64 %a, [out]; red.add.u32 [%a], 1; ret; })";

static CUcontext current() {
  CUcontext context;
  CUDA(cuCtxGetCurrent(&context));
  return context;
}

static void primary_context() {
  CUcontext primary;
  CUdeviceptr buffer;
  CUdevice device = -1;
  unsigned long long id;
  CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
  CUDA(cuCtxPushCurrent(primary));
  for (auto end : {cuDevicePrimaryCtxReset, cuDevicePrimaryCtxRelease}) {
    CUDA(end(0));
    EXPECT(current(), primary);
    DESTROYED(cuMemAlloc(&buffer, 4));
    DESTROYED(cuStreamSynchronize(nullptr));
    DESTROYED(cuCtxGetId(primary, &id));
    CUDA(cuCtxGetDevice(&device));
    CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
    CUDA(cuMemAlloc(&buffer, 4));
    if (end == cuDevicePrimaryCtxReset) CUDA(cuDevicePrimaryCtxRelease(0));
  }
  CUDA(cuCtxPopCurrent(nullptr));
  CUDA(cuDevicePrimaryCtxRelease(0));
}

// A context that another thread destroys stays current here, above the rest of the stack, whatever is called.
static void destroyed_elsewhere() {
  CUcontext below = current(), doomed, popped;
  CUstream stream;
  CUevent event;
  CUgraph graph;
  CUdeviceptr buffer;
  CUDA(cuStreamCreate(&stream, 0) | cuEventCreate(&event, 0));
  CUDA(cuCtxCreate(&doomed, nullptr, 0, 0));
  std::thread([&] { CUDA(cuCtxDestroy(doomed)); }).join();
  DESTROYED(cuStreamQuery(nullptr));
  DESTROYED(cuMemAllocAsync(&buffer, 4, CU_STREAM_PER_THREAD));
  DESTROYED(cuStreamCopyAttributes(stream, nullptr));
  CUDA(cuEventRecord(event, stream));
  CUDA(cuEventSynchronize(event));
  CUDA(cuGraphCreate(&graph, 0));
  CUDA(cuGraphDestroy(graph));
  DESTROYED(cuMemAlloc(&buffer, 4));
  CUDA(cuCtxPopCurrent(&popped));
  EXPECT(popped == doomed && current() == below, true);
  CUDA(cuStreamDestroy(stream) | cuEventDestroy(event));
}

static void without_a_context() {
  CUlibrary library;
  CUkernel kernel;
  CUstream stream;
  CUdeviceptr common, same;
  CUDA(cuLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDA(cuLibraryGetKernel(&kernel, library, "count"));
  CUDA(cuLibraryGetManaged(&common, nullptr, library, "common"));
  CUDA(cuStreamCreate(&stream, 0));
  std::thread([&] {
    void *arguments[] = {&common};
    CUlinkState link;
    CUDA(cuLibraryGetManaged(&same, nullptr, library, "common"));
    EXPECT(same, common);
    EXPECT(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
           CUDA_ERROR_INVALID_CONTEXT);
    CUDA(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 2, 1, 1, 0, stream, arguments, nullptr));
    CUDA(cuStreamSynchronize(stream));
    EXPECT(cuPointerGetAttribute(&same, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, common), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(cuLinkCreate(0, nullptr, nullptr, &link), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(cuStreamCopyAttributes(stream, nullptr), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(current(), 0);
  }).join();
  EXPECT(*(int *)common, 11);
  CUDA(cuStreamDestroy(stream) | cuLibraryUnload(library));
}

// One context's failure is not another's.
static void failure_stays_in_its_context() {
  CUcontext failing;
  CUmodule module;
  CUfunction trap;
  CUstream stream;
  CUevent event;
  CUDA(cuStreamCreate(&stream, 0) | cuEventCreate(&event, 0));
  CUDA(cuCtxCreate(&failing, nullptr, 0, 0));
  CUDA(cuModuleLoadData(&module, HEADER ".entry stop() { trap; }"));
  CUDA(cuModuleGetFunction(&trap, module, "stop"));
  CUDA(cuLaunchKernel(trap, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  EXPECT(cuCtxSynchronize() != CUDA_SUCCESS, true);
  CUDA(cuEventRecord(event, stream));
  CUDA(cuEventSynchronize(event));
  CUDA(cuStreamQuery(stream));
  CUDA(cuStreamDestroy(stream) | cuEventDestroy(event));
  CUDA(cuCtxDestroy(failing));
}

static void modules_are_not_libraries() {
  CUmodule module;
  CUfunction function;
  CUkernel kernel;
  CUlibrary library;
  CUcontext other;
  CUfunctionLoadingState state;
  const char *name;
  unsigned count;
  int value;
  INVALID(cuModuleLoad(&module, ""));
  CUDA(cuModuleLoadData(&module, text));
  INVALID(cuModuleGetFunction(&function, module, ""));
  CUDA(cuModuleGetFunction(&function, module, "count"));
  CUDA(cuFuncIsLoaded(&state, function));
  EXPECT(state, CU_FUNCTION_LOADING_STATE_LOADED);
  INVALID(cuFuncGetName(&name, nullptr));
  INVALID(cuKernelGetName(&name, nullptr));
  WRONG_HANDLE(cuLibraryGetKernel(&kernel, (CUlibrary)module, "count"));
  WRONG_HANDLE(cuLibraryGetKernelCount(&count, (CUlibrary)module));
  WRONG_HANDLE(cuKernelGetLibrary(&library, (CUkernel)function));
  WRONG_HANDLE(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, (CUkernel)function, 0));
  CUDA(cuCtxCreate(&other, nullptr, 0, 0));
  WRONG_HANDLE(cuFuncSetBlockShape(function, 1, 1, 1));
  CUDA(cuCtxDestroy(other));
  CUDA(cuModuleUnload(module));
}

static void function_overrides_kernel() {
  const auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  int value;
  CUDA(cuLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDA(cuLibraryGetKernel(&kernel, library, "count"));
  CUDA(cuKernelGetFunction(&function, kernel));
  CUDA(cuKernelSetAttribute(limit, 1000, kernel, 0));
  CUDA(cuFuncGetAttribute(&value, limit, function));
  EXPECT(value, 1000);
  CUDA(cuFuncSetAttribute(function, limit, 2000));
  CUDA(cuKernelSetAttribute(limit, 3000, kernel, 0));
  CUDA(cuFuncGetAttribute(&value, limit, function));
  EXPECT(value, 2000);
  CUDA(cuKernelGetAttribute(&value, limit, kernel, 0));
  EXPECT(value, 3000);
  CUDA(cuLibraryUnload(library));
}

static void links() {
  char log[256];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log}, *image;
  static const char broken[] = HEADER ".entry k( {";
  CUlinkState link;
  CUDA(cuLinkCreate(2, options, values, &link));
  INVALID(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)text, sizeof text, nullptr, 2, options, values));
  EXPECT(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)broken, sizeof broken, "broken", 0, nullptr, nullptr),
         CUDA_ERROR_INVALID_PTX);
  EXPECT(log[0] != '\0', true);
  CUDA(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)text, sizeof text, nullptr, 0, nullptr, nullptr));
  CUDA(cuLinkComplete(link, &image, nullptr));
  EXPECT(log[0] && values[1], true); // The log accumulates.
  CUDA(cuLinkDestroy(link));
}

static CUarray make_array(CUarray_format format, size_t height = 0) {
  CUarray array;
  CUDA_ARRAY_DESCRIPTOR shape = {16, height, format, 1};
  CUDA(cuArrayCreate(&array, &shape));
  return array;
}

static void whole_elements() {
  CUarray floats = make_array(CU_AD_FORMAT_FLOAT), integers = make_array(CU_AD_FORMAT_SIGNED_INT32),
          bytes = make_array(CU_AD_FORMAT_UNSIGNED_INT8), plane = make_array(CU_AD_FORMAT_FLOAT, 2);
  CUdeviceptr buffer;
  CUDA(cuMemAlloc(&buffer, 64));
  CUDA(cuMemcpyDtoA(floats, 0, buffer, 16) | cuMemcpyAtoA(integers, 0, floats, 4, 8));
  INVALID(cuMemcpyAtoA(bytes, 0, floats, 0, 8));
  INVALID(cuMemcpyAtoA(integers, 0, floats, 0, 6));
  INVALID(cuMemcpyAtoD(buffer, floats, 0, 6));
  INVALID(cuMemcpyAtoD(buffer + 2, floats, 0, 4));
  CUDA_MEMCPY2D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_DEVICE, box.srcDevice = buffer, box.srcPitch = 32;
  box.dstMemoryType = CU_MEMORYTYPE_ARRAY, box.dstArray = plane, box.dstXInBytes = 4;
  box.WidthInBytes = 8, box.Height = 2;
  CUDA(cuMemcpy2DUnaligned(&box));
  box.dstXInBytes = 2;
  INVALID(cuMemcpy2DUnaligned(&box));
  for (CUarray array : {floats, integers, bytes, plane}) CUDA(cuArrayDestroy(array));
  CUDA(cuMemFree(buffer));

  size_t width;
  CUDA(cuDeviceGetTexture1DLinearMaxWidth(&width, CU_AD_FORMAT_FLOAT, 4, 0));
  INVALID(cuDeviceGetTexture1DLinearMaxWidth(&width, CU_AD_FORMAT_FLOAT, 3, 0));
  INVALID(cuDeviceGetTexture1DLinearMaxWidth(&width, (CUarray_format)5, 1, 0));
}

static void words_and_mappings() {
  CUdeviceptr managed, start;
  CUDA(cuMemAllocManaged(&managed, 8, CU_MEM_ATTACH_GLOBAL));
  INVALID(cuStreamWriteValue32(nullptr, managed, 1, 0));
  INVALID(cuStreamWaitValue64(nullptr, managed, 0, CU_STREAM_WAIT_VALUE_NOR));
  CUDA(cuMemFree(managed));

  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemGenericAllocationHandle handle;
  size_t size;
  CUDA(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT(cuMemAddressReserve(&start, -size, 0, 0, 0), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT(cuMemAddressReserve(&start, size, 1ull << 63, 0, 0), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT(cuMemCreate(&handle, -size, &properties, 0), CUDA_ERROR_OUT_OF_MEMORY);
  CUDA(cuMemAddressReserve(&start, size, 0, 0, 0) | cuMemCreate(&handle, size, &properties, 0));
  CUDA(cuMemMap(start, size, 0, handle, 0));
  CUmemAccessDesc reading = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ}, from_host = reading;
  from_host.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  INVALID(cuMemSetAccess(start, size, &from_host, 1));
  CUDA(cuMemSetAccess(start, size, &reading, 1));
  INVALID(cuStreamWriteValue32(nullptr, start, 1, 0));
  CUDA(cuMemUnmap(start, size) | cuMemRelease(handle));
  CUDA(cuMemAddressFree(start, size));
}

int main() {
  CUcontext context;
  CUctxCreateParams affinities = {nullptr, 1};
  int value;
  EXPECT(cuDeviceGetCount(&value), CUDA_ERROR_NOT_INITIALIZED);
  CUDA(cuInit(0));
  for (int attribute = 1; attribute < CU_DEVICE_ATTRIBUTE_MAX; attribute++)
    CUDA(cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, 0));
  primary_context();
  INVALID(cuCtxCreate(&context, &affinities, 0, 0));
  CUDA(cuCtxCreate(&context, nullptr, 0, 0));
  destroyed_elsewhere();
  without_a_context();
  failure_stays_in_its_context();
  modules_are_not_libraries();
  function_overrides_kernel();
  links();
  whole_elements();
  words_and_mappings();
  CUDA(cuCtxDestroy(context));
}
