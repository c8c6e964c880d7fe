// The operations of ir/evaluate.h in LLVM's terms. Where LLVM leaves a case undefined, it is dealt with here.
#include "ir/evaluate.h"
#include "jit/emit/directed.h"
#include "jit/emit/emit.h"

LLVMIntPredicate int_predicate(IrIntCondition condition) {
  static const LLVMIntPredicate predicates[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSGE, LLVMIntSGT,
                                                LLVMIntSLE, LLVMIntULT, LLVMIntUGE, LLVMIntUGT, LLVMIntULE};
  return predicates[condition];
}

static unsigned bits_of(Ref value) { return LLVMGetIntTypeWidth(element_of(LLVMTypeOf(value))); }
static Ref like(Ref model, uint64_t value) { return constant_int(LLVMTypeOf(model), value); }
static Ref float_like(Ref model, double value) { return constant_float(LLVMTypeOf(model), value); }
static Ref from_bits(Code *code, Ref bits, Ref model) {
  return cast(code, LLVMBitCast, bits, element_of(LLVMTypeOf(model)));
}

// Leaves what is rare to the interpreter's own routine.
static Ref evaluate(Emitter *e, const IrInst *inst, const Ref *operands, const char *what) {
  Code *code = e->code;
  IrForm form = ir_form(inst);
  count_slow_path(e, what);
  for (uint32_t i = 0; i < inst->arg_count; i++) spill(e, 1 + i, operands[i]);
  call_native(code, "native_evaluate",
              ARGUMENTS(int32(code, form.op), int32(code, form.type), int32(code, form.operand), int32(code, form.mode),
                        scratch(e, 0), scratch(e, 1), scratch(e, 2), scratch(e, 3)));
  return load(code, type_like(scalar_type(e, inst->type), operands[0]), scratch(e, 0));
}

static Ref multiply_high(Code *code, Ref a, Ref b, bool is_signed) {
  Type wide = int_type(code, 2 * bits_of(a));
  Ref product = binary(code, LLVMMul, resize(code, a, wide, is_signed), resize(code, b, wide, is_signed));
  return resize(code, binary_int(code, LLVMLShr, product, bits_of(a)), element_of(LLVMTypeOf(a)), false);
}

// Vector units divide only floats, and a double's quotient of 32-bit integers never rounds up to the next one.
static Ref real_quotient(Code *code, Ref a, Ref b, bool is_signed) {
  Type real = LLVMDoubleTypeInContext(code->context);
  LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
  Ref exact = binary(code, LLVMFDiv, cast(code, widen, a, real), cast(code, widen, b, real));
  return cast(code, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, element_of(LLVMTypeOf(a)));
}

static Ref divide(Emitter *e, const IrInst *inst, const Ref *operands) {
  Code *code = e->code;
  Ref a = operands[0], b = operands[1];
  bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM, by_constant = inst->args[1]->op == IR_CONST;
  if (length_of(a) && inst->type == IR_I64 && !by_constant) return evaluate(e, inst, operands, "64-bit division");
  // Dividing by 1 instead gives the right result where the quotient overflows.
  Ref by_zero = compare_int(code, LLVMIntEQ, b, 0), unsafe = by_zero;
  if (is_signed && (!by_constant || inst->args[1]->bits == low_bits(bits_of(a)))) {
    Ref least = compare_int(code, LLVMIntEQ, a, UINT64_C(1) << (bits_of(a) - 1));
    unsafe = binary(code, LLVMOr, unsafe, binary(code, LLVMAnd, least, compare_int(code, LLVMIntEQ, b, UINT64_MAX)));
  }
  Ref result = length_of(a) && !by_constant
                   ? choose(code, unsafe, a, real_quotient(code, a, b, is_signed))
                   : binary(code, is_signed ? LLVMSDiv : LLVMUDiv, a, choose(code, unsafe, like(b, 1), b));
  if (inst->op == IR_SREM || inst->op == IR_UREM) return binary(code, LLVMSub, a, binary(code, LLVMMul, result, b));
  return choose(code, by_zero, like(a, UINT64_MAX), result);
}

