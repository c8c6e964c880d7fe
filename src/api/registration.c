// The calls with which a compiler's start-up code announces its device code. A module is its own handle.
#include <stdlib.h>

#include "api/api.h"
#include "device/module.h"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_OF_LINKED_CODE = 2 };

typedef struct FatbinWrapper {
  int magic, version;
  const void *fatbin;
  const void *const *inputs; // For linked code, which has no PTX, the fatbins that went in. NULL ends the list.
} FatbinWrapper;

EXPORT Module *__cudaRegisterFatBinary(const FatbinWrapper *wrapper) {
  if (wrapper->magic != WRAPPER_MAGIC) return module_register(&(CodePart){.fatbin = wrapper}, 1);
  size_t count = 0;
  if (wrapper->version == WRAPPER_OF_LINKED_CODE && wrapper->inputs)
    while (wrapper->inputs[count]) count++;
  if (!count) return module_register(&(CodePart){.fatbin = wrapper->fatbin}, 1);
  CodePart *parts = calloc(count, sizeof *parts);
  for (size_t i = 0; parts && i < count; i++) parts[i].fatbin = wrapper->inputs[i];
  Module *module = parts ? module_register(parts, count) : NULL;
  free(parts);
  return module;
}

// Nothing is left to do, since a module is loaded when it is first used.
EXPORT void __cudaRegisterFatBinaryEnd(Module *module) { (void)module; }

EXPORT void __cudaUnregisterFatBinary(Module *module) { module_unregister(module); }

// Callers of these three pass further arguments, which say nothing that the PTX does not.
EXPORT void __cudaRegisterFunction(Module *module, const void *stub, const char *unused, const char *name) {
  (void)unused;
  module_add_kernel(module, stub, name);
}

EXPORT void __cudaRegisterVar(Module *module, const void *shadow, const char *unused, const char *name) {
  (void)unused;
  module_add_variable(module, shadow, name);
}

EXPORT void __cudaRegisterManagedVar(Module *module, void **pointer, const char *unused, const char *name) {
  (void)unused;
  module_add_managed_variable(module, pointer, name);
}

// Comes before the host's first use of a managed variable.
EXPORT char __cudaInitModule(Module *module) { return (char)(api_finish(module_load(module)) == cudaSuccess); }
