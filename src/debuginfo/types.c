// Types. Only those that a variable or a function leads to are read, from a queue, since they form cycles.
#include <string.h>

#include "debuginfo/reader.h"

const DebugType *types_named_by(Reader *reader, const Entry *entry, unsigned attribute) {
  Entry *named = entry_reference(reader, entry, attribute);
  if (named && !named->type) {
    named->type = NEW(reader->arena, DebugType);
    VEC_PUSH(reader->scratch, &reader->type_entries, named);
  }
  return named ? named->type : NULL;
}

static void place_member(const Reader *reader, const Entry *entry, DebugMember *member) {
  const Attribute *location = entry_own(entry, DW_AT_data_member_location);
  uint64_t offset = location ? location->number : 0;
  if (location && location->block.section) {
    Cursor expression = location->block;
    member->placed_at_run_time = cursor_fixed(&expression, 1) != DW_OP_plus_uconst;
    offset = member->placed_at_run_time ? 0 : cursor_unsigned(&expression);
  }
  member->bit_size = (uint32_t)entry_number(reader, entry, DW_AT_bit_size);
  member->bit_offset = offset * 8 + entry_number(reader, entry, DW_AT_data_bit_offset);
  // Before DWARF 4, bits are counted from the most significant one of a containing word.
  if (entry_own(entry, DW_AT_bit_offset))
    member->bit_offset += entry_number(reader, entry, DW_AT_byte_size) * 8 -
                          entry_number(reader, entry, DW_AT_bit_offset) - member->bit_size;
}

static void add_member(Reader *reader, DebugType *type, const Entry *entry) {
  bool is_field = entry->tag == DW_TAG_member && !entry_own(entry, DW_AT_declaration);
  if (!is_field && entry->tag != DW_TAG_inheritance && entry->tag != DW_TAG_enumerator &&
      entry->tag != DW_TAG_formal_parameter)
    return;
  DebugMember member = {.tag = entry->tag,
                        .name = entry_text(reader, entry, DW_AT_name),
                        .type = types_named_by(reader, entry, DW_AT_type),
                        .value = entry_number(reader, entry, DW_AT_const_value),
                        .artificial = entry_number(reader, entry, DW_AT_artificial)};
  place_member(reader, entry, &member);
  VEC_PUSH(reader->arena, &type->members, member);
}

static void add_dimensions(const Reader *reader, DebugType *array, const Entry *entry) {
  bool first = true;
  ENTRY_EACH_CHILD (dimension, entry) {
    if (dimension->tag != DW_TAG_subrange_type) continue;
    if (!first) {
      DebugType *inner = NEW(reader->arena, DebugType);
      *inner = (DebugType){.tag = DW_TAG_array_type, .qualifier = "", .target = array->target};
      array->target = inner;
      array = inner;
    }
    first = false;
    const Attribute *count = entry_own(dimension, DW_AT_count);
    const Attribute *bound = count ? count : entry_own(dimension, DW_AT_upper_bound);
    bool is_constant =
        bound && !bound->block.section && (bound->form < DW_FORM_ref_addr || bound->form > DW_FORM_ref_udata);
    array->count = is_constant ? bound->number + !count : 0;
  }
}

static bool is_pointer(unsigned tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

static bool is_qualifier(unsigned tag) {
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
         tag == DW_TAG_atomic_type;
}

static bool is_alias(unsigned tag) { return tag == DW_TAG_typedef || is_qualifier(tag); }

static void fill_in(Reader *reader, const Entry *entry) {
  DebugType *type = entry->type;
  *type = (DebugType){.tag = entry->tag,
                      .name = entry_text(reader, entry, DW_AT_name),
                      .qualifier = entry_qualifier(reader, entry),
                      .size = entry_number(reader, entry, DW_AT_byte_size),
                      .encoding = (unsigned)entry_number(reader, entry, DW_AT_encoding),
                      .space = (DebugSpace)entry_number(reader, entry, DW_AT_address_class),
                      .position = entry_position(reader, entry)};
  type->target = types_named_by(reader, entry, DW_AT_type);
  if (type->tag == DW_TAG_array_type) add_dimensions(reader, type, entry);
  if (type->tag == DW_TAG_ptr_to_member_type) {
    const Entry *target = entry_reference(reader, entry, DW_AT_type);
    type->containing = types_named_by(reader, entry, DW_AT_containing_type);
    type->size = (uint64_t)entry->unit->address_bytes * (target && target->tag == DW_TAG_subroutine_type ? 2 : 1);
  }
  if (is_pointer(type->tag) && !type->size) type->size = entry->unit->address_bytes;
  ENTRY_EACH_CHILD (child, entry) add_member(reader, type, child);
}

// Every type is this file's own until the result is returned, and so may be changed.
static uint64_t measure(const DebugType *type, unsigned depth) {
  if (!type) return 0;
  if (depth > LIMIT_DEBUG_NESTING) debug_malformed("a type is defined by itself");
  uint64_t size = measure(type->target, depth + 1);
  if (type->tag == DW_TAG_array_type && __builtin_mul_overflow(size, type->count, &size)) size = 0;
  if (!type->size && (is_alias(type->tag) || type->tag == DW_TAG_array_type || type->tag == DW_TAG_enumeration_type))
    ((DebugType *)type)->size = size;
  return type->size;
}

void types_finish(Reader *reader) {
  VEC_EACH (entry, &reader->type_entries) fill_in(reader, entry);
  VEC_EACH (entry, &reader->type_entries) measure(entry->type, 0);
}

const DebugType *debug_plain_type(const DebugType *type) {
  while (type && is_alias(type->tag)) type = type->target;
  return type;
}

const DebugType *debug_element_type(const DebugType *type) {
  for (const DebugType *plain; (plain = debug_plain_type(type)) && plain->tag == DW_TAG_array_type;)
    type = plain->target;
  return type;
}

const char *debug_type_name(Arena *arena, const DebugType *type) {
  while (type && is_qualifier(type->tag)) type = type->target;
  if (!type) return "void";
  if (type->name) return arena_copy(arena, type->name, strnlen(type->name, DEBUG_SHOWN_NAME_BYTES));
  const char *target = is_pointer(type->tag) ? debug_type_name(arena, type->target) : NULL;
  if (!target) return NULL;
  bool is_nested = type->target && is_pointer(type->target->tag);
  return arena_format(arena, "%s%s%c", target, is_nested ? "" : " ", type->tag == DW_TAG_pointer_type ? '*' : '&');
}
