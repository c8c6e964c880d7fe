// The table of modules, and of the keys by which a program names what is in them. module.c builds what this keeps.
#pragma once
#include "device/module.h"
#include "device/operation.h"

typedef enum SymbolKind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_MODULE } SymbolKind;

// A kernel, a variable or a module, as the host knows it.
typedef struct Symbol {
  const void *key; // First, for the tree's comparison.
  const char *name;
  Module *module;
  struct Symbol *next;
  SymbolKind kind;
  bool listed;
  bool is_missing;        // That has been reported.
  bool is_claimed;        // By `registry_claim_variable`.
  uint32_t position;      // One more than its index in the PTX, once that is known.
  size_t size;            // Of a variable.
  void **managed_pointer; // A variable that has one has no shadow.
  void *stand_in;         // See `module_load_for_host`.
} Symbol;

// A kernel's handle is its module's, plus one more than its index.
enum { HANDLE_KERNEL_BITS = 22 };

// The variables that a module of any context has in one that is not primary.
typedef struct Instance {
  const Context *context;
  uint64_t *addresses;
  struct Instance *next;
} Instance;

struct Module {
  Module *next, **link;
  Symbol self, *symbols;
  ModuleKind kind;
  Context *context; // Of MODULE_OF_CONTEXT.
  const void *code; // Of MODULE_REGISTERED.
  atomic_bool loaded;
  bool drained;        // It is retired, nothing holds it, and the work that may use it is done.
  Milestone *horizon;  // Until then, that work's ends, up to a zeroed one. NULL while it is held.
  bool has_duplicates; // Another module has been listed for some of its keys.
  atomic_uint holders;
  Status failure;
  Image image;
  Instance *instances;
  Kernel *kernels; // One for each in the PTX.
  uint32_t kernel_count;
  Map positions[SYMBOL_MODULE]; // Of its kernels and its variables, by name, in the PTX's arena. See `Symbol.position`.
};

// `building` is held while code is loaded or compiled, and before `registry`, which guards the lists.
extern pthread_mutex_t modules_building, modules_registry;

// Grows whenever a key stops being valid.
extern atomic_uint modules_retirements;

// Whether memory ran out while a module or a symbol was being registered.
extern atomic_bool registry_is_incomplete;

// NULL if memory runs out.
Module *registry_add(ModuleKind kind, Context *context, const void *code);
Symbol *registry_find(const void *key);
Symbol *registry_find_shadow(const void *address); // The variable whose shadow holds it, or NULL.
void registry_rekey(Symbol *symbol, const void *key);

// Points the host at zeroed storage that was set aside for a managed variable, in case no device could have it.
void registry_use_stand_in(Symbol *symbol);

// Returns each variable whose key lies in the range once, and then NULL.
Symbol *registry_claim_variable(const void *start, const void *end);

// Ends its keys. `drained` says that no queued work uses it.
void registry_retire(Module *module, bool drained);

// The address of each variable of a loaded module's PTX, as code in that context sees it.
Status module_symbols_in(Module *module, const Context *context, const uint64_t **symbols);

void kernel_reset_attributes(Kernel *kernel, uint32_t ordinal);
