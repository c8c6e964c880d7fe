// cudaCreateChannelDesc<T>(): the format of an array whose elements have a type.
#pragma once
#define __CHANNEL_DESCRIPTOR_H__
#include "cuda_runtime_api.h"

#ifdef __cplusplus
namespace heddle {
inline cudaChannelFormatDesc channels(int count, int bits, cudaChannelFormatKind kind) {
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}
} // namespace heddle

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return {0, 0, 0, 0, cudaChannelFormatKindNone};
}

#define HEDDLE_FORMAT(T, count, kind)                                                                                  \
  template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<T>() {                                                \
    return heddle::channels(count, 8 * sizeof(T) / count, kind);                                                       \
  }
#define HEDDLE_FORMATS(stem, T, kind)                                                                                  \
  HEDDLE_FORMAT(T, 1, kind)                                                                                            \
  HEDDLE_FORMAT(stem##1, 1, kind) HEDDLE_FORMAT(stem##2, 2, kind) HEDDLE_FORMAT(stem##4, 4, kind)
HEDDLE_FORMAT(char, 1, CHAR_MIN ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
HEDDLE_FORMATS(char, signed char, cudaChannelFormatKindSigned)
HEDDLE_FORMATS(uchar, unsigned char, cudaChannelFormatKindUnsigned)
HEDDLE_FORMATS(short, short, cudaChannelFormatKindSigned)
HEDDLE_FORMATS(ushort, unsigned short, cudaChannelFormatKindUnsigned)
HEDDLE_FORMATS(int, int, cudaChannelFormatKindSigned)
HEDDLE_FORMATS(uint, unsigned, cudaChannelFormatKindUnsigned)
HEDDLE_FORMATS(float, float, cudaChannelFormatKindFloat)
#undef HEDDLE_FORMAT
#undef HEDDLE_FORMATS

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return heddle::channels(1, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return heddle::channels(2, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return heddle::channels(4, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescNV12() { return heddle::channels(3, 8, cudaChannelFormatKindNV12); }

// The kinds that fix their own channels.
template <cudaChannelFormatKind kind> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  switch (kind) {
  case cudaChannelFormatKindNV12: return cudaCreateChannelDescNV12();
  case cudaChannelFormatKindUnsignedNormalized1010102: return {10, 10, 10, 2, kind};
  case cudaChannelFormatKindUnsignedBlockCompressed4:
  case cudaChannelFormatKindSignedBlockCompressed4: return heddle::channels(1, 8, kind);
  case cudaChannelFormatKindUnsignedBlockCompressed5:
  case cudaChannelFormatKindSignedBlockCompressed5: return heddle::channels(2, 8, kind);
  case cudaChannelFormatKindUnsignedBlockCompressed6H:
  case cudaChannelFormatKindSignedBlockCompressed6H: return heddle::channels(3, 16, kind);
  default: break;
  }
  if (kind >= cudaChannelFormatKindUnsignedBlockCompressed1) return heddle::channels(4, 8, kind);
  // The normalised kinds run through 1, 2 and 4 channels, of 8 bits and then of 16.
  int index = kind - cudaChannelFormatKindUnsignedNormalized8X1;
  return index < 0 ? cudaCreateChannelDesc<void>() : heddle::channels(1 << index % 3, 8 << index / 3 % 2, kind);
}
#endif
