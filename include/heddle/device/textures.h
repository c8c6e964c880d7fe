// Fetches from texture objects, and reads and writes of surface objects. Each function has one form that returns its
// result and one that takes a pointer to it.
#pragma once
#include "../wrappers.h"

namespace heddle {
namespace texture {

template <class T> auto channel_of(T *texel) -> decltype(texel->x);
template <class T> auto channel_of(const T *scalar) -> decltype(T(*scalar * 1));

// Each of the four channels comes in a register of its own, however narrow it is.
template <class T> struct Texel {
  typedef decltype(channel_of((T *)nullptr)) Channel;
  static constexpr int COUNT = sizeof(T) / sizeof(Channel);
  static constexpr bool FLOATING = __is_same(Channel, float), SIGNED = Channel(-1) < Channel(1);
  static_assert(sizeof(Channel) <= 4 && COUNT != 3, "a texel is 1, 2 or 4 of char, short, int or float");
  unsigned words[4];

  __HEDDLE_ON_DEVICE T value() const {
    Channel channels[4] = {channel(0), channel(1), channel(2), channel(3)};
    T texel;
    __builtin_memcpy(&texel, channels, sizeof texel);
    return texel;
  }
  __HEDDLE_ON_DEVICE Channel channel(int i) const {
    return FLOATING ? Channel(__builtin_bit_cast(float, words[i])) : Channel(words[i]);
  }
};

// A surface moves bytes, so only the size of a type matters.
template <class T> struct Cell {
  static_assert(sizeof(T) <= 16 && !(sizeof(T) & (sizeof(T) - 1)), "a surface's element has 1, 2, 4, 8 or 16 bytes");
  unsigned words[4];
};

} // namespace texture
} // namespace heddle

#define __HEDDLE_SPREAD(...) __VA_ARGS__
#define __HEDDLE_SAMPLE_AS(type, opcode, rest, ...)                                                                    \
  asm(opcode type rest ";"                                                                                             \
      : "=r"(texel.words[0]), "=r"(texel.words[1]), "=r"(texel.words[2]), "=r"(texel.words[3])                         \
      : "l"(texture), __VA_ARGS__)
#define __HEDDLE_SAMPLE(opcode, coordinate, place, ...)                                                                \
  if (texel.FLOATING) __HEDDLE_SAMPLE_AS(".v4.f32", opcode, coordinate " {%0, %1, %2, %3}, " place, __VA_ARGS__);      \
  else if (texel.SIGNED) __HEDDLE_SAMPLE_AS(".v4.s32", opcode, coordinate " {%0, %1, %2, %3}, " place, __VA_ARGS__);   \
  else __HEDDLE_SAMPLE_AS(".v4.u32", opcode, coordinate " {%0, %1, %2, %3}, " place, __VA_ARGS__);

#define __HEDDLE_TEXTURE(name, parameters, arguments, ...)                                                             \
  template <class T> __HEDDLE_ON_DEVICE T name(cudaTextureObject_t texture, __HEDDLE_SPREAD parameters) {              \
    ::heddle::texture::Texel<T> texel;                                                                                 \
    __HEDDLE_SAMPLE(__VA_ARGS__)                                                                                       \
    return texel.value();                                                                                              \
  }                                                                                                                    \
  template <class T> __HEDDLE_ON_DEVICE void name(T *out, cudaTextureObject_t texture, __HEDDLE_SPREAD parameters) {   \
    *out = name<T>(texture, __HEDDLE_SPREAD arguments);                                                                \
  }
