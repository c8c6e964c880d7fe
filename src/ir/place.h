// Which line to tell a user of.
#pragma once
#include <string.h>

#include "ir/ir.h"

// A compiler gives line 0 to what it has merged from several.
static inline bool ir_place_is_known(const IrPlace *place) { return place && (place->line || !place->file); }

static inline bool ir_is_library_header(const char *file) {
  return file && (strstr(file, "-linux/include/") || strstr(file, "/usr/include/") || strstr(file, "/cccl/"));
}

// A line in the toolkit's `atomicAdd` tells the user nothing, so the blame goes to the call.
static inline const IrPlace *ir_users_place(const IrPlace *place) {
  while (place && place->inlined_at && ir_is_library_header(place->file)) place = place->inlined_at;
  return place;
}
