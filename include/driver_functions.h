// Constructors of the structures that describe pitched memory.
#pragma once
#define __DRIVER_FUNCTIONS_H__
#include "cuda_runtime_api.h"

static HEDDLE_INLINE struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height) {
  struct cudaPitchedPtr pointer = {start, pitch, width, height};
  return pointer;
}

static HEDDLE_INLINE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos position = {x, y, z};
  return position;
}

static HEDDLE_INLINE struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  struct cudaExtent extent = {width, height, depth};
  return extent;
}
