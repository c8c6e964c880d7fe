// The calling convention. Parameters and results travel as integer values, called chunks; each side keeps its own
// .param objects. A call through a pointer goes to a dispatcher, which calls the chosen function directly.
#include <stdlib.h>

#include "ptx/lower/lowering.h"

typedef struct Chunks {
  IrType type;
  uint32_t count;
} Chunks;

// What both sides of a call must agree on.
typedef struct Convention {
  const PtxSignature *signature;
  bool indirect; // A prototype need not repeat its targets' alignments, so only sizes may count.
} Convention;

static Convention convention_of(const PtxFunction *function) {
  return (Convention){&function->signature, function->address_taken};
}

static Chunks chunks_of(const Lowering *l, Convention convention, const PtxSymbol *formal) {
  if (formal->kind == SYMBOL_REGISTER)
    return (Chunks){ir_int_type(ptx_types[formal->type].bits), ptx_register_elements(formal)};
  if (formal->unsized) ptx_unsupported(l, formal->name);
  uint32_t words = (uint32_t)align_up(formal->size, 4) / 4;
  if (words % 2 == 0 && (convention.indirect || formal->alignment >= 8)) return (Chunks){IR_I64, words / 2};
  return (Chunks){IR_I32, words};
}

static uint32_t count_chunks(const Lowering *l, Convention convention, const PtxSymbols *formals) {
  uint64_t bytes = 0;
  uint32_t count = 0;
  VEC_EACH (formal, formals) {
    if ((bytes += formal->size) > LIMIT_PARAMETER_KILOBYTES << 10)
      ptx_malformed(l, formal->name, "this passes Heddle's limit of %d KB of parameters; pass a pointer to them",
                    LIMIT_PARAMETER_KILOBYTES);
    count += chunks_of(l, convention, formal).count;
  }
  return count;
}

static void expand(Lowering *l, Convention convention, const PtxSymbols *formals) {
  ptx_expand(l, max_u64(count_chunks(l, convention, formals), formals->count));
}

static void expand_call(Lowering *l, Convention convention) {
  expand(l, convention, &convention.signature->parameters);
  expand(l, convention, &convention.signature->results);
}

static IrTypes types_of(const Lowering *l, Arena *arena, Convention convention, const PtxSymbols *formals) {
  IrTypes types = {.capacity = count_chunks(l, convention, formals)};
  types.at = NEW_ARRAY(arena, IrType, types.capacity);
  VEC_EACH (formal, formals)
    for (Chunks chunks = chunks_of(l, convention, formal); chunks.count--;) types.at[types.count++] = chunks.type;
  return types;
}

static const char *shape_of(Lowering *l, Convention convention) {
  IrTypes parameters = types_of(l, &l->scratch, convention, &convention.signature->parameters);
  IrTypes results = types_of(l, &l->scratch, convention, &convention.signature->results);
  char *shape = NEW_ARRAY(&l->scratch, char, parameters.count + results.count + 2), *at = shape;
  VEC_EACH (type, &parameters) *at++ = (char)('0' + ir_bytes(type));
  *at++ = '>';
  VEC_EACH (type, &results) *at++ = (char)('0' + ir_bytes(type));
  return shape;
}

static IrFunction *add_function(Lowering *l, const char *name, Convention convention) {
  IrFunction *function = ir_add_function(l->ir, name);
  function->results = types_of(l, &l->ir->arena, convention, &convention.signature->results);
  return function;
}

IrFunction *ptx_callee(Lowering *l, const PtxFunction *function) {
  uintptr_t key = (uintptr_t)function;
  void **callee = map_slot(&l->scratch, &l->callees, &key, sizeof key);
  if (!*callee) {
    *callee = add_function(l, function->name, convention_of(function));
    VEC_PUSH(&l->scratch, &l->pending, function);
  }
  return *callee;
}

static IrInst **new_values(Lowering *l, uint32_t count) { return NEW_ARRAY(&l->scratch, IrInst *, count); }

