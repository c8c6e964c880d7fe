// ONE BUILD
// Fetches, against the formulas of the programming guide. Texels and weights have few bits, so results are exact.
#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "../expect.h"

enum Kind {
  FETCH,
  ROW,
  PLANE,
  VOLUME,
  ROWS,
  PLANES,
  CUBE,
  CUBES,
  LEVEL,
  GRADIENT,
  CUBE_GRADIENT,
  GATHER,
  OFFSET,
  HALVES
};
enum { COUNT = 200 };

__global__ void sample(Kind kind, cudaTextureObject_t even, cudaTextureObject_t odd, const float4 *at, float4 *out) {
  cudaTextureObject_t t = threadIdx.x % 2 ? odd : even;
  float4 p = at[threadIdx.x], r = {};
  bool resident = false;
  unsigned low, high;
  switch (kind) {
  case FETCH: r = tex1Dfetch<float4>(t, (int)p.x); break;
  case ROW: r = tex1D<float4>(t, p.x); break;
  case PLANE: r = tex2D<float4>(t, p.x, p.y); break;
  case VOLUME: r = tex3D<float4>(t, p.x, p.y, p.z); break;
  case ROWS: r = tex1DLayered<float4>(t, p.x, (int)p.z); break;
  case PLANES: r = tex2DLayered<float4>(t, p.x, p.y, (int)p.z); break;
  case CUBE: r = texCubemap<float4>(t, p.x, p.y, p.z); break;
  case CUBES: r = texCubemapLayered<float4>(t, p.x, p.y, p.z, (int)p.w); break;
  case LEVEL: r = tex2DLod<float4>(t, p.x, p.y, p.z, &resident), r.w = resident; break;
  case GRADIENT: r = tex2DGrad<float4>(t, p.x, p.y, {p.z, 0}, {0, p.w}); break;
  case CUBE_GRADIENT: r = texCubemapGrad<float4>(t, p.x, p.y, p.z, {0, p.w, 0, 0}, {}); break;
  case GATHER: r = tex2Dgather<float4>(t, p.x, p.y, 1); break;
  case OFFSET:
    asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {-8, 3};"
        : "=f"(r.x), "=f"(r.y), "=f"(r.z), "=f"(r.w)
        : "l"(t), "f"(p.x), "f"(p.y));
    break;
  case HALVES:
    asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}];" : "=r"(low), "=r"(high) : "l"(t), "f"(p.x), "f"(p.y));
    r = {float(low & 0xffff), float(low >> 16), float(high & 0xffff), float(high >> 16)};
  }
  out[threadIdx.x] = r;
}

static float4 *at, *out;

static void run(Kind kind, cudaTextureObject_t even, cudaTextureObject_t odd = 0) {
  sample<<<1, COUNT>>>(kind, even, odd ? odd : even, at, out);
  CUDA(cudaDestroyTextureObject(even));
  FINISH();
}

#define NEAR(got, want, error)                                                                                         \
  EXPECT(fabs(double(got) - double(want)) <= (error) || !fprintf(stderr, "%g, not %g\n", double(got), double(want)),   \
         true)
#define SAME(got, want) NEAR(got, want, 0)

static void upload(cudaArray_t array, const void *texels) {
  cudaMemcpy3DParms copy = {};
  cudaChannelFormatDesc f;
  CUDA(cudaArrayGetInfo(&f, &copy.extent, nullptr, array));
  copy.extent = {copy.extent.width, std::max<size_t>(copy.extent.height, 1), std::max<size_t>(copy.extent.depth, 1)};
  copy.srcPtr = {(void *)texels, copy.extent.width * (f.x + f.y + f.z + f.w) / 8, copy.extent.width,
                 copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  CUDA(cudaMemcpy3D(&copy));
}

static cudaResourceDesc array_of(const void *texels, cudaChannelFormatDesc format, cudaExtent extent,
                                 unsigned flags = 0) {
  cudaResourceDesc resource = {};
  CUDA(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  upload(resource.res.array.array, texels);
  return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampling,
                                      cudaResourceViewDesc *view = nullptr) {
  cudaTextureObject_t texture;
  CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, view));
  return texture;
}

static const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>();
static float numbers[1024];

