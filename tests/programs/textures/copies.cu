// ONE BUILD
// FLAGS: -lcuda -Wno-deprecated-declarations
// Arrays, their descriptions, and every kind of copy and fill, in both APIs.
#include <cuda.h>

#include "../expect.h"

#define FAILS(call, error) (EXPECT(call, error), cudaGetLastError())

static int numbers[256], got[256];
static const cudaChannelFormatDesc one_int = cudaCreateChannelDesc<int>();

static void fills(CUdeviceptr memory, CUstream stream) {
  CUDA(cuMemsetD32(memory, 0x01020304, 256));
  CUDA(cuMemsetD16Async(memory + 2, 0xaabb, 2, stream));
  CUDA(cuMemsetD8(memory + 9, 0xcc, 1));
  CUDA(cuMemsetD2D16(memory + 64, 32, 0x1122, 3, 2));
  CUDA(cuMemsetD2D32Async(memory + 128, 16, 77, 1, 3, stream));
  CUDA(cuMemcpyDtoH(got, memory, sizeof got));
  const unsigned want[][2] = {{0, 0xaabb0304},  {1, 0x0102aabb}, {2, 0x0102cc04},  {24, 0x11221122},
                              {25, 0x01021122}, {40, 77},        {41, 0x01020304}, {44, 0x01020304}};
  for (auto [index, value] : want) EXPECT(unsigned(got[index]), value);
  EXPECT(cuMemsetD32(memory + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemsetD2D16(memory, 4, 0, 3, 2), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemsetD32(memory, 0, size_t(1) << 62), CUDA_ERROR_INVALID_VALUE);
}

static void runtime_arrays(int *memory, cudaStream_t stream) {
  cudaArray_t first, second, volume;
  CUDA(cudaMallocArray(&first, &one_int, 8, 4));
  CUDA(cudaMallocArray(&second, &one_int, 4, 8));
  CUDA(cudaMemcpyToArray(first, 0, 0, numbers, 128, cudaMemcpyHostToDevice));
  CUDA(cudaMemcpyArrayToArray(second, 0, 0, first, 0, 0, 128));
  CUDA(cudaMemcpy2DArrayToArray(second, 4, 1, first, 8, 2, 8, 2));
  CUDA(cudaMemcpyFromArray(got, second, 4, 1, 28, cudaMemcpyDeviceToHost));
  const int want[] = {18, 19, 7, 8, 26, 27, 11};
  EXPECT(memcmp(got, want, sizeof want), 0);
  CUDA(cudaMemcpy2DFromArrayAsync(got, 16, first, 4, 1, 8, 2, cudaMemcpyDefault, stream));
  CUDA(cudaStreamSynchronize(stream));
  EXPECT(got[0] * 100 + got[5], 918);
  FAILS(cudaMemcpy2DToArray(first, 4, 0, numbers, 32, 32, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy2DToArray(first, 0, 0, numbers, 32, 32, 1, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpyToArray(first, 4, 0, numbers, 128, cudaMemcpyHostToDevice), cudaErrorInvalidValue);

  CUDA(cudaMalloc3DArray(&volume, &one_int, {4, 4, 4}));
  cudaMemcpy3DParms in = {nullptr, {}, {numbers, 16, 4, 4}, volume, {}, {}, {4, 4, 4}, cudaMemcpyHostToDevice};
  CUDA(cudaMemcpy3D(&in));
  cudaMemcpy3DPeerParms across = {volume, {1, 2, 1}, {}, 0, nullptr, {4, 0, 0}, {memory, 16, 4, 2}, 0, {3, 2, 2}};
  CUDA(cudaMemcpy3DPeer(&across));
  CUDA(cudaMemcpy(got, memory, 64, cudaMemcpyDeviceToHost));
  EXPECT(got[1] * 100 + got[15], 2547);
  in.dstPos.z = 1;
  FAILS(cudaMemcpy3D(&in), cudaErrorInvalidValue);

  cudaMemcpy3DBatchOp box = {
      {cudaMemcpyOperandTypeArray}, {cudaMemcpyOperandTypePointer}, {2, 1, 2}, cudaMemcpySrcAccessOrderStream};
  box.src.op.array = {volume, {2, 3, 0}};
  box.dst.op.ptr = {memory, 3};
  CUDA(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
  void *to[] = {memory + 10, memory + 20};
  const void *from[] = {numbers + 200, numbers + 100};
  size_t sizes[] = {8, 4}, first_copies[] = {0, 1};
  cudaMemcpyAttributes attributes[] = {{cudaMemcpySrcAccessOrderDuringApiCall}, {cudaMemcpySrcAccessOrderAny}};
  CUDA(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, first_copies, 2, stream));
  CUDA(cudaMemcpy(got, memory, 128, cudaMemcpyDeviceToHost));
  EXPECT(got[0], 14), EXPECT(got[4], 31), EXPECT(got[11], 201), EXPECT(got[20], 100);
  attributes[1] = {};
  FAILS(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, first_copies, 2, stream), cudaErrorInvalidValue);
  for (cudaArray_t array : {first, second, volume, cudaArray_t()}) CUDA(cudaFreeArray(array));
}

static void driver_arrays(CUdeviceptr memory, CUstream stream) {
  CUarray row, other, volume;
  CUDA_ARRAY_DESCRIPTOR shape = {16, 0, CU_AD_FORMAT_SIGNED_INT16, 2};
  CUDA(cuArrayCreate(&row, &shape));
  CUDA(cuArrayCreate(&other, &shape));
  CUDA(cuMemcpyHtoDAsync(memory, numbers, sizeof numbers, stream));
  CUDA(cuMemcpyHtoA(row, 0, numbers + 50, 64));
  CUDA(cuMemcpyDtoA(row, 8, memory + 28, 4));
  CUDA(cuMemcpyAtoA(other, 4, row, 4, 12));
  CUDA(cuMemcpyAtoD(memory, other, 4, 12));
  CUDA(cuMemcpyDtoD(memory + 12, memory + 400, 4));
  CUDA(cuMemcpy(CUdeviceptr(got), memory, 16));
  CUDA(cuMemcpyAtoH(got + 4, row, 60, 4));
  const int want[] = {51, 7, 53, 100, 65};
  EXPECT(memcmp(got, want, sizeof want), 0);
  EXPECT(cuMemcpyAtoH(got, row, 60, 8), CUDA_ERROR_INVALID_VALUE);
  cudaChannelFormatDesc format;
  CUDA(cudaGetChannelDesc(&format, cudaArray_t(row)));
  EXPECT(format.y == 16 && !format.z && format.f == cudaChannelFormatKindSigned, true);

  CUDA_ARRAY3D_DESCRIPTOR box = {4, 4, 3, CU_AD_FORMAT_UNORM_INT16X2, 2, CUDA_ARRAY3D_LAYERED}, told;
  CUDA(cuArray3DCreate(&volume, &box));
  CUDA(cuArray3DGetDescriptor(&told, volume));
  EXPECT(told.Depth == 3 && told.Format == box.Format && told.NumChannels == 2 && told.Flags == box.Flags, true);
  CUDA_MEMCPY3D in = {};
  in.srcMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = numbers, in.srcPitch = 32, in.srcHeight = 5, in.srcY = 1;
  in.dstMemoryType = CU_MEMORYTYPE_ARRAY, in.dstArray = volume;
  in.WidthInBytes = 16, in.Height = 4, in.Depth = 3;
  CUDA(cuMemcpy3D(&in));
  CUDA_MEMCPY3D back = {};
  back.srcMemoryType = CU_MEMORYTYPE_ARRAY, back.srcArray = volume, back.srcXInBytes = 8, back.srcZ = 2;
  back.dstMemoryType = CU_MEMORYTYPE_DEVICE, back.dstDevice = memory, back.dstPitch = 8, back.dstHeight = 4;
  back.WidthInBytes = 8, back.Height = 4, back.Depth = 1;
  CUDA(cuMemcpy3DAsync(&back, stream));
  CUDA_MEMCPY2D out = {};
  out.srcMemoryType = CU_MEMORYTYPE_DEVICE, out.srcDevice = memory, out.srcPitch = 8, out.srcXInBytes = 4, out.srcY = 1;
  out.dstMemoryType = CU_MEMORYTYPE_HOST, out.dstHost = got, out.dstPitch = 4;
  out.WidthInBytes = 4, out.Height = 3;
  CUDA(cuMemcpy2DUnaligned(&out));
  for (int i = 0; i < 3; i++) EXPECT(got[i], 2 * 40 + (i + 2) * 8 + 3);
  for (CUarray array : {row, other, volume}) CUDA(cuArrayDestroy(array));
}

static void descriptions(CUdeviceptr memory) {
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_PITCH2D}, same;
  resource.res.pitch2D = {memory, CU_AD_FORMAT_HALF, 4, 3, 2, 64};
  CUDA_TEXTURE_DESC sampling = {{CU_TR_ADDRESS_MODE_MIRROR}, CU_TR_FILTER_MODE_LINEAR, CU_TRSF_NORMALIZED_COORDINATES},
                    told;
  CUtexObject texture;
  CUDA(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  CUDA(cuTexObjectGetResourceDesc(&same, texture));
  EXPECT(memcmp(&same.res.pitch2D, &resource.res.pitch2D, sizeof same.res.pitch2D), 0);
  CUDA(cuTexObjectGetTextureDesc(&told, texture));
  EXPECT(told.flags == sampling.flags && told.addressMode[0] == CU_TR_ADDRESS_MODE_MIRROR && told.filterMode, true);
  cudaResourceViewDesc view;
  FAILS(cudaGetTextureObjectResourceViewDesc(&view, texture), cudaErrorInvalidValue);
  CUDA(cuTexObjectDestroy(texture));
  resource.res.pitch2D.pitchInBytes = 40;
  EXPECT(cuTexObjectCreate(&texture, &resource, &sampling, nullptr), CUDA_ERROR_INVALID_VALUE);
  resource.res.pitch2D = {memory + 8, CU_AD_FORMAT_HALF, 4, 3, 2, 64};
  EXPECT(cuTexObjectCreate(&texture, &resource, &sampling, nullptr), CUDA_ERROR_INVALID_VALUE);

  cudaArray_t array;
  cudaChannelFormatDesc three = {32, 32, 32, 0, cudaChannelFormatKindFloat};
  FAILS(cudaMallocArray(&array, &three, 4), cudaErrorInvalidChannelDescriptor);
  FAILS(cudaMallocArray(&array, &one_int, 1 << 20), cudaErrorInvalidValue);
  FAILS(cudaMalloc3DArray(&array, &one_int, {4, 0, 4}), cudaErrorInvalidValue);
  FAILS(cudaMalloc3DArray(&array, &one_int, {4, 4, 5}, cudaArrayCubemap), cudaErrorInvalidValue);
  cudaMipmappedArray_t mipmap;
  cudaExtent extent;
  CUDA(cudaMallocMipmappedArray(&mipmap, &one_int, {10, 3, 40}, 9, cudaArrayLayered));
  FAILS(cudaGetMipmappedArrayLevel(&array, mipmap, 4), cudaErrorInvalidValue);
  CUDA(cudaGetMipmappedArrayLevel(&array, mipmap, 2));
  CUDA(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  EXPECT(extent.width == 2 && extent.height == 1 && extent.depth == 40, true);
  cudaResourceDesc level = {};
  level.res.array.array = array;
  cudaTextureDesc filtered = {{}, cudaFilterModeLinear};
  FAILS(cudaCreateTextureObject(&texture, &level, &filtered, nullptr), cudaErrorInvalidFilterSetting);
  CUDA(cudaFreeMipmappedArray(mipmap));
}

int main() {
  for (int i = 0; i < 256; i++) numbers[i] = i;
  int *memory;
  cudaStream_t stream;
  CUDA(cudaMalloc(&memory, sizeof numbers));
  CUDA(cudaStreamCreate(&stream));
  fills(CUdeviceptr(memory), stream);
  runtime_arrays(memory, stream);
  driver_arrays(CUdeviceptr(memory), stream);
  descriptions(CUdeviceptr(memory));
}
