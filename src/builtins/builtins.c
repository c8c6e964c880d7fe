#include "builtins/builtins.h"

Builtin *const builtins[IR_BUILTIN_COUNT] = {
#define BUILTIN(NAME, name) builtin_##name,
#include "ir/builtins.h"
#undef BUILTIN
};
