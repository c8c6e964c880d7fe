// nvcc -G keeps a variable in one register after another. For a debugger it gets a home in memory instead. Wherever the
// DWARF says that a register holds it, that register is written to the home and read from it, so the variable can be
// watched and set, and keeps its last value where no register has it.
#include <stdlib.h>

#include "ir/edit.h"
#include "ptx/lower/lowering.h"

enum { LARGEST_HOME = 1 << 16, HOME_ALIGNMENT = 16 };
#define NO_REGISTER UINT32_MAX

// A register or a constant that has some bytes of a home from one statement up to another.
typedef struct PtxTenancy {
  uint32_t first, end;
  IrObject *home;
  uint32_t offset, size;
  uint32_t variable; // The IR's, or NO_REGISTER.
  uint64_t constant;
  IrSpace space;           // If it is an address, of that.
  bool is_shared;          // With another tenancy, so the home may not hold the register's value.
  struct PtxTenancy *next; // Of the same register.
} PtxTenancy;

static IrSpace space_of(DebugSpace space) {
  if (space == DEBUG_SPACE_PARAM) return IR_SPACE_PARAM;
  return space == DEBUG_SPACE_SHARED ? IR_SPACE_SHARED : space == DEBUG_SPACE_LOCAL ? IR_SPACE_LOCAL : IR_SPACE_GENERIC;
}

static bool read_tenancy(Lowering *l, const PtxScope *names, DebugLocation at, uint64_t size, PtxTenancy *tenancy) {
  *tenancy = (PtxTenancy){.end = l->function->statement_count, .variable = NO_REGISTER, .constant = at.offset};
  if (at.kind == DEBUG_IN_MEMORY || at.indirect || at.piece_offset >= size) return false;
  if (at.range.start && !ptx_find_range(l, at.range, &tenancy->first, &tenancy->end)) return false;
  uint64_t room = min_u64(size - at.piece_offset, at.piece_size ? at.piece_size : UINT64_MAX), bytes = sizeof(uint64_t);
  if (at.kind != DEBUG_CONSTANT) {
    uint32_t index;
    const PtxSymbol *symbol = ptx_look_up_anywhere(names, at.base, &index);
    if (!symbol || symbol->kind != SYMBOL_REGISTER) return false;
    tenancy->variable = ptx_register(l, symbol, index, 0);
    if (at.kind == DEBUG_IN_REGISTER) bytes = max_u64(ir_bytes(ptx_types[symbol->type].ir), 1);
  }
  while (bytes > 1 && (bytes > room || at.piece_offset % bytes)) bytes /= 2;
  tenancy->offset = (uint32_t)at.piece_offset;
  tenancy->size = (uint32_t)bytes;
  return true;
}

static int compare_starts(const void *left, const void *right) {
  const PtxTenancy *a = *(PtxTenancy *const *)left, *b = *(PtxTenancy *const *)right;
  return (a->first > b->first) - (a->first < b->first);
}

// For the tenancies of one home.
static void note_sharing(Lowering *l, PtxTenancy *const *tenancies, uint32_t count) {
  PtxTenancy **sorted = (PtxTenancy **)arena_copy(&l->scratch, (const void *)tenancies, count * sizeof *sorted);
  qsort((void *)sorted, count, sizeof *sorted, compare_starts);
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = i + 1; j < count && sorted[j]->first < sorted[i]->end; j++) {
      PtxTenancy *a = sorted[i], *b = sorted[j];
      if (a->first < b->end && a->offset < b->offset + b->size && b->offset < a->offset + a->size)
        a->is_shared = b->is_shared = true;
    }
}

void ptx_house_variable(Lowering *l, const PtxScope *names, DebugBinding *binding) {
  const DebugVariable *variable = binding->variable;
  if (!variable->locations.count || !variable->type || variable->type->size > LARGEST_HOME) return;
  DebugLocation model = variable->locations.at[0];
  bool indirect = model.kind == DEBUG_AT_REGISTER;
  uint32_t size = (uint32_t)max_u64(indirect ? 0 : variable->type->size, sizeof(uint64_t)), own = l->tenancies.count;
  IrObject *home = NULL;
  VEC_EACH (at, &variable->locations) {
    PtxTenancy tenancy;
    if ((at.kind == DEBUG_AT_REGISTER) != indirect || (indirect && (at.offset != model.offset || at.piece_offset)) ||
        !read_tenancy(l, names, at, size, &tenancy))
      continue;
    if (!home)
      home =
          ir_add_object(l->builder->function,
                        (IrObject){.name = "home", .space = IR_SPACE_LOCAL, .size = size, .alignment = HOME_ALIGNMENT});
    tenancy.home = home;
    if (indirect) tenancy.space = space_of(variable->space);
    VEC_PUSH(&l->scratch, &l->tenancies, (PtxTenancy *)arena_copy(&l->scratch, &tenancy, sizeof tenancy));
  }
  if (!home) return;
  note_sharing(l, l->tenancies.at + own, l->tenancies.count - own);
  *binding = (DebugBinding){.variable = variable,
                            .home = DEBUG_HOME_OBJECT,
                            .object = home,
                            .indirect = indirect,
                            .indirect_offset = model.offset};
}

static bool holds(const PtxTenancy *tenancy, uint32_t statement) {
  return tenancy->first <= statement && statement < tenancy->end;
}

