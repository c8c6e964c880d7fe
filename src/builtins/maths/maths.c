#include "builtins/maths/maths.h"

#include <errno.h>

#if !defined(__x86_64__)
uint32_t maths_by_vectors(const BuiltinCall *call) { return call->mask; }
#endif

void builtin_maths(const BuiltinCall *call) {
  uint32_t left = maths_by_vectors(call);
  if (!left) return;
  int saved = errno; // This may be one of the program's threads.
  MathsFunction function = maths_function(call->form);
  bool single = call->form & MATHS_SINGLE;
  EACH_LANE (lane, left) {
    double x[MATHS_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < maths_operands(function); i++)
      x[i] = single ? call->operands[i].f32[lane] : call->operands[i].f64[lane];
    double result = maths_of_one(function, x);
    if (single) call->results->f32[lane] = (float)result;
    else call->results->f64[lane] = result;
  }
  errno = saved;
}
