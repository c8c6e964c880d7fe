// What arrays and textures share.
#pragma once
#include "api/api.h"

// Whether each of `count` sizes is within the current device's limit. The limits are attributes, from `first` on.
bool within_limits(enum cudaDeviceAttr first, const size_t *sizes, unsigned count);
