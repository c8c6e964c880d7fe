// A compiler puts all of a function's locals in one array, its depot. For checking, this takes them apart again.
//
// Code reaches the depot through %SP and %SPL, in two ways only. `add d, %SP, 8` takes the address of the object that
// starts at 8: a pointer past that object's end, or before it, is made by a second addition. `[%SP+12]` accesses
// whichever object lies there. So additions give the starts of objects even without DWARF, which adds their ends and
// names. A function that does anything else with those registers keeps its depot whole.
#include <stdlib.h>

#include "ptx/lower/lowering.h"

// What is known of an offset in the depot.
typedef struct Mark {
  uint64_t at;
  bool taken; // Its address is.
  bool edge;  // A variable starts or ends here.
  int inside; // From here on, so many more variables and accesses cover both a byte and the one before it.
} Mark;

typedef struct Slot {
  uint64_t start, end; // Equal if the size is not known.
  const DebugVariable *variable;
  uint32_t order;
} Slot;

typedef VEC(Slot) Slots;

typedef struct Piece {
  uint32_t start;
  IrObject *object;
} Piece;

typedef struct Depot {
  const PtxSymbol *symbol, *local, *generic;
  const PtxStatement *prologue[2];
  bool optimised; // So objects that are never alive together may share their bytes.
  bool is_used;
  VEC(Mark) marks;
  Slots slots; // By their starts.
  VEC(Piece) pieces;
} Depot;

static bool starts_with(Text text, const char *prefix) {
  return text.size >= strlen(prefix) && !memcmp(text.at, prefix, strlen(prefix));
}

static const PtxSymbol *named(const PtxStatement *statement, const PtxOperand *operand) {
  uint32_t index;
  return operand->kind == OPERAND_NAME ? ptx_look_up(statement->scope, operand->text, &index) : NULL;
}

// prologue = "mov %SPL, __local_depotN" "cvta.local %SP, %SPL"?
static bool is_prologue(Depot *depot, const PtxStatement *statement) {
  const PtxOperand *operands = statement->operands;
  if (statement->guard || statement->operand_count != 2 || operands[1].constant.bits) return false;
  if (!depot->symbol && starts_with(statement->opcode, "mov.") && text_is(operands[0].text, "%SPL") &&
      starts_with(operands[1].text, "__local_depot")) {
    depot->local = named(statement, &operands[0]);
    depot->symbol = named(statement, &operands[1]);
    return (depot->prologue[0] = statement);
  }
  if (!depot->symbol || depot->generic || !starts_with(statement->opcode, "cvta.local.") ||
      !text_is(operands[0].text, "%SP") || !text_is(operands[1].text, "%SPL"))
    return false;
  depot->generic = named(statement, &operands[0]);
  return (depot->prologue[1] = statement);
}

static bool is_base(const PtxOperand *operand) {
  return operand->kind == OPERAND_NAME && (text_is(operand->text, "%SP") || text_is(operand->text, "%SPL"));
}

static unsigned count_mentions(const PtxOperand *operands, uint32_t count) {
  unsigned found = 0;
  for (const PtxOperand *operand = operands; count--; operand++)
    found += (is_base(operand) || starts_with(operand->text, "__local_depot")) * (operand->kind == OPERAND_NAME) +
             count_mentions(operand->elements, operand->count);
  return found;
}

// At least as many bytes as the instruction accesses.
static uint64_t access_bytes(Text opcode) {
  const char *digits = opcode.at + opcode.size, *vector = memmem(opcode.at, opcode.size, ".v", 2);
  while (vector && (vector[2] < '2' || vector[2] > '8'))
    vector = memmem(vector + 1, (size_t)(digits - vector - 1), ".v", 2);
  while (digits[-1] >= '0' && digits[-1] <= '9') digits--;
  uint64_t bits = strtoul(digits, NULL, 10);
  return (bits >= 8 && bits <= 128 ? bits / 8 : 16) * (vector ? (uint64_t)(vector[2] - '0') : 1);
}

typedef struct Use {
  const PtxOperand *base; // NULL if the statement is of neither kind.
  int64_t offset;
  uint64_t bytes; // 0 if it takes an address.
} Use;

static Use use_of(const PtxStatement *statement) {
  const PtxOperand *operands = statement->operands;
  if (starts_with(statement->opcode, "add.") && statement->operand_count == 3 && is_base(&operands[1]) &&
      !operands[1].constant.bits && operands[2].kind == OPERAND_CONSTANT)
    return (Use){&operands[1], (int64_t)operands[2].constant.bits, 0};
  for (uint32_t i = 0; i < statement->operand_count; i++)
    if (operands[i].kind == OPERAND_ADDRESS && operands[i].count == 1 && is_base(operands[i].elements))
      return (Use){operands[i].elements, (int64_t)operands[i].elements->constant.bits, access_bytes(statement->opcode)};
  return (Use){0};
}

