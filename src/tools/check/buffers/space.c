#include "tools/check/buffers/space.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/bits.h"
#include "base/log.h"
#include "exec/displacement.h"
#include "tools/check/findings/finding.h"
#include "tools/check/pages.h"

// The reservation is cut into parts: the displaced zones, the visible one, and then the bytes of the former.
enum { DEVICE_PARTS = 15, HEAP_PARTS = 1, VISIBLE_PARTS = 4, DISPLACED_PARTS = DEVICE_PARTS + HEAP_PARTS };
enum { ZONED_PARTS = DISPLACED_PARTS + VISIBLE_PARTS };
enum { PARTS = ZONED_PARTS + DISPLACED_PARTS, MOST_PART_BITS = 40, LEAST_PART_BITS = 32 };

enum {
  // A wide gap costs pages of page tables, ours and the system's, so they narrow as allocations add up.
  FIRST_GAP_SHARE = 1024, // Of a part.
  ALLOCATIONS_PER_HALVING = 512,
  HEAP_GAP_BYTES = 64,
  VISIBLE_ALIGNMENT = 512,
  MOST_VISIBLE = 12 << 10, // Each takes two of the 65,530 mappings that Linux allows a process.
};

static struct Extent {
  uint64_t start, next, count;
  _Atomic uint64_t size;
} extents[ZONE_ELSEWHERE];

static uint64_t part_bytes;
static uint32_t live_visible;
static bool is_mapped_twice;
static uint32_t *ends_in_leaves; // How many first and last bytes of objects each leaf has.

static void *map(uint64_t start, uint64_t size, int protection) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0);
  void *bytes = mmap((void *)start, size, protection, flags, -1, 0);
  if (bytes == MAP_FAILED) return NULL;
  madvise(bytes, size, MADV_NOHUGEPAGE);
  madvise(bytes, size, MADV_DONTDUMP);
  return bytes;
}

