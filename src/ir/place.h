// Which line to tell a user of.
#pragma once
#include <string.h>

#include "ir/ir.h"

// A compiler gives line 0 to what it has merged from several.
static inline bool ir_place_is_known(const IrPlace *place) { return place && (place->line || !place->file); }

// A line in the toolkit's `atomicAdd` tells the user nothing, so the blame goes to the call.
static inline const IrPlace *ir_users_place(const IrPlace *place) {
  while (
      place && place->file && place->inlined_at &&
      (strstr(place->file, "-linux/include/") || strstr(place->file, "/usr/include/") || strstr(place->file, "/cccl/")))
    place = place->inlined_at;
  return place;
}
