// Makes one access of those that a thread makes to neighbouring fields or elements. Where the lanes are far
// apart, that turns several strided accesses or gathers into wide moves and a transposition.
#include "ir/edit.h"
#include "ir/passes.h"
#include "jit/plan/plan.h"

enum { LOOKAHEAD = 200, MAX_MEMBERS = 16 };

typedef struct Cluster {
  IrInst *members[MAX_MEMBERS];
  unsigned count;
  int64_t size, start, end, max_bytes;
} Cluster;

static int64_t end_of(const IrInst *access) {
  return access->offset + (int64_t)ir_bytes(ir_access_type(access)) * access->elements;
}

// How many bytes a thread can cover before it reaches its neighbour's, or 0 if combining gains nothing.
static int64_t room_for(const FunctionPlan *function, const IrInst *access) {
  bool in_plain_memory =
      access->space == IR_SPACE_GLOBAL || access->space == IR_SPACE_SHARED || access->space == IR_SPACE_CONSTANT;
  if ((access->op != IR_LOAD && access->op != IR_STORE) || access->order != IR_PLAIN || !in_plain_memory) return 0;
  const Shape *shape = shape_in(function, function->region_of[access->block->id], access->args[0]);
  int64_t most = (int64_t)IR_MAX_ELEMENTS * ir_bytes(ir_access_type(access));
  if (shape_steady_run(shape)) return 0;
  if (shape->kind != SHAPE_RUNS)
    return shape->kind == SHAPE_INDEXED && may_be_contiguous(function, access) && shape->scale < (uint64_t)most
               ? (int64_t)shape->scale
               : most;
  for (unsigned lane = 1; lane < shape->run; lane++) {
    int64_t step = shape_step(shape, lane - 1, lane);
    if (step && step > -most && step < most) most = step < 0 ? -step : step;
  }
  return most;
}

static bool shares_base(const IrInst *a, const IrInst *b) {
  return ir_has(b, IR_ACCESSES) && a->space == b->space && a->args[0] == b->args[0];
}

static bool overlaps(const Cluster *cluster, const IrInst *access) {
  for (unsigned i = 0; i < cluster->count; i++)
    if (access->offset < end_of(cluster->members[i]) && cluster->members[i]->offset < end_of(access)) return true;
  return false;
}

static bool try_to_add(Cluster *cluster, IrInst *access) {
  const IrInst *first = cluster->members[0];
  if (access->op != first->op || !shares_base(first, access) || access->order != IR_PLAIN ||
      cluster->count == MAX_MEMBERS)
    return false;
  int64_t start = access->offset < cluster->start ? access->offset : cluster->start;
  int64_t end = end_of(access) > cluster->end ? end_of(access) : cluster->end;
  if (ir_bytes(ir_access_type(access)) != cluster->size || (access->offset - start) % cluster->size ||
      (cluster->start - start) % cluster->size || end - start > cluster->max_bytes || overlaps(cluster, access))
    return false;
  cluster->members[cluster->count++] = access;
  cluster->start = start;
  cluster->end = end;
  return true;
}

// Whether a cluster's accesses cannot move past `other`. Loads move up to the first, and stores down to the last.
static bool ends_cluster(const Cluster *cluster, const IrInst *other) {
  const IrInst *first = cluster->members[0];
  if (!ir_has(other, IR_ACCESSES)) return ir_has_effect(other);
  if (other->order != IR_PLAIN) return true;
  if ((first->op == IR_LOAD && other->op == IR_LOAD) ||
      (other->space != first->space && other->space != IR_SPACE_GENERIC))
    return false;
  return first->op == IR_LOAD || !shares_base(first, other) || overlaps(cluster, other);
}

static Cluster find_cluster(IrInst *first, int64_t max_bytes) {
  Cluster cluster = {{first}, 1, ir_bytes(ir_access_type(first)), first->offset, end_of(first), max_bytes},
          solid = cluster;
  int64_t covered = cluster.end - cluster.start;
  IrInst *next = first->next;
  for (unsigned distance = 0; next && distance < LOOKAHEAD; distance++, next = next->next) {
    if (!try_to_add(&cluster, next)) {
      if (ends_cluster(&cluster, next)) break;
      continue;
    }
    covered += end_of(next) - next->offset;
    if (covered == cluster.end - cluster.start) solid = cluster;
  }
  return first->op == IR_LOAD ? cluster : solid;
}

static void combine_loads(IrFunction *function, const Cluster *cluster) {
  IrInst *first = cluster->members[0], *values[IR_MAX_ELEMENTS];
  IrBuilder builder = ir_builder_before(function, first);
  ir_load(&builder, first->space, first->args[0], cluster->start, first->type,
          (unsigned)((cluster->end - cluster->start) / cluster->size), values);
  for (unsigned i = 0; i < cluster->count; i++) {
    IrInst *member = cluster->members[i], **own = &values[(member->offset - cluster->start) / cluster->size];
    builder.before = member;
    while (member->next->op == IR_RESULT)
      ir_replace(member->next, ir_convert(&builder, IR_BITCAST, member->type, own[member->next->index]));
    ir_replace(member, ir_convert(&builder, IR_BITCAST, member->type, own[0]));
  }
}

static void combine_stores(IrFunction *function, const Cluster *cluster) {
  IrInst *last = cluster->members[cluster->count - 1], *values[IR_MAX_ELEMENTS];
  IrBuilder builder = ir_builder_before(function, last);
  for (unsigned i = 0; i < cluster->count; i++) {
    const IrInst *member = cluster->members[i];
    for (unsigned k = 0; k < member->elements; k++)
      values[(member->offset - cluster->start) / cluster->size + k] =
          ir_convert(&builder, IR_BITCAST, ir_access_type(last), member->args[1 + k]);
  }
  ir_store(&builder, last->space, last->args[0], cluster->start,
           (unsigned)((cluster->end - cluster->start) / cluster->size), values);
  for (unsigned i = 0; i < cluster->count; i++) ir_remove(cluster->members[i]);
}

bool combine_accesses(FunctionPlan *plan) {
  IrFunction *function = plan->function;
  uint32_t original_count = function->inst_count;
  IrInsts accesses = {0};
  VEC(int64_t) rooms = {0};
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      int64_t room = room_for(plan, inst);
      if (!room) continue;
      VEC_PUSH(plan->plan->arena, &accesses, inst);
      VEC_PUSH(plan->plan->arena, &rooms, room);
    }
  VEC_EACH (access, &accesses) {
    Cluster cluster = access->block ? find_cluster(access, rooms.at[access_index]) : (Cluster){0};
    if (cluster.count < 2) continue;
    if (access->op == IR_LOAD) combine_loads(function, &cluster);
    else combine_stores(function, &cluster);
  }
  if (function->inst_count == original_count) return false;
  ir_apply_replacements(function);
  ir_remove_dead_code(function);
  return true;
}
