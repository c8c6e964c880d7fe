// The shadow of global memory, and what the host's calls do to it.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tools/check/pages.h"
#include "tools/check/undefined/taint.h"
#include "tools/check/undefined/undefined.h"

// A page has a shadow only while it is neither wholly defined nor wholly untouched.
typedef struct Page {
  atomic_uint undefined_bits; // This alone may be read without the lock.
  atomic_bool lock;
  Shadow shadow;
  uint64_t deed; // For managed memory, the serial of the one that first touched it, or 0.
} Page;

// Kept for the page where a buffer starts.
typedef struct Filling {
  _Atomic uint64_t end;
} Filling;

enum { PAGE_BITS = 8 * PAGE_BYTES, SHEETS_PER_RESERVATION = 4096 };

static PageTable pages = {.entry_bytes = sizeof(Page)}, fillings = {.entry_bytes = sizeof(Filling)};

// A page's bits and its sources each take a sheet of PAGE_BYTES.
static struct {
  atomic_bool lock;
  void *free;
  char *next, *end;
} sheets;

static void *take_sheet(int filling) {
  page_lock(&sheets.lock);
  void *sheet = sheets.free;
  if (sheet) {
    memcpy(&sheets.free, sheet, sizeof sheets.free);
  } else {
    if (sheets.next == sheets.end) {
      sheets.next = check_reserve((size_t)SHEETS_PER_RESERVATION * PAGE_BYTES);
      sheets.end = sheets.next + (size_t)SHEETS_PER_RESERVATION * PAGE_BYTES;
    }
    sheet = sheets.next;
    sheets.next += PAGE_BYTES;
  }
  page_unlock(&sheets.lock);
  return memset(sheet, filling, PAGE_BYTES);
}

static void return_sheet(void *sheet) {
  if (!sheet) return;
  page_lock(&sheets.lock);
  memcpy(sheet, &sheets.free, sizeof sheets.free);
  sheets.free = sheet;
  page_unlock(&sheets.lock);
}

static uint32_t undefined_bits(const Page *page) {
  return page ? atomic_load_explicit(&page->undefined_bits, memory_order_acquire) : 0;
}

static uint32_t count_bits(const uint8_t *bits, uint64_t size) {
  uint32_t count = 0;
  uint64_t at = 0;
  for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
    memcpy(&word, bits + at, sizeof word);
    count += word == UINT64_MAX ? 64 : word ? (uint32_t)__builtin_popcountll(word) : 0;
  }
  for (; at < size; at++) count += bits[at] == UINT8_MAX ? 8 : (uint32_t)__builtin_popcount(bits[at]);
  return count;
}

// The next four are for a page that is locked.
static void make_uniform(Page *page, uint32_t count) {
  return_sheet(page->shadow.bits);
  return_sheet(page->shadow.sources);
  page->shadow = (Shadow){0};
  atomic_store_explicit(&page->undefined_bits, count, memory_order_release);
}

// Returns how many undefined bits lie outside the range, which is about to change.
static uint32_t begin_change(Page *page, uint64_t offset, uint64_t size) {
  if (!page->shadow.bits) page->shadow.bits = take_sheet(undefined_bits(page) ? UINT8_MAX : 0);
  return undefined_bits(page) - count_bits(page->shadow.bits + offset, size);
}

static void end_change(Page *page, uint32_t count) {
  if (count) atomic_store_explicit(&page->undefined_bits, count, memory_order_release);
  else make_uniform(page, 0);
}

static void write_locked(Page *page, uint64_t offset, unsigned size, Taint taint) {
  uint32_t others = begin_change(page, offset, size);
  if (taint.bits && taint.source && !page->shadow.sources) page->shadow.sources = take_sheet(0);
  shadow_write(page->shadow, offset, size, taint);
  end_change(page, others + count_bits(page->shadow.bits + offset, size));
}

static uint64_t bytes_in_page(uint64_t address, uint64_t size) {
  return min_u64(size, PAGE_BYTES - address % PAGE_BYTES);
}

// Makes a range defined, or untouched.
static void fill(uint64_t address, uint64_t size, bool untouched) {
  for (uint64_t piece; size; address += piece, size -= piece) {
    piece = bytes_in_page(address, size);
    Page *page = untouched ? pages_entry(&pages, sizeof *page, address) : pages_find(&pages, sizeof *page, address);
    if (!untouched && !undefined_bits(page)) continue;
    page_lock(&page->lock);
    if (untouched) page->deed = 0;
    if (piece == PAGE_BYTES) {
      make_uniform(page, untouched ? PAGE_BITS : 0);
    } else {
      uint64_t offset = address % PAGE_BYTES;
      uint32_t others = begin_change(page, offset, piece);
      memset(page->shadow.bits + offset, untouched ? UINT8_MAX : 0, piece);
      if (untouched && page->shadow.sources)
        for (uint64_t at = offset; at < offset + piece; at++) shadow_write(page->shadow, at, 1, (Taint){UINT8_MAX, 0});
      end_change(page, others + (untouched ? 8 * (uint32_t)piece : 0));
    }
    page_unlock(&page->lock);
  }
}