static IrInst *aligned_object(Lowering *l, const PtxSymbol *variable, Chunks chunks) {
  IrObject *object = ptx_object(l, variable);
  object->alignment = (uint32_t)max_u64(object->alignment, ir_bytes(chunks.type));
  return ir_object(l->builder, object);
}

// These two copy between chunks and a register or a .param variable.
static void pack(Lowering *l, const PtxSymbol *from, Chunks chunks, IrInsts *values) {
  IrBuilder *builder = l->builder;
  IrInst *address = NULL, *value;
  if (from->kind == SYMBOL_VARIABLE)
    address = from->space == IR_SPACE_PARAM ? ir_int(builder, IR_I32, from->position) : aligned_object(l, from, chunks);
  for (uint32_t i = 0; i < chunks.count; i++) {
    if (address) ir_load(builder, from->space, address, i * ir_bytes(chunks.type), chunks.type, 1, &value);
    else value = ptx_as_bits(builder, ir_get(builder, ptx_register(l, from, 0, i)));
    VEC_PUSH(&l->scratch, values, value);
  }
}

static void unpack(Lowering *l, const PtxSymbol *to, Chunks chunks, IrInst *const *values) {
  IrBuilder *builder = l->builder;
  IrInst *address = to->kind == SYMBOL_REGISTER ? NULL : aligned_object(l, to, chunks);
  for (uint32_t i = 0; i < chunks.count; i++) {
    if (address) ir_store(builder, to->space, address, i * ir_bytes(chunks.type), 1, &values[i]);
    else ir_set(builder, ptx_register(l, to, 0, i), ptx_as_type(builder, ptx_types[to->type].ir, values[i]));
  }
}

static IrInst **add_arguments(Lowering *l, IrBuilder *builder, Convention convention) {
  IrTypes types = types_of(l, &l->scratch, convention, &convention.signature->parameters);
  IrInst **arguments = new_values(l, types.count);
  VEC_EACH (type, &types) arguments[type_index] = ir_argument(builder, type);
  return arguments;
}

void ptx_receive_arguments(Lowering *l) {
  Convention convention = convention_of(l->function);
  IrInst **next = add_arguments(l, l->builder, convention);
  VEC_EACH (formal, &convention.signature->parameters) {
    Chunks chunks = chunks_of(l, convention, formal);
    if (formal->kind == SYMBOL_OPAQUE) ptx_unsupported(l, formal->name);
    unpack(l, formal, chunks, next);
    next += chunks.count;
  }
}

void ptx_return(Lowering *l) {
  IrInsts values = {0};
  expand(l, convention_of(l->function), &l->function->signature.results);
  VEC_EACH (formal, &l->function->signature.results) {
    if (formal->kind == SYMBOL_OPAQUE) ptx_unsupported(l, formal->name);
    pack(l, formal, chunks_of(l, convention_of(l->function), formal), &values);
  }
  ir_emit(l->builder, l->function->kernel ? IR_EXIT : IR_RETURN, IR_VOID, values.count, values.at);
  l->builder->block = NULL;
}

static bool can_call(Lowering *l, const PtxFunction *function) {
  return function->defined ||
         (ptx_is_provided(function->name) && ptx_provides(l, function->name, shape_of(l, convention_of(function))));
}

static void call_directly(Lowering *l, IrBuilder *builder, const PtxFunction *function, IrInsts arguments,
                          IrInst **results) {
  if (function->defined) ir_call(builder, ptx_callee(l, function), arguments.count, arguments.at, results);
  else ptx_call_provided(l, builder, function->name, arguments, results);
}

static const PtxFunction *resolve(const PtxFunction *function) {
  return function->alias_of ? function->alias_of : function;
}

typedef VEC(const PtxFunction *) Candidates;

static int compare_pointers(const void *left, const void *right) {
  uint64_t a = (*(const PtxFunction *const *)left)->pointer, b = (*(const PtxFunction *const *)right)->pointer;
  return (a > b) - (a < b);
}

