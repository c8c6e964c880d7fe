// One PTX module in the device's memory: its parsed text and its variables.
#pragma once
#include "device/digest.h"
#include "ptx/ptx.h"

typedef struct Image {
  PtxModule *ptx;
  Digest digest;       // Of the text.
  uint64_t *addresses; // Of each variable, or 0 for an external one.
} Image;

// Needs a large stack. On an error the image is left zeroed.
bool image_load(Image *image, const void *fatbin, Error *error);

// Gives every variable its initial value.
void image_initialise(const Image *image);

void image_destroy(Image *image);
