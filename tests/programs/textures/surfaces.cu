// Surfaces of each geometry and boundary mode, reductions, formatted stores, and what a kernel can ask of an object.
#include "../expect.h"

struct Surfaces {
  cudaSurfaceObject_t row, plane, volume, cubes, sums, halves, bytes;
};

__global__ void store(Surfaces all) {
  int i = threadIdx.x;
  surf1Dwrite<unsigned char>(i, all.row, i - 4, cudaBoundaryModeZero);
  surf2Dwrite(make_short4(i, -i, 2 * i, 7), all.plane, i % 8 * 8, i / 8);
  surf3Dwrite(make_int4(i, 1, 2, -i), all.volume, i % 4 * 16, i / 4 % 4, i / 16);
  if (i < 48) surfCubemapLayeredwrite(i * 0.5f, all.cubes, i % 2 * 4, i / 2 % 2, i / 4);
  asm volatile("sured.b.add.1d.u32.trap [%0, {0}], %1; sured.b.min.1d.s32.clamp [%0, {4}], %1;"
               "sured.b.max.1d.u32.trap [%0, {8}], %1; sured.p.max.1d.b32.trap [%0, {3}], %1;"
               "sured.b.or.1d.b32.zero [%0, {16}], %1; sured.b.or.1d.b32.zero [%0, {24}], %1;" ::"l"(all.sums),
               "r"(i - 5));
  if (i) return;
  asm volatile("sust.p.1d.v2.b32.trap [%0, {1}], {%1, %2};" ::"l"(all.halves), "f"(1.5f), "f"(-2.0f));
  asm volatile("sust.p.1d.v4.b32.trap [%0, {1}], {%1, %2, %3, %4};" ::"l"(all.bytes), "f"(1.0f), "f"(-3.0f), "f"(0.2f),
               "f"(9.0f));
}

#define ASK(instruction, handle)                                                                                       \
  ({                                                                                                                   \
    unsigned answer;                                                                                                   \
    asm(instruction ".b32 %0, [%1];" : "=r"(answer) : "l"(handle));                                                    \
    answer;                                                                                                            \
  })

__global__ void load(Surfaces all, cudaTextureObject_t texture, int *out) {
  int i = threadIdx.x;
  out[i] = surf1Dread<unsigned char>(all.row, i - 8, cudaBoundaryModeClamp);
  out[64 + i] = surf2Dread<short4>(all.plane, i % 8 * 8, i / 8 - 1, cudaBoundaryModeZero).y;
  out[128 + i] = surf3Dread<longlong2>(all.volume, i % 4 * 16, i / 4 % 4, i / 16).y >> 32;
  out[192 + i] = 2 * surf2DLayeredread<float>(all.cubes, i % 2 * 4, i / 2 % 2, i % 48 / 4);
  if (i) return;
  out += 256;
  for (int j = 0; j < 6; j++) *out++ = surf1Dread<int>(all.sums, 4 * j);
  *out++ = surf1Dread<int>(all.halves, 4);
  *out++ = surf1Dread<int>(all.bytes, 4);
  *out++ = ASK("suq.width", all.row), *out++ = ASK("suq.height", all.plane), *out++ = ASK("suq.depth", all.volume);
  *out++ = ASK("txq.width", texture), *out++ = ASK("txq.array_size", texture);
  asm("{.reg .pred p; istypep.surfref p, %1; selp.u32 %0, 1, 0, p;}" : "=r"(out[0]) : "l"(all.row));
  asm("{.reg .pred p; istypep.surfref p, %1; selp.u32 %0, 1, 0, p;}" : "=r"(out[1]) : "l"(texture));
}

static cudaResourceDesc array_of(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc resource = {};
  CUDA(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags | cudaArraySurfaceLoadStore));
  return resource;
}

static cudaSurfaceObject_t surface_of(cudaResourceDesc resource) {
  cudaSurfaceObject_t surface;
  CUDA(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

int main() {
  const int zeros[6] = {};
  cudaResourceDesc sums = array_of(cudaCreateChannelDesc<int>(), {6, 0, 0});
  CUDA(cudaMemcpy2DToArray(sums.res.array.array, 0, 0, zeros, 24, 24, 1, cudaMemcpyHostToDevice));
  Surfaces all = {surface_of(array_of(cudaCreateChannelDesc<unsigned char>(), {50, 0, 0})),
                  surface_of(array_of(cudaCreateChannelDesc<short4>(), {8, 8, 0})),
                  surface_of(array_of(cudaCreateChannelDesc<int4>(), {4, 4, 4})),
                  surface_of(array_of(cudaCreateChannelDesc<float>(), {2, 2, 12}, cudaArrayCubemap | cudaArrayLayered)),
                  surface_of(sums),
                  surface_of(array_of(cudaCreateChannelDescHalf2(), {2, 0, 0})),
                  surface_of(array_of({8, 8, 8, 8, cudaChannelFormatKindUnsignedNormalized8X4}, {2, 0, 0}))};
  cudaResourceDesc layers = array_of(cudaCreateChannelDesc<float>(), {9, 2, 3}, cudaArrayLayered);
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  CUDA(cudaCreateTextureObject(&texture, &layers, &sampling, nullptr));
  Managed<int> out(300);
  store<<<1, 64>>>(all);
  load<<<1, 64>>>(all, texture, out);
  FINISH();
  for (int i = 0; i < 64; i++) {
    EXPECT(out[i], i < 8 ? 4 : i < 58 ? i - 4 : 53);
    EXPECT(out[64 + i], i < 8 ? 0 : 8 - i);
    EXPECT(out[128 + i], -i);
    EXPECT(out[192 + i], i % 48);
  }
  const int want[] = {63 * 32 - 5 * 64, -5, -1, 58, -1, 0, int(0xc0003e00), int(0xff3300ff), 50, 8, 4, 9, 3, 1, 0};
  for (int i = 0; i < 15; i++) EXPECT(out[256 + i], want[i]);
}
