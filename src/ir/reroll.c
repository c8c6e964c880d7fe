// Undoes the unrolling of loops whose trip count differs between threads. nvcc runs `trips % 4` iterations in a short
// loop, and then the rest four at a time. That leaves the lanes of a warp at different iterations, and gives a lone
// thread two branches that it cannot predict. Once the long loop is shown to be the short one four times over, the
// short one runs every iteration. The proof takes the compiler's word that counters and indices do not wrap.
#include "base/bits.h"
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"
#include "ir/symbolic.h"

enum { MAX_FACTOR = 16, MAX_GUARD_DISTANCE = 16 };

// A loop of one block.
typedef struct Simple {
  IrBlock *entry, *body;
  IrBlock *last; // What it leaves from: its body, or a block of pure operations after that.
  IrBlock *exit;
  uint32_t in, around; // Which operands of its phis are which.
} Simple;

//   start:  if (trips % factor) first
//   middle: if (trips - 1 >= factor - 1) second
typedef struct Pair {
  Simple first, second;
  IrBlock *start, *middle;
  IrInst *trips, *counter; // The first loop counts to zero, from `trips % factor` or its negative.
  bool counts_up;
  unsigned factor;
  Algebra *algebra;
  const Term *time; // How many iterations are behind.
} Pair;

// When a branch goes one way.
typedef struct Test {
  IrIntCondition condition;
  IrInst *left, *right;
} Test;

static bool read_test(const IrBlock *from, const IrBlock *to, Test *test) {
  if (from->successor_count != 2 || from->last->args[0]->op != IR_ICMP) return false;
  const IrInst *compare = from->last->args[0];
  *test = (Test){compare->mode ^ (from->successors[0] != to), compare->args[0], compare->args[1]};
  return true;
}

// Turns it round so that the smaller side is on the left.
static Test ascending(Test test) {
  bool descends =
      test.condition == IR_SGT || test.condition == IR_SGE || test.condition == IR_UGT || test.condition == IR_UGE;
  return descends ? (Test){ir_mirror(test.condition), test.right, test.left} : test;
}

static bool is_pure(const IrBlock *block, bool may_load) {
  for (const IrInst *inst = ir_first_after_phis(block); inst != block->last; inst = inst->next)
    if (!ir_can_speculate(inst) && (!may_load || ir_has_effect(inst))) return false;
  return true;
}

static bool read_loop(const IrLoop *loop, Simple *simple) {
  IrBlock *body = loop->header, *entry = body->dominator;
  if (loop->last->id != body->id + 1 || loop->last->first->op != IR_JUMP || body->successor_count != 2) return false;
  *simple = (Simple){entry,
                     body,
                     body,
                     body->successors[body->successors[0] == loop->last],
                     ir_predecessor_index(body, entry),
                     ir_predecessor_index(body, loop->last)};
  if (simple->exit->predecessors.count == 1 && simple->exit->successor_count == 1 && is_pure(simple->exit, false)) {
    simple->last = simple->exit;
    simple->exit = simple->exit->successors[0];
  }
  return entry->predecessors.count == 1 && is_pure(entry, true);
}

// Whether the block before the loop goes either to it or straight to its exit, and when to it.
static bool read_bypass(const Simple *loop, Test *test) {
  const IrBlock *before = loop->entry->dominator;
  return read_test(before, loop->entry, test) && before->successors[before->successors[0] == loop->entry] == loop->exit;
}

static const Term *exact(Trace *trace, const IrInst *inst) { return trace_value(trace, inst).exact; }

static bool read_counter(Pair *pair, Trace *trace, const IrInst *remainder) {
  Test test;
  if (!read_test(pair->first.body, pair->first.body->loop->last, &test) || test.condition != IR_NE ||
      !ir_is_const(test.right, 0) || test.left->op != IR_ADD)
    return false;
  IrInst *counter = pair->counter = test.left->args[0];
  pair->counts_up = ir_is_const(test.left->args[1], 1);
  return counter->op == IR_PHI && counter->block == pair->first.body &&
         counter->args[pair->first.around] == test.left &&
         (pair->counts_up || ir_is_const(test.left->args[1], low_bits(ir_bits(counter->type)))) &&
         exact(trace, counter->args[pair->first.in]) ==
             term_scale(pair->algebra, exact(trace, remainder), pair->counts_up ? -1 : 1);
}

