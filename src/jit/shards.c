// Shares a large module's functions among threads. LLVM wants a context for each thread, so each reads the whole
// module back from bitcode, and compiles its own functions. The objects go one after another, for `object_map`.
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "jit/backend.h"

enum { MAX_SHARDS = 8, INSTRUCTIONS_PER_SHARD = 6000 };

typedef struct Work {
  Target model; // Each thread makes its own like it.
  LLVMMemoryBufferRef bitcode;
  uint8_t *owners; // Of each function, in the module's order.
  struct Shard {
    Bytes object;
    Error error;
  } shards[MAX_SHARDS];
} Work;

#define EACH_FUNCTION(function, module)                                                                                \
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))

typedef struct Job {
  uint32_t position, size;
} Job;

static uint32_t size_of(LLVMValueRef function) {
  uint32_t size = 0;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst)) size++;
  return size;
}

static int larger_first(const void *a, const void *b) {
  uint32_t left = ((const Job *)a)->size, right = ((const Job *)b)->size;
  return (left < right) - (left > right);
}

// Gives each function, from the largest down, to the shard with the least so far. Returns how many shards there are.
static unsigned deal(LLVMModuleRef module, unsigned threads, Job *jobs, uint8_t *owners) {
  uint64_t total = 0, loads[MAX_SHARDS] = {0};
  uint32_t count = 0;
  EACH_FUNCTION (function, module) {
    jobs[count] = (Job){count, size_of(function)};
    total += jobs[count++].size;
  }
  qsort(jobs, count, sizeof *jobs, larger_first);
  uint64_t worthwhile = min_u64(total / INSTRUCTIONS_PER_SHARD, (total + total / 2) / max_u64(jobs->size, 1));
  unsigned shards = min_u64(worthwhile, min_u64(threads, MAX_SHARDS));
  for (uint32_t i = 0; i < count; i++) {
    uint8_t least = 0;
    for (unsigned shard = 1; shard < shards; shard++)
      if (loads[shard] < loads[least]) least = shard;
    loads[least] += jobs[i].size;
    owners[jobs[i].position] = least;
  }
  return shards;
}

static void compile_shard(void *argument, unsigned number) {
  Work *work = argument;
  struct Shard *shard = &work->shards[number];
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  if (LLVMParseBitcodeInContext2(context, work->bitcode, &module)) {
    error_set(&shard->error, ERROR_INTERNAL, "LLVM cannot read its own bitcode");
  } else {
    const uint8_t *owner = work->owners;
    EACH_FUNCTION (function, module) {
      bool is_own = *owner++ == number;
      if (LLVMIsDeclaration(function)) continue;
      LLVMSetLinkage(function, is_own ? LLVMExternalLinkage : LLVMAvailableExternallyLinkage);
      LLVMSetVisibility(function, LLVMHiddenVisibility);
    }
    Target target = target_create(work->model.processor, work->model.effort);
    backend_run(module, target, JIT_OBJECT, &shard->object, &shard->error);
    LLVMDisposeTargetMachine(target.machine);
  }
  LLVMContextDispose(context);
}

static bool join(const struct Shard *shards, unsigned count, Bytes *output, Error *error) {
  size_t size = 0;
  for (unsigned i = 0; i < count; i++) {
    if (!shards[i].object.at) return error_set(error, shards[i].error.kind, "%s", shards[i].error.message);
    size += shards[i].object.size;
  }
  *output = (Bytes){malloc(size + 1), 0};
  if (!output->at) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (unsigned i = 0; i < count; output->size += shards[i++].object.size)
    memcpy(output->at + output->size, shards[i].object.at, shards[i].object.size);
  return true;
}

bool backend_run_shared(LLVMModuleRef module, Target target, const JitRequest *request, Bytes *output, Error *error) {
  size_t functions = 1;
  EACH_FUNCTION (function, module) functions++;
  Work work = {target, .owners = malloc(functions)};
  Job *jobs = calloc(functions, sizeof *jobs);
  unsigned count = work.owners && jobs ? deal(module, request->threads, jobs, work.owners) : 1;
  free(jobs);
  if (count > 1) {
    work.bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    request->fan_out(compile_shard, &work, count);
    LLVMDisposeMemoryBuffer(work.bitcode);
  }
  bool made =
      count > 1 ? join(work.shards, count, output, error) : backend_run(module, target, JIT_OBJECT, output, error);
  for (unsigned i = 0; i < count; i++) free(work.shards[i].object.at);
  free(work.owners);
  return made;
}
