#include "api/texel_formats.h"

#include "base/bits.h"

// The formats of one channel, in the order of the views' names.
static const struct Plain {
  ChannelKind kind;
  uint8_t bytes;
  CUarray_format name;
} plain[] = {
    {CHANNEL_UNSIGNED, 1, CU_AD_FORMAT_UNSIGNED_INT8},
    {CHANNEL_SIGNED, 1, CU_AD_FORMAT_SIGNED_INT8},
    {CHANNEL_UNSIGNED, 2, CU_AD_FORMAT_UNSIGNED_INT16},
    {CHANNEL_SIGNED, 2, CU_AD_FORMAT_SIGNED_INT16},
    {CHANNEL_UNSIGNED, 4, CU_AD_FORMAT_UNSIGNED_INT32},
    {CHANNEL_SIGNED, 4, CU_AD_FORMAT_SIGNED_INT32},
    {CHANNEL_FLOAT, 2, CU_AD_FORMAT_HALF},
    {CHANNEL_FLOAT, 4, CU_AD_FORMAT_FLOAT},
};

static const enum cudaChannelFormatKind kinds[] = {[CHANNEL_UNSIGNED] = cudaChannelFormatKindUnsigned,
                                                   [CHANNEL_SIGNED] = cudaChannelFormatKindSigned,
                                                   [CHANNEL_FLOAT] = cudaChannelFormatKindFloat};

// Both APIs number the normalised formats in one order: by sign, then by width, then by channels.
enum { NORMALISED_COUNT = 12, FIRST_NORMALISED = cudaChannelFormatKindUnsignedNormalized8X1 };

static TexelFormat normalised(unsigned index) {
  return (TexelFormat){index < 6 ? CHANNEL_UNSIGNED : CHANNEL_SIGNED, (uint8_t)(index / 3 % 2 + 1),
                       (uint8_t)(1 << index % 3), true};
}

static cudaError_t refuse_format(void) { return api_refuse("block-compressed, video and 10-bit texture formats"); }

struct cudaChannelFormatDesc format_as_channels(TexelFormat format) {
  int bits = 8 * format.channel_bytes, second = format.channels > 1 ? bits : 0, rest = format.channels > 2 ? bits : 0;
  unsigned index =
      6 * (format.kind == CHANNEL_SIGNED) + 3 * (format.channel_bytes - 1) + trailing_zeros(format.channels);
  return (struct cudaChannelFormatDesc){bits, second, rest, rest,
                                        format.normalised ? FIRST_NORMALISED + index : kinds[format.kind]};
}

static const struct Plain *find_plain(struct cudaChannelFormatDesc channels) {
  for (size_t i = 0; i < COUNT_OF(plain); i++)
    if (kinds[plain[i].kind] == channels.f && 8 * plain[i].bytes == channels.x) return &plain[i];
  return NULL;
}

static uint8_t count_channels(struct cudaChannelFormatDesc channels) { return channels.z ? 4 : channels.y ? 2 : 1; }

cudaError_t format_of_channels(const struct cudaChannelFormatDesc *channels, TexelFormat *format) {
  REQUIRE_VALID(channels);
  const struct Plain *row = find_plain(*channels);
  unsigned index = channels->f - FIRST_NORMALISED;
  if (row) *format = (TexelFormat){row->kind, row->bytes, count_channels(*channels), false};
  else if (index < NORMALISED_COUNT) *format = normalised(index);
  else if (channels->f > cudaChannelFormatKindNone && channels->f <= cudaChannelFormatKindUnsignedNormalized1010102)
    return refuse_format();
  else return api_record(cudaErrorInvalidChannelDescriptor);
  struct cudaChannelFormatDesc meant = format_as_channels(*format);
  REQUIRE(channels->x == meant.x && channels->y == meant.y && channels->z == meant.z && channels->w == meant.w,
          cudaErrorInvalidChannelDescriptor);
  return cudaSuccess;
}

cudaError_t format_of_view(enum cudaResourceViewFormat name, TexelFormat *format) {
  REQUIRE_VALID(name <= cudaResViewFormatUnsignedBlockCompressed7);
  if (name > cudaResViewFormatFloat4) return refuse_format();
  unsigned index = name - cudaResViewFormatUnsignedChar1;
  *format = (TexelFormat){plain[index / 3].kind, plain[index / 3].bytes, (uint8_t)(1 << index % 3), false};
  return cudaSuccess;
}

cudaError_t channels_from_driver(CUarray_format name, unsigned count, struct cudaChannelFormatDesc *channels) {
  unsigned index = name - CU_AD_FORMAT_UNORM_INT8X1;
  if (name == CU_AD_FORMAT_UNORM_INT_101010_2 ||
      (name >= CU_AD_FORMAT_BC1_UNORM && name <= CU_AD_FORMAT_YUV444_16bit_SemiPlanar))
    return refuse_format();
  REQUIRE_VALID(count == 1 || count == 2 || count == 4);
  TexelFormat format = index < NORMALISED_COUNT ? normalised(index) : (TexelFormat){0};
  for (size_t i = 0; i < COUNT_OF(plain); i++)
    if (plain[i].name == name) format = (TexelFormat){plain[i].kind, plain[i].bytes, (uint8_t)count, false};
  REQUIRE_VALID(format.channels == count);
  *channels = format_as_channels(format);
  return cudaSuccess;
}

void channels_to_driver(struct cudaChannelFormatDesc channels, CUarray_format *name, unsigned *count) {
  const struct Plain *row = find_plain(channels);
  *name = row ? row->name : CU_AD_FORMAT_UNORM_INT8X1 + (channels.f - FIRST_NORMALISED);
  *count = count_channels(channels);
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}
