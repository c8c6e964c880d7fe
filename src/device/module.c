#include "device/module.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/log.h"
#include "device/compiler.h"
#include "device/device.h"
#include "device/image.h"
#include "device/names.h"
#include "device/stream.h"

enum { FRONT_END_STACK_BYTES = 128 << 20, RECENT_KERNELS = 8 };

// A kernel or a variable, as the host knows it.
typedef struct Symbol {
  const void *key; // First, for the tree's comparison.
  const char *name;
  Module *module;
  struct Symbol *next;
  bool is_kernel, listed;
  bool is_missing;   // That has been reported.
  uint32_t position; // One more than its index in the PTX, once that is known.
  void **managed_pointer;
} Symbol;

struct Module {
  Module *next;
  Symbol *symbols;
  bool loaded, retired;
  bool has_duplicates; // Another module had registered some of its keys first.
  Status failure;
  Image image;
  Kernel *kernels; // One for each in the PTX.
  uint32_t kernel_count;
  size_t part_count;
  CodePart parts[];
};

// `registry` guards the lists and is held briefly; `building` is held while code is loaded or compiled. Whoever
// needs both takes `building` first.
static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER, building = PTHREAD_MUTEX_INITIALIZER;
static Module *modules;
static void *symbols_by_key;
static atomic_uint unregistrations;

static int compare_keys(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)*(const void *const *)left, b = (uintptr_t)*(const void *const *)right;
  return (a > b) - (a < b);
}

static void list_symbol(Symbol *symbol) {
  Symbol **node = tsearch(symbol, &symbols_by_key, compare_keys);
  symbol->listed = node && *node == symbol;
  if (!symbol->listed) symbol->module->has_duplicates = true;
}

static void unlist_symbol(Symbol *symbol) {
  if (symbol->listed) tdelete(symbol, &symbols_by_key, compare_keys);
  symbol->listed = false;
}

// Several modules may register one instance of a template. When the first goes, another takes its place.
static Symbol *promote_duplicate(const void *key) {
  for (Module *module = modules; module; module = module->next) {
    if (module->retired || !module->has_duplicates) continue;
    for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
      if (symbol->key != key) continue;
      list_symbol(symbol);
      return symbol;
    }
  }
  return NULL;
}

static Symbol *find_symbol(const void *key) {
  pthread_mutex_lock(&registry);
  Symbol **node = tfind(&key, &symbols_by_key, compare_keys);
  Symbol *symbol = node ? *node : promote_duplicate(key);
  pthread_mutex_unlock(&registry);
  return symbol;
}

static bool is_compiling(const Module *module) {
  for (uint32_t i = 0; i < module->kernel_count; i++)
    if (engine_is_busy(&module->kernels[i].code)) return true;
  return false;
}

static void destroy(Module *module) {
  for (Symbol *symbol = module->symbols, *next; symbol; symbol = next) {
    next = symbol->next;
    free(symbol);
  }
  for (uint32_t i = 0; i < module->kernel_count; i++) engine_destroy(&module->kernels[i].code);
  free(module->kernels);
  image_destroy(&module->image);
  free(module);
}

// Done when a module is registered, which bounds the memory of a program that loads libraries again and again.
static void destroy_retired(void) {
  if (!unregistrations || !streams_are_idle()) return;
  for (Module **link = &modules, *module; (module = *link);) {
    if (module->retired && !is_compiling(module)) {
      *link = module->next;
      destroy(module);
    } else {
      link = &module->next;
    }
  }
}

Module *module_register(const CodePart *parts, size_t count) {
  Module *module = device.forked ? NULL : calloc(1, sizeof *module + count * sizeof *module->parts);
  if (!module) return NULL;
  module->part_count = count;
  for (size_t i = 0; i < count; i++) module->parts[i] = parts[i];
  pthread_mutex_lock(&registry);
  destroy_retired();
  module->next = modules;
  modules = module;
  pthread_mutex_unlock(&registry);
  return module;
}

static void reset_attributes(Kernel *kernel) {
  kernel->dynamic_shared_limit = -1;
  kernel->shared_carveout = -1;
}

static void add_symbol(Module *module, const void *key, const char *name, bool is_kernel, void **managed_pointer) {
  Symbol *symbol = module ? malloc(sizeof *symbol) : NULL;
  if (!symbol) return; // Using it then fails as an unknown one.
  *symbol =
      (Symbol){.key = key, .name = name, .module = module, .is_kernel = is_kernel, .managed_pointer = managed_pointer};
  pthread_mutex_lock(&registry);
  symbol->next = module->symbols;
  module->symbols = symbol;
  list_symbol(symbol);
  pthread_mutex_unlock(&registry);
}

void module_add_kernel(Module *module, const void *key, const char *name) { add_symbol(module, key, name, true, NULL); }

void module_add_variable(Module *module, const void *key, const char *name) {
  add_symbol(module, key, name, false, NULL);
}

