#include "tools/check/buffers/buffer.h"

#include <search.h>
#include <string.h>

#include "base/bits.h"
#include "base/lock.h"
#include "base/log.h"
#include "device/faults.h"
#include "device/pool.h"
#include "device/tool.h"
#include "exec/displacement.h"
#include "tools/check/buffers/index.h"
#include "tools/check/buffers/space.h"
#include "tools/check/findings/finding.h"
#include "tools/check/pages.h"
#include "tools/check/races/races.h"
#include "tools/check/undefined/undefined.h"

enum { CHUNK_BITS = 12, KEPT_GONE = 1 << 16 };

typedef struct Record {
  Buffer buffer;
  Span own;                 // The object's whole place. A mapping's buffer may show more, and another's less.
  _Atomic uint64_t gone_as; // How many objects had been removed when it was, itself included.
  bool alone;               // It has its pages to itself.
  bool has_pages;           // It lies in a zone of ours, and has not given them back.
  bool is_spare;
  struct Record *next_spare;
} Record;

bool buffers_are_plain;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Record *chunks[1 << (BUFFER_ID_BITS - CHUNK_BITS)], *spares;
static _Atomic uint32_t last_id;
static uint64_t gone_count;
static bool placed_alone; // The object that is about to be added.
static SpanIndex indices[ZONE_COUNT];
static _Atomic uint64_t lowest_elsewhere = UINT64_MAX, highest_elsewhere;
static _Thread_local const IrPlace *blamed;

static Record *record_at(uint32_t id) { return &chunks[id >> CHUNK_BITS][id & low_bits(CHUNK_BITS)]; }
static SpanIndex *index_of(uint64_t address) { return &indices[space_zone(address)]; }

Buffer *buffer_with_id(uint32_t id) { return id - 1 < last_id ? &record_at(id)->buffer : NULL; }
bool buffer_is_gone(const Buffer *buffer) { return ((const Record *)buffer)->gone_as; }
void buffers_blame(const IrPlace *place) { blamed = place; }

bool buffer_may_hold(uint64_t address) {
  return space_holds(address) || (address >= lowest_elsewhere && address < highest_elsewhere);
}

// The span that holds the address, without regard to its padding.
static Record *record_holding(uint64_t address) {
  Span around[2];
  index_search(index_of(address), address, around);
  return address < around[0].end ? (Record *)around[0].buffer : NULL;
}

Buffer *buffer_at(uint64_t address) {
  Buffer *buffer = (Buffer *)record_holding(address);
  return buffer && address - buffer->start < buffer->size ? buffer : NULL;
}

Buffer *buffer_near(uint64_t address) {
  if (space_zone(address) == ZONE_ELSEWHERE) return (Buffer *)record_holding(address);
  Span around[2];
  index_search(index_of(address), address, around);
  bool follows = around[0].buffer &&
                 (!around[1].buffer || address < around[0].end || address - around[0].end < around[1].start - address);
  return around[!follows].buffer;
}

void buffers_each_live(void (*visit)(const Buffer *buffer, void *context), void *context) {
  for (uint32_t id = 1; id <= last_id; id++)
    if (!record_at(id)->buffer.freed) visit(&record_at(id)->buffer, context);
}

static Provenance here(void) {
  return tool_block ? (Provenance){.place = blamed} : (Provenance){.trace = witness_of_caller().trace};
}

static bool is_kept(const Buffer *buffer) { return !((const Record *)buffer)->is_spare; }

static void recycle(void) {
  for (uint32_t id = 1; id <= last_id; id++) {
    Record *record = record_at(id);
    if (record->is_spare || !record->gone_as || gone_count - record->gone_as < KEPT_GONE) continue;
    record->is_spare = true;
    record->next_spare = spares;
    spares = record;
  }
  for (Zone zone = 0; zone < ZONE_COUNT; zone++) index_keep_only(&indices[zone], is_kept);
}

