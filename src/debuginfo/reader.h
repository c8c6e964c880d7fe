// What the files that read DWARF share. Whatever is malformed `fail`s.
#pragma once
#include "base/input_limits.h"
#include "debuginfo/debuginfo.h"

typedef struct Cursor {
  const DebugSection *section;
  uint64_t at, end;
} Cursor;

typedef struct Unit {
  uint64_t start;
  unsigned version, address_bytes;
} Unit;

typedef struct Attribute {
  unsigned name, form;
  uint64_t number;  // A reference is from the start of the section.
  const char *text; // A string, or the symbol that `number` is added to.
  Cursor block;     // Its section is NULL for other forms.
} Attribute;

typedef struct Entry {
  uint64_t offset;
  unsigned tag;
  const Unit *unit;
  const Attribute *attributes;
  uint32_t attribute_count;
  struct Entry *parent, *child, *sibling;
  DebugType *type;       // What it has been read as.
  const char *qualifier; // For the names within it.
} Entry;

typedef struct Reader {
  Arena *arena, *scratch;
  const DebugSection *sections;
  uint64_t *allowance;
  VEC(Entry *) entries, units;
  VEC(Entry *) type_entries; // Those that something has named.
  DebugInfo *info;
} Reader;

#define ENTRY_EACH_CHILD(entry, owner) for (Entry *entry = (owner)->child; entry; entry = entry->sibling)

// cursor.c
_Noreturn void debug_malformed(const char *problem);

// Any number of entries may name one table, list or string, so whatever is made of those is paid for in bytes.
uint64_t debug_allowance(const DebugSection *sections, unsigned count);
void debug_spend(uint64_t *allowance, uint64_t bytes);

Cursor cursor_at(const DebugSection *section, uint64_t offset);
Cursor cursor_take(Cursor *cursor, uint64_t size);
const char *cursor_symbol(const Cursor *cursor); // That the next field names, or NULL.
uint64_t cursor_fixed(Cursor *cursor, unsigned size);
uint64_t cursor_unsigned(Cursor *cursor);
uint64_t cursor_signed(Cursor *cursor);
const char *cursor_string(Cursor *cursor);

// entries.c
void entries_read(Reader *reader);
const Attribute *entry_own(const Entry *entry, unsigned name);

// These also look in the entry's abstract origin and its specification.
const Attribute *entry_find(const Reader *reader, const Entry *entry, unsigned name);
uint64_t entry_number(const Reader *reader, const Entry *entry, unsigned name);
const char *entry_text(const Reader *reader, const Entry *entry, unsigned name);
Entry *entry_reference(const Reader *reader, const Entry *entry, unsigned name);
DebugPosition entry_position(const Reader *reader, const Entry *entry);
const char *entry_qualifier(const Reader *reader, const Entry *entry);

// types.c. A type is filled in only by `types_finish`.
const DebugType *types_named_by(Reader *reader, const Entry *entry, unsigned attribute);
void types_finish(Reader *reader);

// locations.c
void locations_read(const Reader *reader, const Entry *entry, DebugVariable *variable);
void locations_read_ranges(const Reader *reader, const Entry *entry, DebugScope *scope);
