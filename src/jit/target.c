#include "jit/target.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <string.h>

#include "base/simd.h"

static const struct {
  const char *name, *processor, *features;
  SimdLevel level;
} targets[] = {
    // Without fast-gather, LLVM turns a masked gather into a branch for each lane.
    [JIT_CPU_AVX512] = {"AVX-512", "x86-64-v4", "+fast-gather,-prefer-256-bit", SIMD_AVX512},
    [JIT_CPU_AVX2] = {"AVX2", "x86-64-v3", "+fast-gather", SIMD_AVX2},
    [JIT_CPU_BASELINE] = {"x86-64", "x86-64", "", SIMD_BASELINE},
};

JitCpu target_resolve(JitCpu cpu, bool must_run) {
  SimdLevel host = simd_level();
  if (cpu == JIT_CPU_HOST)
    return host == SIMD_AVX512 ? JIT_CPU_AVX512 : host == SIMD_AVX2 ? JIT_CPU_AVX2 : JIT_CPU_BASELINE;
  if (must_run && targets[cpu].level > host)
    fail(ERROR_UNSUPPORTED, "this processor does not have %s; leave out --cpu and HEDDLE_CPU", targets[cpu].name);
  return cpu;
}

static void initialise(void) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

LLVMTargetMachineRef target_machine(JitCpu cpu, bool optimise) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), "x86_64-unknown-linux-gnu", targets[cpu].processor,
                                 targets[cpu].features, optimise ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelLess,
                                 LLVMRelocPIC, LLVMCodeModelSmall);
}

static void set_attribute(LLVMValueRef function, const char *name, const char *value) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

void target_prepare(LLVMValueRef function, JitCpu cpu) {
  if (cpu != JIT_CPU_AVX512) return;
  set_attribute(function, "prefer-vector-width", "512");
  set_attribute(function, "min-legal-vector-width", "512");
}
