// Control flow within a region.
//
// The region is first emitted for a full vector, as if every branch were uniform. Where lanes really part, that
// code leaves for a masked copy of the blocks up to the one at which they all meet again, and goes on from there.
// Branches with the same meeting point share a copy. A masked copy runs its blocks in order, skipping empty ones.
#include "ir/cost.h"
#include "ir/flow.h"
#include "jit/emit/emit.h"
#include "jit/plan/waiting.h"

// A way into a masked copy: at the start of `block`, for the lanes in the i32 `bits`, or else at its branch.
typedef struct Departure {
  const IrBlock *block;
  Ref bits;
  Label label;
} Departure;

typedef struct Copy {
  VEC(Departure) departures;
  uint32_t first;
  Waiting waiting;
  Label *tests, *bodies; // From position `first` on.
} Copy;

typedef struct Control {
  Emitter *e;
  const Region *region;
  uint32_t end;
  Label *full;   // By position, for those that a full vector can reach.
  Copy **copies; // By meeting point.
  Ref *masks;    // By position: the lanes that wait there.
  uint32_t *reconvergence;
  uint32_t *size_before; // By position.
  uint32_t budget;       // For masked copies, in operations.
} Control;

static Label label_in(Code *code, Label *label) { return *label = *label ? *label : new_label(code); }
static Label full_label(Control *control, uint32_t position) {
  return label_in(control->e->code, &control->full[position]);
}

static void begin_at(Emitter *e, Label label, Ref mask) {
  place_label(e->code, label);
  e->era++;
  e->mask = mask;
}

static bool diverges(Emitter *e, const IrBlock *block) {
  return block->last->op == IR_BRANCH && !shape_is_uniform(shape_of(e, block->last->args[0]));
}

// Emits all of a block but its edges. Returns false if control does not go on from it.
static bool emit_body(Emitter *e, const IrBlock *block) {
  take_phis(e, block);
  note_loop_left(e, block);
  for (const IrInst *inst = block->first; inst != block->last; inst = inst->next)
    if (inst->op != IR_PHI) emit_operation(e, inst);
  if (block->last->op == IR_TRAP) {
    call_native(e->code, "native_trap", ARGUMENTS(lanes_struct(e), active_bits(e), int32(e->code, block->last->mode)));
    LLVMBuildUnreachable(e->code->builder);
    return false;
  }
  note_loop_entered(e, block);
  if (leaves_region(e->function, block) || !block->successor_count) e->hooks->leave(e, block);
  return true;
}

// The full vector

static void add_departure(Control *control, uint32_t meeting, uint32_t first, Departure departure) {
  Arena *arena = control->e->plan->arena;
  if (!control->copies[meeting]) {
    control->copies[meeting] = NEW(arena, Copy);
    control->copies[meeting]->first = meeting;
  }
  Copy *copy = control->copies[meeting];
  copy->first = (uint32_t)min_u64(copy->first, first);
  VEC_PUSH(arena, &copy->departures, departure);
  full_label(control, meeting);
}

// The earliest position that lanes can come to from `block` before they meet.
static uint32_t earliest_position(const Control *control, const IrBlock *block, uint32_t meeting) {
  const FunctionPlan *function = control->e->function;
  uint32_t first = function->position_of[block->id];
  for (const IrLoop *loop = block->loop; loop && !function->loop_is_cut[loop->id]; loop = loop->parent)
    if (function->position_of[loop->last->id] < meeting) first = function->position_of[loop->header->id];
  return first;
}

// Whether masked code from `departure` on should hand back to full code at `meeting`. Once the budget for copies
// is spent, lanes that part stay masked to the end of the region.
static bool ends_at(Control *control, Departure departure, uint32_t meeting) {
  if (meeting == control->end) return true;
  const FunctionPlan *function = control->e->function;
  uint32_t first = earliest_position(control, departure.block, meeting),
           size = control->size_before[meeting] - control->size_before[first];
  bool skips_own_block = !departure.bits && first == function->position_of[departure.block->id];
  if (!can_take_back(function, control->region, first + skips_own_block, meeting)) return false;
  if (control->copies[meeting]) return true;
  if (size > control->budget) return false;
  control->budget -= size;
  return true;
}

