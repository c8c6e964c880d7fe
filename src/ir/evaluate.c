#include "ir/evaluate.h"

#include <fenv.h>

#include "ir/evaluate_forms.h"
#include "ir/evaluate_halves.h"
#include "ir/evaluate_lanes.h"

// The loops. Each reads the arrays `as`, `bs` and `cs`, and writes `out`. T is the result's type, and U the operands'.
#define READ(Type, name) Type name = ((const Type *)name##s)[lane]
#define WRITE(Type, expression) ((Type *)out)[lane] = (Type)(expression)
#define EACH(...)                                                                                                      \
  ALL_LANES (lane) {                                                                                                   \
    __VA_ARGS__;                                                                                                       \
  }

#define UNARY(T, U, expression) EACH(READ(Lane##U, a); WRITE(Lane##T, expression))
#define BINARY(T, U, expression) EACH(READ(Lane##U, a); READ(Lane##U, b); WRITE(Lane##T, expression))
#define TERNARY(T, U, expression) EACH(READ(Lane##U, a); READ(Lane##U, b); READ(Lane##U, c); WRITE(Lane##T, expression))

#define COMPARE(T, U, expression)                                                                                      \
  uint32_t mask = 0;                                                                                                   \
  EACH(READ(Lane##U, a); READ(Lane##U, b); mask |= lane_vote(lane, expression))                                        \
  *(BitsI32 *)out = mask;

// In these two, `a` is an i1 that has been widened to every bit or none.
#define SPREAD(T, U, expression)                                                                                       \
  uint32_t mask = *(const BitsI32 *)as;                                                                                \
  EACH(Bits##T a = (Bits##T)lane_fill(lane, mask); WRITE(Bits##T, expression))
#define CHOOSE(T, U, expression)                                                                                       \
  uint32_t mask = *(const BitsI32 *)as;                                                                                \
  EACH(Bits##T a = (Bits##T)lane_fill(lane, mask); READ(Bits##T, b); READ(Bits##T, c); WRITE(Bits##T, expression))

#define MASK2(T, U, expression)                                                                                        \
  uint32_t a = *(const BitsI32 *)as, b = *(const BitsI32 *)bs;                                                         \
  *(BitsI32 *)out = (expression);
#define MASK3(T, U, expression)                                                                                        \
  uint32_t c = *(const BitsI32 *)cs;                                                                                   \
  MASK2(T, U, expression)

#define UNUSED __attribute__((unused))
#define EVALUATOR(name)                                                                                                \
  static void name(void *restrict out, const void *as, const void *bs UNUSED, const void *cs UNUSED)

#define DEFINE_AT(level, attributes, name, ...)                                                                        \
  attributes EVALUATOR(name##_##level) { __VA_ARGS__ }
#define DEFINE(op, T, U, mode, loop, expression) SIMD_EACH(DEFINE_AT, op##_##T##_##U##_##mode, loop(T, U, expression))
FORMS(DEFINE)

// The compiler knows nothing of rounding modes. Calling through a volatile pointer keeps it from moving the
// arithmetic out from between the two changes of mode.
static void run_rounded(int direction, IrEvaluator *volatile evaluator, void *restrict out, const void *a,
                        const void *b, const void *c) {
  fesetround(direction);
  evaluator(out, a, b, c);
  fesetround(FE_TONEAREST);
}

// A compiler may convert an unsigned integer by subtracting a bias, which gives -0 when rounding downward. These
// use only the signed conversion. Halving with a sticky last bit does not change which way a number rounds.
#define UNSIGNED_CONVERSION(T, U)                                                                                      \
  EVALUATOR(convert_##T##_##U) {                                                                                       \
    ALL_LANES (lane) {                                                                                                 \
      uint64_t a = ((const Lane##U *)as)[lane];                                                                        \
      volatile int64_t reduced = (int64_t)(a >> 63 ? a >> 1 | (a & 1) : a);                                            \
      WRITE(Lane##T, (Lane##T)reduced *(a >> 63 ? 2 : 1));                                                             \
    }                                                                                                                  \
  }
UNSIGNED_CONVERSION(F32, I32)
UNSIGNED_CONVERSION(F32, I64)
UNSIGNED_CONVERSION(F64, I32)
UNSIGNED_CONVERSION(F64, I64)

// The forms that round in a direction, as X(operation, type, operand type, how to name the loop that they run).
#define NEAREST_LOOP(op, T, U, level) op##_##T##_##U##_0_##level
#define UNSIGNED_LOOP(op, T, U, level) convert_##T##_##U
// clang-format off
#define DIRECTED_FLOAT_FORMS(X, T)                                                                                     \
  X(FADD, T, T, NEAREST_LOOP)    X(FSUB, T, T, NEAREST_LOOP)   X(FMUL, T, T, NEAREST_LOOP)                             \
  X(FDIV, T, T, NEAREST_LOOP)    X(FMA, T, T, NEAREST_LOOP)    X(FSQRT, T, T, NEAREST_LOOP)                            \
  X(STOF, T, I32, NEAREST_LOOP)  X(STOF, T, I64, NEAREST_LOOP)                                                         \
  X(UTOF, T, I32, UNSIGNED_LOOP) X(UTOF, T, I64, UNSIGNED_LOOP)
#define DIRECTED_FORMS(X) DIRECTED_FLOAT_FORMS(X, F32) DIRECTED_FLOAT_FORMS(X, F64) X(FTRUNC, F32, F64, NEAREST_LOOP)
// clang-format on

#define DEFINE_DIRECTED_AT(level, attributes, op, T, U, loop)                                                          \
  EVALUATOR(op##_##T##_##U##_IR_TOWARD_ZERO_##level) {                                                                 \
    run_rounded(FE_TOWARDZERO, loop(op, T, U, level), out, as, bs, cs);                                                \
  }                                                                                                                    \
  EVALUATOR(op##_##T##_##U##_IR_DOWNWARD_##level) {                                                                    \
    run_rounded(FE_DOWNWARD, loop(op, T, U, level), out, as, bs, cs);                                                  \
  }                                                                                                                    \
  EVALUATOR(op##_##T##_##U##_IR_UPWARD_##level) { run_rounded(FE_UPWARD, loop(op, T, U, level), out, as, bs, cs); }
#define DEFINE_DIRECTED(op, T, U, loop) SIMD_EACH(DEFINE_DIRECTED_AT, op, T, U, loop)
DIRECTED_FORMS(DEFINE_DIRECTED)

#define KEY(op, type, operand, mode) ((uint32_t)(op) << 24 | (uint32_t)(type) << 16 | (uint32_t)(operand) << 8 | (mode))
#define CASE(op, T, U, mode, ...)                                                                                      \
  case KEY(IR_##op, IR_##T, IR_##U, mode): {                                                                           \
    static IrEvaluator *const variants[] = SIMD_VARIANTS(op##_##T##_##U##_##mode);                                     \
    return variants[level];                                                                                            \
  }
#define DIRECTED_CASES(op, T, U, loop)                                                                                 \
  CASE(op, T, U, IR_TOWARD_ZERO, loop) CASE(op, T, U, IR_DOWNWARD, loop) CASE(op, T, U, IR_UPWARD, loop)

IrEvaluator *ir_evaluator_at(IrForm form, SimdLevel level) {
  if (form.op >= IR_OP_COUNT) return NULL;
  bool has_mode = (ir_ops[form.op].traits & IR_ROUNDS) || form.op == IR_ICMP || form.op == IR_FCMP;
  switch (KEY(form.op, form.type, form.operand, has_mode ? form.mode : 0U)) {
    FORMS(CASE)
    DIRECTED_FORMS(DIRECTED_CASES)
  case KEY(IR_FROM_HALF, IR_F32, IR_I16, 0): return ir_from_half_evaluators[level];
  case KEY(IR_TO_HALF, IR_I16, IR_F32, 0): return ir_to_half_evaluators[level];
  default: return NULL;
  }
}

IrEvaluator *ir_evaluator(IrForm form) { return ir_evaluator_at(form, simd_level()); }
