// One linked PTX module in the devices' memory: its parsed text, and each device's copy of its variables.
#pragma once
#include "device/context.h"
#include "device/digest.h"
#include "ptx/container.h"
#include "ptx/family.h"

// One of several images' definitions of a variable. The first has the storage, and leads to the others.
typedef struct Definition {
  struct Image *image;
  uint32_t index;
  struct Definition *next;
} Definition;

typedef struct Image {
  PtxModule *ptx;
  Digest digest;                              // Of the text.
  uint64_t *managed;                          // The address of each variable that all devices share, or 0.
  _Atomic(uint64_t *) addresses[MAX_DEVICES]; // Of each variable, or 0 for an external one. NULL until it is placed.
  const Definition **firsts;                  // If it is merged with others, for each variable that they may share.
} Image;

// Needs a large stack. An input without PTX, such as a library's, is left out. The image starts zeroed, and is left so
// on an error. `family` may be NULL.
bool image_load(Image *image, const DeviceCode *code, PtxFamily *family, Error *error);

// Gives the owner's device its variables, unless it has them. Calls must not overlap.
bool image_place(Image *image, Context *owner, Error *error);

// The same for a table of addresses that the caller keeps, and releases before the image. Managed variables are never
// copied, and belong to `sharer` if they are new. NULL on an error.
uint64_t *image_copy_variables(Image *image, Context *owner, Context *sharer, Error *error);
void image_release_copy(const Image *image, uint64_t *addresses);

// Makes a variable of a placed image a managed one at `home`, which the caller owns. It keeps its value.
Status image_move_variable(Image *image, uint32_t index, void *home);

// Gives a device's variables their initial values again, if it has any.
void image_initialise(const Image *image, uint32_t ordinal);

uint64_t image_constant_bytes(const PtxModule *ptx);

void image_release_variables(Image *image);
void image_destroy(Image *image);