static void cover(Lowering *l, Depot *depot, uint64_t start, uint64_t end) {
  if (start + 1 >= end) return;
  VEC_PUSH(&l->scratch, &depot->marks, (Mark){start + 1, .inside = 1});
  VEC_PUSH(&l->scratch, &depot->marks, (Mark){end, .inside = -1});
}

static bool mark_uses(Lowering *l, Depot *depot) {
  for (uint32_t i = 0; i < l->function->statement_count; i++) {
    const PtxStatement *statement = &l->function->statements[i];
    unsigned mentions = count_mentions(statement->operands, statement->operand_count);
    if (!mentions || is_prologue(depot, statement)) continue;
    const PtxSymbol *symbol = depot->symbol;
    Use use = use_of(statement);
    if (mentions > 1 || !use.base || !symbol || symbol->kind != SYMBOL_VARIABLE || symbol->space != IR_SPACE_LOCAL ||
        !symbol->size || symbol->size >= IR_WINDOW_BYTES)
      return false;
    const PtxSymbol *base = named(statement, use.base);
    if (!base || (base != depot->local && base != depot->generic)) return false;
    depot->is_used = true;
    depot->optimised |= base == depot->local;
    if ((uint64_t)use.offset >= symbol->size) {
      if (!use.bytes) return false;
    } else if (use.bytes) {
      cover(l, depot, (uint64_t)use.offset, (uint64_t)use.offset + use.bytes);
    } else {
      VEC_PUSH(&l->scratch, &depot->marks, (Mark){(uint64_t)use.offset, .taken = true});
    }
  }
  return depot->is_used;
}

