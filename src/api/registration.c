// The calls with which a compiler's start-up code announces its device code. A module is its own handle.
#include "api/api.h"
#include "device/module.h"

EXPORT Module *__cudaRegisterFatBinary(const void *wrapper) { return module_register(wrapper); }

// Nothing is left to do, since a module is loaded when it is first used.
EXPORT void __cudaRegisterFatBinaryEnd(Module *module) { (void)module; }

EXPORT void __cudaUnregisterFatBinary(Module *module) { module_unregister(module); }

// Callers of these three pass further arguments, which say nothing that the PTX does not.
EXPORT void __cudaRegisterFunction(Module *module, const void *stub, const char *unused, const char *name) {
  (void)unused;
  module_add_kernel(module, stub, name);
}

EXPORT void __cudaRegisterVar(Module *module, const void *shadow, const char *unused, const char *name, int is_external,
                              size_t size) {
  (void)unused, (void)is_external;
  module_add_variable(module, shadow, name, size);
}

EXPORT void __cudaRegisterManagedVar(Module *module, void **pointer, const char *unused, const char *name,
                                     int is_external, size_t size) {
  (void)unused, (void)is_external;
  module_add_managed_variable(module, pointer, name, size);
}

// clang registers a managed variable as any other, and its host code uses the shadow itself. So `heddle cc` keeps such
// shadows in one section, and calls this after each object's registration.
EXPORT void __cudaRegisterManagedSection(const void *start, const void *end) {
  api_finish(modules_manage_variables(start, end));
}

// Comes before the host's first use of a managed variable.
EXPORT char __cudaInitModule(Module *module) { return (char)(api_finish(module_load_for_host(module)) == cudaSuccess); }
