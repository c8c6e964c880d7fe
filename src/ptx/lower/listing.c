// Lists a kernel's instructions as they are lowered, and adds the probes that name them.
#include <ctype.h>

#include "ptx/lower/lowering.h"
#include "ptx/maths/maths.h"

// Where a branch may lead.
typedef struct Target {
  uint32_t stretch; // It may be one that never comes, if the label ends its function.
} Target;

typedef struct Branch {
  uint32_t stretch;
  const Target *target;
} Branch;

typedef struct Lister {
  Listing *listing;
  Map names; // To the numbers of variables and special registers.
  uint32_t function_count;

  // The current function
  uint32_t first; // Of its instructions.
  Map targets;
  Map registers; // From an IR variable to its number in the listing, plus one.
  VEC(Branch) branches;
  bool is_open;       // The next instruction may join the last stretch,
  bool falls_through; // or else may follow it.

  // Where the current instruction's operations start: after this one, and in the blocks added since.
  const IrInst *before;
  const IrBlock *block;
  uint32_t block_count;
} Lister;

static Listed *current(const Lowering *l) { return &VEC_LAST(&l->lister->listing->instructions); }

static void probe(Lowering *l, IrProbe mode, uint32_t index, IrInst *operand) {
  ir_with_mode(ir_emit(l->builder, IR_PROBE, IR_VOID, operand != NULL, &operand), mode)->index = index;
}

static Target *target_of(Lowering *l, const PtxSymbol *label) {
  uintptr_t key = (uintptr_t)label;
  void **target = map_slot(&l->scratch, &l->lister->targets, &key, sizeof key);
  if (!*target) *target = NEW(&l->scratch, Target);
  return *target;
}

// Calls `visit` for each label that the statement may branch to.
static void each_target(Lowering *l, const PtxStatement *statement, void (*visit)(Lowering *, const Target *)) {
  if (statement->label || strncmp(statement->opcode.at, "br", 2) != 0 || !statement->operand_count) return;
  const PtxOperand *names = &statement->operands[statement->operand_count - 1];
  uint32_t count = 1, index;
  const PtxSymbol *list = ptx_look_up(statement->scope, names->text, &index);
  if (list && list->kind == SYMBOL_TARGETS) names = list->targets->elements, count = list->targets->count;
  if (!visit && count > 1) ptx_expand(l, count);
  for (uint32_t i = 0; i < count; i++) {
    const PtxSymbol *label = ptx_look_up(statement->scope, names[i].text, &index);
    const Target *target = label && label->kind == SYMBOL_LABEL ? target_of(l, label) : NULL;
    if (target && visit) visit(l, target);
  }
}

void ptx_begin_listing(Lowering *l) {
  if (!l->for_measuring) return;
  if (!l->lister) {
    l->lister = NEW(&l->scratch, Lister);
    l->ir->listing = l->lister->listing = NEW(&l->ir->arena, Listing);
  }
  Lister *lister = l->lister;
  *lister = (Lister){.listing = lister->listing,
                     .names = lister->names,
                     .function_count = lister->function_count + 1,
                     .first = lister->listing->instructions.count};
  for (uint32_t i = 0; i < l->function->statement_count; i++) each_target(l, &l->function->statements[i], NULL);
}

// Most labels are there for the debugging information, and start nothing.
void ptx_list_label(Lowering *l, const PtxSymbol *label) {
  uintptr_t key = (uintptr_t)label;
  Target *target = l->lister ? map_get(&l->lister->targets, &key, sizeof key) : NULL;
  if (!target) return;
  target->stretch = l->lister->listing->stretches.count;
  l->lister->is_open = false;
}

void ptx_list_register(Lowering *l, uint32_t variable) {
  if (!l->lister) return;
  Listing *listing = l->lister->listing;
  VEC_PUSH(&l->ir->arena, &listing->register_bits, (uint8_t)ir_bits(l->builder->function->variables.at[variable]));
  *map_slot(&l->scratch, &l->lister->registers, &variable, sizeof variable) =
      (void *)(uintptr_t)listing->register_bits.count;
}

// NO_REGISTER for a variable that lowering made up.
static uint32_t register_of(const Lowering *l, uint64_t variable) {
  return (uint32_t)(uintptr_t)map_get(&l->lister->registers, &(uint32_t){(uint32_t)variable}, sizeof(uint32_t)) - 1;
}

