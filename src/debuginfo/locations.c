// Where variables are, and which code a scope covers.
#include <string.h>

#include "debuginfo/reader.h"

// One piece of an expression, so far.
typedef struct Piece {
  DebugLocation location;
  bool started, placed, understood;
} Piece;

// A register's number is its name, with the first letter in the highest byte.
static const char *register_name(const Reader *reader, uint64_t number) {
  char name[sizeof number], *start = name + sizeof name;
  for (; number; number >>= 8) *--start = (char)number;
  return arena_copy(reader->arena, start, (size_t)(name + sizeof name - start));
}

static void start(Piece *piece, DebugLocationKind kind, const char *base, uint64_t offset) {
  piece->understood = !piece->started && (base || kind == DEBUG_CONSTANT);
  piece->started = true;
  piece->location = (DebugLocation){.kind = kind, .base = base, .offset = offset};
}

static void add_offset(Piece *piece, uint64_t offset) {
  DebugLocation *location = &piece->location;
  if (location->kind == DEBUG_IN_REGISTER) location->kind = DEBUG_AT_REGISTER;
  *(location->indirect ? &location->indirect_offset : &location->offset) += offset;
  if (piece->placed && !location->indirect) location->part_offset += offset;
  piece->placed = true;
}

// A constant starts an expression, or is the operand of what follows it.
static bool apply_constant(Piece *piece, Cursor *expression, uint64_t constant, DebugVariable *variable) {
  if (!piece->started) {
    start(piece, DEBUG_CONSTANT, NULL, constant);
    return true;
  }
  uint64_t operation = cursor_fixed(expression, 1);
  if (operation == DW_OP_plus || operation == DW_OP_minus)
    add_offset(piece, operation == DW_OP_plus ? constant : -constant);
  else if (operation == DW_OP_swap && cursor_fixed(expression, 1) == DW_OP_xderef)
    variable->space = (DebugSpace)constant;
  else return false;
  return true;
}

// Returns false for an operation that it does not know, since nothing after that can be decoded.
static bool apply(const Reader *reader, const Unit *unit, Piece *piece, Cursor *expression, uint64_t operation,
                  DebugVariable *variable) {
  const char *base;
  switch (operation) {
  case DW_OP_addr:
    base = cursor_symbol(expression);
    start(piece, DEBUG_IN_MEMORY, base, cursor_fixed(expression, unit->address_bytes));
    return true;
  case DW_OP_regx: start(piece, DEBUG_IN_REGISTER, register_name(reader, cursor_unsigned(expression)), 0); return true;
  case DW_OP_bregx:
    base = register_name(reader, cursor_unsigned(expression));
    start(piece, DEBUG_AT_REGISTER, base, cursor_signed(expression));
    return true;
  case DW_OP_plus_uconst: add_offset(piece, cursor_unsigned(expression)); return true;
  case DW_OP_deref:
    if (piece->location.kind == DEBUG_IN_REGISTER) add_offset(piece, 0);
    else if (piece->location.indirect) piece->understood = false;
    else piece->location.indirect = true;
    return true;
  case DW_OP_stack_value:
    if (piece->location.kind == DEBUG_AT_REGISTER && !piece->location.offset && !piece->location.indirect)
      piece->location.kind = DEBUG_IN_REGISTER;
    piece->understood &= piece->location.kind == DEBUG_CONSTANT || piece->location.kind == DEBUG_IN_REGISTER;
    return true;
  case DW_OP_constu: return apply_constant(piece, expression, cursor_unsigned(expression), variable);
  case DW_OP_consts: return apply_constant(piece, expression, cursor_signed(expression), variable);
  default:
    return operation >= DW_OP_lit0 && operation <= DW_OP_lit31 &&
           apply_constant(piece, expression, operation - DW_OP_lit0, variable);
  }
}

static void read_expression(const Reader *reader, const Unit *unit, Cursor expression, DebugRange range,
                            DebugVariable *variable) {
  debug_spend(reader->allowance, expression.end - expression.at);
  for (uint64_t covered = 0; expression.at < expression.end;) {
    Piece piece = {0};
    debug_spend(reader->allowance, sizeof piece);
    uint64_t operation = 0;
    while (expression.at < expression.end && (operation = cursor_fixed(&expression, 1)) != DW_OP_piece)
      if (!apply(reader, unit, &piece, &expression, operation, variable)) return;
    piece.location.range = range;
    piece.location.piece_offset = covered;
    if (operation == DW_OP_piece) covered += piece.location.piece_size = cursor_unsigned(&expression);
    if (piece.understood) VEC_PUSH(reader->arena, &variable->locations, piece.location);
  }
}

static const char *read_label(const Unit *unit, Cursor *list) {
  const char *label = cursor_symbol(list);
  if (cursor_fixed(list, unit->address_bytes)) debug_malformed("code is named by something other than a label");
  return label;
}

// Returns false at the list's end.
static bool read_range(const Reader *reader, const Unit *unit, Cursor *list, DebugRange *range) {
  range->start = read_label(unit, list);
  range->end = read_label(unit, list);
  if (!range->start || !range->end) return false;
  debug_spend(reader->allowance, sizeof *range + strlen(range->start) + strlen(range->end));
  return true;
}

void locations_read(const Reader *reader, const Entry *entry, DebugVariable *variable) {
  const Attribute *location = entry_own(entry, DW_AT_location), *value = entry_find(reader, entry, DW_AT_const_value);
  if (location && location->block.section) {
    read_expression(reader, entry->unit, location->block, (DebugRange){0}, variable);
  } else if (location) {
    Cursor list = cursor_at(&reader->sections[DEBUG_LOCATIONS], location->number);
    for (DebugRange range; read_range(reader, entry->unit, &list, &range);)
      read_expression(reader, entry->unit, cursor_take(&list, cursor_fixed(&list, 2)), range, variable);
  } else if (value && !value->text && (!value->block.section || value->number <= sizeof(uint64_t))) {
    Cursor bytes = value->block;
    uint64_t bits = bytes.section ? cursor_fixed(&bytes, (unsigned)value->number) : value->number;
    VEC_PUSH(reader->arena, &variable->locations, (DebugLocation){.kind = DEBUG_CONSTANT, .offset = bits});
  }
}

static const char *label_of(const Entry *entry, unsigned name) {
  const Attribute *attribute = entry_own(entry, name);
  return attribute ? attribute->text : NULL;
}

void locations_read_ranges(const Reader *reader, const Entry *entry, DebugScope *scope) {
  DebugRange range = {label_of(entry, DW_AT_low_pc), label_of(entry, DW_AT_high_pc)};
  if (range.start && range.end) VEC_PUSH(reader->arena, &scope->ranges, range);
  const Attribute *ranges = entry_own(entry, DW_AT_ranges);
  if (!ranges) return;
  Cursor list = cursor_at(&reader->sections[DEBUG_RANGES], ranges->number);
  while (read_range(reader, entry->unit, &list, &range)) VEC_PUSH(reader->arena, &scope->ranges, range);
}
