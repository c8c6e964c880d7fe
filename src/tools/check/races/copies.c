// Races of copies, fills, routines, and allocations and frees in a stream's order.
#include "tools/check/races/races.h"
#include "tools/check/races/visit.h"

// Returns the offset in the page of the first cell that a copy of these bytes conflicts with. It changes no mark.
static uint32_t find_conflict(Visit *visit, const Page *page, uint32_t offset, uint32_t size) {
  unsigned shift = WIDEST_SHIFT - page->splits;
  uint64_t earlier = 0, count = 0; // The serials of the last deed that was found to come wholly before.
  for (uint32_t cell = offset >> shift; cell << shift < offset + size; cell++)
    for (unsigned plane = 0; plane < PLANE_COUNT; plane++) {
      Mark mark = mark_in(page, plane, cell);
      uint64_t serial = stamp_serial(mark.stamp);
      if (!is_live(visit, mark.stamp) || serial - earlier < count ||
          !((mark_kind(mark) | mark_kind(visit->mark)) & MARK_WRITES))
        continue;
      const Deed *deed = deed_of_serial(serial);
      if (deed && clock_knows_deed(visit->deed->before, deed->serial))
        earlier = deed->serial, count = deed->serial_count;
      else compare(visit, mark);
      if (visit->found.stamp) return max_u64(cell << shift, offset);
    }
  return offset;
}

static void mark_whole(Visit *visit, Page *page) {
  unsigned plane =
      writes_plainly(visit) ? PLANE_WRITE : weigh(visit, page->whole[PLANE_FIRST], page->whole[PLANE_SECOND]);
  if (plane || writes_plainly(visit)) page->whole[plane] = visit->mark;
  page->has_whole = true;
}

void races_range(const Deed *deed, const Buffer *buffer, uint64_t address, uint64_t size, bool writes,
                 const char *operand) {
  if (!serial_fits_stamp(deed->serial)) return;
  uint32_t site = operand ? conflict_site_of(operand) : 0;
  Visit visit = start_visit(
      NULL, deed,
      (Mark){stamp_of(deed->serial, 1), site << MARK_SITE_SHIFT | (writes ? MARK_WRITES : 0) << MARK_THREAD_BITS});
  Conflict conflict = {.later = visit.mark, .deed = deed, .region = region_of_buffer(buffer)};
  for (uint64_t at = address, end = address + size, part; at < end; at += part) {
    part = min_u64(end - at, PAGE_BYTES - at % PAGE_BYTES);
    Page *page = pages_entry(&global_history, sizeof *page, at);
    uint32_t offset = at % PAGE_BYTES;
    page_lock(&page->lock);
    if (!conflict.earlier.stamp) {
      compare_whole(&visit, page);
      bool looks = !visit.found.stamp && is_live(&visit, page->latest);
      conflict.address = at - offset + (looks ? find_conflict(&visit, page, offset, part) : offset);
      conflict.earlier = visit.found;
    }
    if (part == PAGE_BYTES) mark_whole(&visit, page);
    else stamp_page(&visit, page), visit_bytes(&visit, page, offset, part, NULL, writes);
    page_unlock(&page->lock);
  }
  if (!conflict.earlier.stamp) return;
  conflict.at = witness_of(deed, deed->serial, 0, NULL);
  conflict.at.operand = operand;
  conflict_report(&conflict, 1);
}