static void start_stretch(Lowering *l) {
  Lister *lister = l->lister;
  Listing *listing = lister->listing;
  uint32_t stretch = listing->stretches.count;
  if (lister->falls_through) VEC_PUSH(&l->ir->arena, &VEC_LAST(&listing->stretches).successors, stretch);
  VEC_PUSH(&l->ir->arena, &listing->stretches,
           (Stretch){.first = listing->instructions.count, .function = lister->function_count - 1});
  probe(l, IR_PROBE_STRETCH, stretch, NULL);
  lister->is_open = true;
}

void ptx_list_instruction(Lowering *l) {
  Lister *lister = l->lister;
  if (!lister) return;
  if (!lister->is_open) start_stretch(l);
  Listing *listing = lister->listing;
  Text written = l->statement->opcode;
  char *opcode = NEW_ARRAY(&l->ir->arena, char, written.size + 1), *end = opcode;
  for (uint32_t i = 0; i < written.size; i++)
    if (!isspace((unsigned char)written.at[i])) *end++ = written.at[i];
  VEC_LAST(&listing->stretches).count++;
  VEC_PUSH(&l->ir->arena, &listing->instructions,
           (Listed){.opcode = opcode,
                    .place = l->builder->place,
                    .stretch = listing->stretches.count - 1,
                    .guard = NO_REGISTER,
                    .first_access = listing->accesses.count});
  ptx_classify(current(l));
  lister->block = l->builder->block;
  lister->before = lister->block->last;
  lister->block_count = l->builder->function->blocks.count;
}

void ptx_list_choice(Lowering *l, IrInst *condition) {
  if (l->lister) probe(l, IR_PROBE_GUARD, l->lister->listing->instructions.count - 1, condition);
}

void ptx_list_guard(Lowering *l, IrInst *predicate) {
  if (!l->lister) return;
  if (predicate->op == IR_GET) current(l)->guard = register_of(l, predicate->index);
  ptx_list_choice(l, l->statement->guard->negated ? ir_not(l->builder, predicate) : predicate);
  l->lister->before = l->builder->block->last;
}

void ptx_list_provided(Lowering *l, const char *name) {
  if (!l->lister) return;
  current(l)->provided = arena_copy(&l->ir->arena, name, strlen(name));
  if (ptx_maths_named(name, &(uint64_t){0})) current(l)->kind = CLASS_SPECIAL;
}

void ptx_list_products(Lowering *l, uint32_t count) {
  if (!l->lister) return;
  current(l)->flops = 2 * count / WARP_SIZE;
  current(l)->flop_class = CLASS_TENSOR;
}

void ptx_list_access_in(Lowering *l, ListedSpace space, IrInst *address, ListedUse use, uint32_t bytes) {
  if (!l->lister) return;
  Listing *listing = l->lister->listing;
  bool bypasses_l1 =
      use == USE_ATOMIC ||
      (listed_has(current(l), ".volatile .mmio .relaxed .acquire .release .cg .cv") && !listed_has(current(l), ".cta"));
  if (address) probe(l, IR_PROBE_ACCESS, listing->accesses.count, address);
  VEC_PUSH(&l->ir->arena, &listing->accesses,
           (ListedAccess){listing->instructions.count - 1, space, use, bytes, address != NULL, bypasses_l1});
  current(l)->access_count++;
}

void ptx_list_access(Lowering *l, PtxAddress address, ListedUse use, uint32_t bytes) {
  static const ListedSpace spaces[] = {[IR_SPACE_GENERIC] = SPACE_GENERIC,
                                       [IR_SPACE_GLOBAL] = SPACE_GLOBAL,
                                       [IR_SPACE_CONSTANT] = SPACE_CONSTANT,
                                       [IR_SPACE_SHARED] = SPACE_SHARED,
                                       [IR_SPACE_LOCAL] = SPACE_LOCAL,
                                       [IR_SPACE_PARAM] = SPACE_KERNEL_PARAMETER,
                                       [IR_SPACE_CALL_PARAM] = SPACE_CALL_PARAMETER};
  if (!l->lister) return;
  IrInst *generic = NULL;
  if (address.space < IR_SPACE_PARAM) // The sum wraps in the address's own width.
    generic = ptx_generic_address(l, (PtxAddress){address.space, ptx_address_value(l, address), 0}).base;
  ptx_list_access_in(l, spaces[address.space], generic, use, bytes);
}

static uint32_t number_named(Lowering *l, uintptr_t symbol, Text name, uint32_t component) {
  const char *key = arena_format(&l->scratch, "%zx %.*s %u", (size_t)symbol, TEXT_ARGUMENTS(name), component);
  void **number = map_slot(&l->scratch, &l->lister->names, key, strlen(key));
  if (!*number) *number = (void *)(uintptr_t)l->lister->names.count;
  return (uint32_t)(uintptr_t)*number;
}