// What a pointer may lead to, in order. The kernel's own module's copy of a function comes before its family's.
static Candidates candidates_of(Lowering *l) {
  const PtxModule *home = l->kernel->definition->syntax->module;
  Candidates candidates = {0};
  Map own = {0};
  VEC_EACH (function, &home->functions) {
    if (!function->address_taken || resolve(function)->kernel || !can_call(l, resolve(function))) continue;
    VEC_PUSH(&l->scratch, &candidates, function);
    *map_slot(&l->scratch, &own, &function->pointer, sizeof function->pointer) = function;
  }
  if (!home->family) return candidates;
  VEC_EACH (function, &home->family->targets)
    if (!map_get(&own, &function->pointer, sizeof function->pointer) && can_call(l, resolve(function)))
      VEC_PUSH(&l->scratch, &candidates, function);
  if (candidates.count) qsort((void *)candidates.at, candidates.count, sizeof(PtxFunction *), compare_pointers);
  return candidates;
}

static Candidates candidates_shaped(Lowering *l, const char *shape) {
  Candidates all = l->targets.count ? (Candidates){0} : candidates_of(l);
  map_slot(&l->scratch, &l->targets, "", 0); // So that it is made only once, even if it is empty.
  VEC_EACH (candidate, &all) {
    expand_call(l, convention_of(resolve(candidate)));
    const char *own = shape_of(l, convention_of(resolve(candidate)));
    Candidates **alike = (Candidates **)map_slot(&l->scratch, &l->targets, own, strlen(own));
    if (!*alike) *alike = NEW(&l->scratch, Candidates);
    VEC_PUSH(&l->scratch, *alike, candidate);
  }
  const Candidates *found = map_get(&l->targets, shape, strlen(shape));
  return found ? *found : (Candidates){0};
}

// The dispatcher's last parameter is the pointer.
static IrFunction *dispatcher(Lowering *l, Convention convention) {
  const char *shape = shape_of(l, convention);
  void **known = map_slot(&l->scratch, &l->dispatchers, shape, strlen(shape));
  if (*known) return *known;
  IrFunction *function = add_function(l, arena_format(&l->scratch, "dispatch.%u", l->dispatchers.count), convention);
  *known = function;
  function->is_dispatcher = true;
  IrBuilder entry = {.function = function, .block = function->blocks.at[0]};
  IrInsts arguments = {.at = add_arguments(l, &entry, convention)};
  arguments.count = function->parameters.count;
  IrInst *pointer = ir_argument(&entry, IR_I64), **results = new_values(l, function->results.count);

  VEC(PtxCase) cases = {0};
  Candidates candidates = ptx_was_checked(l, shape, strlen(shape)) ? (Candidates){0} : candidates_shaped(l, shape);
  VEC_EACH (candidate, &candidates) {
    const PtxFunction *target = resolve(candidate);
    IrBuilder arm = {.function = function, .block = ir_add_block(function)};
    VEC_PUSH(&l->scratch, &cases, (PtxCase){candidate->pointer, arm.block});
    call_directly(l, &arm, target, arguments, results);
    ir_emit(&arm, IR_RETURN, IR_VOID, function->results.count, results);
  }
  ptx_switch(&entry, pointer, cases.at, cases.count, IR_TRAP_BAD_CALL);
  return function;
}

// A prototype, a list of targets or a table of them says what an indirect call passes.
static Convention indirect_convention(Lowering *l, const PtxOperand *operand) {
  const PtxSymbol *symbol = ptx_symbol(l, operand);
  if (symbol && symbol->kind == SYMBOL_TARGETS && symbol->targets->count)
    symbol = ptx_need_symbol(l, symbol->targets->elements, SYMBOL_FUNCTION, "a function");
  if (symbol && symbol->kind <= SYMBOL_FUNCTION && symbol->function)
    return (Convention){&symbol->function->signature, true};
  return (Convention){ptx_need_symbol(l, operand, SYMBOL_PROTOTYPE, "a prototype")->prototype, true};
}

static const PtxOperand *optional_list(Lowering *l) {
  static const PtxOperand empty;
  bool present = ptx_has_operand(l, l->operands_used) && l->statement->operands[l->operands_used].kind == OPERAND_LIST;
  return present ? ptx_operand(l, l->operands_used) : &empty;
}