// Filters `numbers` along the axes below `axes`, at a position in texels.
static double model(const cudaTextureDesc &how, const int *size, const double *position, int axes, int start) {
  if (!axes--) return numbers[start];
  int n = size[axes], stride = axes == 2 ? size[0] * size[1] : axes ? size[0] : 1;
  auto texel = [&](int i) -> double {
    cudaTextureAddressMode mode = how.addressMode[axes];
    if (mode == cudaAddressModeBorder && (i < 0 || i >= n)) return how.borderColor[0];
    if (how.normalizedCoords && mode == cudaAddressModeWrap) i = (i + 100 * n) % n;
    if (how.normalizedCoords && mode == cudaAddressModeMirror)
      i = (i + 100 * n) % (2 * n), i = i < n ? i : 2 * n - 1 - i;
    return model(how, size, position, axes, start + stride * std::clamp(i, 0, n - 1));
  };
  if (how.filterMode == cudaFilterModePoint) return texel(floor(position[axes]));
  double below = floor(position[axes] - 0.5), weight = position[axes] - 0.5 - below;
  return (1 - weight) * texel(below) + weight * texel(below + 1);
}

static void modes() {
  const int size[] = {12, 5, 3};
  const struct {
    Kind kind;
    int axes;
    cudaExtent extent;
    unsigned flags;
  } shapes[] = {{ROW, 1, {12, 0, 0}},
                {PLANE, 2, {12, 5, 0}},
                {OFFSET, 2, {12, 5, 0}},
                {VOLUME, 3, {12, 5, 3}},
                {ROWS, 1, {12, 0, 3}, cudaArrayLayered},
                {PLANES, 2, {12, 5, 3}, cudaArrayLayered}};
  for (auto shape : shapes) {
    cudaResourceDesc resource = array_of(numbers, one_float, shape.extent, shape.flags);
    for (int choice = 0; choice < 16; choice++) {
      cudaTextureDesc how = {};
      for (int axis = 0; axis < 3; axis++) how.addressMode[axis] = cudaTextureAddressMode((choice + axis) % 4);
      how.filterMode = cudaTextureFilterMode(choice / 4 % 2);
      how.normalizedCoords = choice / 8;
      how.borderColor[0] = -7;
      // Odd sixteenths of a texture are never on a boundary between texels.
      for (int i = 0; i < COUNT; i++)
        for (int axis = 0; axis < 3; axis++) {
          float fraction = (rand() % 40 * 2 - 31) / 16.0f;
          (&at[i].x)[axis] = axis >= shape.axes ? i % 3 : how.normalizedCoords ? fraction : fraction * size[axis];
        }
      for (int i = 0; i < 12 && !how.normalizedCoords; i++) at[i] = {i + 0.5f, 1.5f, 1};
      run(shape.kind, texture_of(resource, how));
      for (int i = 0; i < COUNT; i++) {
        double position[3];
        for (int axis = 0; axis < 3; axis++)
          position[axis] = (&at[i].x)[axis] * (how.normalizedCoords ? size[axis] : 1);
        if (shape.kind == OFFSET) position[0] -= 8, position[1] += 3;
        int start = shape.flags ? (int)at[i].z * (shape.axes == 1 ? 12 : 60) : 0;
        SAME(out[i].x, model(how, size, position, shape.axes, start));
      }
    }
    CUDA(cudaFreeArray(resource.res.array.array));
  }
}

static void precision_and_gathers() {
  const float2 texels[] = {{0, 1}, {256, 2}, {0, 3}, {256, 4}};
  cudaResourceDesc resource = array_of(texels, cudaCreateChannelDesc<float2>(), {2, 2, 0}, cudaArrayTextureGather);
  cudaTextureDesc how = {};
  how.filterMode = cudaFilterModeLinear;
  for (int i = 0; i < COUNT; i++) at[i] = {0.5f + i / 199.0f, 0.5f};
  run(PLANE, texture_of(resource, how));
  for (int i = 0; i < COUNT; i++) SAME(out[i].x, round(i * 256 / 199.0));
  at[0] = {1, 1};
  run(GATHER, texture_of(resource, how));
  EXPECT(out->x * 1000 + out->y * 100 + out->z * 10 + out->w, 3421);
  run(HALVES, texture_of(resource, how));
  EXPECT(out->x, 0x5800), EXPECT(out->y, 0x4100);
}

