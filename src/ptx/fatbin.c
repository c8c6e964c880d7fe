#include "ptx/fatbin.h"

#include <limits.h>
#include <lz4.h>
#include <stdint.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bits.h"

#define FATBIN_MAGIC 0xba55ed50
enum { LINKED_VERSION = 1, ALIGNMENT = 8, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };
enum { BEST_ZSTD_RATIO = (128 << 10) / 4, BEST_LZ4_RATIO = 255 };

typedef struct Header {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
} Header;

typedef struct Entry {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t payload_size;
  uint32_t compressed_size, reserved;
  uint16_t minor, major;
  uint32_t architecture, name_offset, name_size;
  uint64_t flags, reserved_too, uncompressed_size;
} Entry;

size_t fatbin_size(const void *bytes, size_t available) {
  Header header;
  if (available < sizeof header) return 0;
  memcpy(&header.magic, bytes, sizeof header.magic);
  if (header.magic != FATBIN_MAGIC) return 0;
  memcpy(&header, bytes, sizeof header);
  if (header.header_size < sizeof header || header.header_size > available) return 0;
  return header.size <= available - header.header_size ? header.header_size + header.size : 0;
}

#define DAMAGED(why) ERROR_MALFORMED, "the embedded device code is damaged: " why ". Build the program again"

static bool read_entry(const char *at, size_t available, Entry *entry) {
  if (available < sizeof *entry) return false;
  memcpy(entry, at, sizeof *entry);
  return entry->header_size >= sizeof *entry && entry->header_size <= available &&
         entry->payload_size <= available - entry->header_size;
}

bool fatbin_next(const void *bytes, FatbinEntry *entry, Error *error) {
  Header header;
  Entry stored;
  memcpy(&header, bytes, sizeof header);
  size_t offset = entry->next ? entry->next : header.header_size, size = header.header_size + header.size;
  const char *at = (const char *)bytes + offset;
  error->kind = ERROR_NONE;
  if (offset >= size) return false;
  if (!read_entry(at, size - offset, &stored))
    return error_set(error, DAMAGED("an entry does not fit in its fat binary"));
  *entry = (FatbinEntry){stored.kind,
                         stored.architecture,
                         .header = at,
                         .payload = at + stored.header_size,
                         .stored_size = stored.payload_size,
                         .size = stored.payload_size,
                         .next = offset + stored.header_size + stored.payload_size,
                         .compression = stored.flags & (FLAG_LZ4 | FLAG_ZSTD)};
  if (entry->compression) {
    entry->stored_size = stored.compressed_size <= stored.payload_size ? stored.compressed_size : 0;
    entry->size = stored.uncompressed_size;
  }
  if (entry->kind != FATBIN_LINKED_PTX) return true;
  entry->name = at + sizeof stored;
  if (stored.version != LINKED_VERSION)
    return error_set(error, ERROR_MALFORMED, "another version of Heddle linked this device code. Link it again");
  return memchr(entry->name, '\0', stored.header_size - sizeof stored) ||
         error_set(error, DAMAGED("an entry has no name"));
}

// A size that so few bytes cannot unpack to is damage, and must not pass for a lack of memory.
static char *decompress(Arena *arena, const FatbinEntry *entry) {
  size_t size = entry->size, stored = entry->stored_size;
  bool is_zstd = entry->compression & FLAG_ZSTD;
  if (size > INT_MAX || stored > INT_MAX || size > stored * (is_zstd ? BEST_ZSTD_RATIO : BEST_LZ4_RATIO)) return NULL;
  char *bytes = NEW_ARRAY(arena, char, size + 1);
  if (!is_zstd) return LZ4_decompress_safe(entry->payload, bytes, (int)stored, (int)size) == (int)size ? bytes : NULL;
  size_t result = ZSTD_decompress(bytes, size, entry->payload, stored);
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) fail(ERROR_NO_MEMORY, "out of memory");
  return result == size ? bytes : NULL;
}

char *fatbin_unpack(Arena *arena, const FatbinEntry *entry) {
  char *bytes = entry->compression ? decompress(arena, entry) : arena_copy(arena, entry->payload, entry->size);
  if (!bytes) fail(DAMAGED("an entry does not decompress"));
  return bytes;
}

bool fatbin_lacks_ptx(Error *error, unsigned architecture) {
  return error_set(error, ERROR_NOT_FOUND,
                   "the device code holds no PTX, and Heddle cannot run a GPU's machine code. Build it again with "
                   "-gencode arch=compute_%u,code=compute_%u (for clang, --cuda-include-ptx=all)",
                   architecture, architecture);
}

static bool suits_better(unsigned candidate, unsigned best, unsigned capability) {
  return best > capability ? candidate < best : candidate > best && candidate <= capability;
}

bool fatbin_choose_ptx(const void *bytes, unsigned capability, FatbinEntry *best, Error *error) {
  unsigned wanted = capability;
  *best = (FatbinEntry){0};
  for (FatbinEntry entry = {0}; fatbin_next(bytes, &entry, error);) {
    if (entry.kind != FATBIN_PTX) wanted = entry.architecture ? entry.architecture : wanted;
    else if (!best->payload || suits_better(entry.architecture, best->architecture, capability)) *best = entry;
  }
  return !error->kind && (best->payload || fatbin_lacks_ptx(error, wanted));
}

size_t fatbin_write_header(char *to, size_t entry_bytes) {
  Header header = {FATBIN_MAGIC, 1, sizeof header, entry_bytes};
  if (to) memcpy(to, &header, sizeof header);
  return sizeof header;
}

size_t fatbin_write_linked(char *to, const char *name, const char *text, size_t size) {
  size_t name_size = strlen(name);
  Entry entry = {FATBIN_LINKED_PTX,
                 LINKED_VERSION,
                 align_up(sizeof entry + name_size + 1, ALIGNMENT),
                 align_up(size + 1, ALIGNMENT),
                 .name_offset = sizeof entry,
                 .name_size = name_size};
  size_t total = entry.header_size + entry.payload_size;
  if (!to) return total;
  memset(to, 0, total);
  memcpy(to, &entry, sizeof entry);
  memcpy(to + sizeof entry, name, name_size + 1);
  memcpy(to + entry.header_size, text, size);
  return total;
}
