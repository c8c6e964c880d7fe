#include "device/image.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/device.h"
#include "device/memory.h"
#include "device/pool.h"
#include "ptx/fatbin.h"

static PtxModule *parse(const void *fatbin, Digest *digest, Error *error) {
  const char *origin = host_file_at(fatbin);
  size_t size = fatbin_size(fatbin, SIZE_MAX), text_size;
  if (!size) {
    error_set(error, ERROR_MALFORMED, "the device code in %s is not a fat binary; rebuild it", origin);
    return NULL;
  }
  char *text = fatbin_extract_ptx(fatbin, size, device.model.capability, &text_size, error);
  PtxModule *ptx = text ? ptx_parse(text, text_size, origin, error) : NULL;
  if (ptx) *digest = digest_of(text, text_size);
  free(text);
  return ptx;
}

static bool place_variable(const PtxVariable *variable, uint64_t *address, Error *error) {
  uint64_t alignment = max_u64(variable->alignment, MEMORY_ALIGNMENT);
  MemoryKind kind = variable->managed ? MEMORY_MANAGED_VARIABLE : MEMORY_VARIABLE;
  void *start;
  if (variable->size > device.model.memory_bytes ||
      memory_allocate(kind, max_u64(variable->size, 1) + alignment - MEMORY_ALIGNMENT, 0, &start))
    return error_set(error, ERROR_NO_MEMORY, "there is no memory for the variable %s", variable->name);
  *address = align_up((uintptr_t)start, alignment);
  return true;
}

static void write_initial_value(const Image *image, uint32_t index, bool is_new) {
  const PtxVariable *variable = &image->ptx->variables.at[index];
  uint8_t *bytes = (uint8_t *)image->addresses[index];
  if (!bytes) return;
  if (!is_new || variable->size < POOL_LARGE_BYTES) memset(bytes, 0, variable->size);
  if (variable->initial_size) memcpy(bytes, variable->initial, variable->initial_size);
  VEC_EACH (relocation, &variable->relocations) {
    uint64_t address = (image->addresses[relocation.variable] + relocation.addend) >> 8 * relocation.first_byte;
    memcpy(bytes + relocation.offset, &address, relocation.size);
  }
}

static bool check_relocations(const PtxModule *ptx, const PtxVariable *variable, Error *error) {
  VEC_EACH (relocation, &variable->relocations) {
    const PtxVariable *target = &ptx->variables.at[relocation.variable];
    if (target->external)
      return error_set(error, ERROR_UNSUPPORTED,
                       "%s holds the address of %s, which another file defines; Heddle does not link device code "
                       "yet, so define both in one file",
                       variable->name, target->name);
  }
  return true;
}

static bool place_variables(Image *image, Error *error) {
  uint32_t count = image->ptx->variables.count;
  image->addresses = calloc(count + 1, sizeof *image->addresses);
  if (!image->addresses) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (uint32_t i = 0; i < count; i++) {
    const PtxVariable *variable = &image->ptx->variables.at[i];
    if (variable->external) continue;
    if (!check_relocations(image->ptx, variable, error) || !place_variable(variable, &image->addresses[i], error))
      return false;
  }
  for (uint32_t i = 0; i < count; i++) write_initial_value(image, i, true);
  return true;
}

bool image_load(Image *image, const void *fatbin, Error *error) {
  *image = (Image){0};
  image->ptx = parse(fatbin, &image->digest, error);
  if (image->ptx && place_variables(image, error)) return true;
  image_destroy(image);
  return false;
}

void image_initialise(const Image *image) {
  for (uint32_t i = 0; image->ptx && i < image->ptx->variables.count; i++) write_initial_value(image, i, false);
}

void image_destroy(Image *image) {
  for (uint32_t i = 0; image->addresses && i < image->ptx->variables.count; i++)
    memory_release(memory_find((void *)image->addresses[i]).start, MEMORY_ANY_VARIABLE);
  free(image->addresses);
  if (image->ptx) ptx_destroy(image->ptx);
  *image = (Image){0};
}