static Label depart(Control *control, const IrBlock *block, Ref bits) {
  Departure departure = {block, bits, new_label(control->e->code)};
  uint32_t meeting = control->reconvergence[control->e->function->position_of[block->id]];
  while (!ends_at(control, departure, meeting)) meeting = control->reconvergence[meeting];
  add_departure(control, meeting, earliest_position(control, block, meeting), departure);
  return departure.label;
}

static void follow_full_edge(Control *control, const IrBlock *block, unsigned side) {
  uint32_t target = successor_position(control->e->function, block, side);
  if (target != control->end) pass_phis(control->e, block, block->successors[side], false);
  jump(control->e->code, full_label(control, target));
}

static void emit_full_branch(Control *control, const IrBlock *block) {
  Emitter *e = control->e;
  Code *code = e->code;
  Value *condition = value_of(e, block->last->args[0]);
  Ref taken[2] = {NULL, NULL};
  Label edges[2] = {NULL, NULL};
  if (!diverges(e, block)) {
    branch(code, in_lane(e, condition, 0), label_in(code, &edges[0]), label_in(code, &edges[1]));
  } else {
    summarise(e, condition, &taken[0], &taken[1]);
    Label mixed = depart(control, block, NULL), second = new_label(code);
    if (LLVMIsNull(taken[0])) jump(code, second);
    else branch(code, taken[0], label_in(code, &edges[0]), second);
    place_label(code, second);
    if (LLVMIsNull(taken[1])) jump(code, mixed);
    else branch_likely(code, taken[1], label_in(code, &edges[1]), mixed);
  }
  for (unsigned side = 0; side < 2; side++) {
    if (!edges[side]) continue;
    begin_at(e, edges[side], NULL);
    if (e->hooks->follow) e->hooks->follow(e, block, block->successors[side]);
    follow_full_edge(control, block, side);
  }
}

static void guard(Control *control, const IrBlock *block) {
  Emitter *e = control->e;
  Ref holds = test_hope(e, block->first);
  if (!holds) return;
  Label next = new_label(e->code);
  branch_likely(e->code, holds, next, depart(control, block, active_bits(e)));
  place_label(e->code, next);
}

static void emit_full_copy(Control *control) {
  VEC_EACH (block, &control->region->blocks) {
    if (!control->full[block_index]) continue;
    begin_at(control->e, control->full[block_index], NULL);
    guard(control, block);
    if (!emit_body(control->e, block)) continue;
    if (block->last->op == IR_BRANCH) emit_full_branch(control, block);
    else follow_full_edge(control, block, 0);
  }
}

// Masked copies

static Ref mask_variable(Control *control, uint32_t position) {
  Emitter *e = control->e;
  if (!control->masks[position])
    control->masks[position] = variable(e->code, stored_type(e->code, vector_type(e, IR_I1)));
  return control->masks[position];
}

static Ref read_mask(Control *control, uint32_t position) {
  Emitter *e = control->e;
  return from_stored(e->code, read_variable(e->code, mask_variable(control, position)), vector_type(e, IR_I1));
}

// Adds the active lanes to those that wait at a successor, and returns the blocks that then hold lanes.
static BlockSet send_lanes(Control *control, const Copy *copy, const IrBlock *block, unsigned side, BlockSet holders) {
  Emitter *e = control->e;
  uint32_t target = successor_position(e->function, block, side);
  bool joins = set_contains(holders, target);
  if (target != control->end) pass_phis(e, block, block->successors[side], joins);
  if (target != copy->waiting.last) {
    Ref lanes = to_stored(e->code, active_mask(e)), kept = mask_variable(control, target);
    write_variable(e->code, kept, joins ? binary(e->code, LLVMOr, lanes, read_variable(e->code, kept)) : lanes);
  }
  return set_with(e->plan->arena, holders, target);
}

