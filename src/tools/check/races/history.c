#include "tools/check/races/history.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "base/lock.h"
#include "base/log.h"
#include "tools/check/races/races.h"
#include "tools/check/races/timeline.h"

enum { SLAB_BYTES = 64 << 20, GLANCES = 2 };
#define MOST_BYTES (UINT64_C(2200) << 20)

// A pooled page's place in the ring of those that have planes.
typedef struct Tenure {
  struct Tenure *previous, *next;
  Page *page;
} Tenure;

// A plane that no page has. Its marks are too old to race with anything, and so as good as zeros.
typedef struct Spare {
  Mark *marks;
  struct Spare *next;
} Spare;

PageTable global_history = {.entry_bytes = sizeof(Page)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Tenure ring = {&ring, &ring, NULL};
static Spare *spares[WIDEST_SHIFT + 1][2];
static uint64_t used_bytes;

static size_t plane_bytes(unsigned splits, unsigned plane) {
  return (sizeof(Mark) + (plane == PLANE_WRITE ? sizeof(uint32_t) : 0)) * PAGE_BYTES / WORD_BYTES << splits;
}

static void unlink_tenure(Tenure *tenure) {
  tenure->previous->next = tenure->next;
  tenure->next->previous = tenure->previous;
}

static void append_tenure(Tenure *tenure) {
  tenure->previous = ring.previous;
  tenure->next = &ring;
  ring.previous = ring.previous->next = tenure;
}

static bool is_stale(const Page *page) { return stamp_serial(page->latest) < order_horizon(); }

static void give_plane(Mark *marks, unsigned splits, unsigned plane, bool is_stale) {
  size_t size = plane_bytes(splits, plane);
  // Split pages are the exception, so their memory goes back to the system.
  if (splits) madvise(marks, size, MADV_DONTNEED);
  else if (!is_stale) memset(marks, 0, size);
  Spare *spare = check_allocate(sizeof *spare), **list = &spares[splits][plane == PLANE_WRITE];
  *spare = (Spare){marks, *list};
  *list = spare;
  used_bytes -= size;
}

// The page and the pool are locked.
static void evict(Page *page) {
  for (unsigned plane = 0; plane < PLANE_COUNT; plane++) {
    if (page->planes[plane]) give_plane(page->planes[plane], page->splits, plane, is_stale(page));
    page->planes[plane] = NULL;
  }
  unlink_tenure(page->tenure);
  free(page->tenure);
  page->tenure = NULL;
  page->splits = 0;
}

// Takes back stale pages' planes as it comes across them, and others' only if it must.
static void make_room(void) {
  static bool told;
  for (unsigned glances = 0; ring.next != &ring && (glances < GLANCES || used_bytes > MOST_BYTES); glances++) {
    Tenure *oldest = ring.next;
    Page *page = oldest->page;
    unlink_tenure(oldest);
    append_tenure(oldest);
    if (atomic_exchange(&page->lock, true)) continue;
    bool loses = !is_stale(page);
    if (loses && used_bytes > MOST_BYTES && !told) {
      log_message("the program uses more memory at once than the checker remembers accesses for, so it may miss a race "
                  "between two that are far apart; try a smaller input");
      told = true;
    }
    if (!loses || used_bytes > MOST_BYTES) evict(page);
    page_unlock(&page->lock);
  }
}

static Mark *take_plane(Page *page, unsigned splits, unsigned plane) {
  static char *next, *end;
  LOCK_UNTIL_RETURN(&lock);
  if (!page->tenure) {
    (page->tenure = check_allocate(sizeof(Tenure)))->page = page;
    append_tenure(page->tenure);
  }
  size_t size = plane_bytes(splits, plane);
  used_bytes += size;
  Spare **list = &spares[splits][plane == PLANE_WRITE];
  if (!*list || used_bytes > MOST_BYTES) make_room();
  Spare *spare = *list;
  if (spare) {
    Mark *marks = spare->marks;
    *list = spare->next;
    free(spare);
    return marks;
  }
  if ((uintptr_t)end - (uintptr_t)next < size) {
    bool is_first = !next; // A small program should not pay for huge pages.
    next = check_reserve(is_first ? HUGE_PAGE_BYTES : SLAB_BYTES);
    end = next + (is_first ? HUGE_PAGE_BYTES : SLAB_BYTES);
    if (!is_first) madvise(next, SLAB_BYTES, MADV_HUGEPAGE);
  }
  next += size;
  return (Mark *)(next - size);
}

static Mark *new_plane(Page *page, unsigned splits, unsigned plane, bool pooled) {
  return pooled ? take_plane(page, splits, plane) : check_allocate(plane_bytes(splits, plane));
}

Mark *history_add_plane(Page *page, unsigned plane, bool pooled) {
  return page->planes[plane] = new_plane(page, page->splits, plane, pooled);
}

void history_split(Page *page, unsigned splits, bool pooled) {
  unsigned more = splits - page->splits, cell_bits = 32 >> splits;
  uint32_t cells = page_cells(page) << more;
  for (unsigned plane = 0; plane < PLANE_COUNT; plane++) {
    Mark *old = page->planes[plane];
    if (!old) continue;
    Mark *marks = new_plane(page, splits, plane, pooled);
    for (uint32_t i = 0; i < cells; i++) marks[i] = old[i >> more];
    for (uint32_t i = 0; plane == PLANE_WRITE && i < cells; i++)
      ((uint32_t *)(marks + cells))[i] =
          page_values(page)[i >> more] >> i % (1U << more) * cell_bits & low_bits(cell_bits);
    page->planes[plane] = marks;
    if (!pooled) {
      free(old);
      continue;
    }
    LOCK_UNTIL_RETURN(&lock);
    give_plane(old, page->splits, plane, false);
  }
  page->splits = (uint8_t)splits;
}

void history_clear(Page *page) {
  for (unsigned plane = 0; plane < PLANE_COUNT; plane++) free(page->planes[plane]);
  memset(page, 0, sizeof *page);
}

void races_forget(uint64_t start, uint64_t size) {
  for (uint64_t at = align_up(start, PAGE_BYTES); at + PAGE_BYTES <= start + size; at += PAGE_BYTES) {
    Page *page = pages_find(&global_history, sizeof *page, at);
    if (!page || !page->tenure) continue;
    page_lock(&page->lock);
    pthread_mutex_lock(&lock);
    if (page->tenure) evict(page);
    pthread_mutex_unlock(&lock);
    page_unlock(&page->lock);
  }
  pages_release(&global_history, start, size);
}
