// The device code that a program has registered or loaded. A registered module is parsed when it is first used, and any
// kernel lowered when it is; a failure is reported once, and its status is given every time. Any thread may call.
#pragma once
#include "device/engine.h"
#include "device/image.h"

typedef struct Module Module;

typedef enum ModuleKind {
  MODULE_REGISTERED, // By a compiler's start-up code.
  MODULE_LIBRARY,    // Like the former, it runs in any context, and has variables in each.
  MODULE_OF_CONTEXT, // It runs only in one, and ends with it.
} ModuleKind;

typedef enum KernelSetting { SETTING_DYNAMIC_SHARED_LIMIT, SETTING_SHARED_CARVEOUT, SETTING_COUNT } KernelSetting;

// What the program has asked for on one device, or -1.
typedef struct KernelAttributes {
  atomic_int dynamic_shared_limit, shared_carveout; // In force.
  atomic_int of_kernel[SETTING_COUNT];
  atomic_bool overridden[SETTING_COUNT]; // By a setting for the function.
} KernelAttributes;

// A kernel as it was lowered. It has one form, unless a prompt switches its tool or adds functions that it may call.
typedef struct KernelForm {
  KernelCode code;
  Status lowering_failure, code_failure;
  bool dispatches;       // It is merged, and calls through pointers. Only then are the next two used.
  uint32_t lender_count; // Of its family, when it was lowered.
  uint64_t *symbols[MAX_DEVICES];
  struct KernelForm *older;
} KernelForm;

// Grows whenever kernels may need other forms.
extern atomic_uint modules_epoch;

typedef struct Kernel {
  const char *name;
  const PtxModule *ptx;
  const PtxKernel *entry;
  Module *module;
  const Context *context;     // The only one that may run it, or NULL.
  _Atomic(KernelForm *) form; // The one that was right in `epoch`. NULL until it is lowered.
  atomic_uint epoch;
  _Atomic(KernelForm *) forms;
  uint32_t registers;
  uint32_t counted_registers;   // In the machine code that is nearest to the device's, or 0 if there is none.
  _Atomic(const void *) stub;   // Once it has been found by that key.
  atomic_bool is_asked_for;     // The program has fetched it as a function, which would have loaded it.
  KernelAttributes *attributes; // By ordinal. They are its own, unless it is merged with an earlier kernel.
  KernelAttributes own_attributes[MAX_DEVICES];
  struct StagedLaunch *staged; // The API's, from malloc.
} Kernel;

// `code` is a fatbin or its wrapper. It and the names below must last until the module is unregistered. Returns NULL if
// memory runs out.
Module *module_register(const void *code);

// A `key` is the address by which the host names the kernel or the variable.
void module_add_kernel(Module *module, const void *key, const char *name);
void module_add_variable(Module *module, const void *key, const char *name, size_t size);

// Loading the module stores the variable's address in `*pointer`, and makes that address a key too.
void module_add_managed_variable(Module *module, void **pointer, const char *name, size_t size);

// Each registered variable whose key lies in the range becomes managed, with the key as its address on every device.
Status modules_manage_variables(const void *start, const void *end);

// Parses it, and gives the calling thread's context its variables.
Status module_load(Module *module);

// The same, for a host that will use its managed variables whatever happens. If it fails, they get storage that no
// device knows, and so the module fails for good.
Status module_load_for_host(Module *module);

// Does not wait. The module's code and variables last until its queued work is done.
void module_unregister(Module *module);

// An empty set of inputs for the devices' model.
DeviceCode module_new_code(void);

// Loads the code at once, as a library if there is no context. An error is not reported.
Status module_open(const DeviceCode *code, Context *context, Module **result, Error *error);
Status module_check(const DeviceCode *code, Error *error); // Whether it would load.
Status module_check_text(PtxText text, Error *error);      // Whether it parses.
Status module_status(const Error *error);

// Waits for the work that may use the module, and ends it.
void module_close(Module *module);

// While it is retained, a module's kernels can be run even after it has ended.
void module_retain(Module *module);
void module_release(Module *module);

// Handles are never used twice. A kernel's is also a key.
const void *module_handle(const Module *module);
const void *kernel_handle(const Kernel *kernel);
const void *kernel_host_key(const Kernel *kernel); // The key that `module_add_kernel` gave it, or else its handle.
Status module_find(const void *handle, Module **module);
ModuleKind module_kind(const Module *module);

// These do not lower the kernels that they give.
Kernel *module_kernels(const Module *module, uint32_t *count);
Status module_kernel_named(Module *module, const char *name, Kernel **kernel);
Status module_identify_kernel(const void *key, Kernel **kernel);

// The kernel has been lowered and optimised.
Status module_find_kernel(const void *key, Kernel **kernel);
Status module_kernel_at(Module *module, uint32_t index, Kernel **result); // Its index in the loaded module's PTX.

// In the module's context, or else in the calling thread's.
Status module_variable_named(Module *module, const char *name, void **address, const PtxVariable **variable);
Status module_find_variable(const void *key, void **address, size_t *size);

// Whether the address is in the host's shadow of a variable, and then the same place in the calling thread's context.
bool module_translate_shadow(const void *address, const void **translated);

// A setting for the function overrides one for the kernel, whichever came first.
void kernel_set_attribute(Kernel *kernel, uint32_t ordinal, KernelSetting setting, int value, bool for_function);

// The form in which the kernel is now to run, and the address of each of that form's IR_SYMBOLs.
Status kernel_form(Kernel *kernel, KernelForm **form);
Status kernel_symbols_in(Kernel *kernel, KernelForm *form, const Context *context, const uint64_t **symbols);

Status kernel_specialise(Kernel *kernel, KernelForm *form, JitSpecialisation specialisation, Variant **variant);

// `engine_record_debts` for every kernel.
void modules_record_debts(void);

// Gives a device's variables their initial values again, and kernels their default attributes.
void modules_reset(uint32_t ordinal);