void module_add_managed_variable(Module *module, void **pointer, const char *name) {
  add_symbol(module, pointer, name, false, pointer);
}

void module_unregister(Module *module) {
  if (!module || device.forked) return;
  pthread_mutex_lock(&registry);
  for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) unlist_symbol(symbol);
  module->retired = true;
  unregistrations++;
  pthread_mutex_unlock(&registry);
}

// A step that runs the front end or an engine, and so needs a stack of ours.
typedef struct Build {
  bool (*step)(struct Build *build, Error *error);
  Module *module;
  uint32_t ordinal;
  Kernel *kernel;
  JitSpecialisation specialisation;
  bool may_compile;
  const char *kernel_name;
  Status status;
} Build;

static void *run_step(void *argument) {
  static const Status statuses[] = {
      [ERROR_NONE] = STATUS_INTERNAL,         [ERROR_NO_MEMORY] = STATUS_NO_MEMORY,
      [ERROR_MALFORMED] = STATUS_INVALID_PTX, [ERROR_UNSUPPORTED] = STATUS_NOT_SUPPORTED,
      [ERROR_NOT_FOUND] = STATUS_NO_PTX,      [ERROR_SYSTEM] = STATUS_NO_COMPILER,
      [ERROR_INTERNAL] = STATUS_INTERNAL,
  };
  Build *build = argument;
  Error error = {0};
  if (build->step(build, &error)) return NULL;
  build->status = statuses[error.kind];
  if (build->kernel_name)
    log_message("cannot run kernel %s: %s", readable_name(build->kernel_name).text, error.message);
  else log_message("cannot load the program's device code: %s", error.message);
  return NULL;
}

static Status run_build(Build build) {
  return host_call_on_stack(FRONT_END_STACK_BYTES, run_step, &build) ? build.status : STATUS_NO_MEMORY;
}

static bool load_step(Build *build, Error *error) {
  Module *module = build->module;
  if (!image_load(&module->image, module->parts, module->part_count, error)) return false;
  const PtxModule *ptx = module->image.ptx;
  Kernel *kernels = calloc(ptx->kernels.count + 1, sizeof *kernels);
  if (!kernels) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (uint32_t i = 0; i < ptx->kernels.count; i++) {
    const PtxKernel *entry = &ptx->kernels.at[i];
    kernels[i] = (Kernel){entry->name, ptx, entry, module, .code.ptx = module->image.digest};
    reset_attributes(&kernels[i]);
  }
  pthread_mutex_lock(&registry);
  module->kernels = kernels;
  module->kernel_count = ptx->kernels.count;
  pthread_mutex_unlock(&registry);
  return true;
}

static Status load(Module *module, const char *kernel_name) {
  if (!module->loaded) module->failure = run_build((Build){load_step, module, .kernel_name = kernel_name});
  module->loaded = true;
  return module->failure;
}

// Whether the loaded module's PTX defines it.
static bool bind(Symbol *symbol) {
  const PtxModule *ptx = symbol->module->image.ptx;
  for (uint32_t i = 0; !symbol->position && symbol->is_kernel && i < ptx->kernels.count; i++)
    if (!strcmp(ptx->kernels.at[i].name, symbol->name)) symbol->position = i + 1;
  for (uint32_t i = 0; !symbol->position && !symbol->is_kernel && i < ptx->variables.count; i++)
    if (!ptx->variables.at[i].external && !strcmp(ptx->variables.at[i].name, symbol->name)) symbol->position = i + 1;
  return symbol->position;
}

static bool place_step(Build *build, Error *error) {
  Module *module = build->module;
  if (!image_place(&module->image, build->ordinal, error)) return false;
  for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
    if (symbol->is_kernel || !bind(symbol) || symbol->key != symbol->managed_pointer) continue;
    pthread_mutex_lock(&registry);
    unlist_symbol(symbol);
    symbol->key = *symbol->managed_pointer = (void *)module->image.managed[symbol->position - 1];
    list_symbol(symbol);
    pthread_mutex_unlock(&registry);
  }
  return true;
}

Status module_symbols(Module *module, uint32_t ordinal, const uint64_t **symbols) {
  if ((*symbols = module->image.addresses[ordinal])) return STATUS_OK;
  pthread_mutex_lock(&building);
  Status status = run_build((Build){place_step, module, .ordinal = ordinal});
  pthread_mutex_unlock(&building);
  *symbols = module->image.addresses[ordinal];
  return status;
}

Status module_load(Module *module) {
  if (!module) return STATUS_NO_MEMORY;
  if (device.forked) return device_check_caller();
  TRY(context_choose());
  pthread_mutex_lock(&building);
  Status status = load(module, NULL);
  pthread_mutex_unlock(&building);
  const uint64_t *symbols;
  return status ? status : module_symbols(module, context_current()->ordinal, &symbols);
}