// Returns the .param variable that an argument or a result names, or NULL if it is a register or a constant.
static const PtxSymbol *actual_variable(Lowering *l, const PtxOperand *actual, const PtxSymbol *formal, Chunks chunks) {
  const PtxSymbol *symbol = ptx_symbol(l, actual);
  bool in_memory = symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space >= IR_SPACE_PARAM;
  uint64_t bytes = (uint64_t)chunks.count * ir_bytes(chunks.type);
  bool fits = in_memory ? bytes <= align_up(symbol->size, 4) && chunks.type != IR_I1
                        : formal->kind == SYMBOL_REGISTER ||
                              (chunks.count == 1 && formal->size * 8 == ptx_types[formal->type].bits);
  if (!fits) ptx_malformed(l, actual->text, "this does not match the function's parameter");
  return in_memory ? symbol : NULL;
}

static PtxType element_type(const PtxSymbol *formal) { return formal->type == PTX_B128 ? PTX_B64 : formal->type; }

static IrInsts pass_arguments(Lowering *l, Convention convention, const PtxOperand *actuals) {
  IrInsts values = {0};
  VEC_EACH (formal, &convention.signature->parameters) {
    const PtxOperand *actual = &actuals->elements[formal_index];
    Chunks chunks = chunks_of(l, convention, formal);
    const PtxSymbol *variable = actual_variable(l, actual, formal, chunks);
    if (variable) {
      pack(l, variable, chunks, &values);
      continue;
    }
    IrInst *elements[IR_MAX_ELEMENTS];
    ptx_read_vector(l, actual, element_type(formal), chunks.count, elements);
    for (uint32_t i = 0; i < chunks.count; i++)
      VEC_PUSH(&l->scratch, &values, ir_resize(l->builder, chunks.type, ptx_as_bits(l->builder, elements[i]), false));
  }
  return values;
}

static void take_results(Lowering *l, Convention convention, const PtxOperand *actuals, IrInst **values) {
  VEC_EACH (formal, &convention.signature->results) {
    const PtxOperand *actual = &actuals->elements[formal_index];
    Chunks chunks = chunks_of(l, convention, formal);
    const PtxSymbol *variable = actual_variable(l, actual, formal, chunks);
    if (!variable) ptx_write_vector(l, actual, element_type(formal), chunks.count, values);
    else if (variable->space == IR_SPACE_CALL_PARAM) unpack(l, variable, chunks, values);
    else ptx_malformed(l, actual->text, "a kernel's parameter cannot be written");
    values += chunks.count;
  }
}

// call (results), function, (arguments);
// call (results), pointer, (arguments), prototype;
void ptx_call(Lowering *l) {
  const PtxOperand *outputs = optional_list(l), *target = ptx_operand(l, l->operands_used), *inputs = optional_list(l);
  const PtxFunction *function = NULL;
  if (!ptx_has_operand(l, l->operands_used)) {
    function =
        resolve(ptx_need_symbol(l, target, SYMBOL_FUNCTION, "a function, or a pointer and a prototype")->function);
    if (function->kernel) ptx_malformed(l, target->text, "a kernel cannot be called");
    if (!can_call(l, function)) ptx_missing(l, target->text, function->name);
  }
  Convention convention = function ? convention_of(function) : indirect_convention(l, ptx_operand(l, l->operands_used));
  const PtxSignature *signature = convention.signature;
  if (inputs->count != signature->parameters.count || outputs->count != signature->results.count)
    ptx_malformed(l, target->text, "the function has %u parameters and %u results", signature->parameters.count,
                  signature->results.count);

  expand_call(l, convention);
  IrInsts arguments = pass_arguments(l, convention, inputs);
  IrInst **results = new_values(l, count_chunks(l, convention, &signature->results));
  if (function) {
    if (!function->defined) ptx_list_provided(l, function->name);
    call_directly(l, l->builder, function, arguments, results);
  } else {
    VEC_PUSH(&l->scratch, &arguments, ptx_pointer(l, target));
    ir_call(l->builder, dispatcher(l, convention), arguments.count, arguments.at, results);
  }
  take_results(l, convention, outputs, results);
}
