// The tree of entries in .debug_info, and their attributes.
#include <stdlib.h>
#include <string.h>

#include "debuginfo/reader.h"

enum { MAX_ATTRIBUTES = 64, MAX_ORIGINS = 8 };

typedef struct Abbreviation {
  unsigned tag;
  bool has_children;
  VEC(Attribute) attributes; // With only their names and forms.
} Abbreviation;

static Map read_abbreviations(const Reader *reader, uint64_t offset) {
  Cursor cursor = cursor_at(&reader->sections[DEBUG_ABBREVIATIONS], offset);
  Map table = {0};
  for (uint64_t code; (code = cursor_unsigned(&cursor));) {
    Abbreviation *abbreviation = NEW(reader->scratch, Abbreviation);
    *map_slot(reader->scratch, &table, &code, sizeof code) = abbreviation;
    abbreviation->tag = (unsigned)cursor_unsigned(&cursor);
    abbreviation->has_children = cursor_fixed(&cursor, 1);
    for (;;) {
      unsigned name = (unsigned)cursor_unsigned(&cursor), form = (unsigned)cursor_unsigned(&cursor);
      debug_spend(reader->allowance, sizeof(Attribute));
      if (!name && !form) break;
      if (abbreviation->attributes.count == MAX_ATTRIBUTES) debug_malformed("an entry has too many attributes");
      VEC_PUSH(reader->scratch, &abbreviation->attributes, (Attribute){.name = name, .form = form});
    }
  }
  debug_spend(reader->allowance, cursor.at - offset);
  return table;
}

// A form's number, which for a block is its length.
static uint64_t read_number(Cursor *cursor, const Unit *unit, unsigned form) {
  switch (form) {
  case DW_FORM_flag_present: return 1;
  case DW_FORM_flag:
  case DW_FORM_data1:
  case DW_FORM_ref1:
  case DW_FORM_block1: return cursor_fixed(cursor, 1);
  case DW_FORM_data2:
  case DW_FORM_ref2:
  case DW_FORM_block2: return cursor_fixed(cursor, 2);
  case DW_FORM_data4:
  case DW_FORM_ref4:
  case DW_FORM_block4:
  case DW_FORM_strp:
  case DW_FORM_sec_offset: return cursor_fixed(cursor, 4);
  case DW_FORM_data8:
  case DW_FORM_ref8: return cursor_fixed(cursor, 8);
  case DW_FORM_udata:
  case DW_FORM_ref_udata:
  case DW_FORM_block:
  case DW_FORM_exprloc: return cursor_unsigned(cursor);
  case DW_FORM_sdata: return cursor_signed(cursor);
  case DW_FORM_addr: return cursor_fixed(cursor, unit->address_bytes);
  case DW_FORM_ref_addr: return cursor_fixed(cursor, unit->version == 2 ? unit->address_bytes : 4);
  default: debug_malformed("an attribute has an unknown form");
  }
}

static Attribute read_attribute(const Reader *reader, Cursor *cursor, const Unit *unit, Attribute attribute) {
  if (attribute.form == DW_FORM_indirect) attribute.form = (unsigned)cursor_unsigned(cursor);
  unsigned form = attribute.form;
  if (form == DW_FORM_string) {
    attribute.text = cursor_string(cursor);
    return attribute;
  }
  if (form == DW_FORM_addr) attribute.text = cursor_symbol(cursor);
  attribute.number = read_number(cursor, unit, form);
  if (form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata) attribute.number += unit->start;
  if (form == DW_FORM_block || form == DW_FORM_block1 || form == DW_FORM_block2 || form == DW_FORM_block4 ||
      form == DW_FORM_exprloc)
    attribute.block = cursor_take(cursor, attribute.number);
  if (form == DW_FORM_strp) {
    const DebugSection *strings = &reader->sections[DEBUG_STRINGS];
    attribute.text = (const char *)strings->bytes.at + cursor_at(strings, attribute.number).at;
  }
  return attribute;
}

// Reads entries up to a null one or the unit's end, and returns the first.
static Entry *read_siblings(Reader *reader, Cursor *cursor, const Unit *unit, const Map *abbreviations, Entry *parent,
                            unsigned depth) {
  if (depth > LIMIT_DEBUG_NESTING) debug_malformed("entries are nested too deeply");
  Entry *first = NULL, **link = &first;
  while (cursor->at < cursor->end) {
    uint64_t offset = cursor->at, code = cursor_unsigned(cursor);
    if (!code) break;
    const Abbreviation *abbreviation = map_get(abbreviations, &code, sizeof code);
    if (!abbreviation) debug_malformed("an entry has an unknown abbreviation");
    debug_spend(reader->allowance, abbreviation->attributes.count * sizeof(Attribute));
    Attribute *attributes = NEW_ARRAY(reader->scratch, Attribute, abbreviation->attributes.count);
    VEC_EACH (shape, &abbreviation->attributes) attributes[shape_index] = read_attribute(reader, cursor, unit, shape);
    Entry *entry = *link = NEW(reader->scratch, Entry);
    *entry = (Entry){offset, abbreviation->tag, unit, attributes, abbreviation->attributes.count, .parent = parent};
    VEC_PUSH(reader->scratch, &reader->entries, entry);
    if (abbreviation->has_children) entry->child = read_siblings(reader, cursor, unit, abbreviations, entry, depth + 1);
    link = &entry->sibling;
  }
  return first;
}

