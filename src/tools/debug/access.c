// Checks the bounds, the lifetime and the alignment of a thread's accesses.
#include <string.h>

#include "base/bits.h"
#include "tools/check/kernel/regions.h"
#include "tools/debug/debuggee.h"

enum { MEMO_BITS = 10 };

// The buffer or the shared object that a site last reached, which it is likely to again.
typedef struct Memo {
  const IrInst *site;
  uint64_t bytes; // Of its access.
  const Buffer *buffer;
  uint64_t serial, start, size; // Without a buffer, these generic addresses are one object in the block of that serial.
} Memo;

static Memo memos[1 << MEMO_BITS];

// Whether an atomic changes memory shows only once the code has done it.
typedef struct Update {
  const void *address;
  uint64_t size, old;
} Update;

static Update latest_atomic;

typedef struct Target {
  Region region;
  bool is_found;
  uint64_t address; // In the region's space.
} Target;

static Memo *memo_of(const IrInst *site) {
  return &memos[(uintptr_t)site * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MEMO_BITS)];
}

static inline bool memo_admits(const IrInst *site, uint64_t address, uint64_t root) {
  const Memo *memo = memo_of(site);
  const Buffer *buffer = memo->buffer;
  if (memo->site != site || (buffer ? buffer->freed : memo->serial != resident->watch.serial)) return false;
  Region known = {.start = buffer ? buffer->start : memo->start, .size = buffer ? buffer->size : memo->size};
  return region_holds(&known, address, memo->bytes) && (!root || root - known.start < known.size) &&
         !(address & (memo->bytes - 1));
}

// What a generic address is more than one in the space, as the checker numbers those.
static uint64_t origin_of(IrSpace space) {
  if (space == IR_SPACE_PARAM) return (uintptr_t)machine.parameters;
  return space_window(space) + (space == IR_SPACE_LOCAL ? machine.local_start : 0);
}

static Target find_target(IrSpace space, uint64_t address, uint64_t root) {
  Watch *watch = &resident->watch;
  const Frame *frame = &current_thread()->innermost->frame;
  IrSpace root_space = space_of_generic(root);
  Target target;
  Region *region = &target.region;
  // A pointer may run on from one mapping into the next.
  bool is_rooted = root >= PAGE_BYTES &&
                   (space == IR_SPACE_GENERIC || space == root_space || space == IR_SPACE_CONSTANT) &&
                   region_at(watch, frame, root_space, root - origin_of(root_space), region) &&
                   (region->buffer ? region->buffer->kind != MEMORY_MAPPED : region->object != NULL);
  bool wraps = ir_address_type(space) == IR_I32;
  if (is_rooted) space = root_space;
  else if (space == IR_SPACE_GENERIC) space = space_of_generic(address);
  target.address = address - origin_of(space);
  if (wraps) target.address = (uint64_t)(int32_t)target.address;
  target.is_found = is_rooted || region_near(watch, frame, space, target.address, region);
  return target;
}

static bool admit(const IrInst *site, const char *verb, const Target *target, uint64_t size, IrType type) {
  const Region *region = target->is_found ? &target->region : NULL;
  if (region && region_holds(region, target->address, size) && !(region->buffer && region->buffer->freed)) return true;
  const KernelThread *thread = current_thread();
  Witness at = thread_witness(thread, site);
  describe_bad_range(&at, 1, verb, region, target->address, size, type);
  if (!watch_has_strayed_too_often(&resident->watch)) return false;
  thread_fail(thread, FAULT_TRAP);
}

bool access_admits(const IrInst *site, const char *verb, uint64_t address, uint64_t size, uint32_t alignment) {
  Target target = find_target(IR_SPACE_GENERIC, address, 0);
  if (!admit(site, verb, &target, size, IR_VOID)) return false;
  if (address % alignment == 0) return true;
  Witness at = thread_witness(current_thread(), site);
  describe_misaligned(&at, 1, verb, &target.region, target.address, size, alignment);
  return false;
}

bool access_admits_byte(const Lanes *lanes, uint32_t lane, uint64_t address, bool writes) {
  (void)lanes, (void)lane;
  return access_admits(resident->watch.running, writes ? "write" : "read", address, 1, 1);
}

static void *check_in_full(const IrInst *site, uint64_t address, uint64_t root, uint64_t size) {
  static _Alignas(64) uint8_t nowhere[IR_MAX_ELEMENTS * sizeof(uint64_t)];
  const char *verb = site->op == IR_LOAD ? "read" : site->op == IR_STORE ? "write" : "atomic update";
  Target target = find_target(ir_is_local(site->space) ? IR_SPACE_LOCAL : site->space, address, root);
  const Region *region = &target.region;
  if (!admit(site, verb, &target, site->op == IR_LOAD && site->mode == IR_LOAD_PREFIX ? 1 : size, ir_access_type(site)))
    return memset(nowhere, 0, sizeof nowhere);
  if (region->buffer || region->space == IR_SPACE_SHARED)
    *memo_of(site) =
        (Memo){site, size, region->buffer, resident->watch.serial, IR_SHARED_WINDOW + region->start, region->size};
  // Our own copies of a call's parameters are as wide as suits them.
  if (address & (size - 1) && site->space != IR_SPACE_CALL_PARAM) {
    Witness at = thread_witness(current_thread(), site);
    describe_misaligned(&at, 1, verb, region, target.address, size, size);
  }
  return (void *)address;
}

void access_settle(void) {
  if (latest_atomic.size && memcmp(latest_atomic.address, &latest_atomic.old, latest_atomic.size) != 0)
    resident->watch.has_written = true;
  latest_atomic.size = 0;
}

// A block is not stuck while it changes global memory, or polls what the host may change.
static void note_polling(const IrInst *site, void *address, uint64_t size) {
  const KernelThread *thread = current_thread();
  thread_note_running(thread, site, 1U << lane_of(thread));
  access_settle();
  const Buffer *buffer = resident->watch.has_written ? NULL : buffer_at((uintptr_t)address);
  if (!buffer) return;
  resident->watch.has_written = buffer->host_visible || buffer->foreign;
  if (resident->watch.has_written || site->op != IR_ATOMIC) return;
  latest_atomic = (Update){address, size, 0};
  memcpy(&latest_atomic.old, address, size);
}

__attribute__((noinline)) static void *access_slowly(const IrInst *site, uint64_t address, uint64_t root,
                                                     const IrObject *object) {
  bool is_local = space_of_generic(address) == IR_SPACE_LOCAL, is_plain = site->order == IR_PLAIN;
  // Code that counts on a warp moving in step says so with volatile.
  if (!is_plain && site->op != IR_ATOMIC && !is_local && !thread_await(current_thread(), site)) return NULL;
  uint64_t size = (uint64_t)ir_bytes(ir_access_type(site)) * site->elements;
  bool is_known = is_local && object ? region_holds(&(Region){.start = root, .size = object->size}, address, size) &&
                                           !(address & (size - 1))
                                     : memo_admits(site, address, root);
  void *place = is_known ? (void *)address : check_in_full(site, address, root, size);
  if (!is_plain && site->op != IR_STORE) note_polling(site, place, size);
  return place;
}

void *machine_access(const IrInst *site, uint64_t address, uint64_t root, const IrObject *object) {
  if (site->op == IR_STORE) resident->watch.has_written |= space_of_generic(address) == IR_SPACE_GLOBAL;
  if (site->order == IR_PLAIN && memo_admits(site, address, root)) return (void *)address;
  return access_slowly(site, address, root, object);
}
