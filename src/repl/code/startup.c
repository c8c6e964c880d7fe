// Which of a module's initialisers are to run. The listing has put a call of `heddle_repl_progress` before each item's.
#include <limits.h>
#include <string.h>

#include "repl/code/build.h"

#define PROGRESS "heddle_repl_progress"

static Fate *fate_of(const Build *build, unsigned number) {
  const History *items = &build->draft->items;
  uint32_t index = history_index(items, number);
  return index < items->count ? items->at[index]->fate : NULL;
}

static bool reports_progress(LLVMValueRef function, unsigned *item) {
  for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); at; at = LLVMGetNextInstruction(at))
    if (LLVMIsACallInst(at) && !strcmp(value_name(LLVMGetCalledValue(at)), PROGRESS)) {
      *item = LLVMConstIntGetZExtValue(LLVMGetOperand(at, 0));
      return true;
    }
  return false;
}

// `caller` calls the ordered initialisers one by one.
static void add_ordered(Build *build, Initialisers *due, LLVMValueRef caller) {
  unsigned item = 0;
  for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(caller)); at; at = LLVMGetNextInstruction(at)) {
    if (!LLVMIsACallInst(at)) continue;
    LLVMValueRef function = LLVMGetCalledValue(at);
    bool starts_item = reports_progress(function, &item);
    Fate *fate = fate_of(build, item);
    if (!fate || fate->has_run) continue;
    fate->runs_code |= !starts_item;
    VEC_PUSH(&build->draft->job.arena, due, (Initialiser){function, NULL, item});
  }
}

static LLVMValueRef first_variable(LLVMValueRef function) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
      for (int i = 0; i < LLVMGetNumOperands(at); i++) {
        LLVMValueRef operand = LLVMGetOperand(at, i);
        if (LLVMIsAGlobalVariable(operand) && !LLVMIsDeclaration(operand) && !LLVMIsGlobalConstant(operand))
          return operand;
      }
  return NULL;
}

// An inline variable of the input is initialised with its item, and any other before all items.
static void add_unordered(Build *build, Initialisers *due, LLVMValueRef function, LLVMValueRef variable) {
  unsigned item = module_item_of(&build->modules[SIDE_HOST], variable);
  uint32_t place = 0;
  while (place < due->count && due->at[place].item != item) place++;
  Initialiser added = {function, variable, 0};
  if (place < due->count && item) {
    added = (Initialiser){function, NULL, item};
    fate_of(build, item)->runs_code = true;
    while (place < due->count && due->at[place].item == item) place++;
  } else {
    for (place = 0; place < due->count && due->at[place].variable;) place++;
  }
  VEC_PUSH(&build->draft->job.arena, due, added);
  memmove(due->at + place + 1, due->at + place, (due->count - 1 - place) * sizeof added);
  due->at[place] = added;
}

// Leaves out the items that would only report their progress.
static void drop_idle(const Build *build, Initialisers *due) {
  uint32_t kept = 0;
  VEC_EACH (initialiser, due)
    if (!initialiser.item || fate_of(build, initialiser.item)->runs_code) due->at[kept++] = initialiser;
  due->count = kept;
}

Initialisers startup_take(Build *build) {
  enum { FUNCTION = 1, VARIABLE, WIDTH };
  Module *module = &build->modules[SIDE_HOST];
  Values constructors = module_take_list(module, "llvm.global_ctors", WIDTH);
  module_take_list(module, "llvm.global_dtors", 0);
  Initialisers due = {0};
  VEC_EACH (item, &build->draft->items) item->fate->runs_code |= item->kind == ITEM_STATEMENT;
  for (uint32_t i = 0; i < constructors.count; i += WIDTH)
    if (has_prefix(value_name(constructors.at[i + FUNCTION]), "_GLOBAL__sub_I_"))
      add_ordered(build, &due, constructors.at[i + FUNCTION]);
  for (uint32_t i = 0; i < constructors.count; i += WIDTH) {
    LLVMValueRef function = constructors.at[i + FUNCTION], variable = constructors.at[i + VARIABLE];
    const char *name = value_name(function);
    if (has_prefix(name, "_GLOBAL__sub_I_") || has_prefix(name, "__cuda_") || strstr(name, "__heddle_")) continue;
    if (has_prefix(name, "__cxx_global_var_init") || has_prefix(name, "_GLOBAL__I_")) {
      if (!LLVMIsAGlobalVariable(variable)) variable = first_variable(function);
      if (variable) add_unordered(build, &due, function, variable);
    } else {
      // A function with the constructor attribute. It runs when it is first loaded.
      Symbol *symbol = symbols_function(build->symbols, name);
      if (!symbol->is_loaded && !symbol->is_stale) VEC_PUSH(module->arena, &due, (Initialiser){function, NULL, 0});
    }
  }
  drop_idle(build, &due);
  return due;
}

static void call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef argument) {
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, &argument, argument != NULL, "");
}

void startup_install(Build *build) {
  Module *module = &build->modules[SIDE_HOST];
  LLVMTypeRef pointer = LLVMPointerTypeInContext(module->context, 0);
  LLVMValueRef start = LLVMAddFunction(module->ir, INPUT_START,
                                       LLVMFunctionType(LLVMVoidTypeInContext(module->context), NULL, 0, false));
  value_make_local(start);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(module->context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(module->context, start, ""));
  VEC_EACH (initialiser, &build->initialisers) call(builder, initialiser, NULL);
  LLVMValueRef progress = LLVMGetNamedFunction(module->ir, PROGRESS);
  if (progress) call(builder, progress, LLVMConstInt(LLVMInt32TypeInContext(module->context), UINT_MAX, false));
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
  // Nothing may be inlined into it, since it has no lines.
  unsigned plain = LLVMGetEnumAttributeKindForName("noinline", strlen("noinline"));
  VEC_EACH (initialiser, &build->initialisers)
    LLVMAddAttributeAtIndex(initialiser, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(module->context, plain, 0));

  // The runner calls the registration itself, and skips it here.
  Values entries = {0};
  if (build->registered.count)
    VEC_PUSH(module->arena, &entries, LLVMGetNamedFunction(module->ir, "__cuda_module_ctor"));
  VEC_PUSH(module->arena, &entries, start);
  LLVMValueRef array = LLVMAddGlobal(module->ir, LLVMArrayType2(pointer, entries.count), "__heddle_initialisers");
  LLVMSetInitializer(array, LLVMConstArray2(pointer, entries.at, entries.count));
  LLVMSetSection(array, ".init_array");
  LLVMSetAlignment(array, sizeof(void *));
  LLVMSetVisibility(array, LLVMHiddenVisibility);
}