static bool lower_step(Build *build, Error *error) {
  Kernel *kernel = build->kernel;
  kernel->code.ir = ptx_lower(kernel->ptx, kernel->entry, error);
  return kernel->code.ir && ir_optimise(kernel->code.ir, device.settings.options, error);
}

Status module_kernel_at(Module *module, uint32_t index, Kernel **result) {
  if (index >= module->kernel_count) return STATUS_UNKNOWN_KERNEL;
  Kernel *kernel = *result = &module->kernels[index];
  if (kernel->lowered) return kernel->lowering_failure;
  pthread_mutex_lock(&building);
  if (!kernel->lowered)
    kernel->lowering_failure = run_build((Build){lower_step, .kernel = kernel, .kernel_name = kernel->name});
  kernel->lowered = true;
  pthread_mutex_unlock(&building);
  return kernel->lowering_failure;
}

static Status bind_kernel(Symbol *symbol) {
  TRY(load(symbol->module, symbol->name));
  if (bind(symbol)) return STATUS_OK;
  if (!symbol->is_missing)
    log_message("cannot run kernel %s: the program has no PTX for it; rebuild its file with -arch=sm_%u",
                readable_name(symbol->name).text, device.model.capability);
  symbol->is_missing = true;
  return STATUS_NO_PTX;
}

Status module_find_kernel(const void *key, Kernel **kernel) {
  // Spares most launches both locks.
  static _Thread_local struct Recent {
    const void *key;
    Kernel *kernel;
    unsigned unregistrations;
  } recents[RECENT_KERNELS];
  struct Recent *recent = &recents[(uintptr_t)key * 0x9e3779b97f4a7c15 >> 32 & (RECENT_KERNELS - 1)];
  unsigned now = unregistrations;
  if (!recent->kernel || recent->key != key || recent->unregistrations != now) {
    Symbol *symbol = find_symbol(key);
    if (!symbol || !symbol->is_kernel) return STATUS_UNKNOWN_KERNEL;
    pthread_mutex_lock(&building);
    Status status = bind_kernel(symbol);
    pthread_mutex_unlock(&building);
    TRY(status);
    TRY(module_kernel_at(symbol->module, symbol->position - 1, kernel));
    *recent = (struct Recent){key, *kernel, now};
  }
  *kernel = recent->kernel;
  return STATUS_OK;
}

Status module_find_variable(const void *key, void **address, size_t *size) {
  Symbol *symbol = find_symbol(key);
  if (!symbol || symbol->is_kernel) return STATUS_UNKNOWN_VARIABLE;
  TRY(module_load(symbol->module));
  const Image *image = &symbol->module->image;
  pthread_mutex_lock(&building);
  bool defined = bind(symbol);
  pthread_mutex_unlock(&building);
  if (!defined) return STATUS_UNKNOWN_VARIABLE;
  *address = (void *)image->addresses[context_current()->ordinal][symbol->position - 1];
  *size = image->ptx->variables.at[symbol->position - 1].size;
  return STATUS_OK;
}

static bool specialise_step(Build *build, Error *error) {
  return engine_add(&build->kernel->code, build->specialisation, build->may_compile, error);
}

static Status add_variant(Kernel *kernel, JitSpecialisation specialisation, bool may_compile, Variant **variant) {
  pthread_mutex_lock(&building);
  if (!kernel->code_failure && !engine_find(&kernel->code, specialisation))
    kernel->code_failure = run_build((Build){specialise_step, .kernel = kernel, .specialisation = specialisation,
                                             .may_compile = may_compile, .kernel_name = kernel->name});
  *variant = engine_find(&kernel->code, specialisation);
  Status status = *variant ? STATUS_OK : kernel->code_failure;
  pthread_mutex_unlock(&building);
  return status;
}

Status kernel_specialise(Kernel *kernel, JitSpecialisation specialisation, Variant **variant) {
  if ((*variant = engine_find(&kernel->code, specialisation))) return STATUS_OK;
  TRY(add_variant(kernel, specialisation, compiler_is_loaded(), variant));
  if (*variant) return STATUS_OK;
  Error repeated_below;
  compiler_load(&repeated_below);
  return add_variant(kernel, specialisation, true, variant);
}

void modules_record_debts(void) {
  pthread_mutex_lock(&registry);
  for (const Module *module = modules; module; module = module->next)
    for (uint32_t i = 0; i < module->kernel_count; i++) engine_record_debts(&module->kernels[i].code);
  pthread_mutex_unlock(&registry);
}

void modules_reset(uint32_t ordinal) {
  pthread_mutex_lock(&building);
  pthread_mutex_lock(&registry);
  for (Module *module = modules; module; module = module->next) {
    image_initialise(&module->image, ordinal);
    for (uint32_t i = 0; i < module->kernel_count; i++) reset_attributes(&module->kernels[i]);
  }
  pthread_mutex_unlock(&registry);
  pthread_mutex_unlock(&building);
}
