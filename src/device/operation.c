#include "device/operation.h"

#include <stdlib.h>

#include "base/bits.h"

uint8_t *operation_parameters(Operation *operation, uint32_t size) {
  if (size <= sizeof operation->parameters) return operation->parameters;
  if (size > operation->spill_bytes) {
    free(operation->spill);
    operation->spill = aligned_alloc(CACHE_LINE_BYTES, align_up(size, CACHE_LINE_BYTES));
    operation->spill_bytes = operation->spill ? size : 0;
  }
  return operation->spill;
}
