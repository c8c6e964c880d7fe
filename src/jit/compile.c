// One compilation, from the IR to an object or a listing. Each has its own LLVM context.
#include <llvm-c/Analysis.h>

#include "jit/backend.h"
#include "jit/debug/stepped.h"
#include "jit/emit/emit.h"

typedef struct Compilation {
  const JitRequest *request;
  Plan plan;
  Code code;
  Target target;
  Arena arena;
  char *message; // From LLVM.
  Bytes output;
} Compilation;

static void describe(Compilation *compilation) {
  FILE *out = open_memstream(&compilation->output.at, &compilation->output.size);
  if (!out) fail(ERROR_NO_MEMORY, "out of memory");
  plan_print(out, &compilation->plan);
  fclose(out);
}

static Effort effort_for(const Compilation *compilation) {
  if (compilation->request->output == JIT_STEPPED || is_unwieldy(&compilation->plan)) return EFFORT_NONE;
  return ir_enabled(compilation->request->options, IR_OPT_LLVM) ? EFFORT_FULL : EFFORT_LITTLE;
}

static void open_module(Compilation *compilation, const Processor *processor) {
  compilation->target = target_create(processor, effort_for(compilation));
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
      .processor = processor,
      .is_unoptimised = compilation->target.effort == EFFORT_NONE,
  };
  target_prepare_module(compilation->code.module, compilation->target.machine);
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
  const Processor *processor = processor_for(request->cpu, request->output <= JIT_STEPPED);
  if (request->output != JIT_STEPPED) plan_kernel(&compilation->plan, request, processor);
  if (request->output == JIT_IR) {
    describe(compilation);
    return;
  }
  open_module(compilation, processor);
  if (request->output == JIT_STEPPED) emit_stepped(&compilation->code, &compilation->arena, request->module);
  else emit_kernel(&compilation->code, &compilation->plan, request);
  for (Ref function = LLVMGetFirstFunction(compilation->code.module); function;
       function = LLVMGetNextFunction(function))
    if (!LLVMIsDeclaration(function)) target_prepare_function(function, compilation->target);
  if (request->options.verify) verify(compilation);
}

void *heddle_jit_compile(const JitRequest *request, size_t *size, Error *error) {
  Compilation compilation = {.request = request};
  const Code *code = &compilation.code;
  if (attempt(error, compile, &compilation) && request->output != JIT_IR) {
    if (request->output == JIT_OBJECT && request->threads > 1)
      backend_run_shared(code->module, compilation.target, request, &compilation.output, error);
    else backend_run(code->module, compilation.target, request->output, &compilation.output, error);
  }
  if (compilation.code.context) {
    LLVMDisposeBuilder(compilation.code.builder);
    LLVMDisposeBuilder(compilation.code.prologue);
    LLVMContextDispose(compilation.code.context);
    LLVMDisposeTargetMachine(compilation.target.machine);
  }
  LLVMDisposeMessage(compilation.message);
  arena_release(&compilation.arena);
  ir_module_destroy(compilation.plan.module);
  *size = compilation.output.size;
  return compilation.output.at;
}