static Ref shift(Code *code, IrOp op, Ref a, Ref amount) {
  Ref fits = compare_int(code, LLVMIntULT, amount, bits_of(a));
  if (op == IR_ASHR) return binary(code, LLVMAShr, a, choose(code, fits, amount, like(a, bits_of(a) - 1)));
  return choose(code, fits, binary(code, op == IR_SHL ? LLVMShl : LLVMLShr, a, amount), like(a, 0));
}

static bool is_ordinary_bound(const IrInst *inst) {
  const IrInst *bound = inst->args[1];
  unsigned bits = ir_bits(inst->type);
  uint64_t magnitude = bound->bits & low_bits(bits - 1), infinity = bits == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
  return bound->op == IR_CONST && magnitude <= infinity && (magnitude || (inst->op == IR_FMAX) == !bound->bits);
}

// The first step is a single instruction, and is wrong only if b is a NaN or the two are zeros.
static Ref float_extreme(Code *code, const IrInst *inst, Ref a, Ref b) {
  bool is_min = inst->op == IR_FMIN;
  Ref result = choose(code, compare_floats(code, is_min ? LLVMRealOLT : LLVMRealOGT, a, b), a, b);
  if (is_ordinary_bound(inst)) return result;
  Ref merged = from_bits(code, binary(code, is_min ? LLVMOr : LLVMAnd, as_bits(code, a), as_bits(code, result)), a);
  Ref only_a_counts = compare_floats(code, LLVMRealUNO, b, b);
  return choose(code, only_a_counts, a, choose(code, compare_floats(code, LLVMRealOEQ, a, b), merged, result));
}

Ref emit_flush(Code *code, Ref value) {
  Ref bits = as_bits(code, value);
  unsigned width = bits_of(bits);
  Ref exponent = binary_int(code, LLVMAnd, bits, width == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52);
  Ref dropped = choose(code, compare_int(code, LLVMIntEQ, exponent, 0), like(bits, low_bits(width - 1)), like(bits, 0));
  return from_bits(code, binary(code, LLVMAnd, bits, invert(code, dropped)), value);
}

static Ref at_least(Code *code, Ref value, double bound) {
  return choose(code, compare_floats(code, LLVMRealOGT, value, float_like(value, bound)), value,
                float_like(value, bound));
}

static Ref saturate(Code *code, Ref value) {
  Ref positive = at_least(code, value, 0), one = float_like(value, 1);
  return choose(code, compare_floats(code, LLVMRealOLT, positive, one), positive, one);
}

// LLVM has a saturating conversion, but takes its vectors apart.
static Ref float_to_int(Code *code, Ref value, unsigned bits, bool is_signed) {
  double limit = (double)(UINT64_C(1) << (bits - 1)) * (is_signed ? 1 : 2);
  Ref result = cast(code, is_signed ? LLVMFPToSI : LLVMFPToUI, at_least(code, value, is_signed ? -limit : 0),
                    int_type(code, bits));
  result = choose(code, compare_floats(code, LLVMRealOGE, value, float_like(value, limit)),
                  like(result, low_bits(bits - is_signed)), result);
  return is_signed ? choose(code, compare_floats(code, LLVMRealORD, value, value), result, like(result, 0)) : result;
}

// A processor that converts halves may be unable to compute with them, so fences keep LLVM from narrowing the
// operations on either side.
static Ref convert_half(Emitter *e, const IrInst *inst, const Ref *operands) {
  Code *code = e->code;
  if (!code->processor->converts_halves) return evaluate(e, inst, operands, "conversion of halves");
  Type half = LLVMHalfTypeInContext(code->context);
  Ref a = operands[0];
  if (inst->op == IR_FROM_HALF) {
    Ref wide = cast(code, LLVMFPExt, cast(code, LLVMBitCast, a, half), scalar_type(e, IR_F32));
    return INTRINSIC(code, "llvm.arithmetic.fence", wide);
  }
  Ref canonical = from_bits(code, like(as_bits(code, a), INT32_MAX), a);
  a = choose(code, compare_floats(code, LLVMRealUNO, a, a), canonical, a);
  Ref fenced = INTRINSIC(code, "llvm.arithmetic.fence", a);
  return cast(code, LLVMBitCast, cast(code, LLVMFPTrunc, fenced, half), scalar_type(e, IR_I16));
}

