#include "device/image.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/names.h"
#include "device/memory.h"
#include "device/pool.h"
#include "exec/displacement.h"
#include "ptx/fatbin.h"

// What the compiler or the driver of the GPU that we present would refuse.
static bool check_limits(const PtxModule *ptx, const DeviceCode *code, Error *error) {
  const DeviceModel *model = &device.model;
  if (ptx->target > model->capability && !code->has_cubin)
    return error_set(error, ERROR_NOT_FOUND,
                     "the device code needs compute capability %u.%u, and %s has %u.%u. Build it again with "
                     "-arch=sm_%u, or choose another --device",
                     ptx->target / 10, ptx->target % 10, model->name, model->capability / 10, model->capability % 10,
                     model->capability);
  uint64_t constant_bytes = image_constant_bytes(ptx);
  return constant_bytes <= model->constant_bytes ||
         error_set(error, ERROR_MALFORMED, "%s has %llu bytes of constant memory, and %s allows %u. Make some global",
                   ptx->origin, (unsigned long long)constant_bytes, model->name, model->constant_bytes);
}

uint64_t image_constant_bytes(const PtxModule *ptx) {
  uint64_t bytes = 0;
  VEC_EACH (variable, &ptx->variables)
    if (variable.space == IR_SPACE_CONSTANT && !variable.external)
      bytes = align_up(bytes, max_u64(variable.alignment, 1)) + variable.size;
  return bytes;
}

bool image_load(Image *image, const DeviceCode *code, PtxFamily *family, Error *error) {
  if (!code->texts.count) return fatbin_lacks_ptx(error, code->lacking ? code->lacking : code->capability);
  VEC_EACH (text, &code->texts) image->digest = digest_chain(image->digest, text.at, text.size);
  image->ptx = ptx_link_member(family, code->texts.at, code->texts.count, error);
  if (image->ptx && image->ptx->address_bits == 32 && !memory_keep_low())
    log_message("%s has 32-bit addresses, so its kernels cannot reach the memory that was allocated before it was "
                "loaded; load it first",
                image->ptx->origin);
  if (image->ptx && (!device.model.is_real || check_limits(image->ptx, code, error))) return true;
  image_destroy(image);
  return false;
}

static MemoryObject object_of(const PtxVariable *variable, MemoryKind kind, Context *owner) {
  return (MemoryObject){.size = max_u64(variable->size, 1),
                        .kind = kind,
                        .context = owner,
                        .name = variable->name,
                        .constant = variable->space == IR_SPACE_CONSTANT};
}

static bool place_variable(const PtxVariable *variable, Context *owner, uint64_t *address, Error *error) {
  uint64_t alignment = max_u64(variable->alignment, MEMORY_ALIGNMENT);
  MemoryKind kind = variable->managed ? MEMORY_MANAGED_VARIABLE : MEMORY_VARIABLE;
  MemoryObject object = object_of(variable, kind, owner);
  object.padding = alignment - MEMORY_ALIGNMENT;
  object.capacity = object.size += object.padding;
  if (variable->size > device.model.memory_bytes || memory_place(&object))
    return error_set(error, ERROR_NO_MEMORY, "there is no memory for the variable %s", variable->name);
  *address = align_up((uintptr_t)object.start, alignment);
  return true;
}

// The definition that has the variable's storage, if that is another image's.
static const Definition *lender_of(const Image *image, uint32_t index) {
  const Definition *first = image->firsts ? image->firsts[index] : NULL;
  return first && first->image != image ? first : NULL;
}

static bool borrow_variable(const Definition *lender, Context *owner, uint64_t *address, Error *error) {
  if (!image_place(lender->image, owner, error)) return false;
  *address = lender->image->addresses[owner->ordinal][lender->index];
  return true;
}

#define ANY_VARIABLE UINT32_MAX

// Writes the pointers to `target` that a variable's initial value holds.
static void relocate(const PtxModule *ptx, const uint64_t *addresses, uint32_t index, uint32_t target) {
  VEC_EACH (relocation, &ptx->variables.at[index].relocations) {
    if (target != ANY_VARIABLE && relocation.variable != target) continue;
    uint64_t address = (addresses[relocation.variable] + relocation.addend) >> 8 * relocation.first_byte;
    memcpy(displaced((uint8_t *)addresses[index] + relocation.offset), &address, relocation.size);
  }
}

static void write_initial_value(const PtxModule *ptx, const uint64_t *addresses, uint32_t index, bool is_new) {
  const PtxVariable *variable = &ptx->variables.at[index];
  uint8_t *bytes = displaced((void *)addresses[index]);
  if (!bytes) return;
  if (!is_new || variable->size < POOL_LARGE_BYTES) memset(bytes, 0, variable->size);
  if (variable->initial_size) memcpy(bytes, variable->initial, variable->initial_size);
  relocate(ptx, addresses, index, ANY_VARIABLE);
}