static int compare_slots(const void *left, const void *right) {
  const Slot *a = left, *b = right;
  return a->start != b->start ? (a->start < b->start ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

static int compare_marks(const void *left, const void *right) {
  const Mark *a = left, *b = right;
  return (a->at > b->at) - (a->at < b->at);
}

static void sort_slots(Slots slots) {
  if (slots.count) qsort(slots.at, slots.count, sizeof(Slot), compare_slots);
}

// Drops the slots that start within any of the spans.
static void drop_slots(Slots *slots, Slots spans) {
  sort_slots(*slots);
  sort_slots(spans);
  uint64_t reach = 0;
  uint32_t kept = 0, next = 0;
  VEC_EACH (slot, slots) {
    while (next < spans.count && spans.at[next].start <= slot.start) reach = max_u64(reach, spans.at[next++].end);
    if (slot.start >= reach) slots->at[kept++] = slot;
  }
  slots->count = kept;
}

// clang describes structured bindings, but not the object that they are parts of. When that is at offset 0, they look
// like any other variables. Returns where the last that may be one starts, or 0.
static uint64_t last_possible_binding(const Depot *depot, const DebugVariable *first) {
  const DebugType *type = debug_plain_type(first->type);
  bool is_array = type && type->tag == DW_TAG_array_type;
  if (first->parameter || !first->scope->producer || !strstr(first->scope->producer, "clang")) return 0;
  uint64_t limit = depot->symbol->size, last = 0;
  bool is_taken = false;
  VEC_EACH (mark, &depot->marks) {
    is_taken |= mark.taken && !mark.at;
    if (mark.taken && mark.at) limit = min_u64(limit, mark.at);
  }
  if (!is_taken) return 0;
  VEC_EACH (slot, &depot->slots)
    if (slot.start < limit && slot.variable->scope == first->scope &&
        (!is_array || slot.variable->position.line == first->position.line))
      last = max_u64(last, slot.start);
  return last;
}

static void find_slots(Lowering *l, Depot *depot) {
  DebugVariables variables = ptx_variables_at(l, depot->symbol);
  const DebugVariable *first = NULL;
  VEC_EACH (variable, &variables) {
    const DebugLocation *at = variable->locations.at;
    if (variable->locations.count != 1 || at->indirect || at->piece_size || at->offset >= depot->symbol->size) continue;
    uint64_t size = variable->type ? min_u64(variable->type->size, depot->symbol->size - at->offset) : 0;
    VEC_PUSH(&l->scratch, &depot->slots, (Slot){at->offset, at->offset + size, variable, variable_index});
    if (!at->offset) first = variable;
  }
  Slots wholes = {0};
  uint64_t last = first ? last_possible_binding(depot, first) : 0;
  if (last) VEC_PUSH(&l->scratch, &wholes, (Slot){.end = last + 1});
  VEC_EACH (variable, &variables) {
    const DebugLocation *at = variable->locations.at;
    if (at->part_offset) VEC_PUSH(&l->scratch, &wholes, (Slot){at->offset - at->part_offset, .end = at->offset + 1});
  }
  drop_slots(&depot->slots, wholes);
}

static void mark_slots(Lowering *l, Depot *depot) {
  VEC_EACH (slot, &depot->slots) {
    cover(l, depot, slot.start, slot.end);
    if (depot->optimised) continue;
    VEC_PUSH(&l->scratch, &depot->marks, (Mark){slot.start, .edge = true});
    VEC_PUSH(&l->scratch, &depot->marks, (Mark){slot.end, .edge = true});
  }
}

// Returns false if an address is taken within an object, since one could then be taken at an object's end.
static bool find_pieces(Lowering *l, Depot *depot) {
  const Mark *marks = depot->marks.at;
  if (marks) qsort(depot->marks.at, depot->marks.count, sizeof *marks, compare_marks);
  VEC_PUSH(&l->scratch, &depot->pieces, (Piece){0});
  int inside = 0;
  for (uint32_t i = 0; marks && i < depot->marks.count && marks[i].at < depot->symbol->size;) {
    Mark all = {.at = marks[i].at};
    for (; i < depot->marks.count && marks[i].at == all.at; i++) {
      all.taken |= marks[i].taken;
      all.edge |= marks[i].edge;
      inside += marks[i].inside;
    }
    if (all.taken && inside) return false;
    if (all.at && !inside && (all.taken || all.edge))
      VEC_PUSH(&l->scratch, &depot->pieces, (Piece){.start = (uint32_t)all.at});
  }
  return true;
}

// `next` is the first slot that no earlier piece holds.
static IrObject *add_object(Lowering *l, const Depot *depot, uint32_t start, uint32_t end, uint32_t *next) {
  const PtxSymbol *symbol = depot->symbol;
  IrObject *object =
      ir_add_object(l->builder->function,
                    (IrObject){.name = arena_format(&l->scratch, "%.*s+%u", TEXT_ARGUMENTS(symbol->name), start),
                               .space = IR_SPACE_LOCAL,
                               .size = end - start,
                               .alignment = symbol->alignment,
                               .skew = start & (symbol->alignment - 1)});
  for (; *next < depot->slots.count && depot->slots.at[*next].start < end; ++*next) {
    Slot slot = depot->slots.at[*next];
    if (slot.start == start && (slot.end == end || slot.end == start) && (!object->variable || slot.variable->name))
      ptx_describe_object(l, object, slot.variable);
  }
  return object;
}

void ptx_split_depot(Lowering *l) {
  Depot *depot = NEW(&l->scratch, Depot);
  l->depot = NULL;
  if (!l->for_checking || !mark_uses(l, depot)) return;
  find_slots(l, depot);
  mark_slots(l, depot);
  if (!find_pieces(l, depot)) return;
  Piece *pieces = depot->pieces.at;
  for (uint32_t i = 0, slot = 0; i < depot->pieces.count; i++) {
    uint32_t end = i + 1 < depot->pieces.count ? pieces[i + 1].start : (uint32_t)depot->symbol->size;
    pieces[i].object = add_object(l, depot, pieces[i].start, end, &slot);
  }
  l->depot = depot;
}

static const Piece *piece_at(const Depot *depot, int64_t offset) {
  const Piece *piece = depot->pieces.at;
  for (uint32_t count = depot->pieces.count; count > 1; count -= count / 2)
    if (piece[count / 2].start <= offset) piece += count / 2;
  return piece;
}

IrObject *ptx_depot_piece(Lowering *l, const PtxSymbol *symbol, uint64_t *offset) {
  if (!l->depot || symbol != l->depot->symbol) return NULL;
  const Piece *piece = piece_at(l->depot, (int64_t)*offset);
  *offset -= piece->start;
  return piece->object;
}

IrInst *ptx_depot_base(Lowering *l, const PtxSymbol *symbol) {
  const Depot *depot = l->depot;
  if (!depot || (symbol != depot->local && symbol != depot->generic) || l->statement == depot->prologue[1]) return NULL;
  const Piece *piece = piece_at(depot, use_of(l->statement).offset);
  PtxAddress address = {IR_SPACE_LOCAL, ir_object(l->builder, piece->object), -(int64_t)piece->start};
  if (symbol == depot->generic) address = ptx_generic_address(l, address);
  else address.base = ir_resize(l->builder, ptx_types[symbol->type].ir, address.base, false);
  return ptx_address_value(l, address);
}
