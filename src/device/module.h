// The device code that a program has registered. A module is parsed when it is first used, and a kernel lowered
// when it is; a failure is reported once, and its status is given every time. Any thread may call.
#pragma once
#include "device/engine.h"
#include "device/image.h"

typedef struct Module Module;

typedef struct Kernel {
  const char *name;
  const PtxModule *ptx;
  const PtxKernel *entry;
  Module *module;
  KernelCode code;
  // What the program has asked for, or -1.
  atomic_int dynamic_shared_limit, shared_carveout;
  Status lowering_failure, code_failure;
  atomic_bool lowered;
} Kernel;

// A module has several parts if they were compiled as relocatable code. Their bytes must last until it is loaded, and
// the names below until it is unregistered. Returns NULL if memory runs out.
Module *module_register(const CodePart *parts, size_t count);

// A `key` is the address by which the host names the kernel or the variable.
void module_add_kernel(Module *module, const void *key, const char *name);
void module_add_variable(Module *module, const void *key, const char *name);

// Loading the module stores the variable's address in `*pointer`, and makes that address a key too.
void module_add_managed_variable(Module *module, void **pointer, const char *name);

// Parses it, and gives the calling thread's device its variables.
Status module_load(Module *module);

// Does not wait. The module's code and variables last until its queued work is done.
void module_unregister(Module *module);

// The kernel has been lowered and optimised.
Status module_find_kernel(const void *key, Kernel **kernel);
Status module_kernel_at(Module *module, uint32_t index, Kernel **kernel); // Its index in the loaded module's PTX.

// On the calling thread's device.
Status module_find_variable(const void *key, void **address, size_t *size);

// The address of each variable of a loaded module's PTX, on one device.
Status module_symbols(Module *module, uint32_t ordinal, const uint64_t **symbols);

Status kernel_specialise(Kernel *kernel, JitSpecialisation specialisation, Variant **variant);

// `engine_record_debts` for every kernel.
void modules_record_debts(void);

// Gives a device's variables their initial values again, and kernels their default attributes.
void modules_reset(uint32_t ordinal);
