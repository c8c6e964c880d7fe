#include "device/engine.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "device/compiler.h"
#include "device/device.h"
#include "device/names.h"
#include "interp/interp.h"
#include "native/native.h"

enum {
  HOT_NANOSECONDS = 3000000,
  // A block cannot change engines, so rather than start another this slow, a worker waits for the compiler.
  SLOW_BLOCK_NANOSECONDS = 10000000,
  LOAD_NANOSECONDS = 100000000,
  BACKGROUND_STACK_BYTES = 8 << 20,
};

typedef enum Stage { STAGE_COLD, STAGE_COMPILING, STAGE_SETTLED } Stage;

struct Variant {
  KernelCode *code;
  JitSpecialisation specialisation;
  Variant *next;
  _Atomic(Program *) compiled;
  atomic_uint stage;
  atomic_bool slow;
  _Atomic uint64_t interpreted_nanoseconds;
};

static bool compile(Variant *variant, Error *error) {
  JitRequest request = {.module = variant->code->ir,
                        .specialisation = variant->specialisation,
                        .options = device.settings.options,
                        .cpu = device.settings.cpu,
                        .output = JIT_OBJECT};
  size_t size;
  void *object = compiler_run(&request, &size, error);
  if (object) variant->compiled = native_load(object, size, error);
  free(object);
  return variant->compiled;
}

static void settle(Variant *variant) {
  variant->stage = STAGE_SETTLED;
  host_wake(&variant->stage, INT_MAX);
}

// One compilation at a time leaves the workers their cores, and bounds the memory that LLVM takes.
static void *compile_in_background(void *argument) {
  static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
  Variant *variant = argument;
  Error error;
  pthread_mutex_lock(&turn);
  if (!compiler_is_exiting() && !compile(variant, &error) && !compiler_is_exiting())
    log_message("kernel %s stays in the interpreter, which is slow: %s", readable_name(variant_name(variant)).text,
                error.message);
  pthread_mutex_unlock(&turn);
  settle(variant);
  return NULL;
}

Variant *engine_find(const KernelCode *code, JitSpecialisation specialisation) {
  Variant *variant = code->variants;
  while (variant && memcmp(&variant->specialisation, &specialisation, sizeof specialisation) != 0)
    variant = variant->next;
  return variant;
}

Variant *engine_add(KernelCode *code, JitSpecialisation specialisation, Error *error) {
  Engine engine = device.settings.engine;
  if (engine != ENGINE_JIT && !code->interpreted && !(code->interpreted = interp_prepare(code->ir, error))) return NULL;
  Variant *variant = calloc(1, sizeof *variant);
  if (!variant) {
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  variant->code = code;
  variant->specialisation = specialisation;
  variant->stage = engine == ENGINE_AUTO ? STAGE_COLD : STAGE_SETTLED;
  if (engine == ENGINE_JIT && !compile(variant, error)) {
    free(variant);
    return NULL;
  }
  variant->next = code->variants;
  code->variants = variant;
  return variant;
}

bool engine_is_busy(const KernelCode *code) {
  for (const Variant *variant = code->variants; variant; variant = variant->next)
    if (variant->stage == STAGE_COMPILING) return true;
  return false;
}

void engine_destroy(KernelCode *code) {
  for (Variant *variant = code->variants, *next; variant; variant = next) {
    Program *compiled = variant->compiled;
    if (compiled) compiled->destroy(compiled);
    next = variant->next;
    free(variant);
  }
  if (code->interpreted) code->interpreted->destroy(code->interpreted);
  if (code->ir) ir_module_destroy(code->ir);
}

const char *variant_name(const Variant *variant) { return ir_kernel(variant->code->ir)->name; }

// The JIT cannot load while a library's constructor runs, and that may be waiting for this very kernel.
static void wait_for_compiler(Variant *variant) {
  uint64_t deadline = host_nanoseconds() + LOAD_NANOSECONDS;
  while (variant->stage == STAGE_COMPILING) {
    if (compiler_is_loaded()) host_sleep(&variant->stage, STAGE_COMPILING);
    else if (host_nanoseconds() < deadline) usleep(1000);
    else return;
  }
}

const Program *variant_program(Variant *variant, bool *warming_up) {
  if (variant->stage == STAGE_COMPILING && variant->slow) wait_for_compiler(variant);
  *warming_up = variant->stage != STAGE_SETTLED;
  const Program *compiled = variant->compiled;
  return compiled ? compiled : variant->code->interpreted;
}

void variant_account(Variant *variant, uint64_t blocks, uint64_t nanoseconds) {
  unsigned cold = STAGE_COLD;
  if (variant->stage == STAGE_COLD && (variant->interpreted_nanoseconds += nanoseconds) >= HOT_NANOSECONDS &&
      atomic_compare_exchange_strong(&variant->stage, &cold, STAGE_COMPILING)) {
    pthread_t thread;
    if (host_start_thread(&thread, BACKGROUND_STACK_BYTES, compile_in_background, variant)) pthread_detach(thread);
    else settle(variant);
  }
  if (nanoseconds / blocks >= SLOW_BLOCK_NANOSECONDS) variant->slow = true;
}
