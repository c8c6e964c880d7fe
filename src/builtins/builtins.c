#include "builtins/builtins.h"

#include "builtins/thread.h"

// One thread's call. Its operands are a column of `values`.
typedef uint64_t Builtin(Thread thread, const uint64_t *operands);

static uint64_t builtin_malloc(Thread thread, const uint64_t *operands) {
  return thread_services(thread)->allocate(thread.lanes->block, operands[0]);
}

static uint64_t builtin_free(Thread thread, const uint64_t *operands) {
  if (operands[0]) thread_services(thread)->release(thread.lanes->block, operands[0]);
  return 0;
}

static const struct {
  Builtin *run;
  unsigned operand_count;
} builtins[IR_BUILTIN_COUNT] = {
#define BUILTIN(NAME, name, result, operands) {builtin_##name, operands},
#include "ir/builtins.h"
#undef BUILTIN
};

void builtin_call(IrBuiltin builtin, const Lanes *lanes, uint32_t mask, BuiltinValues *values) {
  EACH_LANE (lane, mask) {
    uint64_t operands[BUILTIN_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < builtins[builtin].operand_count; i++) operands[i] = values->operands[i][lane];
    values->result[lane] = builtins[builtin].run((Thread){lanes, lane}, operands);
  }
}
