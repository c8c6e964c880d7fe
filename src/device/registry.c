#include "device/registry.h"

#include <search.h>
#include <stdlib.h>

#include "base/bits.h"
#include "base/lock.h"
#include "base/log.h"
#include "device/memory.h"
#include "device/stream.h"

// No address has this bit, so a handle is never taken for a host stub.
#define HANDLE_MARK (UINT64_C(1) << 62)

pthread_mutex_t modules_building = PTHREAD_MUTEX_INITIALIZER, modules_registry = PTHREAD_MUTEX_INITIALIZER;
atomic_uint modules_retirements;
atomic_bool registry_is_incomplete;
static Module *live, *retired;
static void *symbols_by_key;

static int compare_keys(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)*(const void *const *)left, b = (uintptr_t)*(const void *const *)right;
  return (a > b) - (a < b);
}

// At a prompt, the newest module that registers a key has it.
static void list_symbol(Symbol *symbol) {
  Symbol **node = tsearch(symbol, &symbols_by_key, compare_keys);
  if (node && *node != symbol && device.is_prompt) {
    (*node)->listed = false;
    (*node)->module->has_duplicates = true;
    *node = symbol;
    modules_retirements++;
  }
  symbol->listed = node && *node == symbol;
  if (!symbol->listed) symbol->module->has_duplicates = true;
}

static void unlist_symbol(Symbol *symbol) {
  if (symbol->listed) tdelete(symbol, &symbols_by_key, compare_keys);
  symbol->listed = false;
}

// Several modules may register one instance of a template. When the first goes, another takes its place.
static Symbol *promote_duplicate(const void *key) {
  for (Module *module = live; module; module = module->next) {
    if (!module->has_duplicates) continue;
    for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
      if (symbol->key != key) continue;
      list_symbol(symbol);
      return symbol;
    }
  }
  return NULL;
}

Symbol *registry_find(const void *key) {
  pthread_mutex_lock(&modules_registry);
  Symbol **node = tfind(&key, &symbols_by_key, compare_keys);
  Symbol *symbol = node ? *node : (uintptr_t)key & HANDLE_MARK ? NULL : promote_duplicate(key);
  pthread_mutex_unlock(&modules_registry);
  return symbol;
}

static size_t shadow_bytes(const Symbol *symbol) { return symbol->managed_pointer ? 0 : symbol->size; }

static int compare_to_shadow(const void *address, const void *listed) {
  const Symbol *symbol = listed;
  return compare_ranges((uintptr_t)address, 1, (uintptr_t)symbol->key, max_u64(shadow_bytes(symbol), 1));
}

Symbol *registry_find_shadow(const void *address) {
  LOCK_UNTIL_RETURN(&modules_registry);
  Symbol **node = tfind(address, &symbols_by_key, compare_to_shadow);
  return node && shadow_bytes(*node) ? *node : NULL;
}

void registry_rekey(Symbol *symbol, const void *key) {
  pthread_mutex_lock(&modules_registry);
  unlist_symbol(symbol);
  symbol->key = key;
  list_symbol(symbol);
  pthread_mutex_unlock(&modules_registry);
}

// A range's variables are claimed as soon as their module is registered, so a prompt need not search its history.
Symbol *registry_claim_variable(const void *start, const void *end) {
  LOCK_UNTIL_RETURN(&modules_registry);
  for (Module *module = live; module; module = device.is_prompt ? NULL : module->next) {
    for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
      if (symbol->kind != SYMBOL_VARIABLE || symbol->is_claimed || symbol->key < start || symbol->key >= end) continue;
      symbol->is_claimed = true;
      return symbol;
    }
  }
  return NULL;
}

static void link_module(Module **list, Module *module) {
  if ((module->next = *list)) module->next->link = &module->next;
  module->link = list;
  *list = module;
}

static void unlink_module(const Module *module) {
  if ((*module->link = module->next)) module->next->link = module->link;
}

static bool any_code_of(const Module *module, bool (*is_so)(const KernelCode *code)) {
  for (uint32_t i = 0; i < module->kernel_count; i++)
    for (const KernelForm *form = module->kernels[i].forms; form; form = form->older)
      if (is_so(&form->code)) return true;
  return false;
}

