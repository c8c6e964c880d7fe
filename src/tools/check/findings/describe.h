// Puts objects and places in them into words.
#pragma once
#include "tools/check/buffers/buffer.h"
#include "tools/check/findings/finding.h"

// The object that an access is meant for. With neither pointer, it is all of its space, such as the parameters.
typedef struct Region {
  IrSpace space;
  uint64_t start, size; // In its own space. Dynamic shared memory has the launch's size.
  const Buffer *buffer;
  const IrObject *object;
} Region;

static inline Region region_of_buffer(const Buffer *buffer) {
  return (Region){buffer->space, buffer->start, buffer->size, buffer, NULL};
}

typedef struct Phrase {
  char text[512];
} Phrase;

Phrase phrase(const char *format, ...) PRINTF_LIKE(1);
Phrase describe_amount(uint64_t count, const char *unit); // "1 byte", "2 bytes"

// `lead` and then " at add.cu:31", or " in main" without line information. It is empty if neither is known.
Phrase describe_site(const char *lead, const Witness *witness);

// An address's distance from the start of the region.
int64_t describe_offset(const Region *region, uint64_t address);

// "the 100-float buffer allocated at add.cu:31", "the 64-int shared array `cells`"
Phrase describe_region(const Region *region, IrType type);

// "element 100 of the 100-float buffer allocated at add.cu:31". The address may lie outside the region. `type` is the
// access's, or IR_VOID, and stands in for an element that is not known.
Phrase describe_position(const Region *region, uint64_t address, IrType type);

// What the region is taken to be made of. It has no name if only the access's size says, and no bytes if nothing does.
Element describe_element(const Region *region, IrType type);

// Adds the region to the finding's JSON, and notes where it was allocated and freed.
void describe_in_finding(Finding *finding, const Region *region, uint64_t address);

// Whether the line of an allocation calls malloc or the like, and says nothing of sizes or bytes.
bool describe_lacks_sizeof(const Witness *allocation);

// Learns buffers' element types from the signature of a kernel that is given them.
void describe_learn_types(const char *kernel, uint32_t count, const uint32_t *offsets, const uint32_t *sizes,
                          const uint8_t *parameters);

// Reports a range that is not wholly in a live region: as out of bounds, used after its free, or, if `region` is NULL,
// on the wrong side or nowhere at all. `verb` is "read", "write", "atomic update", "copy to" or the like.
void describe_bad_range(const Witness *at, uint64_t count, const char *verb, const Region *region, uint64_t address,
                        uint64_t size, IrType type);
void describe_misaligned(const Witness *at, uint64_t count, const char *verb, const Region *region, uint64_t address,
                         uint64_t size, uint32_t alignment);
