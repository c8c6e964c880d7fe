// Copies, fills, pitched memory and arrays that reach beyond 4 GB. Only a few pages of each are touched.
// ONE BUILD
// RUN: --device a100
// NOT CLEAN: it reads what it has not written.
#include "../expect.h"

constexpr size_t FOUR_GB = size_t(1) << 32;

static int peek(const void *base, size_t offset) {
  unsigned char byte;
  CUDA(cudaMemcpy(&byte, (const char *)base + offset, 1, cudaMemcpyDeviceToHost));
  return byte;
}

static void rows() {
  enum { HEIGHT = 5, WIDTH = 8 };
  const size_t width = (size_t(1) << 30) + 1;
  char *start, sent[HEIGHT][WIDTH], back[HEIGHT][WIDTH];
  size_t pitch;
  CUDA(cudaMallocPitch(&start, &pitch, width, HEIGHT));
  EXPECT(pitch >= width, true);
  for (int row = 0; row < HEIGHT; row++) memset(sent[row], row + 1, WIDTH);
  CUDA(cudaMemcpy2D(start, pitch, sent, WIDTH, WIDTH, HEIGHT, cudaMemcpyHostToDevice));
  CUDA(cudaMemset2D(start + 2, pitch, 9, 3, HEIGHT));
  CUDA(cudaMemcpy2DAsync(start + WIDTH, pitch, start, pitch, WIDTH, HEIGHT, cudaMemcpyDeviceToDevice));
  CUDA(cudaMemcpy2D(back, WIDTH, start + WIDTH, pitch, WIDTH, HEIGHT, cudaMemcpyDeviceToHost));
  for (int row = 0; row < HEIGHT; row++) {
    memset(sent[row] + 2, 9, 3);
    EXPECT(peek(start, row * pitch), row + 1);
  }
  EXPECT(memcmp(sent, back, sizeof sent), 0);

  // Sizes that would fit if they were cut to 32 bits.
  EXPECT(cudaMemset(start, 0, 2 * FOUR_GB + 1), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(start, start + 64, 2 * FOUR_GB + 1, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  EXPECT(cudaMemset2D(start, pitch, 0, 1, FOUR_GB + 1), cudaErrorInvalidValue);
  int most;
  CUDA(cudaDeviceGetAttribute(&most, cudaDevAttrMaxPitch, 0));
  EXPECT(cudaMemcpy2D(start, size_t(most) + 1, sent, WIDTH, WIDTH, 2, cudaMemcpyHostToDevice) != cudaSuccess, true);
  cudaGetLastError();
  CUDA(cudaFree(start));
}

static void slices() {
  cudaMemcpy3DParms copy = {};
  CUDA(cudaMalloc3D(&copy.srcPtr, make_cudaExtent(1 << 16, (1 << 15) + 1, 3)));
  cudaPitchedPtr box = copy.srcPtr;
  CUDA(cudaMemset3D(box, 7, make_cudaExtent(4, 2, 3)));
  EXPECT(peek(box.ptr, (2 * box.ysize + 1) * box.pitch + 3), 7);
  CUDA(cudaMemset((char *)box.ptr + (2 * box.ysize + 1) * box.pitch + 3, 8, 1));
  char back[2] = {};
  copy.srcPos = make_cudaPos(3, 1, 1), copy.dstPtr = make_cudaPitchedPtr(back, 1, 1, 1);
  copy.extent = make_cudaExtent(1, 1, 2), copy.kind = cudaMemcpyDeviceToHost;
  CUDA(cudaMemcpy3D(&copy));
  EXPECT(back[0] * 10 + back[1], 78);
  CUDA(cudaFree(box.ptr));
}

enum { SIDE = 1024, DEPTH = 257, X = 5, Y = 6, Z = DEPTH - 1 };

__global__ void pass_on(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
  float4 fetched = tex3D<float4>(texture, X + 0.5f, Y + 0.5f, Z + 0.5f);
  float4 read = surf3Dread<float4>(surface, X * sizeof(float4), Y, Z);
  surf3Dwrite(make_float4(fetched.x, fetched.w, read.x, read.w), surface, (X + 2) * sizeof(float4), Y, Z);
}

static void texels() {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
  CUDA(cudaMalloc3DArray(&array, &format, make_cudaExtent(SIDE, SIDE, DEPTH), cudaArraySurfaceLoadStore));
  float4 texel;
  auto move = [&](int x, int z, bool in) {
    cudaMemcpy3DParms copy = {};
    (in ? copy.srcPtr : copy.dstPtr) = make_cudaPitchedPtr(&texel, sizeof texel, 1, 1);
    (in ? copy.dstArray : copy.srcArray) = array;
    (in ? copy.dstPos : copy.srcPos) = make_cudaPos(x, Y, z);
    copy.extent = make_cudaExtent(1, 1, 1), copy.kind = cudaMemcpyDefault;
    CUDA(cudaMemcpy3D(&copy));
  };
  texel = {1, 2, 3, 4}, move(X, Z, true);
  texel = {5, 6, 7, 8}, move(X, 0, true); // Exactly 4 GB earlier.

  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
  resource.res.array.array = array;
  CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr) | cudaCreateSurfaceObject(&surface, &resource));
  pass_on<<<1, 1>>>(texture, surface);
  move(X + 2, Z, false);
  EXPECT(texel.x * 1000 + texel.y * 100 + texel.z * 10 + texel.w, 1414);
  CUDA(cudaFreeArray(array));
}

int main() {
  rows();
  slices();
  texels();
  FINISH();
}
