// The device code that a program has registered. A module is parsed when it is first used, and a kernel lowered
// when it is; a failure is reported once, and its status is given every time. Any thread may call.
#pragma once
#include "device/engine.h"
#include "device/status.h"
#include "ptx/ptx.h"

typedef struct Module Module;

typedef struct Kernel {
  const char *name;
  const PtxModule *ptx;
  const PtxKernel *entry;
  const uint64_t *symbols; // The address of each variable of `ptx`.
  KernelCode code;
  // What the program has asked for, or -1.
  atomic_int dynamic_shared_limit, shared_carveout;
  Status code_failure;
} Kernel;

// `fatbins` are the module's parts: several if they were compiled as relocatable code. They, and the names below,
// must last until the module is unregistered. Returns NULL if memory runs out.
Module *module_register(const void *const *fatbins, size_t count);

// A `key` is the address by which the host names the kernel or the variable.
void module_add_kernel(Module *module, const void *key, const char *name);
void module_add_variable(Module *module, const void *key, const char *name);

// Loading the module stores the variable's address in `*pointer`, and makes that address a key too.
void module_add_managed_variable(Module *module, void **pointer, const char *name);

Status module_load(Module *module);

// Does not wait. The module's code and variables last until its queued work is done.
void module_unregister(Module *module);

// The kernel has been lowered and optimised.
Status module_find_kernel(const void *key, Kernel **kernel);
Status module_find_variable(const void *key, void **address, size_t *size);

Status kernel_specialise(Kernel *kernel, JitSpecialisation specialisation, Variant **variant);

// `engine_record_debts` for every kernel.
void modules_record_debts(void);

// Gives variables their initial values again, and kernels their default attributes.
void modules_reset(void);
