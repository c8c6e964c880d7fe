#include "ptx/fatbin.h"

#include <limits.h>
#include <lz4.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50
enum { KIND_PTX = 1, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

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

static bool read_entry(const char *at, size_t available, Entry *entry) {
  if (available < sizeof *entry) return false;
  memcpy(entry, at, sizeof *entry);
  return entry->header_size >= sizeof *entry && entry->header_size <= available &&
         entry->payload_size <= available - entry->header_size;
}

static bool suits_better(unsigned candidate, unsigned best, unsigned capability) {
  return best > capability ? candidate < best : candidate > best && candidate <= capability;
}

static char *damaged(Error *error, const char *why) {
  error_set(error, ERROR_MALFORMED, "the embedded device code is damaged: %s. Build the program again", why);
  return NULL;
}

static bool decompress(const Entry *entry, const char *payload, char *text, size_t size) {
  if (entry->compressed_size > entry->payload_size || entry->compressed_size > INT_MAX) return false;
  if (entry->flags & FLAG_ZSTD) return ZSTD_decompress(text, size, payload, entry->compressed_size) == size;
  return LZ4_decompress_safe(payload, text, (int)entry->compressed_size, (int)size) == (int)size;
}

static char *unpack(const Entry *entry, const char *payload, size_t *text_size, Error *error) {
  bool compressed = entry->flags & (FLAG_LZ4 | FLAG_ZSTD);
  uint64_t size = compressed ? entry->uncompressed_size : entry->payload_size;
  if (size > INT_MAX) return damaged(error, "its PTX claims to be over 2 GB");
  char *text = malloc(size + 1);
  if (!text) {
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  if (!compressed) {
    memcpy(text, payload, size);
  } else if (!decompress(entry, payload, text, size)) {
    free(text);
    return damaged(error, "its PTX does not decompress");
  }
  text[size] = '\0';
  *text_size = strlen(text);
  return text;
}

char *fatbin_extract_ptx(const void *bytes, size_t size, unsigned capability, size_t *text_size, Error *error) {
  size = fatbin_size(bytes, size);
  if (!size) return damaged(error, "it is not a whole fat binary");
  Header header;
  memcpy(&header, bytes, sizeof header);

  Entry entry, best = {0};
  const char *payload = NULL;
  unsigned machine_code = 0;
  for (size_t offset = header.header_size; offset < size; offset += entry.header_size + entry.payload_size) {
    const char *at = (const char *)bytes + offset;
    if (!read_entry(at, size - offset, &entry)) return damaged(error, "an entry does not fit in its fat binary");
    if (entry.kind != KIND_PTX) {
      machine_code = entry.architecture;
    } else if (!payload || suits_better(entry.architecture, best.architecture, capability)) {
      best = entry;
      payload = at + entry.header_size;
    }
  }
  if (payload) return unpack(&best, payload, text_size, error);

  unsigned wanted = machine_code ? machine_code : capability;
  error_set(error, ERROR_NOT_FOUND,
            "the device code holds no PTX, and Heddle cannot run a GPU's machine code. Build it again with "
            "-gencode arch=compute_%u,code=compute_%u (for clang, --cuda-include-ptx=all), and without -rdc=true",
            wanted, wanted);
  return NULL;
}