// Goes to the first of `holders`. `surely_holds` is a position that is known to have lanes.
static void pass_control(Control *control, Copy *copy, BlockSet holders, uint32_t surely_holds) {
  Emitter *e = control->e;
  uint32_t next = holders->position;
  const WaitingAt *there = waiting_at(&copy->waiting, next);
  for (BlockSet idle = set_without(e->plan->arena, there->others, holders); idle; idle = idle->rest) {
    uint32_t empty = idle->position;
    if (empty == control->end) continue;
    clear_phis(e, control->region->blocks.at[empty]);
    if (empty != copy->waiting.last)
      write_variable(e->code, mask_variable(control, empty),
                     LLVMConstNull(stored_type(e->code, vector_type(e, IR_I1))));
  }
  Label *labels = next != surely_holds && there->others ? copy->tests : copy->bodies;
  jump(e->code, next == copy->waiting.last ? control->full[next] : label_in(e->code, &labels[next - copy->first]));
}

static void follow_masked_edge(Control *control, Copy *copy, const IrBlock *block, unsigned side, BlockSet others) {
  pass_control(control, copy, send_lanes(control, copy, block, side, others),
               successor_position(control->e->function, block, side));
}

static void follow_masked_edges(Control *control, Copy *copy, const IrBlock *block, BlockSet others) {
  Emitter *e = control->e;
  Code *code = e->code;
  Ref mask = e->mask;
  if (block->last->op != IR_BRANCH) {
    follow_masked_edge(control, copy, block, 0, others);
  } else if (diverges(e, block)) {
    Ref condition = vector_of(e, block->last->args[0]);
    for (unsigned side = 0; side < 2; side++) {
      Ref taken = side ? invert(code, condition) : condition;
      e->mask = mask ? binary(code, LLVMAnd, mask, taken) : taken;
      others = send_lanes(control, copy, block, side, others);
    }
    pass_control(control, copy, others, UINT32_MAX);
  } else {
    Label edges[] = {new_label(code), new_label(code)};
    branch(code, scalar_of(e, block->last->args[0]), edges[0], edges[1]);
    for (unsigned side = 0; side < 2; side++) {
      begin_at(e, edges[side], mask);
      follow_masked_edge(control, copy, block, side, others);
    }
  }
}

// A block that only one branch of full code leads to may have lanes that are known now, as under `if (tid < 4)`.
static Ref lanes_at(Control *control, const Copy *copy, const IrBlock *block) {
  Emitter *e = control->e;
  const FunctionPlan *function = e->function;
  Ref mask = read_mask(control, function->position_of[block->id]);
  if (block->predecessors.count != 1 || starts_region(function, block)) return mask;
  const IrBlock *source = block->predecessors.at[0];
  uint32_t position = function->position_of[source->id];
  if (!diverges(e, source) || (position >= copy->first && waiting_at(&copy->waiting, position)->reached)) return mask;
  uint32_t lanes = lanes_taking_branch(function, source->last->args[0]);
  return lanes ? bits_to_mask(e->code, int32(e->code, source->successors[0] == block ? lanes : ~lanes), e->width)
               : mask;
}

static void emit_masked_block(Control *control, Copy *copy, uint32_t position) {
  Emitter *e = control->e;
  Code *code = e->code;
  const WaitingAt *here = waiting_at(&copy->waiting, position);
  const IrBlock *block = control->region->blocks.at[position];
  Label body = label_in(code, &copy->bodies[position - copy->first]);
  if (here->may_be_empty && here->others) {
    Label skip = new_label(code);
    place_label(code, label_in(code, &copy->tests[position - copy->first]));
    branch(code, none_of(code, read_mask(control, position)), skip, body);
    place_label(code, skip);
    pass_control(control, copy, here->others, UINT32_MAX);
  }
  place_label(code, body);
  begin_at(e, body, lanes_at(control, copy, block));
  if (emit_body(e, block)) follow_masked_edges(control, copy, block, here->others);
}