// Whether it tests `trips - 1 >= factor - 1`, perhaps with a division moved to the right side.
static bool asks_for_many(const Pair *pair, Trace *trace, Test test) {
  if (test.condition != IR_UGE || test.right->op != IR_CONST || test.right->bits % (pair->factor - 1)) return false;
  IrType type = test.left->type;
  const Term *divisor = term_number(pair->algebra, ir_bits(type), test.right->bits / (pair->factor - 1));
  return test.right->bits && symbolic_binary(pair->algebra, IR_UDIV, type, exact(trace, test.left), divisor) ==
                                 term_offset(pair->algebra, exact(trace, pair->trips), -1);
}

static bool read_pair(Pair *pair, const IrLoop *first, const IrLoop *second) {
  Test some, many;
  if (!read_loop(first, &pair->first) || !read_loop(second, &pair->second) || !read_bypass(&pair->first, &some) ||
      !read_bypass(&pair->second, &many))
    return false;
  pair->start = pair->first.entry->dominator;
  pair->middle = pair->first.exit;
  if (pair->middle != pair->second.entry->dominator || pair->middle->predecessors.count != 2 ||
      !is_pure(pair->middle, false) || some.condition != IR_NE || !ir_is_const(some.right, 0) ||
      some.left->op != IR_AND || some.left->args[1]->op != IR_CONST || some.left->args[1]->bits >= MAX_FACTOR)
    return false;
  pair->trips = some.left->args[0];
  pair->factor = some.left->args[1]->bits + 1;
  Trace trace = {.algebra = pair->algebra};
  return pair->factor > 1 && is_power_of_two(pair->factor) && read_counter(pair, &trace, some.left) &&
         asks_for_many(pair, &trace, many);
}

static Trace new_trace(const Pair *pair, const Term *memory) { return (Trace){pair->algebra, .memory = memory}; }

// A phi of the first loop at `time`: known if it moves by fixed steps.
static Symbolic state_of(const Pair *pair, Trace *outside, const IrInst *phi) {
  Algebra *algebra = pair->algebra;
  const IrInst *next = phi->args[pair->first.around];
  const IrInst *step = next->op == IR_ADD ? next->args[next->args[0] == phi] : NULL;
  if (phi == pair->counter || !step || (next->args[0] != phi && next->args[1] != phi) || step->block == phi->block)
    return symbolic_unknown(algebra, phi, 1);
  Symbolic start = trace_value(outside, phi->args[pair->first.in]), by = trace_value(outside, step);
  return (Symbolic){term_add(algebra, start.exact, term_multiply(algebra, by.exact, pair->time)),
                    term_add(algebra, start.low, term_multiply(algebra, by.low, pair->time))};
}

// The first loop's next iteration. Its counter is not carried, since it is about to change.
static Trace iterate(const Pair *pair, Trace *previous) {
  Trace next = new_trace(pair, previous->memory);
  IR_EACH_PHI (phi, pair->first.body)
    trace_bind(&next, phi,
               phi == pair->counter ? symbolic_unknown(pair->algebra, phi, 1)
                                    : trace_value(previous, phi->args[pair->first.around]));
  return next;
}

// The middle block as it would be reached if the first loop stopped before the iteration `next`. `done` is the
// iteration before that, if there is sure to be one.
static Trace stop_before(const Pair *pair, Trace *next, Trace *done) {
  Trace middle = new_trace(pair, next->memory);
  uint32_t looped = ir_predecessor_index(pair->middle, pair->first.last);
  Trace outside = new_trace(pair, NULL);
  IR_EACH_PHI (merge, pair->middle) {
    trace_bind(&middle, merge,
               done ? trace_value(done, merge->args[looped]) : symbolic_unknown(pair->algebra, merge, 1));
    IR_EACH_PHI (phi, pair->first.body)
      if (!done && phi != pair->counter && phi->args[pair->first.around] == merge->args[looped] &&
          exact(&outside, phi->args[pair->first.in]) == exact(&outside, merge->args[!looped]))
        trace_bind(&middle, merge, trace_value(next, phi));
  }
  return middle;
}

// The second loop's pointers are rebuilt from indices, so only their low halves can be followed.
static bool is_rebuilt(const Pair *pair, const IrInst *phi) {
  return phi->type == IR_I64 && phi->args[pair->second.in]->op != IR_PHI;
}