static void record_debts(const Module *module) {
  for (uint32_t i = 0; i < module->kernel_count; i++)
    for (const KernelForm *form = module->kernels[i].forms; form; form = form->older) engine_record_debts(&form->code);
}

static void destroy(Module *module) {
  unlink_module(module);
  if (device.settings.cache.enabled) record_debts(module);
  for (Symbol *symbol = module->symbols, *next; symbol; symbol = next) {
    next = symbol->next;
    free(symbol->stand_in);
    free(symbol);
  }
  for (uint32_t i = 0; i < module->kernel_count; i++) {
    for (KernelForm *form = module->kernels[i].forms, *older; form; form = older) {
      older = form->older;
      engine_destroy(&form->code);
      free(form);
    }
    free(module->kernels[i].staged);
  }
  free(module->kernels);
  free(module->horizon);
  free(module);
}

// Those of one context, or with NULL all.
static void end_instances(Module *module, const Context *context) {
  for (Instance **link = &module->instances, *instance; (instance = *link);) {
    if (context && instance->context != context) {
      link = &instance->next;
      continue;
    }
    *link = instance->next;
    image_release_copy(&module->image, instance->addresses);
    free(instance);
  }
}

static Milestone *mark_horizon(void) {
  uint32_t count = streams.count, busy = 0;
  Milestone *horizon = calloc(count + 1, sizeof *horizon);
  for (uint32_t i = 0; horizon && i < count; i++) {
    Milestone end = {stream_at(i), stream_at(i)->submitted};
    if (!milestone_reached(end)) horizon[busy++] = end;
  }
  return horizon;
}

// Work that is queued later cannot use the module, so it drains even if the streams are never all idle.
static bool has_drained(Module *module) {
  if (module->holders) return false;
  if (module->drained) return true;
  if (!module->horizon && !(module->horizon = mark_horizon())) return false;
  for (const Milestone *end = module->horizon; end->stream; end++)
    if (!milestone_reached(*end)) return false;
  return module->drained = true;
}

// A compiler reads only a kernel's IR, so the variables need not wait for it.
static void destroy_retired(void) {
  for (Module *module = retired, *next; module; module = next) {
    next = module->next;
    if (!has_drained(module)) continue;
    end_instances(module, NULL);
    image_release_variables(&module->image);
    if (any_code_of(module, engine_is_needed)) continue;
    image_destroy(&module->image);
    if (!any_code_of(module, engine_is_busy)) destroy(module);
  }
}

static void forget_context(Context *context);

// Sweeping here bounds the memory of a program that opens a shared library again and again.
Module *registry_add(ModuleKind kind, Context *context, const void *code) {
  static ContextOwner owner = {.forget = forget_context};
  static uint64_t serial;
  context_add_owner(&owner);
  Module *module = device.forked ? NULL : calloc(1, sizeof *module);
  if (!module) return NULL;
  *module = (Module){.self = {.module = module, .kind = SYMBOL_MODULE}, .kind = kind, .context = context, .code = code};
  LOCK_UNTIL_RETURN(&modules_registry);
  destroy_retired();
  module->self.key = (const void *)(HANDLE_MARK | ++serial << HANDLE_KERNEL_BITS);
  list_symbol(&module->self);
  if (!module->self.listed) {
    free(module);
    return NULL;
  }
  link_module(&live, module);
  return module;
}

static void retire(Module *module, bool drained) {
  for (Symbol *symbol = module->symbols; symbol; symbol = symbol->next) unlist_symbol(symbol);
  unlist_symbol(&module->self);
  unlink_module(module);
  link_module(&retired, module);
  module->drained = drained && !module->holders;
  modules_retirements++;
}

void registry_retire(Module *module, bool drained) {
  pthread_mutex_lock(&modules_registry);
  retire(module, drained);
  if (drained) destroy_retired();
  pthread_mutex_unlock(&modules_registry);
}