static void find_waiting_lanes(Control *control, Copy *copy, uint32_t meeting) {
  Waiting *waiting = &copy->waiting;
  *waiting = waiting_create(control->e->function, control->region, copy->first, meeting);
  VEC_EACH (departure, &copy->departures)
    if (departure.bits) waiting_enter(waiting, control->e->function->position_of[departure.block->id]);
    else waiting_leave(waiting, departure.block, NULL, diverges(control->e, departure.block));
  while (waiting->changed) {
    waiting->changed = false;
    for (uint32_t position = copy->first; position < meeting; position++)
      waiting_step(waiting, position, diverges(control->e, control->region->blocks.at[position]));
  }
}

static void emit_masked_copy(Control *control, Copy *copy, uint32_t meeting) {
  Emitter *e = control->e;
  find_waiting_lanes(control, copy, meeting);
  copy->tests = NEW_ARRAY(e->plan->arena, Label, meeting - copy->first);
  copy->bodies = NEW_ARRAY(e->plan->arena, Label, meeting - copy->first);
  VEC_EACH (departure, &copy->departures) {
    begin_at(e, departure.label, NULL);
    uint32_t position = e->function->position_of[departure.block->id];
    e->function = e->function->full;
    if (!departure.bits) {
      generalise(e, departure.block,
                 control->region->blocks.at[earliest_position(control, departure.block, meeting)]->first);
      follow_masked_edges(control, copy, departure.block, NULL);
      continue;
    }
    if (position)
      generalise(e, departure.block->dominator,
                 control->region->blocks.at[earliest_position(control, departure.block, meeting)]->first);
    e->function = e->function->general;
    write_variable(e->code, mask_variable(control, position),
                   to_stored(e->code, bits_to_mask(e->code, departure.bits, e->width)));
    pass_control(control, copy, &(struct BlockList){position, NULL}, position);
  }
  for (uint32_t position = copy->first; position < meeting; position++)
    if (waiting_at(&copy->waiting, position)->reached) emit_masked_block(control, copy, position);
}

static void enter(Control *control, Ref bits) {
  Emitter *e = control->e;
  bool clone = ir_enabled(e->plan->options, IR_OPT_FULL_MASK) || e->width == 1;
  if (clone && (!bits || e->width == 1)) {
    jump(e->code, full_label(control, 0));
    return;
  }
  Label partial = new_label(e->code);
  add_departure(control, control->end, 0,
                (Departure){control->region->blocks.at[0], bits ? bits : int32(e->code, low_bits(e->width)), partial});
  if (!clone || e->plan->max_threads < e->width) jump(e->code, partial);
  else
    branch_likely(e->code, compare_int(e->code, LLVMIntEQ, bits, low_bits(e->width)), full_label(control, 0), partial);
}

void emit_region(Emitter *e, const Region *region, Ref bits) {
  Arena *arena = e->plan->arena;
  uint32_t end = region->blocks.count;
  Control control = {
      .e = e,
      .region = region,
      .end = end,
      .full = NEW_ARRAY(arena, Label, end + 1),
      .copies = NEW_ARRAY(arena, Copy *, end + 1),
      .masks = NEW_ARRAY(arena, Ref, end),
      .reconvergence = find_reconvergence(e->function, region),
      .size_before = NEW_ARRAY(arena, uint32_t, end + 1),
  };
  VEC_EACH (block, &region->blocks)
    control.size_before[block_index + 1] = control.size_before[block_index] + ir_block_size(block);
  control.budget = control.size_before[end] + 500;
  e->region = region;
  enter(&control, bits);
  e->function = e->function->full;
  emit_full_copy(&control);
  e->function = e->function->general;
  for (uint32_t meeting = 1; meeting <= end; meeting++)
    if (control.copies[meeting]) emit_masked_copy(&control, control.copies[meeting], meeting);
  begin_at(e, full_label(&control, end), NULL);
}
