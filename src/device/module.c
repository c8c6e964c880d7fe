#include "device/module.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/names.h"
#include "device/build.h"
#include "device/merging.h"
#include "device/registry.h"
#include "device/stream.h"

enum { RECENT_KERNELS = 8 };

// For a kernel without machine code to count them in. With this many, they never limit occupancy.
enum { NOMINAL_REGISTERS = 32 };

DeviceCode module_new_code(void) {
  return (DeviceCode){
      .capability = device.model.capability, .reads_cubins = device.model.is_real, .reads_any_cubin = meter};
}

static bool is_merged(const Module *module) { return device.is_prompt && module->kind == MODULE_REGISTERED; }

static void add_position(Module *module, SymbolKind kind, const char *name, uint32_t index) {
  void **slot = map_slot(&module->image.ptx->arena, &module->positions[kind], name, strlen(name));
  if (!*slot) *slot = (void *)((uintptr_t)index + 1);
}

static void index_names(void *argument) {
  Module *module = argument;
  const PtxModule *ptx = module->image.ptx;
  VEC_EACH (kernel, &ptx->kernels) add_position(module, SYMBOL_KERNEL, kernel.name, kernel_index);
  VEC_EACH (variable, &ptx->variables)
    if (!variable.external) add_position(module, SYMBOL_VARIABLE, variable.name, variable_index);
}

static bool load_code(Module *module, const DeviceCode *code, Error *error) {
  if (!image_load(&module->image, code, is_merged(module) ? &merging_family : NULL, error)) return false;
  if (!attempt(error, index_names, module)) return false;
  const PtxModule *ptx = module->image.ptx;
  Kernel *kernels = calloc(ptx->kernels.count + 1, sizeof *kernels);
  if (!kernels) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  for (uint32_t i = 0; i < ptx->kernels.count; i++) {
    const PtxKernel *entry = &ptx->kernels.at[i];
    unsigned registers = container_registers(code, entry->name);
    if (!registers) registers = min_u64(NOMINAL_REGISTERS, entry->max_registers ? entry->max_registers : UINT32_MAX);
    kernels[i] = (Kernel){entry->name, ptx, entry, module, module->context, .registers = registers};
    kernels[i].counted_registers = container_nearest_registers(code, entry->name);
    kernels[i].attributes = kernels[i].own_attributes;
    for (uint32_t ordinal = 0; ordinal < MAX_DEVICES; ordinal++) kernel_reset_attributes(&kernels[i], ordinal);
  }
  pthread_mutex_lock(&modules_registry);
  module->kernels = kernels;
  module->kernel_count = ptx->kernels.count;
  pthread_mutex_unlock(&modules_registry);
  return true;
}

static bool merge(Module *module, Error *error) {
  module_retain(module);
  for (uint32_t i = 0; i < module->kernel_count; i++)
    if (!merging_add_kernel(&module->kernels[i], error)) return false;
  return merging_add_image(&module->image, error);
}

static bool load_registered_step(Build *build, Error *error) {
  Module *module = build->module;
  DeviceCode code = module_new_code();
  bool loaded = container_add(&code, module->code, UNKNOWN_SIZE, host_file_at(module->code), error) &&
                load_code(module, &code, error) && (!is_merged(module) || merge(module, error));
  container_destroy(&code);
  return loaded;
}

static Status load(Module *module, const char *kernel_name) {
  if (module->loaded) return module->failure;
  Status status = build_run((Build){load_registered_step, module, .kernel_name = kernel_name});
  if (status == STATUS_NO_MEMORY && !is_merged(module)) { // The next use tries again.
    image_destroy(&module->image);
    memset(module->positions, 0, sizeof module->positions);
    return status;
  }
  module->failure = status;
  module->loaded = true;
  return status;
}

static bool open_step(Build *build, Error *error) {
  Module *module = build->module;
  const Image *image = &module->image;
  return load_code(module, build->code, error) && (!build->code->has_bare_text || ptx_check(image->ptx, error)) &&
         (!module->context || image_place(&module->image, module->context, error));
}

// Nobody else knows of the module yet, so threads may load theirs at once.
Status module_open(const DeviceCode *code, Context *context, Module **result, Error *error) {
  Module *module = registry_add(context ? MODULE_OF_CONTEXT : MODULE_LIBRARY, context, NULL);
  error_set(error, ERROR_NO_MEMORY, "out of memory");
  if (!module) return STATUS_NO_MEMORY;
  module->loaded = true;
  Status status = build_run((Build){open_step, module, code, .error = error});
  if (status) registry_retire(module, true);
  else *result = module;
  return status;
}

static bool check_step(Build *build, Error *error) {
  Image image = {0};
  bool sound = image_load(&image, build->code, NULL, error) && ptx_check(image.ptx, error);
  image_destroy(&image);
  return sound;
}

Status module_check(const DeviceCode *code, Error *error) {
  return build_run((Build){check_step, .code = code, .error = error});
}

