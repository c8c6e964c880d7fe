#include "jit/target.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <string.h>

static LLVMTargetRef host;

// An LLVM always has the target of the machine that it runs on.
static void initialise(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMGetTargetFromTriple(LLVM_HOST_TRIPLE, &host, NULL);
}

LLVMTargetMachineRef target_machine(const JitRequest *request, const Processor *processor) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  LLVMCodeGenOptLevel level = request->output == JIT_STEPPED              ? LLVMCodeGenLevelNone
                              : ir_enabled(request->options, IR_OPT_LLVM) ? LLVMCodeGenLevelDefault
                                                                          : LLVMCodeGenLevelLess;
  return LLVMCreateTargetMachine(host, LLVM_HOST_TRIPLE, processor->model, processor->features, level, LLVMRelocPIC,
                                 LLVMCodeModelSmall);
}

void target_prepare_module(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(module, layout);
  LLVMDisposeTargetData(layout);
  LLVMSetTarget(module, LLVM_HOST_TRIPLE);
}

static void set_attribute(LLVMValueRef function, const char *name, const char *value) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

void target_prepare_function(LLVMValueRef function, const Processor *processor) {
  if (!processor->vector_bits) return;
  set_attribute(function, "prefer-vector-width", processor->vector_bits);
  set_attribute(function, "min-legal-vector-width", processor->vector_bits);
}