// These also say whether the texel is resident. No array is sparse, so it is.
#define __HEDDLE_SPARSE(name, parameters, arguments, ...)                                                              \
  __HEDDLE_TEXTURE(name, parameters, arguments, __VA_ARGS__)                                                           \
  template <class T>                                                                                                   \
  __HEDDLE_ON_DEVICE T name(cudaTextureObject_t texture, __HEDDLE_SPREAD parameters, bool *resident) {                 \
    return *resident = true, name<T>(texture, __HEDDLE_SPREAD arguments);                                              \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __HEDDLE_ON_DEVICE void name(T *out, cudaTextureObject_t texture, __HEDDLE_SPREAD parameters, bool *resident) {      \
    *out = name<T>(texture, __HEDDLE_SPREAD arguments, resident);                                                      \
  }

// A geometry's three ways to choose a level: the base, a given one, and by gradients.
#define __HEDDLE_GEOMETRY(define, name, geometry, parameters, arguments, place, operands, axes)                        \
  define(name, parameters, arguments, "tex." geometry, ".f32", "[%4, " place "]", __HEDDLE_SPREAD operands)            \
      define(name##Lod, (__HEDDLE_SPREAD parameters, float level), (__HEDDLE_SPREAD arguments, level),                 \
             "tex.level." geometry, ".f32", "[%4, " place "], %[level]", __HEDDLE_SPREAD operands, [level] "f"(level)) \
          define(name##Grad, (__HEDDLE_SPREAD parameters, __HEDDLE_SLOPE_##axes dx, __HEDDLE_SLOPE_##axes dy),         \
                 (__HEDDLE_SPREAD arguments, dx, dy), "tex.grad." geometry, ".f32",                                    \
                 "[%4, " place "], " __HEDDLE_SLOPE_TEXT_##axes(dx) ", " __HEDDLE_SLOPE_TEXT_##axes(dy),               \
                 __HEDDLE_SPREAD operands, __HEDDLE_SLOPE_OPERANDS_##axes(dx), __HEDDLE_SLOPE_OPERANDS_##axes(dy))
#define __HEDDLE_SLOPE_1 float
#define __HEDDLE_SLOPE_2 float2
#define __HEDDLE_SLOPE_3 float4
#define __HEDDLE_SLOPE_TEXT_1(d) "{%[" #d "]}"
#define __HEDDLE_SLOPE_TEXT_2(d) "{%[" #d "x], %[" #d "y]}"
#define __HEDDLE_SLOPE_TEXT_3(d) "{%[" #d "x], %[" #d "y], %[" #d "z], %[" #d "z]}"
#define __HEDDLE_SLOPE_OPERANDS_1(d) [d] "f"(d)
#define __HEDDLE_SLOPE_OPERANDS_2(d) [d##x] "f"(d.x), [d##y] "f"(d.y)
#define __HEDDLE_SLOPE_OPERANDS_3(d) __HEDDLE_SLOPE_OPERANDS_2(d), [d##z] "f"(d.z)

// clang-format off
__HEDDLE_TEXTURE(tex1Dfetch, (int x), (x), "tex.1d", ".s32", "[%4, {%5}]", "r"(x))
__HEDDLE_GEOMETRY(__HEDDLE_TEXTURE, tex1D, "1d", (float x), (x), "{%5}", ("f"(x)), 1)
__HEDDLE_GEOMETRY(__HEDDLE_SPARSE, tex2D, "2d", (float x, float y), (x, y), "{%5, %6}", ("f"(x), "f"(y)), 2)
__HEDDLE_GEOMETRY(__HEDDLE_SPARSE, tex3D, "3d", (float x, float y, float z), (x, y, z),
                  "{%5, %6, %7, %7}", ("f"(x), "f"(y), "f"(z)), 3)
__HEDDLE_GEOMETRY(__HEDDLE_TEXTURE, tex1DLayered, "a1d", (float x, int layer), (x, layer),
                  "{%5, %6}", ("r"(layer), "f"(x)), 1)
__HEDDLE_GEOMETRY(__HEDDLE_SPARSE, tex2DLayered, "a2d", (float x, float y, int layer), (x, y, layer),
                  "{%5, %6, %7, %7}", ("r"(layer), "f"(x), "f"(y)), 2)
__HEDDLE_GEOMETRY(__HEDDLE_TEXTURE, texCubemap, "cube", (float x, float y, float z), (x, y, z),
                  "{%5, %6, %7, %7}", ("f"(x), "f"(y), "f"(z)), 3)
__HEDDLE_GEOMETRY(__HEDDLE_TEXTURE, texCubemapLayered, "acube", (float x, float y, float z, int layer),
                  (x, y, z, layer), "{%5, %6, %7, %8}", ("r"(layer), "f"(x), "f"(y), "f"(z)), 3)
// clang-format on

#define __HEDDLE_GATHER(channel) __HEDDLE_SAMPLE("tld4." channel ".2d", ".f32", "[%4, {%5, %6}]", "f"(x), "f"(y))
template <class T> __HEDDLE_ON_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  ::heddle::texture::Texel<T> texel;
  switch (channel) {
  case 1: __HEDDLE_GATHER("g") break;
  case 2: __HEDDLE_GATHER("b") break;
  case 3: __HEDDLE_GATHER("a") break;
  default: __HEDDLE_GATHER("r")
  }
  return texel.value();
}
template <class T>
__HEDDLE_ON_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, bool *resident, int channel = 0) {
  return *resident = true, tex2Dgather<T>(texture, x, y, channel);
}
template <class T, class... Rest>
__HEDDLE_ON_DEVICE void tex2Dgather(T *out, cudaTextureObject_t texture, float x, float y, Rest... rest) {
  *out = tex2Dgather<T>(texture, x, y, rest...);
}

// Operands 0 to 3 are the data, 4 the width of a scalar, 5 the surface, and the rest its coordinates.
#define __HEDDLE_SURFACE_LOAD(form, data, place, ...)                                                                  \
  asm volatile("suld.b." form " " data ", [%5, " place "];"                                                            \
               : "=r"(cell.words[0]), "=r"(cell.words[1]), "=r"(cell.words[2]), "=r"(cell.words[3])                    \
               : "n"(8 * sizeof(T)), "l"(surface), __VA_ARGS__)