static void forget_context(Context *context) {
  pthread_mutex_lock(&modules_registry);
  for (Module *module = live, *next; module; module = next) {
    next = module->next;
    end_instances(module, context);
    if (module->context == context) retire(module, true);
  }
  for (Module *module = retired; module; module = module->next) end_instances(module, context);
  destroy_retired();
  pthread_mutex_unlock(&modules_registry);
}

static void note_loss(void) {
  if (!device.forked && !atomic_exchange(&registry_is_incomplete, true))
    log_message("memory ran out while the program's device code was being registered, so some cannot be used");
}

Module *module_register(const void *code) {
  Module *module = registry_add(MODULE_REGISTERED, NULL, code);
  if (!module) note_loss();
  return module;
}

void module_unregister(Module *module) {
  if (module && !device.forked) registry_retire(module, false);
}

void module_retain(Module *module) { module->holders++; }
void module_release(Module *module) { module->holders--; }

static bool add_symbol(Module *module, Symbol described) {
  Symbol *symbol = module ? malloc(sizeof *symbol) : NULL;
  if (!symbol) {
    note_loss();
    return false;
  }
  *symbol = described;
  symbol->module = module;
  pthread_mutex_lock(&modules_registry);
  symbol->next = module->symbols;
  module->symbols = symbol;
  list_symbol(symbol);
  pthread_mutex_unlock(&modules_registry);
  return true;
}

// Large ones are untouched pages, which cost nothing.
static void *reserve_stand_in(size_t size) { return calloc(1, size + MEMORY_ALIGNMENT); }

void registry_use_stand_in(Symbol *symbol) {
  if (!symbol->stand_in) symbol->stand_in = reserve_stand_in(symbol->size);
  *symbol->managed_pointer = (void *)align_up((uintptr_t)symbol->stand_in, MEMORY_ALIGNMENT);
}

void module_add_kernel(Module *module, const void *key, const char *name) {
  add_symbol(module, (Symbol){key, name, .kind = SYMBOL_KERNEL});
}

void module_add_variable(Module *module, const void *key, const char *name, size_t size) {
  add_symbol(module, (Symbol){key, name, .kind = SYMBOL_VARIABLE, .size = size});
}

void module_add_managed_variable(Module *module, void **pointer, const char *name, size_t size) {
  Symbol symbol = {pointer,
                   name,
                   .kind = SYMBOL_VARIABLE,
                   .size = size,
                   .managed_pointer = pointer,
                   .stand_in = reserve_stand_in(size)};
  // The host follows the pointer whatever happens, so one that nothing will ever set gets its storage now.
  if (!add_symbol(module, symbol)) registry_use_stand_in(&symbol);
}

void modules_record_debts(void) {
  pthread_mutex_lock(&modules_registry);
  for (const Module *module = live; module; module = module->next) record_debts(module);
  for (const Module *module = retired; module; module = module->next) record_debts(module);
  pthread_mutex_unlock(&modules_registry);
}

void kernel_set_attribute(Kernel *kernel, uint32_t ordinal, KernelSetting setting, int value, bool for_function) {
  KernelAttributes *attributes = &kernel->attributes[ordinal];
  if (for_function) attributes->overridden[setting] = true;
  else attributes->of_kernel[setting] = value;
  if (!for_function && attributes->overridden[setting]) return;
  if (setting == SETTING_DYNAMIC_SHARED_LIMIT) attributes->dynamic_shared_limit = value;
  else attributes->shared_carveout = value;
}

void kernel_reset_attributes(Kernel *kernel, uint32_t ordinal) {
  for (KernelSetting setting = 0; setting < SETTING_COUNT; setting++) {
    kernel->attributes[ordinal].overridden[setting] = false;
    kernel_set_attribute(kernel, ordinal, setting, -1, false);
  }
}

void modules_reset(uint32_t ordinal) {
  pthread_mutex_lock(&modules_building);
  pthread_mutex_lock(&modules_registry);
  for (Module *module = live; module; module = module->next) {
    if (module->context) continue;
    image_initialise(&module->image, ordinal);
    for (uint32_t i = 0; i < module->kernel_count; i++) kernel_reset_attributes(&module->kernels[i], ordinal);
  }
  pthread_mutex_unlock(&modules_registry);
  pthread_mutex_unlock(&modules_building);
}