// Frees the table too. `kept` are another table's variables.
static void release_variables(const Image *image, uint64_t *addresses, const uint64_t *kept) {
  for (uint32_t i = 0; addresses && i < image->ptx->variables.count; i++)
    if ((!kept || !kept[i]) && !lender_of(image, i))
      memory_release(memory_find((void *)addresses[i]).start, MEMORY_ANY_VARIABLE);
  free(addresses);
}

uint64_t *image_copy_variables(Image *image, Context *owner, Context *sharer, Error *error) {
  const PtxModule *ptx = image->ptx;
  uint64_t *addresses = calloc(ptx->variables.count + 1, sizeof *addresses);
  if (!image->managed) image->managed = calloc(ptx->variables.count + 1, sizeof *addresses);
  bool placed = (addresses && image->managed) || error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (uint32_t i = 0; addresses && image->managed && placed && i < ptx->variables.count; i++) {
    const PtxVariable *variable = &ptx->variables.at[i];
    if (lender_of(image, i)) placed = borrow_variable(lender_of(image, i), owner, &addresses[i], error);
    else if (image->managed[i]) addresses[i] = image->managed[i];
    else if (!variable->external)
      placed = place_variable(variable, variable->managed ? sharer : owner, &addresses[i], error);
  }
  if (!placed || !addresses || !image->managed) {
    image_release_copy(image, addresses);
    return NULL;
  }
  VEC_EACH (variable, &ptx->variables) {
    if (lender_of(image, variable_index) || image->managed[variable_index]) continue;
    write_initial_value(ptx, addresses, variable_index, true);
    if (variable.managed) image->managed[variable_index] = addresses[variable_index];
  }
  return addresses;
}

void image_release_copy(const Image *image, uint64_t *addresses) {
  release_variables(image, addresses, image->managed);
}

bool image_place(Image *image, Context *owner, Error *error) {
  _Atomic(uint64_t *) *addresses = &image->addresses[owner->ordinal];
  if (!*addresses) *addresses = image_copy_variables(image, owner, owner, error);
  return *addresses;
}

static void readdress(const Definition *definition, uint32_t ordinal, void *home) {
  const Image *image = definition->image;
  uint64_t *addresses = image->addresses[ordinal];
  if (!addresses) return;
  addresses[definition->index] = (uintptr_t)home;
  for (uint32_t i = 0; i < image->ptx->variables.count; i++)
    if (!lender_of(image, i)) relocate(image->ptx, addresses, i, definition->index);
}

Status image_move_variable(Image *image, uint32_t index, void *home) {
  const Definition alone = {image, index, NULL};
  const Definition *first = image->firsts && image->firsts[index] ? image->firsts[index] : &alone;
  image = first->image;
  index = first->index;
  PtxVariable *variable = &image->ptx->variables.at[index];
  if (image->managed[index]) {
    if (first == &alone || image->managed[index] == (uintptr_t)home) return STATUS_OK;
    log_message("the host has two copies of the managed variable %s; compile its code with -rdc=true",
                readable_name(variable->name).text);
    return STATUS_NOT_SUPPORTED;
  }
  for (uint32_t ordinal = 0; ordinal < MAX_DEVICES; ordinal++) {
    uint64_t *addresses = image->addresses[ordinal];
    if (!addresses) continue;
    MemoryObject before = memory_find((void *)addresses[index]);
    if (!variable->managed) {
      MemoryObject object = object_of(variable, MEMORY_MANAGED_VARIABLE, before.context);
      object.start = home;
      TRY(memory_list(object));
      memcpy(home, displaced((void *)addresses[index]), variable->size);
      variable->managed = true;
    }
    memory_release(before.start, MEMORY_VARIABLE);
    image->managed[index] = (uintptr_t)home;
    for (const Definition *definition = first; definition; definition = definition->next)
      readdress(definition, ordinal, home);
  }
  return STATUS_OK;
}

void image_initialise(const Image *image, uint32_t ordinal) {
  const uint64_t *addresses = image->addresses[ordinal];
  for (uint32_t i = 0; addresses && i < image->ptx->variables.count; i++) {
    const Definition *lender = lender_of(image, i);
    if (lender) write_initial_value(lender->image->ptx, lender->image->addresses[ordinal], lender->index, false);
    else write_initial_value(image->ptx, addresses, i, false);
  }
}

void image_release_variables(Image *image) {
  for (uint32_t i = 0; i < MAX_DEVICES; i++) {
    release_variables(image, image->addresses[i], image->managed);
    image->addresses[i] = NULL;
  }
  release_variables(image, image->managed, NULL);
  image->managed = NULL;
}

void image_destroy(Image *image) {
  image_release_variables(image);
  if (image->ptx) ptx_destroy(image->ptx);
  *image = (Image){0};
}
