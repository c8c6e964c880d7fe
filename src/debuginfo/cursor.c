// DWARF's numbers and strings, read within bounds.
#include <string.h>

#include "base/bits.h"
#include "debuginfo/reader.h"

void debug_malformed(const char *problem) {
  fail(ERROR_MALFORMED, "the debugging information is malformed: %s. Compile the program again", problem);
}

uint64_t debug_allowance(const DebugSection *sections, unsigned count) {
  uint64_t bytes = 0;
  while (count--) bytes += sections[count].bytes.count;
  return bytes * LIMIT_DEBUG_EXPANSION;
}

void debug_spend(uint64_t *allowance, uint64_t bytes) {
  if (bytes > *allowance) debug_malformed("it describes far more than its size allows");
  *allowance -= bytes;
}

Cursor cursor_at(const DebugSection *section, uint64_t offset) {
  if (offset >= section->bytes.count) debug_malformed("an offset lies outside its section");
  return (Cursor){section, offset, section->bytes.count};
}

Cursor cursor_take(Cursor *cursor, uint64_t size) {
  if (size > cursor->end - cursor->at) debug_malformed("it ends too soon");
  cursor->at += size;
  return (Cursor){cursor->section, cursor->at - size, cursor->at};
}

const char *cursor_symbol(const Cursor *cursor) {
  uint32_t offset = (uint32_t)cursor->at;
  return map_get(&cursor->section->symbols, &offset, sizeof offset);
}

uint64_t cursor_fixed(Cursor *cursor, unsigned size) {
  uint64_t start = cursor_take(cursor, size).at, value = 0;
  while (size--) value = value << 8 | cursor->section->bytes.at[start + size];
  return value;
}

static uint64_t variable_length(Cursor *cursor, bool is_signed) {
  uint64_t value = 0, byte, bits = 0;
  do {
    byte = cursor_fixed(cursor, 1);
    if (bits < 64) value |= (byte & 0x7f) << bits;
    bits += 7;
  } while (byte & 0x80);
  return is_signed && bits < 64 ? (uint64_t)sign_extend(value, (unsigned)bits) : value;
}

uint64_t cursor_unsigned(Cursor *cursor) { return variable_length(cursor, false); }
uint64_t cursor_signed(Cursor *cursor) { return variable_length(cursor, true); }

const char *cursor_string(Cursor *cursor) {
  const char *text = (const char *)cursor->section->bytes.at + cursor->at;
  cursor_take(cursor, strnlen(text, cursor->end - cursor->at) + 1);
  return text;
}
