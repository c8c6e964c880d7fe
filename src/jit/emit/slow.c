// Counts how often the slow paths run, for `--stats`.
#include <stddef.h>
#include <string.h>

#include "exec/launch.h"
#include "ir/place.h"
#include "jit/emit/emit.h"

Ref constant_text(Code *code, const char *text) {
  return constant_table(code, LLVMConstStringInContext2(code->context, text, strlen(text), false));
}

static uint32_t number_of(Emitter *e, const IrPlace *place, const char *what) {
  SlowPaths *paths = e->slow_paths;
  Code *code = e->code;
  const char *file = place && place->file ? place->file : "";
  uint32_t line = place ? place->line : 0, ptx_line = place ? place->ptx_line : 0;
  const char *key = arena_format(e->plan->arena, "%s:%u:%s", file, *file ? line : ptx_line, what);
  void **known = map_slot(e->plan->arena, &paths->numbers, key, strlen(key));
  if (!*known) {
    *known = arena_copy(e->plan->arena, &paths->described.count, sizeof(uint32_t));
    Ref fields[] = {constant_text(code, what), constant_text(code, file), int32(code, line), int32(code, ptx_line)};
    VEC_PUSH(e->plan->arena, &paths->described,
             LLVMConstStructInContext(code->context, fields, COUNT_OF(fields), false));
  }
  return *(uint32_t *)*known;
}

void count_slow_path(Emitter *e, const char *what) {
  if (!e->slow_paths) return;
  Code *code = e->code;
  Ref counts = read_field(e, code->pointer, e->block, offsetof(Block, counts));
  Ref count = element_at(code, code->i64, counts, int64(code, number_of(e, ir_users_place(e->place), what)));
  store(code, count, binary_int(code, LLVMAdd, load(code, code->i64, count), 1));
}