static bool parse_step(Build *build, Error *error) {
  PtxModule *ptx = ptx_link(build->code->texts.at, 1, error);
  if (ptx) ptx_destroy(ptx);
  return ptx;
}

Status module_check_text(PtxText text, Error *error) {
  return build_run((Build){parse_step, .code = &(DeviceCode){.texts = {.at = &text, .count = 1}}, .error = error});
}

static bool has_run(const Module *module) {
  LOCK_UNTIL_RETURN(&modules_registry);
  if (module->instances) return true;
  for (uint32_t i = 0; i < MAX_DEVICES; i++)
    if (module->image.addresses[i]) return true;
  return false;
}

void module_close(Module *module) {
  for (uint32_t i = 0, count = has_run(module) ? streams.count : 0; i < count; i++) {
    Stream *stream = stream_at(i);
    if (stream->context && (!module->context || stream->context == module->context))
      milestone_synchronise((Milestone){stream, stream->submitted});
  }
  registry_retire(module, true);
}

const void *module_handle(const Module *module) { return module->self.key; }
ModuleKind module_kind(const Module *module) { return module->kind; }

Kernel *module_kernels(const Module *module, uint32_t *count) {
  *count = module->kernel_count;
  return module->kernels;
}

const void *kernel_handle(const Kernel *kernel) {
  return (const void *)((uintptr_t)module_handle(kernel->module) + (kernel - kernel->module->kernels) + 1);
}

const void *kernel_host_key(const Kernel *kernel) { return kernel->stub ? kernel->stub : kernel_handle(kernel); }

Status module_find(const void *handle, Module **module) {
  const Symbol *symbol = registry_find(handle);
  if (!symbol || symbol->kind != SYMBOL_MODULE || !symbol->module->loaded || symbol->module->failure)
    return STATUS_INVALID_HANDLE;
  *module = symbol->module;
  return STATUS_OK;
}

// One more than its index in the loaded module's PTX, or 0 if that does not define it.
static uint32_t position_of(const Module *module, SymbolKind kind, const char *name) {
  return (uint32_t)(uintptr_t)map_get(&module->positions[kind], name, strlen(name));
}

static bool bind(Symbol *symbol) {
  if (!symbol->position) symbol->position = position_of(symbol->module, symbol->kind, symbol->name);
  return symbol->position;
}

static void publish_managed_variables(Module *module, const uint64_t *addresses) {
  for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
    if (symbol->key != symbol->managed_pointer || !symbol->managed_pointer || !bind(symbol)) continue;
    *symbol->managed_pointer = (void *)addresses[symbol->position - 1];
    registry_rekey(symbol, *symbol->managed_pointer);
    free(symbol->stand_in);
    symbol->stand_in = NULL;
  }
}

// A prompt's modules share their variables with each other, and so have one set for each device.
static bool has_instance_in(const Module *module, const Context *context) {
  return !context->primary && !module->context && !is_merged(module) && module->image.ptx->variables.count;
}

static const uint64_t *find_symbols(const Module *module, const Context *context) {
  if (!has_instance_in(module, context)) return module->image.addresses[context->ordinal];
  LOCK_UNTIL_RETURN(&modules_registry);
  const Instance *instance = module->instances;
  while (instance && instance->context != context) instance = instance->next;
  return instance ? instance->addresses : NULL;
}

static bool add_instance(Module *module, Context *context, Context *primary, Error *error) {
  Instance *instance = malloc(sizeof *instance);
  if (!instance) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  uint64_t *addresses = image_copy_variables(&module->image, context, primary, error);
  if (!addresses) {
    free(instance);
    return false;
  }
  LOCK_UNTIL_RETURN(&modules_registry);
  *instance = (Instance){context, addresses, module->instances};
  module->instances = instance;
  return true;
}

static Status place(Module *module, const Context *context) {
  LOCK_UNTIL_RETURN(&modules_building);
  if (find_symbols(module, context)) return STATUS_OK;
  Context *primary;
  Error error;
  TRY(context_primary(context->ordinal, &primary));
  if (has_instance_in(module, context) ? !add_instance(module, (Context *)context, primary, &error)
                                       : !image_place(&module->image, primary, &error)) {
    log_message("cannot load the program's device code: %s", error.message);
    return module_status(&error);
  }
  publish_managed_variables(module, find_symbols(module, context));
  return STATUS_OK;
}

Status module_symbols_in(Module *module, const Context *context, const uint64_t **symbols) {
  if ((*symbols = find_symbols(module, context))) return STATUS_OK;
  TRY(place(module, context));
  *symbols = find_symbols(module, context);
  return STATUS_OK;
}

static Status load_in(Module *module, const Context *context) {
  if (!module) return STATUS_NO_MEMORY;
  pthread_mutex_lock(&modules_building);
  Status status = load(module, NULL);
  pthread_mutex_unlock(&modules_building);
  return status ? status : module_symbols_in(module, context, &(const uint64_t *){0});
}

Status module_load(Module *module) {
  TRY(context_choose());
  return load_in(module, context_current());
}