#define __HEDDLE_SURFACE_STORE(form, data, place, ...)                                                                 \
  asm volatile("sust.b." form " [%5, " place "], " data ";"                                                            \
               :                                                                                                       \
               : "r"(cell.words[0]), "r"(cell.words[1]), "r"(cell.words[2]), "r"(cell.words[3]), "n"(8 * sizeof(T)),   \
                 "l"(surface), __VA_ARGS__)
#define __HEDDLE_SURFACE_SIZES(access, geometry, bounds, ...)                                                          \
  if (sizeof(T) == 16) access(geometry ".v4.b32" bounds, "{%0, %1, %2, %3}", __VA_ARGS__);                             \
  else if (sizeof(T) == 8) access(geometry ".v2.b32" bounds, "{%0, %1}", __VA_ARGS__);                                 \
  else access(geometry ".b%4" bounds, "{%0}", __VA_ARGS__);
#define __HEDDLE_SURFACE_MODES(access, geometry, ...)                                                                  \
  switch (mode) {                                                                                                      \
  case cudaBoundaryModeZero: __HEDDLE_SURFACE_SIZES(access, geometry, ".zero", __VA_ARGS__) break;                     \
  case cudaBoundaryModeClamp: __HEDDLE_SURFACE_SIZES(access, geometry, ".clamp", __VA_ARGS__) break;                   \
  default: __HEDDLE_SURFACE_SIZES(access, geometry, ".trap", __VA_ARGS__)                                              \
  }
#define __HEDDLE_SURFACE_AT(parameters)                                                                                \
  cudaSurfaceObject_t surface, __HEDDLE_SPREAD parameters, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __HEDDLE_SURFACE_READ_INTO(name, parameters, arguments)                                                        \
  template <class T> __HEDDLE_ON_DEVICE void name##read(T *out, __HEDDLE_SURFACE_AT(parameters)) {                     \
    *out = name##read<T>(surface, __HEDDLE_SPREAD arguments, mode);                                                    \
  }
#define __HEDDLE_SURFACE(name, parameters, arguments, ...)                                                             \
  template <class T> __HEDDLE_ON_DEVICE T name##read(__HEDDLE_SURFACE_AT(parameters)) {                                \
    ::heddle::texture::Cell<T> cell;                                                                                   \
    __HEDDLE_SURFACE_MODES(__HEDDLE_SURFACE_LOAD, __VA_ARGS__)                                                         \
    T value;                                                                                                           \
    __builtin_memcpy((void *)&value, &cell, sizeof value);                                                             \
    return value;                                                                                                      \
  }                                                                                                                    \
  template <class T> __HEDDLE_ON_DEVICE void name##write(T value, __HEDDLE_SURFACE_AT(parameters)) {                   \
    ::heddle::texture::Cell<T> cell = {};                                                                              \
    __builtin_memcpy(&cell, &value, sizeof value);                                                                     \
    __HEDDLE_SURFACE_MODES(__HEDDLE_SURFACE_STORE, __VA_ARGS__)                                                        \
  }                                                                                                                    \
  __HEDDLE_SURFACE_READ_INTO(name, parameters, arguments)
// To a surface, a cubemap's faces are layers.
#define __HEDDLE_SURFACE_FACES(name)                                                                                   \
  template <class T> __HEDDLE_ON_DEVICE T name##read(__HEDDLE_SURFACE_AT((int x, int y, int face))) {                  \
    return surf2DLayeredread<T>(surface, x, y, face, mode);                                                            \
  }                                                                                                                    \
  template <class T> __HEDDLE_ON_DEVICE void name##write(T value, __HEDDLE_SURFACE_AT((int x, int y, int face))) {     \
    surf2DLayeredwrite(value, surface, x, y, face, mode);                                                              \
  }                                                                                                                    \
  __HEDDLE_SURFACE_READ_INTO(name, (int x, int y, int face), (x, y, face))

__HEDDLE_SURFACE(surf1D, (int x), (x), "1d", "{%6}", "r"(x))
__HEDDLE_SURFACE(surf2D, (int x, int y), (x, y), "2d", "{%6, %7}", "r"(x), "r"(y))
__HEDDLE_SURFACE(surf3D, (int x, int y, int z), (x, y, z), "3d", "{%6, %7, %8, %8}", "r"(x), "r"(y), "r"(z))
__HEDDLE_SURFACE(surf1DLayered, (int x, int layer), (x, layer), "a1d", "{%6, %7}", "r"(layer), "r"(x))
__HEDDLE_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer), "a2d", "{%6, %7, %8, %8}", "r"(layer), "r"(x),
                 "r"(y))
__HEDDLE_SURFACE_FACES(surfCubemap)
__HEDDLE_SURFACE_FACES(surfCubemapLayered)
