#include "device/engine.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/names.h"
#include "device/code_cache.h"
#include "device/compiler.h"
#include "device/device.h"
#include "device/memory.h"
#include "device/metering.h"
#include "device/tool.h"
#include "device/watchdog.h"
#include "interp/interp.h"
#include "native/native.h"

enum {
  EXACT_BLOCK_SIZES = 8,

  // What a compilation is expected to take.
  COMPILE_NANOSECONDS = 40000000,
  COMPILE_NANOSECONDS_PER_OPERATION = 500000,
  // A variant is compiled once the interpreter has used the first of these fractions of that. From the second, if it
  // is launched again and again or one block takes that long, workers wait for its code: the little that they could
  // interpret meanwhile is not worth the cores.
  HOT_FRACTION = 16,
  AWAITED_FRACTION = 8,
  REPEATED_LAUNCHES = 3,
  LONG_BLOCK_BYTES = 4 << 20,

  LEAST_DEBT_NANOSECONDS = 3000000, // A program that interprets for less leaves nothing on disk.
  LOAD_NANOSECONDS = 1000000000,
  POLL_MICROSECONDS = 1000,
  MOST_COMPILERS = 8, // Bounds the memory that LLVM takes.
  BACKGROUND_STACK_BYTES = 8 << 20,
};

typedef enum Stage { STAGE_COLD, STAGE_QUEUED, STAGE_COMPILING, STAGE_SETTLED } Stage;

struct Variant {
  KernelCode *code;
  JitSpecialisation specialisation;
  Variant *next;
  Stats *stats;
  _Atomic(Program *) compiled;
  _Atomic Stage stage;

  // The rest matters only until it is settled.
  Digest key;
  uint64_t expected_nanoseconds, earlier_nanoseconds;
  Variant *next_queued;
  _Atomic uint64_t load_deadline;
  _Atomic uint64_t interpreted_nanoseconds; // In this run and earlier ones.
  atomic_uint launches, foreseen;
  atomic_bool has_slow_blocks;
};

static struct {
  pthread_mutex_t lock;
  Variant *queue;
  uint32_t compilers;
} background = {.lock = PTHREAD_MUTEX_INITIALIZER};

IrOptions engine_options(const Tool *watcher) {
  IrOptions options = device.settings.options;
  options.for_checking = watcher && watcher->keeps_mistakes;
  options.for_debugging = watcher && watcher->steps;
  return options;
}

static Engine engine_of(const KernelCode *code) { return code->tool ? ENGINE_INTERP : device.settings.engine; }

static JitRequest request_for(const Variant *variant) {
  return (JitRequest){.module = variant->code->ir,
                      .specialisation = variant->specialisation,
                      .options = device.settings.options,
                      .cpu = device.settings.cpu,
                      .output = JIT_OBJECT,
                      .count_slow_paths = device.settings.stats,
                      .notes_places = device.settings.timeout > 0 || device.is_prompt,
                      .threads = device.settings.threads};
}

// Takes the program, which is NULL after an error.
static bool install(Variant *variant, Program *program, uint64_t compile_nanoseconds, Error *error) {
  if (program && variant->stats && !stats_set_code(variant->stats, program, compile_nanoseconds)) {
    program->destroy(program);
    return error_set(error, ERROR_NO_MEMORY, "out of memory");
  }
  variant->compiled = program;
  return program;
}

static bool compile(Variant *variant, Error *error) {
  JitRequest request = request_for(variant);
  size_t size;
  uint64_t began = host_nanoseconds();
  void *object = compiler_run(&request, &size, error);
  Program *program = object ? native_load(object, size, error) : NULL;
  uint64_t elapsed = host_nanoseconds() - began;
  if (program) code_cache_store(variant->key, object, size);
  free(object);
  return install(variant, program, elapsed, error);
}

// Takes the queued variant that has cost the most, or else retires the calling compiler.
static Variant *take_hottest(void) {
  pthread_mutex_lock(&background.lock);
  Variant **hottest = &background.queue;
  for (Variant **link = hottest; *link; link = &(*link)->next_queued)
    if ((*link)->interpreted_nanoseconds > (*hottest)->interpreted_nanoseconds) hottest = link;
  Variant *variant = *hottest;
  if (variant) {
    *hottest = variant->next_queued;
    variant->stage = STAGE_COMPILING;
  } else {
    background.compilers--;
  }
  pthread_mutex_unlock(&background.lock);
  return variant;
}

