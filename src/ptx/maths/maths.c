#include "ptx/maths/maths.h"

#include "ptx/maths/formula.h"

static const struct {
  Formula *single, *wide;
} formulas[MATHS_FUNCTION_COUNT] = {
    [MATHS_exp] = {formula_exp, formula_exp},
    [MATHS_exp2] = {formula_exp, formula_exp},
    [MATHS_exp10] = {formula_exp, NULL},
    [MATHS_log] = {formula_log, formula_log},
    [MATHS_log2] = {formula_log, formula_log},
    [MATHS_log10] = {formula_log, NULL},
    [MATHS_pow] = {formula_pow, NULL},
    [MATHS_sin] = {formula_sinusoid, formula_sinusoid},
    [MATHS_cos] = {formula_sinusoid, formula_sinusoid},
    [MATHS_tan] = {formula_sinusoid, NULL},
    [MATHS_asin] = {formula_asin, NULL},
    [MATHS_acos] = {formula_asin, NULL},
    [MATHS_atan] = {formula_atan, NULL},
    [MATHS_atan2] = {formula_atan, NULL},
    [MATHS_erfc] = {formula_erfc, NULL},
    [MATHS_tanh] = {formula_tanh, NULL},
    [MATHS_erf] = {formula_erf, NULL},
    [MATHS_erfinv] = {formula_inverse_erf, NULL},
    [MATHS_erfcinv] = {formula_inverse_erf, NULL},
    [MATHS_normcdfinv] = {formula_inverse_erf, NULL},
    [MATHS_normcdf] = {formula_normcdf, formula_normcdf},
    [MATHS_fmod] = {formula_fmod, formula_fmod},
};

bool ptx_maths_named(const char *name, uint64_t *form) {
#define NAME(name, operands) "__heddle_" #name,
  static const char *const names[] = {MATHS_FUNCTIONS(NAME)};
  for (unsigned function = 0; function < MATHS_FUNCTION_COUNT; function++) {
    size_t length = strlen(names[function]);
    if (strncmp(name, names[function], length) != 0 || (name[length] && strcmp(name + length, "f") != 0)) continue;
    *form = function + (name[length] ? MATHS_SINGLE : 0);
    return true;
  }
  return false;
}

IrInst *formula_general(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  IrInst *bits[MATHS_MAX_OPERANDS], *result;
  unsigned count = maths_operands(function);
  for (unsigned i = 0; i < count; i++) bits[i] = ptx_as_bits(b, x[i]);
  ir_builtin(b, IR_BUILTIN_MATHS, function + (is_single(*x) ? MATHS_SINGLE : 0), count, bits,
             is_single(*x) ? IR_I32 : IR_I64, 1, &result);
  return ptx_as_type(b, x[0]->type, result);
}

IrInst *formula_unless(IrBuilder *b, IrInst *rare, IrInst *usual, MathsFunction function, IrInst *const *x) {
  uint32_t result = ir_add_variable(b->function, usual->type);
  IrBlock *detour = ir_add_block(b->function), *after = ir_add_block(b->function);
  ir_set(b, result, usual);
  ir_branch(b, rare, detour, after);
  b->block = detour;
  ir_set(b, result, formula_general(b, function, x));
  ir_jump(b, after);
  b->block = after;
  return ir_get(b, result);
}

IrInst *ptx_maths(IrBuilder *b, uint64_t form, IrInst *const *arguments) {
  MathsFunction function = maths_function(form);
  bool single = form & MATHS_SINGLE;
  IrInst *x[MATHS_MAX_OPERANDS] = {0};
  unsigned count = maths_operands(function);
  INVARIANT(count);
  for (unsigned i = 0; i < count; i++) x[i] = ptx_as_type(b, single ? IR_F32 : IR_F64, arguments[i]);
  Formula *formula = single ? formulas[function].single : formulas[function].wide;
  return ptx_as_bits(b, (formula ? formula : formula_general)(b, function, x));
}
