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

Target target_create(const Processor *processor, Effort effort) {
  static const LLVMCodeGenOptLevel levels[] = {LLVMCodeGenLevelNone, LLVMCodeGenLevelLess, LLVMCodeGenLevelDefault};
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  return (Target){processor, effort,
                  LLVMCreateTargetMachine(host, LLVM_HOST_TRIPLE, processor->model, processor->features, levels[effort],
                                          LLVMRelocPIC, LLVMCodeModelSmall)};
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

void target_prepare_function(LLVMValueRef function, Target target) {
  // Unoptimised, a frame may be far larger than the guard below a stack.
  if (target.effort == EFFORT_NONE) set_attribute(function, "probe-stack", "inline-asm");
  const char *bits = target.processor->vector_bits;
  if (!bits) return;
  set_attribute(function, "prefer-vector-width", bits);
  set_attribute(function, "min-legal-vector-width", bits);
}
