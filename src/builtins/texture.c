#include "builtins/builtins.h"

void builtin_texture(const BuiltinCall *call) {
  call->lanes->block->launch->services->fault(call->lanes->block, FAULT_TRAP, call->lanes->first_thread);
}