void entries_read(Reader *reader) {
  const DebugSection *section = &reader->sections[DEBUG_INFO];
  for (Cursor rest = {section, 0, section->bytes.count}; rest.at < rest.end;) {
    Unit *unit = NEW(reader->scratch, Unit);
    unit->start = rest.at;
    Cursor cursor = cursor_take(&rest, cursor_fixed(&rest, 4));
    unit->version = (unsigned)cursor_fixed(&cursor, 2);
    if (unit->version < 2 || unit->version > 4)
      fail(ERROR_UNSUPPORTED, "Heddle reads DWARF 2 to 4, not %u. Compile with -gdwarf-2", unit->version);
    Map abbreviations = read_abbreviations(reader, cursor_fixed(&cursor, 4));
    unit->address_bytes = (unsigned)cursor_fixed(&cursor, 1);
    if (unit->address_bytes != 4 && unit->address_bytes != 8) debug_malformed("addresses have neither 4 nor 8 bytes");
    Entry *root = read_siblings(reader, &cursor, unit, &abbreviations, NULL, 0);
    if (root) VEC_PUSH(reader->scratch, &reader->units, root);
  }
}

const Attribute *entry_own(const Entry *entry, unsigned name) {
  for (uint32_t i = 0; i < entry->attribute_count; i++)
    if (entry->attributes[i].name == name) return &entry->attributes[i];
  return NULL;
}

static int compare_offset(const void *offset, const void *entry) {
  uint64_t a = *(const uint64_t *)offset, b = (*(Entry *const *)entry)->offset;
  return (a > b) - (a < b);
}

static Entry *follow(const Reader *reader, const Attribute *reference) {
  if (!reference) return NULL;
  Entry *const *found = (Entry *const *)bsearch(&reference->number, (const void *)reader->entries.at,
                                                reader->entries.count, sizeof(Entry *), compare_offset);
  if (!found) debug_malformed("a reference leads to no entry");
  return *found;
}

static const Entry *origin_of(const Reader *reader, const Entry *entry, unsigned steps) {
  if (steps == MAX_ORIGINS) debug_malformed("an entry is its own origin");
  const Attribute *origin = entry_own(entry, DW_AT_abstract_origin);
  return follow(reader, origin ? origin : entry_own(entry, DW_AT_specification));
}

const Attribute *entry_find(const Reader *reader, const Entry *entry, unsigned name) {
  for (unsigned steps = 0; entry; entry = origin_of(reader, entry, steps++)) {
    const Attribute *attribute = entry_own(entry, name);
    if (attribute) return attribute;
  }
  return NULL;
}

uint64_t entry_number(const Reader *reader, const Entry *entry, unsigned name) {
  const Attribute *attribute = entry_find(reader, entry, name);
  return attribute && !attribute->block.section ? attribute->number : 0;
}

const char *entry_text(const Reader *reader, const Entry *entry, unsigned name) {
  const Attribute *attribute = entry_find(reader, entry, name);
  return attribute ? attribute->text : NULL;
}

Entry *entry_reference(const Reader *reader, const Entry *entry, unsigned name) {
  return follow(reader, entry_find(reader, entry, name));
}

DebugPosition entry_position(const Reader *reader, const Entry *entry) {
  return (DebugPosition){(uint32_t)entry_number(reader, entry, DW_AT_decl_file),
                         (uint32_t)entry_number(reader, entry, DW_AT_decl_line),
                         (uint32_t)entry_number(reader, entry, DW_AT_decl_column)};
}

static const char *qualifier_within(const Reader *reader, Entry *entry) {
  if (!entry || (entry->tag != DW_TAG_namespace && entry->tag != DW_TAG_structure_type &&
                 entry->tag != DW_TAG_class_type && entry->tag != DW_TAG_union_type))
    return "";
  if (!entry->qualifier) {
    const char *outer = qualifier_within(reader, entry->parent), *name = entry_text(reader, entry, DW_AT_name);
    entry->qualifier = name ? arena_format(reader->arena, "%s%s::", outer, name) : outer;
    if (name) debug_spend(reader->allowance, strlen(entry->qualifier));
  }
  return entry->qualifier;
}

const char *entry_qualifier(const Reader *reader, const Entry *entry) {
  unsigned steps = 0;
  for (const Entry *origin; (origin = origin_of(reader, entry, steps++));) entry = origin;
  return qualifier_within(reader, entry->parent);
}