static void list_source(Lowering *l, const PtxOperand *operand) {
  Arena *arena = &l->ir->arena;
  ListedSource source = {.kind = SOURCE_NUMBER, .offset = (int64_t)operand->constant.bits};
  if (operand->kind != OPERAND_NAME) {
    if (operand->kind == OPERAND_CONSTANT) VEC_PUSH(arena, &current(l)->sources, source);
    else
      for (uint32_t i = 0; i < operand->count; i++) list_source(l, &operand->elements[i]);
    return;
  }
  uint32_t index;
  const PtxSymbol *symbol = ptx_look_up(l->statement->scope, operand->text, &index);
  if (symbol && symbol->kind == SYMBOL_REGISTER) {
    source.kind = SOURCE_REGISTER;
    for (uint32_t element = 0; element < ptx_register_elements(symbol); element++) {
      if (operand->component && operand->component != element + 1) continue;
      source.number = register_of(l, ptx_register(l, symbol, index, element));
      VEC_PUSH(arena, &current(l)->sources, source);
    }
    return;
  }
  source.kind = symbol ? SOURCE_VARIABLE : SOURCE_SPECIAL;
  source.number = number_named(l, (uintptr_t)symbol, operand->text, operand->component);
  if (!symbol) source.name = arena_copy(arena, operand->text.at, operand->text.size);
  else if (symbol->kind == SYMBOL_VARIABLE) source.object = ptx_existing_object(l, symbol);
  if (symbol && operand->indexed)
    source.offset = (int64_t)(operand->constant.bits * (ptx_types[symbol->type].bits / 8 * symbol->elements));
  VEC_PUSH(arena, &current(l)->sources, source);
}

static void list_operation(Lowering *l, const IrInst *inst) {
  Listed *listed = current(l);
  bool waits = inst->op == IR_BARRIER || inst->op == IR_SLEEP ||
               (ir_has(inst, IR_COLLECTIVE) && !listed_is(listed, "mma wmma ldmatrix stmatrix movmatrix"));
  if (waits || inst->op == IR_CLOCK) l->lister->is_open = false;
  uint32_t number = inst->op == IR_GET || inst->op == IR_SET ? register_of(l, inst->index) : NO_REGISTER;
  if (number == NO_REGISTER) return;
  __typeof__(listed->reads) *registers = inst->op == IR_GET ? &listed->reads : &listed->writes;
  VEC_EACH (known, registers)
    if (known == number) return;
  VEC_PUSH(&l->ir->arena, registers, number);
}

static void list_branch(Lowering *l, const Target *target) {
  VEC_PUSH(&l->scratch, &l->lister->branches, (Branch){current(l)->stretch, target});
}

void ptx_list_effects(Lowering *l) {
  Lister *lister = l->lister;
  if (!lister) return;
  const IrBlocks *blocks = &l->builder->function->blocks;
  for (const IrInst *inst = lister->before ? lister->before->next : lister->block->first; inst; inst = inst->next)
    list_operation(l, inst);
  for (uint32_t id = lister->block_count; id < blocks->count; id++)
    IR_EACH_INST (inst, blocks->at[id]) list_operation(l, inst);
  const PtxStatement *statement = l->statement;
  for (uint32_t i = current(l)->writes.count > 0; i < statement->operand_count; i++)
    list_source(l, &statement->operands[i]);
  each_target(l, statement, list_branch);
  lister->falls_through = l->builder->block || statement->guard;
  if (current(l)->kind == CLASS_CONTROL) lister->is_open = false;
}

// Compilers give line 0 to what they moved or merged. It mostly prepares for what follows it in its stretch.
static void borrow_lines(Listed *first, Listed *end) {
  const Listed *donor = NULL;
  for (Listed *listed = end; listed-- > first;)
    if (listed->place->line) donor = listed;
    else if (donor && donor->stretch == listed->stretch) listed->place = donor->place;
  for (Listed *listed = first; listed < end; listed++)
    if (listed->place->line) donor = listed;
    else if (donor) listed->place = donor->place;
}

void ptx_end_listing(Lowering *l) {
  if (!l->lister) return;
  Listing *listing = l->lister->listing;
  if (listing->instructions.count)
    borrow_lines(listing->instructions.at + l->lister->first, &VEC_LAST(&listing->instructions) + 1);
  VEC_EACH (branch, &l->lister->branches)
    if (branch.target->stretch < listing->stretches.count)
      VEC_PUSH(&l->ir->arena, &listing->stretches.at[branch.stretch].successors, branch.target->stretch);
}
