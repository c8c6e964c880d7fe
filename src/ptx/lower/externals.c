// The functions that no text defines because the device provides them.
#include "ir/device_calls.h"
#include "ptx/lower/lowering.h"
#include "ptx/maths/maths.h"

// In a shape, 'p' stands for the size of a pointer.
typedef struct External {
  const char *name, *shape;
  IrBuiltin builtin;
  uint32_t operands; // How many of its arguments the builtin takes.
  uint64_t form;
} External;

static const External library[] = {
    {"vprintf", "pp>4", IR_BUILTIN_PRINTF, 2, 0},
    {"__assertfail", "pp4pp>", IR_BUILTIN_ASSERT, 4, 0},
    {"malloc", "p>p", IR_BUILTIN_MALLOC, 1, 0},
    {"free", "p>", IR_BUILTIN_FREE, 1, 0},
};

static External maths_external(const char *name, uint64_t form) {
  uint32_t operands = maths_operands(maths_function(form));
  const char *longest = form & MATHS_SINGLE ? "4444>4" : "8888>8";
  return (External){name, longest + MATHS_MAX_OPERANDS - operands, IR_BUILTIN_MATHS, operands, form};
}

// Its name is NULL if there is none.
static External find(const char *name) {
  for (size_t i = 0; i < COUNT_OF(library); i++)
    if (!strcmp(name, library[i].name)) return library[i];
  uint64_t form;
  if (ptx_maths_named(name, &form)) return maths_external(name, form);
  DeviceCall call;
  if (!device_call_named(name, &call)) return (External){0};
  const char *shape = device_call_shapes[call].words;
  return (External){name, shape, IR_BUILTIN_DEVICE_CALL, (uint32_t)strcspn(shape, ">"), call};
}

bool ptx_is_provided(const char *name) { return find(name).name; }

bool ptx_provides(Lowering *l, const char *name, const char *shape) {
  const char *wanted = find(name).shape;
  if (!wanted) return false;
  for (; *wanted; wanted++, shape++)
    if (*shape != (*wanted == 'p' ? (char)('0' + l->module->address_bits / 8) : *wanted)) return false;
  return !*shape;
}

void ptx_call_provided(Lowering *l, IrBuilder *builder, const char *name, IrInsts arguments, IrInst **results) {
  External external = find(name);
  INVARIANT(external.name);
  if (external.builtin == IR_BUILTIN_MATHS) {
    *results = ptx_maths(builder, external.form, arguments.at);
    return;
  }
  bool narrow = l->module->address_bits == 32;
  IrInst *operands[DEVICE_CALL_MAX_OPERANDS];
  for (uint32_t i = 0; i < external.operands; i++)
    operands[i] = ir_resize(builder, external.shape[i] == '4' ? IR_I32 : IR_I64, arguments.at[i], false);
  char result = strchr(external.shape, '>')[1];
  IrType type = !result ? IR_VOID : result == '4' ? IR_I32 : IR_I64;
  ir_builtin(builder, external.builtin, external.builtin == IR_BUILTIN_PRINTF ? narrow : external.form,
             external.operands, operands, type, type != IR_VOID, results);
  if (result == 'p' && narrow) *results = ir_resize(builder, IR_I32, *results, false);
  if (external.builtin != IR_BUILTIN_ASSERT) return;
  ptx_terminate(builder, IR_EXIT, 0);
  builder->block = ir_add_block(builder->function);
}

void ptx_missing(Lowering *l, Text where, const char *name) {
  if (ptx_is_provided(name))
    ptx_malformed(l, where, "'%s' is declared with parameters that the device's function does not have%s", name,
                  l->module->address_bits == 32 ? "; the device-side runtime needs 64-bit addresses" : "");
  if (!strncmp(name, "cuda", 4) || !strncmp(name, "__cuda", 6)) ptx_unsupported(l, where);
  ptx_malformed(l, where, "'%s' is not defined; link the file that defines it, built with -rdc=true and with PTX",
                text_demangle(&l->scratch, (Text){name, (uint32_t)strlen(name)}));
}
