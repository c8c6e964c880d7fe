// The object's one symbol, and what every function knows of its block.
#include <stddef.h>
#include <string.h>

#include "jit/emit/emit.h"
#include "native/compiled.h"

static void set_metadata(Code *code, Ref instruction, const char *kind, LLVMMetadataRef node) {
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(code->context, kind, (unsigned)strlen(kind)),
                  LLVMMetadataAsValue(code->context, node));
}

static LLVMMetadataRef text(Code *code, const char *string) {
  return LLVMMDStringInContext2(code->context, string, strlen(string));
}

// Each kind of memory is a type of its own to LLVM's type-based alias analysis.
Ref in_memory(Emitter *e, Ref access, Memory memory) {
  static const char *const names[MEMORY_COUNT] = {NULL, "global", "shared", "local", "frame", "constant", "position"};
  Code *code = e->code;
  if (memory == MEMORY_ANY) return access;
  LLVMMetadataRef zero = LLVMValueAsMetadata(int64(code, 0));
  LLVMMetadataRef root = LLVMMDNodeInContext2(code->context, (LLVMMetadataRef[]){text(code, "memory")}, 1);
  LLVMMetadataRef type =
      LLVMMDNodeInContext2(code->context, (LLVMMetadataRef[]){text(code, names[memory]), root, zero}, 3);
  set_metadata(code, access, "tbaa", LLVMMDNodeInContext2(code->context, (LLVMMetadataRef[]){type, type, zero}, 3));
  return access;
}

Ref read_field(Emitter *e, Type type, Ref pointer, size_t offset) {
  Code early = *e->code;
  early.builder = early.prologue;
  return in_memory(e, load(&early, type, advance_by(&early, pointer, (int64_t)offset)), MEMORY_CONSTANT);
}

void emit_context(Emitter *e, Ref block) {
  Type pointer = e->code->pointer;
  e->block = block;
  e->launch = read_field(e, pointer, block, offsetof(Block, launch));
  e->shared = read_field(e, pointer, block, offsetof(Block, shared));
  e->parameters = read_field(e, pointer, e->launch, offsetof(Launch, parameters));
  memset((void *)e->scratch, 0, sizeof e->scratch);
}

void emit_kernel(Code *code, Plan *plan, const JitRequest *request) {
  SlowPaths slow = {0};
  Emitter start = {.code = code,
                   .plan = plan,
                   .width = plan->width,
                   .slow_paths = request->count_slow_paths ? &slow : NULL,
                   .notes_places = request->notes_places};
  bool structured = plan->form == FORM_STRUCTURED;
  Ref none = LLVMConstNull(code->pointer), entry = structured ? emit_structured(start) : emit_resumable(start);
  Ref *paths = slow.described.at;
  Ref fields[] = {
      structured ? entry : none,
      structured ? none : entry,
      constant_text(code, plan_summary(plan)),
      paths ? constant_table(code, LLVMConstArray2(LLVMTypeOf(paths[0]), paths, slow.described.count)) : none,
      int32(code, structured ? 0 : plan->module->functions.count),
      int32(code, slow.described.count),
  };
  Ref kernel = constant_table(code, LLVMConstStructInContext(code->context, fields, COUNT_OF(fields), false));
  LLVMSetValueName2(kernel, COMPILED_KERNEL_SYMBOL, strlen(COMPILED_KERNEL_SYMBOL));
  LLVMSetLinkage(kernel, LLVMExternalLinkage);
}