static bool map_twice(uint64_t start, uint64_t shift, uint64_t size) {
  int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  void *bytes = mmap((void *)(start + shift), size, PROT_NONE, flags, -1, 0);
  if (bytes == MAP_FAILED) return false;
  madvise(bytes, size, MADV_DONTDUMP);
  is_mapped_twice = mremap(bytes, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED &&
                    !mprotect(bytes, size, PROT_READ | PROT_WRITE);
  return is_mapped_twice;
}

static bool map_bytes(uint64_t start, uint64_t shift, uint64_t size) {
  return shift && device.is_prompt ? map_twice(start, shift, size)
                                   : map(start + shift, size, PROT_READ | PROT_WRITE) != NULL;
}

static bool reserve(uint64_t part, bool displaces) {
  static const unsigned parts[] = {DEVICE_PARTS, HEAP_PARTS, VISIBLE_PARTS};
  uint64_t start = (uintptr_t)map(0, PARTS * part, PROT_NONE), shift = displaces ? ZONED_PARTS * part : 0;
  if (!start) return false;
  if (!map_bytes(start, shift, DISPLACED_PARTS * part)) {
    munmap((void *)start, PARTS * part);
    return false;
  }
  displacement.start = start;
  displacement.shift = shift;
  atomic_thread_fence(memory_order_release);
  ends_in_leaves = check_reserve((ZONED_PARTS * part / PAGE_LEAF_BYTES + 1) * sizeof *ends_in_leaves);
  part_bytes = part;
  displacement.size = DISPLACED_PARTS * part;
  for (Zone zone = 0; zone < ZONE_ELSEWHERE; start += parts[zone++] * part) {
    extents[zone].start = start;
    extents[zone].next = start + part / FIRST_GAP_SHARE;
    extents[zone].size = parts[zone] * part;
  }
  return true;
}

static bool is_reserved(bool displaces) {
  static bool tried;
  struct rlimit limit;
  if (!tried && !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur == RLIM_INFINITY)
    for (unsigned bits = MOST_PART_BITS; bits >= LEAST_PART_BITS && !reserve(UINT64_C(1) << bits, displaces);) bits--;
  tried = true;
  return part_bytes;
}

static char *fall_back(const char *cause, const char *remedy) {
  static bool told;
  if (!told)
    log_message("%s, so buffers lie close together, and the host's use of device memory and some uses after a free go "
                "unseen; %s",
                cause, remedy);
  told = true;
  return NULL;
}

Zone space_zone(uint64_t address) {
  Zone zone = 0;
  for (; zone < ZONE_ELSEWHERE; zone++) {
    uint64_t size = extents[zone].size;
    if (address - extents[zone].start < size) break;
  }
  return zone;
}

bool space_holds(uint64_t address) { return address - displacement.start < ZONED_PARTS * part_bytes; }

static uint64_t gap_in(Zone zone) {
  if (zone == ZONE_HEAP) return HEAP_GAP_BYTES;
  uint64_t gap = part_bytes / FIRST_GAP_SHARE >> min_u64(extents[zone].count / ALLOCATIONS_PER_HALVING, 63);
  return max_u64(gap, zone == ZONE_VISIBLE ? PAGE_BYTES : MEMORY_ALIGNMENT);
}

static uint32_t *ends_near(uint64_t address) {
  return &ends_in_leaves[address / PAGE_LEAF_BYTES - displacement.start / PAGE_LEAF_BYTES];
}

char *space_take(const MemoryObject *object, bool displaces, bool *alone) {
  if (object->kind == MEMORY_ARRAY) return NULL;
  if (memory_is_kept_low()) return fall_back("a module has 32-bit addresses", "build it for 64 bits to see them");
  if (!is_reserved(displaces)) return fall_back("the address space is limited", "lift `ulimit -v` to see them");
  Zone zone = object->kind == MEMORY_HEAP ? ZONE_HEAP : object->kind & MEMORY_DEVICE_ONLY ? ZONE_DEVICE : ZONE_VISIBLE;
  if (zone == ZONE_VISIBLE && live_visible == MOST_VISIBLE) return NULL;
  struct Extent *extent = &extents[zone];
  uint64_t gap = gap_in(zone);
  *alone = gap >= PAGE_BYTES || (zone == ZONE_DEVICE && object->capacity >= PAGE_BYTES);
  uint64_t alignment = *alone ? PAGE_BYTES : zone == ZONE_HEAP ? HEAP_ALIGNMENT : MEMORY_ALIGNMENT;
  uint64_t start = align_up(extent->next, alignment), size = align_up(object->capacity, alignment);
  if (start + size + gap > extent->start + extent->size)
    return fall_back("the program has used up the checker's addresses", "check a shorter run to see them");
  if (zone == ZONE_VISIBLE && mprotect((void *)start, size, PROT_READ | PROT_WRITE)) return NULL;
  extent->next = start + size + gap;
  extent->count++;
  if (zone == ZONE_VISIBLE) {
    live_visible++;
    // At the end of its pages, the host's overrun of it faults as soon as it can.
    start += size - align_up(object->capacity, VISIBLE_ALIGNMENT);
  }
  ++*ends_near(start);
  ++*ends_near(start + object->capacity - 1);
  return (char *)start;
}

bool space_expose(bool is_exposed) {
  return !is_mapped_twice ||
         !mprotect((void *)displacement.start, displacement.size, is_exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

bool space_is_mapped_twice(uint64_t address) { return is_mapped_twice && space_zone(address) < ZONE_VISIBLE; }

void space_give(uint64_t start, uint64_t end, bool was_shared) {
  if (start >= end) return;
  void *bytes = displaced((void *)start);
  if (space_zone(start) == ZONE_VISIBLE) {
    map(start, end - start, PROT_NONE);
    live_visible--;
  } else if (is_mapped_twice) {
    madvise(bytes, end - start, MADV_REMOVE);
  } else if (was_shared || end - start >= HUGE_PAGE_BYTES) { // Only a new mapping frees the page tables too.
    map((uintptr_t)bytes, end - start, PROT_READ | PROT_WRITE);
  } else {
    madvise(bytes, end - start, MADV_DONTNEED);
  }
}

bool space_leave(uint64_t end) {
  uint64_t leaf = end & -(uint64_t)PAGE_LEAF_BYTES;
  Zone zone = space_zone(end);
  if (--*ends_near(end) || leaf + PAGE_LEAF_BYTES > extents[zone].next) return false;
  if (zone == ZONE_VISIBLE) map(leaf, PAGE_LEAF_BYTES, PROT_NONE);
  else if (!is_mapped_twice) map(leaf + displacement.shift, PAGE_LEAF_BYTES, PROT_READ | PROT_WRITE);
  return true;
}