static Status load_in_primary(Module *module) {
  Context *primary;
  TRY(context_choose());
  TRY(context_primary(context_current()->ordinal, &primary));
  return load_in(module, primary);
}

Status module_load_for_host(Module *module) {
  Status status = module_load(module);
  if (!status || !module || device.forked) return status;
  LOCK_UNTIL_RETURN(&modules_building);
  for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
    if (!symbol->managed_pointer || symbol->key != symbol->managed_pointer) continue;
    registry_use_stand_in(symbol);
    module->failure = status;
    module->loaded = true;
  }
  return status;
}

Status modules_manage_variables(const void *start, const void *end) {
  for (Symbol *symbol; (symbol = registry_claim_variable(start, end));) {
    TRY(load_in_primary(symbol->module));
    pthread_mutex_lock(&modules_building);
    Status status = bind(symbol)
                        ? image_move_variable(&symbol->module->image, symbol->position - 1, (void *)symbol->key)
                        : STATUS_OK;
    pthread_mutex_unlock(&modules_building);
    TRY(status);
  }
  return STATUS_OK;
}

Status module_kernel_at(Module *module, uint32_t index, Kernel **result) {
  if (index >= module->kernel_count) return STATUS_UNKNOWN_KERNEL;
  KernelForm *form;
  return kernel_form(*result = &module->kernels[index], &form);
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

// A key that is not known may be one that there was no memory for.
static Status unknown(Status status) { return registry_is_incomplete ? STATUS_NO_MEMORY : status; }

Status module_identify_kernel(const void *key, Kernel **kernel) {
  Symbol *symbol = registry_find(key);
  if (symbol && symbol->kind == SYMBOL_KERNEL) {
    pthread_mutex_lock(&modules_building);
    Status status = bind_kernel(symbol);
    pthread_mutex_unlock(&modules_building);
    TRY(status);
    *kernel = &symbol->module->kernels[symbol->position - 1];
    (*kernel)->stub = key;
    return STATUS_OK;
  }
  Module *module;
  uintptr_t position = (uintptr_t)key & low_bits(HANDLE_KERNEL_BITS);
  if (module_find((const void *)((uintptr_t)key - position), &module) || position - 1 >= module->kernel_count)
    return unknown(STATUS_UNKNOWN_KERNEL);
  *kernel = &module->kernels[position - 1];
  return STATUS_OK;
}

Status module_find_kernel(const void *key, Kernel **kernel) {
  // Spares most launches both locks.
  static _Thread_local struct Recent {
    const void *key;
    Kernel *kernel;
    unsigned retirements;
  } recents[RECENT_KERNELS];
  struct Recent *recent = &recents[(uintptr_t)key * 0x9e3779b97f4a7c15 >> 32 & (RECENT_KERNELS - 1)];
  unsigned now = modules_retirements;
  if (!recent->kernel || recent->key != key || recent->retirements != now) {
    TRY(module_identify_kernel(key, kernel));
    Module *module = (*kernel)->module;
    TRY(module_kernel_at(module, *kernel - module->kernels, kernel));
    *recent = (struct Recent){key, *kernel, now};
  }
  *kernel = recent->kernel;
  return STATUS_OK;
}

Status module_kernel_named(Module *module, const char *name, Kernel **kernel) {
  uint32_t position = position_of(module, SYMBOL_KERNEL, name);
  if (!position) return STATUS_NOT_FOUND;
  *kernel = &module->kernels[position - 1];
  return STATUS_OK;
}

static Status locate(Module *module, uint32_t position, void **address, const PtxVariable **variable) {
  const uint64_t *symbols;
  TRY(module_symbols_in(module, module->context ? module->context : context_current(), &symbols));
  *address = (void *)symbols[position - 1];
  *variable = &module->image.ptx->variables.at[position - 1];
  return STATUS_OK;
}

Status module_variable_named(Module *module, const char *name, void **address, const PtxVariable **variable) {
  uint32_t position = position_of(module, SYMBOL_VARIABLE, name);
  return position ? locate(module, position, address, variable) : STATUS_NOT_FOUND;
}

Status module_find_variable(const void *key, void **address, size_t *size) {
  Symbol *symbol = registry_find(key);
  if (!symbol || symbol->kind != SYMBOL_VARIABLE) return unknown(STATUS_UNKNOWN_VARIABLE);
  TRY(module_load(symbol->module));
  pthread_mutex_lock(&modules_building);
  bool defined = bind(symbol);
  pthread_mutex_unlock(&modules_building);
  if (!defined) return STATUS_UNKNOWN_VARIABLE;
  const PtxVariable *variable;
  TRY(locate(symbol->module, symbol->position, address, &variable));
  *size = variable->size;
  return STATUS_OK;
}

bool module_translate_shadow(const void *address, const void **translated) {
  const Symbol *symbol = registry_find_shadow(address);
  void *start;
  size_t size;
  if (!symbol || module_find_variable(symbol->key, &start, &size)) return false;
  *translated = (char *)start + ((const char *)address - (const char *)symbol->key);
  return true;
}
