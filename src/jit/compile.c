// One compilation, from the IR to an object or a listing. Each has its own LLVM context.
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#include "jit/emit/emit.h"
#include "jit/target.h"

// The code is vectorised already, so LLVM is left to clean up, hoist and pick instructions.
static const char passes[] = "function(mem2reg,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
                             "sink,loop-mssa(licm<no-allowspeculation>),early-cse<memssa>,loop(indvars,loop-deletion),"
                             "instcombine<no-verify-fixpoint>,adce,simplifycfg,sink)";
static const char fewest_passes[] = "function(mem2reg,dce)";

typedef struct Compilation {
  const JitRequest *request;
  Plan plan;
  Code code;
  LLVMTargetMachineRef machine;
  char *message; // From LLVM.
  char *output;
  size_t size;
} Compilation;

static void keep_output(Compilation *compilation, const char *bytes, size_t size) {
  compilation->output = malloc(size + 1);
  if (!compilation->output) return;
  memcpy(compilation->output, bytes, size);
  compilation->output[size] = '\0';
  compilation->size = size;
}

static void describe(Compilation *compilation) {
  FILE *out = open_memstream(&compilation->output, &compilation->size);
  if (!out) return;
  plan_print(out, &compilation->plan);
  fclose(out);
}

static void open_module(Compilation *compilation) {
  LLVMContextRef context = LLVMContextCreate();
  compilation->code = (Code){
      .context = context,
      .module = LLVMModuleCreateWithNameInContext("kernel", context),
      .builder = LLVMCreateBuilderInContext(context),
      .prologue = LLVMCreateBuilderInContext(context),
      .i1 = LLVMInt1TypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
      .register_bytes = compilation->plan.cpu == JIT_CPU_AVX512 ? 64
                        : compilation->plan.cpu == JIT_CPU_AVX2 ? 32
                                                                : 16,
      .has_mask_registers = compilation->plan.cpu == JIT_CPU_AVX512,
  };
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(compilation->machine);
  LLVMSetModuleDataLayout(compilation->code.module, layout);
  LLVMDisposeTargetData(layout);
  char *triple = LLVMGetTargetMachineTriple(compilation->machine);
  LLVMSetTarget(compilation->code.module, triple);
  LLVMDisposeMessage(triple);
}

static void optimise(Compilation *compilation, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(compilation->code.module, pipeline, compilation->machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!error) return;
  char *text = LLVMGetErrorMessage(error);
  compilation->message = LLVMCreateMessage(text);
  LLVMDisposeErrorMessage(text);
  fail(ERROR_INTERNAL, "LLVM cannot optimise the kernel: %s", compilation->message);
}

static void generate(Compilation *compilation) {
  LLVMModuleRef module = compilation->code.module;
  if (compilation->request->output == JIT_LLVM) {
    compilation->message = LLVMPrintModuleToString(module);
    keep_output(compilation, compilation->message, strlen(compilation->message));
    return;
  }
  LLVMMemoryBufferRef buffer;
  LLVMCodeGenFileType kind = compilation->request->output == JIT_OBJECT ? LLVMObjectFile : LLVMAssemblyFile;
  if (LLVMTargetMachineEmitToMemoryBuffer(compilation->machine, module, kind, &compilation->message, &buffer))
    fail(ERROR_INTERNAL, "LLVM cannot compile the kernel: %s", compilation->message);
  keep_output(compilation, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
}

static void verify(Compilation *compilation) {
  if (LLVMVerifyModule(compilation->code.module, LLVMReturnStatusAction, &compilation->message))
    fail(ERROR_INTERNAL, "the JIT wrote bad LLVM IR. This is a bug in Heddle: %s", compilation->message);
  LLVMDisposeMessage(compilation->message);
  compilation->message = NULL;
}

static void compile(void *argument) {
  Compilation *compilation = argument;
  const JitRequest *request = compilation->request;
  JitCpu cpu = target_resolve(request->cpu, request->output == JIT_OBJECT);
  plan_kernel(&compilation->plan, request, cpu);
  if (request->output == JIT_IR) {
    describe(compilation);
    return;
  }
  bool thorough = ir_enabled(request->options, IR_OPT_LLVM);
  compilation->machine = target_machine(cpu, thorough);
  open_module(compilation);
  emit_kernel(&compilation->code, &compilation->plan, request->count_slow_paths);
  for (Ref function = LLVMGetFirstFunction(compilation->code.module); function;
       function = LLVMGetNextFunction(function))
    if (!LLVMIsDeclaration(function)) target_prepare(function, cpu);
  if (request->options.verify) verify(compilation);
  optimise(compilation, thorough ? passes : fewest_passes);
  generate(compilation);
}

void *heddle_jit_compile(const JitRequest *request, size_t *size, Error *error) {
  Compilation compilation = {.request = request};
  if (attempt(error, compile, &compilation) && !compilation.output) error_set(error, ERROR_NO_MEMORY, "out of memory");
  if (compilation.code.context) {
    LLVMDisposeBuilder(compilation.code.builder);
    LLVMDisposeBuilder(compilation.code.prologue);
    LLVMContextDispose(compilation.code.context);
  }
  if (compilation.machine) LLVMDisposeTargetMachine(compilation.machine);
  LLVMDisposeMessage(compilation.message);
  ir_module_destroy(compilation.plan.module);
  *size = compilation.size;
  return compilation.output;
}