static Record *new_record(void) {
  Record *record = spares;
  if (record) {
    spares = record->next_spare;
    return record;
  }
  uint32_t id = last_id + 1;
  if (id >> BUFFER_ID_BITS) check_out_of_memory();
  if (!chunks[id >> CHUNK_BITS]) chunks[id >> CHUNK_BITS] = check_allocate(sizeof *record << CHUNK_BITS);
  record = record_at(id);
  record->buffer.freed = true;
  record->buffer.id = last_id = id;
  return record;
}

static Record *live_mapping_at(uint64_t address) {
  Record *record = record_holding(address);
  return record && record->buffer.kind == MEMORY_MAPPED && !record->buffer.freed ? record : NULL;
}

// Makes each of the adjacent mappings around the address show them all.
static void join_mappings(uint64_t address) {
  uint64_t start = address, end = address;
  for (const Record *record; (record = live_mapping_at(end));) end = record->own.end;
  if (end == address) return;
  for (const Record *record; (record = live_mapping_at(start - 1));) start = record->own.start;
  for (Record *record = live_mapping_at(start); record; record = live_mapping_at(record->own.end)) {
    record->buffer.start = start;
    record->buffer.size = end - start;
  }
}

char *buffers_place(const MemoryObject *object) {
  faults_claim_signals();
  LOCK_UNTIL_RETURN(&lock);
  return space_take(object, !buffers_are_plain, &placed_alone);
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

// A variable's record outlasts its module.
static const char *lasting_name(const char *name) {
  static void *names;
  const char **kept = name ? tfind(name, &names, compare_names) : &name;
  if (!kept) kept = tsearch(memcpy(check_allocate(strlen(name) + 1), name, strlen(name) + 1), &names, compare_names);
  if (!kept) check_out_of_memory();
  return *kept;
}

static Record *add(const MemoryObject *object, Provenance where) {
  uint64_t start = (uintptr_t)object->start;
  bool is_ours = space_zone(start) != ZONE_ELSEWHERE;
  LOCK_UNTIL_RETURN(&lock);
  // Pointers that were made for one mapping serve the next at that address.
  Record *record = object->kind == MEMORY_MAPPED ? record_holding(start) : NULL;
  if (!record || record->buffer.kind != MEMORY_MAPPED) record = new_record();
  Buffer *buffer = &record->buffer;
  *record = (Record){.buffer = {.start = align_up(start, UINT64_C(1) << bit_length(object->padding)),
                                .size = object->size - object->padding,
                                .shift = (uintptr_t)displaced(object->start) - start,
                                .host_visible = !(object->kind & MEMORY_DEVICE_ONLY),
                                .foreign = object->kind & (MEMORY_IMPORTED | MEMORY_MAPPED),
                                .id = buffer->id,
                                .kind = object->kind,
                                .space = object->constant ? IR_SPACE_CONSTANT : IR_SPACE_GLOBAL,
                                .name = lasting_name(object->name),
                                .allocated_at = where},
                     .own = {start, start + max_u64(object->size, object->capacity), buffer},
                     .alone = is_ours && placed_alone,
                     .has_pages = is_ours};
  if (!buffers_are_plain) undefined_allocate(buffer);
  if (!is_ours) {
    lowest_elsewhere = min_u64(lowest_elsewhere, start);
    highest_elsewhere = max_u64(highest_elsewhere, record->own.end);
  }
  index_replace(index_of(start), record->own);
  if (object->kind == MEMORY_MAPPED) join_mappings(start);
  return record;
}

void *buffers_added(const MemoryObject *object) {
  return add(object, object->kind & MEMORY_ANY_VARIABLE ? (Provenance){0} : here());
}

static bool page_is_used(uint64_t page) {
  Span around[2];
  for (uint64_t address = page; address < page + PAGE_BYTES; address = around[1].start) {
    index_search(index_of(page), address, around);
    if (around[0].end > page && ((Record *)around[0].buffer)->has_pages) return true;
    if (!around[1].buffer) break;
  }
  return false;
}

static void forget(uint64_t start, uint64_t size) {
  if (buffers_are_plain) return;
  races_forget(start, size);
  undefined_forget(start, size);
}

static void leave_leaf(uint64_t end) {
  if (space_leave(end)) forget(end & -(uint64_t)PAGE_LEAF_BYTES, PAGE_LEAF_BYTES);
}

static void give_pages(Record *record) {
  if (!record->has_pages) return;
  record->has_pages = false;
  uint64_t start = record->own.start & -(uint64_t)PAGE_BYTES, end = align_up(record->own.end, PAGE_BYTES);
  if (!record->alone && page_is_used(start)) start += PAGE_BYTES;
  if (!record->alone && start < end && page_is_used(end - PAGE_BYTES)) end -= PAGE_BYTES;
  space_give(start, end, record->buffer.foreign);
  leave_leaf(record->own.start);
  leave_leaf(record->own.end - 1);
}

static void end_life(Record *record, Provenance where) {
  Buffer *buffer = &record->buffer;
  if (buffer->freed) return;
  buffer->freed_at = where;
  buffer->freed = true;
  if (buffer->kind == MEMORY_MAPPED) {
    buffer->start = record->own.start;
    buffer->size = record->own.end - record->own.start;
    join_mappings(record->own.start - 1);
    join_mappings(record->own.end);
  }
  forget(buffer->start, buffer->size);
}

void buffer_end_life(Buffer *buffer, Provenance where) {
  LOCK_UNTIL_RETURN(&lock);
  end_life((Record *)buffer, where);
  if (buffer->kind != MEMORY_GRAPH) give_pages((Record *)buffer);
}

void buffers_expire(const void *start) { buffer_end_life(buffer_at((uintptr_t)start), here()); }

void buffer_renew(Buffer *buffer) {
  LOCK_UNTIL_RETURN(&lock);
  if (!buffers_are_plain) {
    if (!buffer->freed) undefined_forget(buffer->start, buffer->size);
    undefined_allocate(buffer);
  }
  buffer->freed_at = (Provenance){0};
  buffer->freed = false;
}

void *buffers_adopt(const MemoryObject *object) {
  Buffer *buffer = object->watched ? object->watched : add(object, (Provenance){0});
  if (buffer->freed) buffer_renew(buffer);
  if (object->pool) buffer->size = object->size;
  undefined_define(buffer, buffer->start, buffer->size);
  return buffer;
}

void buffers_removed(const MemoryObject *object) {
  Record *record = object->watched;
  Provenance where = record->buffer.freed || (object->kind & MEMORY_ANY_VARIABLE) ? (Provenance){0} : here();
  LOCK_UNTIL_RETURN(&lock);
  end_life(record, where);
  give_pages(record);
  // Addresses that go back to the program or the system may become anything.
  bool stays_ours = space_zone(record->own.start) != ZONE_ELSEWHERE || object->kind == MEMORY_MAPPED ||
                    (object->capacity && object->capacity < POOL_LARGE_BYTES);
  if (!stays_ours) index_replace(&indices[ZONE_ELSEWHERE], (Span){record->own.start, record->own.end, NULL});
  record->gone_as = ++gone_count;
  if (gone_count % KEPT_GONE == 0) recycle();
}

bool buffers_share(const MemoryObject *object) {
  Record *record = object->watched;
  if (space_is_mapped_twice(record->own.start)) {
    log_message(
        "cannot share a buffer that was allocated while the prompt's checker was on; allocate it with that off");
    return false;
  }
  if (record->has_pages && !record->alone) {
    log_message("cannot share a buffer of under %d bytes that thousands of others came before, while checking; "
                "allocate it earlier, or make it larger",
                PAGE_BYTES);
    return false;
  }
  record->buffer.foreign = true;
  if (!buffers_are_plain) undefined_define(&record->buffer, record->buffer.start, record->buffer.size);
  return true;
}