// `value` is NULL for whatever the tenant holds now.
static void write_home(IrBuilder builder, const PtxTenancy *tenancy, IrInst *value) {
  if (!value)
    value = tenancy->variable == NO_REGISTER ? ir_int(&builder, IR_I64, tenancy->constant)
                                             : ir_get(&builder, tenancy->variable);
  value = ptx_as_bits(&builder, value);
  if (tenancy->space) value = ir_to_generic(&builder, tenancy->space, ir_resize(&builder, IR_I32, value, false));
  value = ir_resize(&builder, ir_int_type(tenancy->size * 8), value, false);
  ir_store(&builder, IR_SPACE_LOCAL, ir_object(&builder, tenancy->home), tenancy->offset, 1, &value);
}

static void redirect(IrFunction *function, IrInst *inst, const PtxTenancy *tenancy, uint32_t statement) {
  IrBuilder builder = ir_builder_before(function, inst);
  for (; tenancy; tenancy = tenancy->next) {
    if (!holds(tenancy, statement)) continue;
    if (inst->op == IR_SET) {
      write_home(builder, tenancy, inst->args[0]);
    } else if (!tenancy->is_shared && !tenancy->space && ir_bytes(inst->type) == tenancy->size) {
      IrInst *value;
      ir_load(&builder, IR_SPACE_LOCAL, ir_object(&builder, tenancy->home), tenancy->offset, inst->type, 1, &value);
      ir_replace(inst, value);
      return;
    }
  }
}

// Ranges start and end at labels, so a block is wholly in or out of each. Gives a statement that stands for each block.
static uint32_t *place_blocks(Lowering *l) {
  IrFunction *function = l->builder->function;
  uint32_t *statements = NEW_ARRAY(&l->scratch, uint32_t, function->blocks.count);
  for (uint32_t i = 0; i < l->function->statement_count; i++)
    if (l->function->statements[i].label) statements[ptx_label_block(l, l->function->statements[i].label)->id] = i;
  IR_EACH_BLOCK (block, function)
    if (!statements[block->id] && block->predecessors.count)
      statements[block->id] = statements[block->predecessors.at[0]->id];
  return statements;
}

// The tenancies' numbers in the order of one of their ends, and how many have that end at or before each statement.
typedef struct Order {
  uint32_t *numbers, *reached;
} Order;

static Order order_by(Lowering *l, bool by_end) {
  uint32_t statements = l->function->statement_count + 1;
  Order order = {NEW_ARRAY(&l->scratch, uint32_t, l->tenancies.count),
                 NEW_ARRAY(&l->scratch, uint32_t, statements + 1)};
  VEC_EACH (tenancy, &l->tenancies) order.reached[1 + (by_end ? tenancy->end : tenancy->first)]++;
  for (uint32_t i = 1; i < statements; i++) order.reached[i] += order.reached[i - 1];
  VEC_EACH (tenancy, &l->tenancies)
    order.numbers[order.reached[by_end ? tenancy->end : tenancy->first]++] = tenancy_index;
  return order;
}

typedef struct Moves {
  const uint32_t *statements; // Of each block.
  Order by_first, by_end;
  uint32_t *entered; // Room for all the tenancies' numbers.
} Moves;

static int compare_numbers(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

// An edge can enter only the tenancies that start between its ends or, if it leads back, that end there.
static void move_in(Lowering *l, IrBlock *from, IrBlock *to, const Moves *moves) {
  IrFunction *function = l->builder->function;
  uint32_t source = moves->statements[from->id], target = moves->statements[to->id], count = 0;
  Order order = source < target ? moves->by_first : moves->by_end;
  for (uint32_t i = order.reached[min_u64(source, target)]; i < order.reached[max_u64(source, target)]; i++)
    if (holds(l->tenancies.at[order.numbers[i]], target)) moves->entered[count++] = order.numbers[i];
  if (!count) return;
  qsort(moves->entered, count, sizeof *moves->entered, compare_numbers);
  IrBlock *edge = from;
  if (from->successor_count != 1) (edge = ir_funnel(function, to, &from, 1))->last->place = from->last->place;
  for (uint32_t i = 0; i < count; i++)
    write_home(ir_builder_before(function, edge->last), l->tenancies.at[moves->entered[i]], NULL);
}

void ptx_keep_homes(Lowering *l) {
  if (!l->tenancies.count) return;
  IrFunction *function = l->builder->function;
  const uint32_t *statements = place_blocks(l);
  PtxTenancy **by_register = (PtxTenancy **)NEW_ARRAY(&l->scratch, PtxTenancy *, function->variables.count);
  VEC_EACH (tenancy, &l->tenancies) {
    if (tenancy->variable == NO_REGISTER) {
      if (!tenancy->first) write_home(ir_builder_at_entry(function), tenancy, NULL);
      continue;
    }
    tenancy->next = by_register[tenancy->variable];
    by_register[tenancy->variable] = tenancy;
  }
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      if (inst->op == IR_GET || inst->op == IR_SET)
        redirect(function, inst, by_register[inst->index], statements[block->id]);
  Moves moves = {statements, order_by(l, false), order_by(l, true),
                 NEW_ARRAY(&l->scratch, uint32_t, l->tenancies.count)};
  for (uint32_t id = 0, count = function->blocks.count; id < count; id++) {
    IrBlock *block = function->blocks.at[id];
    for (uint32_t i = 0; i < block->successor_count; i++) move_in(l, block, block->successors[i], &moves);
  }
  ir_apply_replacements(function);
}