Ref emit_arithmetic(Emitter *e, const IrInst *inst, const Ref *operands) {
  static const LLVMOpcode opcodes[IR_OP_COUNT] = {
      [IR_ADD] = LLVMAdd,     [IR_SUB] = LLVMSub,         [IR_MUL] = LLVMMul,    [IR_AND] = LLVMAnd,
      [IR_OR] = LLVMOr,       [IR_XOR] = LLVMXor,         [IR_FADD] = LLVMFAdd,  [IR_FSUB] = LLVMFSub,
      [IR_FMUL] = LLVMFMul,   [IR_FDIV] = LLVMFDiv,       [IR_ZEXT] = LLVMZExt,  [IR_SEXT] = LLVMSExt,
      [IR_TRUNC] = LLVMTrunc, [IR_BITCAST] = LLVMBitCast, [IR_FEXT] = LLVMFPExt, [IR_FTRUNC] = LLVMFPTrunc,
      [IR_STOF] = LLVMSIToFP, [IR_UTOF] = LLVMUIToFP,
  };
  static const char *const intrinsics[IR_OP_COUNT] = {
      [IR_SMIN] = "llvm.smin", [IR_SMAX] = "llvm.smax",      [IR_UMIN] = "llvm.umin",
      [IR_UMAX] = "llvm.umax", [IR_POPCOUNT] = "llvm.ctpop", [IR_BITREVERSE] = "llvm.bitreverse",
      [IR_FMA] = "llvm.fma",   [IR_FSQRT] = "llvm.sqrt",     [IR_FABS] = "llvm.fabs",
  };
  static const char *const roundings[] = {"llvm.rint", "llvm.trunc", "llvm.floor", "llvm.ceil"};
  Code *code = e->code;
  Ref a = operands[0], b = operands[1], c = operands[2];
  if (inst->op == IR_FROUND) return INTRINSIC(code, roundings[inst->mode], a);
  if (ir_has(inst, IR_ROUNDS) && inst->mode != IR_NEAREST) {
    Ref result = emit_directed(code, inst, a, b);
    return result ? result : evaluate(e, inst, operands, "directed rounding");
  }
  if (intrinsics[inst->op])
    return intrinsic(code, intrinsics[inst->op], 1, (Type[]){LLVMTypeOf(a)}, inst->arg_count, (Ref[]){a, b, c});
  if (opcodes[inst->op])
    return ir_has(inst, IR_CONVERTS) ? cast(code, opcodes[inst->op], a, scalar_type(e, inst->type))
                                     : binary(code, opcodes[inst->op], a, b);
  switch (inst->op) {
  case IR_SMULHI:
  case IR_UMULHI: return multiply_high(code, a, b, inst->op == IR_SMULHI);
  case IR_SDIV:
  case IR_UDIV:
  case IR_SREM:
  case IR_UREM: return divide(e, inst, operands);
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: return shift(code, inst->op, a, b);
  case IR_CLZ: return INTRINSIC(code, "llvm.ctlz", a, constant_int(code->i1, 0));
  case IR_FNEG: return LLVMBuildFNeg(code->builder, a, "");
  case IR_FMIN:
  case IR_FMAX: return float_extreme(code, inst, a, b);
  case IR_FLUSH: return emit_flush(code, a);
  case IR_SATURATE: return saturate(code, a);
  case IR_ICMP: return compare(code, int_predicate(inst->mode), a, b);
  case IR_FCMP: return compare_floats(code, (LLVMRealPredicate)inst->mode, a, b); // LLVM's is the same set of outcomes.
  case IR_SELECT: return choose(code, a, b, c);
  case IR_FTOS:
  case IR_FTOU: return float_to_int(code, a, ir_bits(inst->type), inst->op == IR_FTOS);
  case IR_FROM_HALF:
  case IR_TO_HALF: return convert_half(e, inst, operands);
  default: fail(ERROR_INTERNAL, "the JIT cannot compute %s. This is a bug in Heddle", ir_ops[inst->op].name);
  }
}
