// How each API names a texel's format. Those that can fail record their error.
#pragma once
#include "api/driver.h"
#include "exec/texel.h"

cudaError_t format_of_channels(const struct cudaChannelFormatDesc *channels, TexelFormat *format);
cudaError_t format_of_view(enum cudaResourceViewFormat name, TexelFormat *format); // `name` is not "none".
struct cudaChannelFormatDesc format_as_channels(TexelFormat format);

cudaError_t channels_from_driver(CUarray_format name, unsigned count, struct cudaChannelFormatDesc *channels);
// `channels` is valid.
void channels_to_driver(struct cudaChannelFormatDesc channels, CUarray_format *name, unsigned *count);
