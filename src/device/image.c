#include "device/image.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/memory.h"
#include "device/pool.h"
#include "ptx/fatbin.h"

// The caller frees the text.
static bool extract(const void *fatbin, PtxText *text, Error *error) {
  size_t size = fatbin_size(fatbin, SIZE_MAX);
  text->origin = host_file_at(fatbin);
  if (!size)
    return error_set(error, ERROR_MALFORMED, "the device code in %s is not a fat binary; rebuild it", text->origin);
  return (text->at = fatbin_extract_ptx(fatbin, size, device.model.capability, &text->size, error));
}

static bool parse(Image *image, const PtxText *texts, size_t count, Error *error) {
  for (size_t i = 0; i < count; i++) {
    Digest chain[] = {image->digest, digest_of(texts[i].at, texts[i].size)};
    image->digest = digest_of(chain, sizeof chain);
  }
  return count && (image->ptx = ptx_link(texts, count, error));
}

bool image_load(Image *image, const CodePart *parts, size_t count, Error *error) {
  *image = (Image){0};
  PtxText *texts = calloc(2 * count, sizeof *texts), *extracted = texts + count;
  if (!texts) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  size_t found = 0;
  bool sound = true;
  for (size_t i = 0; i < count && sound; i++) {
    if (!parts[i].fatbin) texts[found++] = parts[i].text;
    else if (extract(parts[i].fatbin, &extracted[i], error)) texts[found++] = extracted[i];
    else sound = error->kind == ERROR_NOT_FOUND;
  }
  sound = sound && parse(image, texts, found, error);
  for (size_t i = 0; i < count; i++) free((char *)extracted[i].at);
  free(texts);
  if (!sound) image_destroy(image);
  return sound;
}

static bool place_variable(const PtxVariable *variable, uint32_t ordinal, uint64_t *address, Error *error) {
  uint64_t alignment = max_u64(variable->alignment, MEMORY_ALIGNMENT);
  MemoryKind kind = variable->managed ? MEMORY_MANAGED_VARIABLE : MEMORY_VARIABLE;
  Context *owner;
  void *start;
  if (variable->size > device.model.memory_bytes || context_primary(ordinal, &owner) ||
      memory_allocate(owner, kind, max_u64(variable->size, 1) + alignment - MEMORY_ALIGNMENT, 0, &start))
    return error_set(error, ERROR_NO_MEMORY, "there is no memory for the variable %s", variable->name);
  *address = align_up((uintptr_t)start, alignment);
  return true;
}

static void write_initial_value(const PtxModule *ptx, const uint64_t *addresses, uint32_t index, bool is_new) {
  const PtxVariable *variable = &ptx->variables.at[index];
  uint8_t *bytes = (uint8_t *)addresses[index];
  if (!bytes) return;
  if (!is_new || variable->size < POOL_LARGE_BYTES) memset(bytes, 0, variable->size);
  if (variable->initial_size) memcpy(bytes, variable->initial, variable->initial_size);
  VEC_EACH (relocation, &variable->relocations) {
    uint64_t address = (addresses[relocation.variable] + relocation.addend) >> 8 * relocation.first_byte;
    memcpy(bytes + relocation.offset, &address, relocation.size);
  }
}

static bool check_relocations(const PtxModule *ptx, const PtxVariable *variable, Error *error) {
  VEC_EACH (relocation, &variable->relocations) {
    const PtxVariable *target = &ptx->variables.at[relocation.variable];
    if (target->external)
      return error_set(error, ERROR_MALFORMED, "%s holds the address of %s, which none of the linked PTX defines",
                       variable->name, target->name);
  }
  return true;
}

// Frees the table too. `kept` are another table's variables.
static void release_variables(const PtxModule *ptx, uint64_t *addresses, const uint64_t *kept) {
  for (uint32_t i = 0; addresses && i < ptx->variables.count; i++)
    if (!kept || !kept[i]) memory_release(memory_find((void *)addresses[i]).start, MEMORY_ANY_VARIABLE);
  free(addresses);
}

bool image_place(Image *image, uint32_t ordinal, Error *error) {
  if (image->addresses[ordinal]) return true;
  const PtxModule *ptx = image->ptx;
  uint64_t *addresses = calloc(ptx->variables.count + 1, sizeof *addresses);
  if (!image->managed) image->managed = calloc(ptx->variables.count + 1, sizeof *addresses);
  bool placed = (addresses && image->managed) || error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (uint32_t i = 0; addresses && image->managed && placed && i < ptx->variables.count; i++) {
    const PtxVariable *variable = &ptx->variables.at[i];
    if (image->managed[i]) addresses[i] = image->managed[i];
    else if (!variable->external)
      placed = check_relocations(ptx, variable, error) && place_variable(variable, ordinal, &addresses[i], error);
  }
  if (!placed || !addresses || !image->managed) {
    release_variables(ptx, addresses, image->managed);
    return false;
  }
  VEC_EACH (variable, &ptx->variables) {
    if (!image->managed[variable_index]) write_initial_value(ptx, addresses, variable_index, true);
    if (variable.managed) image->managed[variable_index] = addresses[variable_index];
  }
  image->addresses[ordinal] = addresses;
  return true;
}

void image_initialise(const Image *image, uint32_t ordinal) {
  const uint64_t *addresses = image->addresses[ordinal];
  for (uint32_t i = 0; addresses && i < image->ptx->variables.count; i++)
    write_initial_value(image->ptx, addresses, i, false);
}

void image_destroy(Image *image) {
  for (uint32_t i = 0; i < MAX_DEVICES; i++) release_variables(image->ptx, image->addresses[i], image->managed);
  release_variables(image->ptx, image->managed, NULL);
  if (image->ptx) ptx_destroy(image->ptx);
  *image = (Image){0};
}