// Whether a branch on the way to `start` has found the difference to be positive.
static bool is_guarded(const Pair *pair, Trace *trace, IrIntCondition less, const Term *difference) {
  const IrBlock *block = pair->start;
  for (unsigned i = 0; i < MAX_GUARD_DISTANCE && block->dominator; i++, block = block->dominator) {
    Test test;
    if (block->predecessors.count != 1 || !read_test(block->dominator, block, &test)) continue;
    test = ascending(test);
    bool or_equal = test.condition == (less == IR_SLT ? IR_SLE : IR_ULE);
    if (test.condition != less && !or_equal) continue;
    const Term *found = term_subtract(pair->algebra, exact(trace, test.right), exact(trace, test.left));
    if (term_offset(pair->algebra, found, or_equal) == difference) return true;
  }
  return false;
}

// Whether `test`, which decides after each pass of the second loop, first fails when `trips` iterations are done.
static bool stops_in_time(const Pair *pair, Trace *pass, Test test) {
  Algebra *a = pair->algebra;
  IrType type = pair->trips->type;
  if (test.left->type != type) return false;
  // Each side is `start + iterations * step`.
  const Term *start[2], *step[2], *done = term_offset(a, pair->time, pair->factor);
  for (int side = 0; side < 2; side++) {
    const Term *value = exact(pass, side ? test.right : test.left);
    step[side] = term_coefficient(a, value, pair->time);
    start[side] = term_subtract(a, value, term_multiply(a, step[side], done));
    if (term_mentions(start[side], pair->time) || term_mentions(step[side], pair->time)) return false;
  }
  const Term *gap = term_subtract(a, start[1], start[0]), *closing = term_subtract(a, step[0], step[1]);
  const Term *trips = exact(pass, pair->trips);
  uint64_t amount;
  if (test.condition == IR_NE)
    return term_is_number(closing, &amount) && amount && gap == term_multiply(a, trips, closing);
  if (test.condition != IR_SLT && test.condition != IR_ULT) return false;
  bool is_signed = test.condition == IR_SLT;
  // A loop that is entered whatever the gap runs at least once.
  const Term *spans[] = {
      is_guarded(pair, pass, test.condition, gap) ? gap : NULL,
      term_subtract(a,
                    symbolic_binary(a, is_signed ? IR_SMAX : IR_UMAX, type, start[1], term_add(a, start[0], closing)),
                    start[0]),
      term_subtract(
          a, start[1],
          symbolic_binary(a, is_signed ? IR_SMIN : IR_UMIN, type, start[0], term_subtract(a, start[1], closing))),
  };
  for (size_t i = 0; i < COUNT_OF(spans); i++)
    if (spans[i] &&
        symbolic_binary(a, IR_UDIV, type, term_offset(a, spans[i], -1), closing) == term_offset(a, trips, -1))
      return true;
  return false;
}

// The first loop's own form of one side of the second's test, or NULL.
static IrInst *counterpart(const Pair *pair, Trace *last, Trace *pass, IrInst *side) {
  if (side->op == IR_CONST || ir_dominates(side->block, pair->start)) return side;
  IR_EACH_INST (inst, pair->first.body)
    if (inst->type == side->type && inst != pair->first.body->last && exact(last, inst) == exact(pass, side))
      return inst;
  return NULL;
}

// By induction: if the second loop's state is what its entry makes of the first's, then so it is after one pass of the
// second and `factor` iterations of the first, with the same effects. Gives the test in the first's values, if it has
// them.
static bool prove(Pair *pair, Test *test) {
  const Simple *first = &pair->first, *second = &pair->second;
  Trace outside = new_trace(pair, NULL), last = {0};
  pair->time = symbolic_unknown(pair->algebra, pair->counter, 2).exact;
  Trace next = new_trace(pair, symbolic_unknown(pair->algebra, first->body->last, 0).exact);
  IR_EACH_PHI (phi, first->body) trace_bind(&next, phi, state_of(pair, &outside, phi));

  Trace before = stop_before(pair, &next, NULL), pass = new_trace(pair, next.memory);
  IR_EACH_PHI (phi, second->body) {
    Symbolic value = trace_value(&before, phi->args[second->in]);
    if (is_rebuilt(pair, phi)) value.exact = symbolic_unknown(pair->algebra, phi, 0).exact;
    trace_bind(&pass, phi, value);
  }
  for (unsigned i = 0; i < pair->factor; i++) {
    last = next;
    if (!trace_run(&last, first->body)) return false;
    next = iterate(pair, &last);
  }
  if (!trace_run(&pass, second->body) || pass.memory != last.memory) return false;

  Trace after = stop_before(pair, &next, NULL), finished = stop_before(pair, &next, &last);
  IR_EACH_PHI (phi, second->body) {
    Symbolic wanted = trace_value(&after, phi->args[second->in]), found = trace_value(&pass, phi->args[second->around]);
    if (is_rebuilt(pair, phi) ? wanted.low != found.low : wanted.exact != found.exact) return false;
  }
  IR_EACH_PHI (phi, second->exit)
    if (exact(&finished, phi->args[ir_predecessor_index(second->exit, pair->middle)]) !=
        exact(&pass, phi->args[ir_predecessor_index(second->exit, second->last)]))
      return false;
  if (!read_test(second->body, second->body->loop->last, test)) return false;
  *test = ascending(*test);
  if (!stops_in_time(pair, &pass, *test)) return false;
  test->left = counterpart(pair, &last, &pass, test->left);
  test->right = counterpart(pair, &last, &pass, test->right);
  return true;
}