void global_define(uint64_t address, uint64_t size) { fill(address, size, false); }

static inline bool is_doubtful(uint64_t address) { return undefined_bits(pages_find(&pages, sizeof(Page), address)); }

uint32_t global_doubtful(const uint64_t *addresses, uint32_t lanes) {
  enum { NEAR_BYTES = 4 * PAGE_BYTES };
  if (!lanes) return 0;
  uint64_t first = addresses[trailing_zeros(lanes)], start = first - NEAR_BYTES, apart = 0, far = 0;
  if (lanes == UINT32_MAX)
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) apart |= addresses[lane] ^ first, far |= addresses[lane] - start;
  else
    EACH_LANE (lane, lanes) apart |= addresses[lane] ^ first, far |= addresses[lane] - start;
  if (apart < PAGE_BYTES) return is_doubtful(first) ? lanes : 0;
  // Lanes that lie near each other have fewer pages between them than there are lanes.
  bool is_clear = far < 2 * NEAR_BYTES;
  for (uint64_t at = 0; is_clear && at <= 2 * NEAR_BYTES; at += PAGE_BYTES) is_clear = !is_doubtful(start + at);
  if (is_clear) return 0;
  uint32_t doubtful = 0;
  EACH_LANE (lane, lanes) doubtful |= (uint32_t)is_doubtful(addresses[lane]) << lane;
  return doubtful;
}

// Only a misaligned access can leave its page, and what lies beyond counts as defined.
Taint global_read(uint64_t address, unsigned size) {
  Page *page = pages_find(&pages, sizeof *page, address);
  if (!undefined_bits(page)) return (Taint){0};
  size = (unsigned)bytes_in_page(address, size);
  page_lock(&page->lock);
  Taint taint = page->shadow.bits ? shadow_read(page->shadow, address % PAGE_BYTES, size)
                                  : (Taint){undefined_bits(page) ? low_bits(8 * size) : 0, 0};
  page_unlock(&page->lock);
  return taint;
}

void global_write(uint64_t address, unsigned size, Taint taint) {
  unsigned piece = (unsigned)bytes_in_page(address, size);
  if (!taint.bits || piece < size) {
    global_define(address, size);
    return;
  }
  Page *page = pages_entry(&pages, sizeof *page, address);
  page_lock(&page->lock);
  write_locked(page, address % PAGE_BYTES, size, taint);
  page_unlock(&page->lock);
}

// Unlike mincore, the page map knows of pages that have been swapped out. Without it, any page may have been touched.
static bool is_untouched_by_process(uint64_t address) {
  enum { SWAPPED_OR_PRESENT = 62 };
  uint64_t entry;
  int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (map < 0) return false;
  ssize_t got = pread(map, &entry, sizeof entry, (off_t)(address / PAGE_BYTES * sizeof entry));
  close(map);
  return got == sizeof entry && !(entry >> SWAPPED_OR_PRESENT);
}

void global_settle_managed(const Deed *deed, uint64_t address, uint64_t size) {
  Page *page = pages_find(&pages, sizeof *page, address);
  if (!undefined_bits(page)) return;
  page_lock(&page->lock);
  if (!page->deed && undefined_bits(page) && is_untouched_by_process(address)) page->deed = deed->serial;
  if (page->deed != deed->serial) make_uniform(page, 0);
  page_unlock(&page->lock);
  // The host may write while the kernel runs, too.
  uint8_t any = 0;
  for (uint64_t i = 0; i < size; i++) any |= ((const volatile uint8_t *)(uintptr_t)address)[i];
  if (any) global_define(address, size);
}

// Heap objects share pages, and are seldom copied to.
static Filling *filling_of(const Buffer *buffer) {
  return buffer->kind & MEMORY_HEAP ? NULL : pages_entry(&fillings, sizeof(Filling), buffer->start);
}

uint64_t global_filled_bytes(const Buffer *buffer) {
  Filling *filling = filling_of(buffer);
  return filling && filling->end > buffer->start ? filling->end - buffer->start : 0;
}

void undefined_allocate(const Buffer *buffer) {
  bool starts_defined = !buffer_is_shadowed(buffer) || buffer->kind & (MEMORY_VARIABLE | MEMORY_IMPORTED);
  fill(buffer->start, buffer->size, !starts_defined || buffer_is_managed(buffer));
  Filling *filling = filling_of(buffer);
  if (filling) filling->end = 0;
}

void undefined_forget(uint64_t start, uint64_t size) {
  global_define(start, size);
  pages_release(&pages, start, size);
  pages_release(&fillings, start, size);
}

