// One linked PTX module in the devices' memory: its parsed text, and each device's copy of its variables.
#pragma once
#include "device/context.h"
#include "device/digest.h"
#include "ptx/ptx.h"

// A fat binary, or else PTX text.
typedef struct CodePart {
  const void *fatbin;
  PtxText text;
} CodePart;

typedef struct Image {
  PtxModule *ptx;
  Digest digest;                              // Of the text.
  uint64_t *managed;                          // The address of each variable that all devices share, or 0.
  _Atomic(uint64_t *) addresses[MAX_DEVICES]; // Of each variable, or 0 for an external one. NULL until it is placed.
} Image;

// Needs a large stack. A part without PTX, such as a library's, is left out. On an error the image is left zeroed.
bool image_load(Image *image, const CodePart *parts, size_t count, Error *error);

// Gives a device its variables, unless it has them. Calls must not overlap.
bool image_place(Image *image, uint32_t ordinal, Error *error);

// Gives a device's variables their initial values again, if it has any.
void image_initialise(const Image *image, uint32_t ordinal);

void image_destroy(Image *image);