template <class Channel> static void format(cudaChannelFormatKind kind, double scale) {
  static Channel texels[4 * 256];
  for (Channel &texel : texels)
    texel = kind == cudaChannelFormatKindFloat ? Channel(ldexp(rand() % 99 - 49, -(rand() % 24))) : Channel(rand());
  memset((void *)texels, 0, sizeof *texels), ((char *)texels)[sizeof *texels - 1] = char(0x80);
  Channel *memory;
  CUDA(cudaMalloc(&memory, sizeof texels));
  CUDA(cudaMemcpy(memory, texels, sizeof texels, cudaMemcpyHostToDevice));
  for (int channels = 1, bits = 8 * sizeof *texels; channels <= 4; channels *= 2)
    for (int choice = 0; choice < (scale ? 4 : 2); choice++) {
      cudaChannelFormatDesc format = {bits, bits * (channels > 1), bits * (channels > 2), bits * (channels > 2), kind};
      cudaResourceDesc resource = {choice % 2 ? cudaResourceTypePitch2D : cudaResourceTypeLinear};
      if (choice % 2) resource.res.pitch2D = {memory, format, 50, 4, 64 * channels * sizeof *texels};
      else resource.res.linear = {memory, format, 150 * channels * sizeof *texels};
      cudaTextureDesc how = {};
      how.readMode = cudaTextureReadMode(choice / 2);
      for (int i = 0; i < COUNT; i++) at[i] = {float(choice % 2 ? i % 50 : i - 3), float(i / 50)};
      run(choice % 2 ? PLANE : FETCH, texture_of(resource, how));
      for (int i = 0; i < COUNT * channels; i++) {
        int lane = i / channels, index = choice % 2 ? lane / 50 * 64 + lane % 50 : lane - 3;
        double stored = choice % 2 || (index >= 0 && index < 150) ? double(texels[index * channels + i % channels]) : 0;
        float *got = &out[lane].x + i % channels;
        int whole;
        memcpy(&whole, got, sizeof whole);
        if (how.readMode) NEAR(*got, fmax(stored / scale, -1), 1e-7);
        else SAME(kind == cudaChannelFormatKindFloat ? double(*got) : whole, stored);
      }
    }
  CUDA(cudaFree(memory));
}

static void colours_and_many_handles() {
  unsigned char texels[4 * 64];
  for (int i = 0; i < 256; i++) texels[i] = i;
  cudaResourceDesc resource = array_of(texels, cudaCreateChannelDesc<uchar4>(), {64, 1, 0});
  cudaTextureDesc how = {};
  how.readMode = cudaReadModeNormalizedFloat;
  how.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t plain = texture_of(resource, how);
  how.sRGB = 1;
  for (int i = 0; i < COUNT; i++) at[i] = {i / 2 % 63 + (i % 2 ? 1 : 0.5f), 0.5f};
  run(PLANE, texture_of(resource, how), plain);
  for (int i = 0; i < COUNT; i++) {
    double red = (i / 2 % 63 * 4 + i % 2 * 2) / 255.0;
    NEAR(out[i].x, i % 2 ? red : red <= 0.04045 ? red / 12.92 : pow((red + 0.055) / 1.055, 2.4), 0.004);
    NEAR(out[i].w, red + 3 / 255.0, 1e-4);
  }
}