void undefined_define(const Buffer *buffer, uint64_t address, uint64_t size) {
  if (!buffer_is_shadowed(buffer)) return;
  global_define(address, size);
  Filling *filling = filling_of(buffer);
  if (filling && filling->end < address + size) filling->end = address + size;
}

// A page's shadow, to be read at leisure.
typedef struct Snapshot {
  uint8_t bits[PAGE_BYTES];
  uint32_t sources[PAGE_BYTES / 4];
} Snapshot;

// Copies only the range, which lies in the page. Without bits, the result stands for a page that is wholly untouched.
static Shadow take_snapshot(Page *page, uint64_t offset, uint64_t size, Snapshot *snapshot) {
  page_lock(&page->lock);
  Shadow shadow = {page->shadow.bits || !undefined_bits(page) ? snapshot->bits : NULL,
                   page->shadow.sources ? snapshot->sources : NULL};
  if (page->shadow.bits) memcpy(snapshot->bits + offset, page->shadow.bits + offset, size);
  else if (shadow.bits) memset(shadow.bits + offset, 0, size);
  if (shadow.sources)
    memcpy(shadow.sources + offset / 4, page->shadow.sources + offset / 4, align_up(offset % 4 + size, 4));
  page_unlock(&page->lock);
  return shadow;
}

static unsigned bytes_in_word(uint64_t offset, uint64_t end) { return (unsigned)min_u64(4 - offset % 4, end - offset); }

static void report_computed(const Deed *deed, const Buffer *buffer, uint64_t from, uint64_t size, Shadow shadow) {
  uint64_t start = from % PAGE_BYTES, end = start + size, first = 0, count = 0;
  uint32_t source = 0;
  for (uint64_t at = start; at < end; at += bytes_in_word(at, end)) {
    Taint taint = shadow_read(shadow, at, bytes_in_word(at, end));
    if (!taint_is_computed(taint)) continue;
    if (taint.source != source) {
      if (count) report_copy(deed, buffer, first, source, count);
      source = taint.source;
      first = from + (at - start) + trailing_zeros(taint.bits) / 8;
      count = 0;
    }
    count++;
  }
  if (count) report_copy(deed, buffer, first, source, count);
}

// The range lies in one page on either side, and is defined on the side that it goes to.
static void copy_taints(uint64_t to, uint64_t from, uint64_t size, Shadow shadow) {
  Page *page = pages_entry(&pages, sizeof *page, to);
  uint64_t start = from % PAGE_BYTES, end = start + size;
  page_lock(&page->lock);
  for (uint64_t at = start; at < end; at += bytes_in_word(at, end)) {
    Taint taint = shadow_read(shadow, at, bytes_in_word(at, end));
    if (taint.bits) write_locked(page, to % PAGE_BYTES + (at - start), bytes_in_word(at, end), taint);
  }
  page_unlock(&page->lock);
}

void undefined_copy(const Deed *deed, const Buffer *to_buffer, uint64_t to, const Buffer *from_buffer, uint64_t from,
                    uint64_t size) {
  if (to == from) return;
  undefined_define(to_buffer, to, size);
  if (!buffer_is_shadowed(from_buffer)) return;
  bool keeps = buffer_is_shadowed(to_buffer), reaches_host = !to_buffer || to_buffer->host_visible;
  for (uint64_t piece; size; to += piece, from += piece, size -= piece) {
    piece = bytes_in_page(from, keeps ? bytes_in_page(to, size) : size);
    Page *page = pages_find(&pages, sizeof *page, from);
    if (!undefined_bits(page)) continue;
    Snapshot snapshot;
    Shadow shadow = take_snapshot(page, from % PAGE_BYTES, piece, &snapshot);
    if (keeps && shadow.bits) copy_taints(to, from, piece, shadow);
    else if (keeps) fill(to, piece, true);
    else if (reaches_host && shadow.sources) report_computed(deed, from_buffer, from, piece, shadow);
  }
}

bool undefined_demand(const Witness *at, const Buffer *buffer, uint64_t address, uint64_t size) {
  for (uint64_t piece; size && buffer_is_shadowed(buffer); address += piece, size -= piece) {
    piece = bytes_in_page(address, size);
    Page *page = pages_find(&pages, sizeof *page, address);
    if (!undefined_bits(page)) continue;
    Snapshot snapshot;
    uint64_t start = address % PAGE_BYTES, first = 0;
    Shadow shadow = take_snapshot(page, start, piece, &snapshot);
    while (shadow.bits && first < piece && !shadow.bits[start + first]) first++;
    if (first == piece) continue;
    report_operand(at, buffer, address + first, shadow.bits ? shadow_read(shadow, start + first, 1).source : 0);
    return false;
  }
  return true;
}