static void *compile_in_background(void *first) {
  pthread_setname_np(pthread_self(), "heddle-compiler");
  for (Variant *variant = first; variant; variant = take_hottest()) {
    Error error;
    if (!compiler_is_exiting() && !compile(variant, &error) && !compiler_is_exiting())
      log_message("kernel %s stays in the interpreter, which is slow: %s", readable_name(variant_name(variant)).text,
                  error.message);
    variant->stage = STAGE_SETTLED;
  }
  malloc_trim(0);
  return NULL;
}

// Compilers take at most half of the cores from the workers.
static void queue_if_hot(Variant *variant) {
  Stage cold = STAGE_COLD;
  if (variant->stage != STAGE_COLD || variant->interpreted_nanoseconds < variant->expected_nanoseconds / HOT_FRACTION)
    return;
  variant->load_deadline = host_nanoseconds() + LOAD_NANOSECONDS;
  if (!atomic_compare_exchange_strong(&variant->stage, &cold, STAGE_QUEUED)) return;
  pthread_mutex_lock(&background.lock);
  if (background.compilers >= min_u64(max_u64(device.settings.threads / 2, 1), MOST_COMPILERS)) {
    variant->next_queued = background.queue;
    background.queue = variant;
  } else {
    pthread_t thread;
    variant->stage = STAGE_COMPILING;
    if (host_start_thread(&thread, BACKGROUND_STACK_BYTES, compile_in_background, variant)) {
      pthread_detach(thread);
      background.compilers++;
    } else {
      variant->stage = STAGE_SETTLED;
    }
  }
  pthread_mutex_unlock(&background.lock);
}

static Variant *find_exactly(const KernelCode *code, const JitSpecialisation *specialisation) {
  Variant *variant = code->variants;
  while (variant && memcmp(&variant->specialisation, specialisation, sizeof *specialisation) != 0)
    variant = variant->next;
  return variant;
}

// The specialisation for a launch that has no variant of its very own.
static JitSpecialisation afford(const KernelCode *code, JitSpecialisation launch) {
  uint32_t rivals = 0, *size = launch.block_size;
  for (const Variant *variant = code->variants; variant; variant = variant->next)
    rivals += variant->specialisation.huge_buffers == launch.huge_buffers &&
              variant->specialisation.huge_grid == launch.huge_grid;
  if (rivals < EXACT_BLOCK_SIZES) return launch;
  size[0] = 0;
  if (size[1] != 1 || size[2] != 1) size[1] = size[2] = 0;
  return launch;
}

Variant *engine_find(const KernelCode *code, JitSpecialisation launch) {
  Variant *variant = find_exactly(code, &launch);
  if (variant) return variant;
  JitSpecialisation general = afford(code, launch);
  return find_exactly(code, &general);
}

static void begin_cold(Variant *variant) {
  variant->stage = STAGE_COLD;
  variant->expected_nanoseconds = COMPILE_NANOSECONDS;
  VEC_EACH (function, &variant->code->ir->functions)
    variant->expected_nanoseconds += (uint64_t)function->inst_count * COMPILE_NANOSECONDS_PER_OPERATION;
  variant->interpreted_nanoseconds = variant->earlier_nanoseconds = code_cache_debt(variant->key);
  if (variant->earlier_nanoseconds) variant->launches = variant->foreseen = REPEATED_LAUNCHES;
}

// `cached` is the variant's code, if it has any yet.
static bool make_ready(Variant *variant, Program *cached, Error *error) {
  KernelCode *code = variant->code;
  if (cached) return install(variant, cached, 0, error);
  if (engine_of(code) == ENGINE_JIT) return compile(variant, error);
  if (!code->interpreted) code->interpreted = (code->tool ? code->tool->prepare : interp_prepare)(code->ir, error);
  if (!code->interpreted) return false;
  if (engine_of(code) == ENGINE_AUTO) begin_cold(variant);
  return true;
}

bool engine_add(KernelCode *code, JitSpecialisation launch, bool may_compile, Error *error) {
  Variant *variant = malloc(sizeof *variant);
  if (!variant) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  *variant =
      (Variant){.code = code, .specialisation = afford(code, launch), .next = code->variants, .stage = STAGE_SETTLED};
  Program *cached = NULL;
  if (engine_of(code) != ENGINE_INTERP) {
    JitRequest request = request_for(variant);
    variant->key = code_cache_key(code->ptx, &request);
    cached = code_cache_load(variant->key);
  }
  if (!cached && (engine_of(code) == ENGINE_JIT || (code->tool && code->tool->steps)) && !may_compile) {
    free(variant);
    return true;
  }
  if (device.settings.stats && !(variant->stats = stats_create(variant_name(variant), variant->specialisation))) {
    if (cached) cached->destroy(cached);
    error_set(error, ERROR_NO_MEMORY, "out of memory");
  } else if (make_ready(variant, cached, error)) {
    code->variants = variant;
    return true;
  }
  free(variant);
  return false;
}

