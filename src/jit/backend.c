#include "jit/backend.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

// The code is vectorised already, so LLVM is left to clean up, hoist and pick instructions.
static const char passes[] =
    "elim-avail-extern,function(mem2reg,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "sink,loop-mssa(licm<no-allowspeculation>),early-cse<memssa>,loop(indvars,loop-deletion),"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg,sink)";
static const char fewest_passes[] = "elim-avail-extern,function(mem2reg,dce)";

static bool keep(const char *bytes, size_t size, Bytes *output, Error *error) {
  *output = (Bytes){malloc(size + 1), size};
  if (!output->at) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  memcpy(output->at, bytes, size);
  output->at[size] = '\0';
  return true;
}

static bool optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline, Error *error) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef failure = LLVMRunPasses(module, pipeline, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!failure) return true;
  char *text = LLVMGetErrorMessage(failure);
  error_set(error, ERROR_INTERNAL, "LLVM cannot optimise the kernel: %s", text);
  LLVMDisposeErrorMessage(text);
  return false;
}

static bool generate(LLVMModuleRef module, LLVMTargetMachineRef machine, JitOutput kind, Bytes *output, Error *error) {
  char *text = NULL;
  LLVMMemoryBufferRef buffer = NULL;
  bool made;
  if (kind == JIT_LLVM) {
    text = LLVMPrintModuleToString(module);
    made = keep(text, strlen(text), output, error);
  } else if (LLVMTargetMachineEmitToMemoryBuffer(
                 machine, module, kind == JIT_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile, &text, &buffer)) {
    made = error_set(error, ERROR_INTERNAL, "LLVM cannot compile the kernel: %s", text);
  } else {
    made = keep(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer), output, error);
  }
  if (buffer) LLVMDisposeMemoryBuffer(buffer);
  LLVMDisposeMessage(text);
  return made;
}

bool backend_run(LLVMModuleRef module, Target target, JitOutput kind, Bytes *output, Error *error) {
  const char *pipeline = target.effort == EFFORT_FULL ? passes : fewest_passes;
  return (target.effort == EFFORT_NONE || optimise(module, target.machine, pipeline, error)) &&
         generate(module, target.machine, kind, output, error);
}