// The direction of a point on a face, from the guide's table.
static float4 direction(int face, float s, float t) {
  const float4 all[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
  return all[face];
}

static void cubemaps() {
  auto centre = [](int i) { return direction(i / 16 % 6, (i % 4 - 1.5f) / 2, (i / 4 % 4 - 1.5f) / 2); };
  cudaTextureDesc how = {};
  how.normalizedCoords = 1;
  for (int i = 0; i < COUNT; i++) at[i] = centre(i), at[i].w = i / 96 % 2;
  run(CUBES, texture_of(array_of(numbers, one_float, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered), how));
  for (int i = 0; i < COUNT; i++) SAME(out[i].x, numbers[i % 192]);

  // On an edge, a seamless filter gives the mean of the two texels whose centres are nearest.
  how.filterMode = cudaFilterModeLinear;
  how.seamlessCubemap = 1;
  for (int i = 0; i < COUNT; i++) {
    float along = (i % 4 - 1.5f) / 2, side = i & 4 ? 1 : -1;
    at[i] = i & 8 ? direction(i / 16 % 6, along, side) : direction(i / 16 % 6, side, along);
  }
  run(CUBE, texture_of(array_of(numbers, one_float, {4, 4, 6}, cudaArrayCubemap), how));
  for (int i = 0; i < COUNT; i++) {
    float sum = 0;
    for (int j = 0; j < 96; j++)
      if (fabs(centre(j).x - at[i].x) + fabs(centre(j).y - at[i].y) + fabs(centre(j).z - at[i].z) == 0.25)
        sum += numbers[j];
    SAME(out[i].x, sum / 2);
  }
}

// Every texel of level n holds 16 n, and one more for each column.
static cudaResourceDesc mipmap_of(cudaExtent extent, unsigned flags) {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  CUDA(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &one_float, extent, 99, flags));
  for (int level = 0; level < 5; level++) {
    cudaArray_t array;
    CUDA(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    std::vector<float> texels(16 * 16 * 6);
    for (size_t i = 0; i < texels.size(); i++) texels[i] = 16 * level + i % (16 >> level);
    upload(array, texels.data());
  }
  return resource;
}

static void mipmaps() {
  auto texel = [](int level, float x) { return 16 * level + int(x * (16 >> level)); };
  cudaResourceDesc resource = mipmap_of({16, 4, 0}, 0);
  for (int choice = 0; choice < 8; choice++) {
    cudaTextureDesc how = {};
    how.normalizedCoords = 1;
    how.mipmapFilterMode = cudaTextureFilterMode(choice % 2);
    how.maxMipmapLevelClamp = 100;
    if (choice & 2) how.mipmapLevelBias = 1, how.minMipmapLevelClamp = 0.25, how.maxMipmapLevelClamp = 2.75;
    unsigned first = choice / 4;
    cudaResourceViewDesc view = {cudaResViewFormatFloat1, 16, 4, 0, first, 4};
    for (int i = 0; i < COUNT; i++) at[i] = {(i % 16 + 0.5f) / 16, 0.6f, (i % 29 * 2 - 11) / 8.0f};
    run(LEVEL, texture_of(resource, how, &view));
    for (int i = 0; i < COUNT; i++) {
      float level =
          fmin(std::clamp(at[i].z + how.mipmapLevelBias, how.minMipmapLevelClamp, how.maxMipmapLevelClamp) + first, 4);
      float weight = choice % 2 ? level - floor(level) : round(level - floor(level));
      SAME(out[i].x, (1 - weight) * texel(floor(level), at[i].x) + weight * texel(ceil(level), at[i].x));
      SAME(out[i].w, 1);
    }
    if (choice) continue;
    for (int i = 0; i < COUNT; i++) at[i].z = ldexp(1.0 / 16, i % 5), at[i].w = ldexp(-1.0 / 4, i % 3);
    run(GRADIENT, texture_of(resource, how));
    for (int i = 0; i < COUNT; i++) SAME(out[i].x, texel(std::max(i % 5, i % 3), at[i].x));
    for (int i = 0; i < COUNT; i++) at[i] = {-1.9f, 0, 2, ldexpf(1.0 / 4, i % 5)};
    run(CUBE_GRADIENT, texture_of(mipmap_of({16, 16, 6}, cudaArrayCubemap), how));
    for (int i = 0; i < COUNT; i++) SAME(out[i].x, 16 * (i % 5));
  }
}

int main() {
  for (float &number : numbers) number = rand() % 256;
  CUDA(cudaMallocManaged(&at, 2 * COUNT * sizeof *at));
  out = at + COUNT;
  modes();
  precision_and_gathers();
  format<signed char>(cudaChannelFormatKindSigned, 127), format<unsigned char>(cudaChannelFormatKindUnsigned, 255);
  format<short>(cudaChannelFormatKindSigned, 32767), format<unsigned short>(cudaChannelFormatKindUnsigned, 65535);
  format<int>(cudaChannelFormatKindSigned, 0);
  format<__half>(cudaChannelFormatKindFloat, 0), format<float>(cudaChannelFormatKindFloat, 0);
  colours_and_many_handles();
  cubemaps();
  mipmaps();
}