bool engine_is_busy(const KernelCode *code) {
  for (const Variant *variant = code->variants; variant; variant = variant->next) {
    Stage stage = variant->stage;
    if (stage == STAGE_QUEUED || stage == STAGE_COMPILING) return true;
  }
  return false;
}

static void *store_debt(void *argument) {
  const Variant *variant = argument;
  code_cache_store_debt(variant->key, variant->interpreted_nanoseconds);
  return NULL;
}

void engine_record_debts(const KernelCode *code) {
  for (Variant *variant = code->variants; variant; variant = variant->next)
    if (!variant->compiled && variant->interpreted_nanoseconds - variant->earlier_nanoseconds >= LEAST_DEBT_NANOSECONDS)
      host_call_on_stack(BACKGROUND_STACK_BYTES, store_debt, variant);
}

bool engine_is_needed(const KernelCode *code) {
  return code->tool && code->interpreted && code->tool->needs(code->interpreted);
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
  metering_destroy(code->measurable);
}

const char *variant_name(const Variant *variant) { return ir_kernel(variant->code->ir)->name; }
const KernelCode *variant_code(const Variant *variant) { return variant->code; }
Stats *variant_stats(const Variant *variant) { return variant->stats; }

void variant_note_launch(Variant *variant) {
  if (variant->stage != STAGE_SETTLED && variant->launches < REPEATED_LAUNCHES) variant->launches++;
}

static uint64_t reachable_bytes(const uint8_t *parameters, size_t size) {
  uint64_t bytes = 0;
  for (const void *pointer; size >= sizeof pointer; parameters += sizeof pointer, size -= sizeof pointer) {
    memcpy((void *)&pointer, parameters, sizeof pointer);
    bytes += memory_find(pointer).size;
  }
  return bytes;
}

// A block cannot change engines, so one that loops over much of a large buffer must not start in the interpreter.
void variant_foresee(Variant *variant, const uint8_t *parameters, size_t size, uint64_t blocks) {
  if (variant->stage != STAGE_COLD || variant->foreseen >= REPEATED_LAUNCHES) return;
  variant->foreseen++;
  if (!ir_kernel(variant->code->ir)->loops.count || reachable_bytes(parameters, size) / blocks < LONG_BLOCK_BYTES)
    return;
  variant->interpreted_nanoseconds += variant->expected_nanoseconds / HOT_FRACTION;
  variant->has_slow_blocks = true;
}

static bool is_worth_waiting_for(const Variant *variant) {
  Stage stage = variant->stage;
  if (stage == STAGE_COLD || stage == STAGE_SETTLED || compiler_is_exiting()) return false;
  // The JIT cannot load while a library's constructor runs, and that may be waiting for this very kernel.
  if (!compiler_is_loaded() && host_nanoseconds() > variant->load_deadline) return false;
  return variant->has_slow_blocks ||
         (stage == STAGE_COMPILING && variant->launches >= REPEATED_LAUNCHES &&
          variant->interpreted_nanoseconds >= variant->expected_nanoseconds / AWAITED_FRACTION);
}

static void await_code(const Variant *variant) {
  watchdog_pause();
  while (is_worth_waiting_for(variant)) usleep(POLL_MICROSECONDS);
  watchdog_resume();
}

const Program *variant_program(Variant *variant, bool *warming_up) {
  if (variant->stage != STAGE_SETTLED) {
    queue_if_hot(variant);
    if (is_worth_waiting_for(variant)) await_code(variant);
  }
  *warming_up = variant->stage != STAGE_SETTLED;
  const Program *compiled = variant->compiled;
  return compiled ? compiled : variant->code->interpreted;
}

const Program *variant_final_program(Variant *variant) {
  bool warming_up;
  if (variant->stage == STAGE_COLD) variant->interpreted_nanoseconds += variant->expected_nanoseconds;
  variant->has_slow_blocks = true;
  return variant_program(variant, &warming_up);
}

void variant_account(Variant *variant, uint64_t blocks, uint64_t nanoseconds) {
  variant->interpreted_nanoseconds += nanoseconds;
  if (nanoseconds / blocks >= variant->expected_nanoseconds / AWAITED_FRACTION) variant->has_slow_blocks = true;
  queue_if_hot(variant);
}