// Makes the branch that ends `from` go to `to` just when `condition` holds.
static void steer(IrFunction *function, IrBlock *from, const IrBlock *to, IrInst *condition) {
  IrBuilder builder = ir_builder_before(function, from->last);
  from->last->args[0] = from->successors[0] == to ? condition : ir_not(&builder, condition);
}

static void merge(IrFunction *function, const Pair *pair, Test test) {
  IrBlock *body = pair->first.body;
  steer(function, pair->start, pair->first.entry, ir_const(function, IR_I1, 1));
  steer(function, pair->middle, pair->second.entry, ir_const(function, IR_I1, 0));
  IrBuilder builder = ir_builder_before(function, pair->first.entry->last);
  pair->counter->args[pair->first.in] =
      pair->counts_up ? ir_binary(&builder, IR_SUB, ir_int(&builder, pair->trips->type, 0), pair->trips) : pair->trips;
  // The source's own test has a shape that the JIT can follow, and needs no division.
  builder = ir_builder_before(function, body->last);
  if (test.left && test.right)
    steer(function, body, body->loop->last, ir_icmp(&builder, test.condition, test.left, test.right));
}

typedef struct Facts {
  bool *differs;      // Between the threads of a block, as far as one walk can tell.
  uint32_t *last_use; // The id of a block.
} Facts;

static Facts gather_facts(IrFunction *function) {
  Arena *arena = &function->module->scratch;
  Facts facts = {NEW_ARRAY(arena, bool, function->inst_count), NEW_ARRAY(arena, uint32_t, function->inst_count)};
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      bool *differs = &facts.differs[inst->id];
      *differs = inst->op == IR_ATOMIC || inst->op == IR_ARGUMENT ||
                 (inst->op == IR_SPECIAL && (inst->mode <= IR_THREAD_Z || inst->mode == IR_THREAD_RANK));
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        uint32_t operand = inst->args[i]->id;
        *differs |= facts.differs[operand];
        facts.last_use[operand] = max_u64(facts.last_use[operand], ir_use_block(inst, i)->id);
      }
    }
  return facts;
}

// The middle block's values are about to change, so only the second loop and its exit's phis may use them.
static bool is_self_contained(const Pair *pair, Facts facts) {
  uint32_t middle = pair->middle->id, end = middle + 3 + (pair->second.last != pair->second.body);
  if (pair->second.entry->id != middle + 1 || pair->second.body->id != middle + 2 || pair->second.last->id > end)
    return false;
  IR_EACH_INST (inst, pair->middle)
    if (facts.last_use[inst->id] > end) return false;
  return true;
}

void ir_reroll_loops(IrFunction *function) {
  if (function->loops.count < 2) return;
  Facts facts = gather_facts(function);
  Algebra algebra = {.arena = &function->module->scratch};
  bool changed = false;
  for (uint32_t i = 0; i + 1 < function->loops.count; i++) {
    Pair pair = {.algebra = &algebra};
    Test test;
    if (!read_pair(&pair, function->loops.at[i], function->loops.at[i + 1]) || !facts.differs[pair.trips->id] ||
        !is_self_contained(&pair, facts) || !prove(&pair, &test))
      continue;
    merge(function, &pair, test);
    changed = true;
    i++;
  }
  if (!changed) return;
  ir_simplify(function);
  ir_normalise_loops(function);
}
