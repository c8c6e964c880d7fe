// Every evaluator, at each level that this processor runs, against references in 128-bit arithmetic.
#include "base/bits.h"
#include "ir/evaluate.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

__extension__ typedef __int128 Int;
__extension__ typedef unsigned __int128 Uint;
__extension__ typedef __float128 Quad;

static Quad real(IrType type, uint64_t bits) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } value = {bits};
  return type == IR_F32 ? (Quad)value.single : (Quad)value.wide;
}

static uint64_t encode(IrType type, double value) {
  uint64_t bits = 0;
  if (type == IR_F32) memcpy(&bits, &(float){(float)value}, 4);
  else memcpy(&bits, &value, 8);
  return bits;
}

static bool is_nan(Quad value) { return isnan((double)value); }
static bool is_negative(Quad value) { return signbit((double)value); }
static Quad magnitude(Quad value) { return is_negative(value) ? -value : value; }

// Rounds to nearest, then steps to the neighbour if that went the wrong way.
static uint64_t rounded(IrType type, Quad value, IrRounding mode) {
  uint64_t bits = encode(type, type == IR_F32 ? (double)(float)value : (double)value);
  if (mode == IR_NEAREST) return bits;
  bool away = mode == (is_negative(value) ? IR_DOWNWARD : IR_UPWARD);
  Quad got = magnitude(real(type, bits));
  return away ? bits + (got < magnitude(value)) : bits - (got > magnitude(value));
}

// A sum that is rounded to odd, so that rounding it again is like rounding the exact one.
static Quad sum(Quad a, Quad b, IrRounding mode) {
  if (a + b == 0 && mode == IR_DOWNWARD) return -(-a - b);
  Quad total = a + b, part = total - a, error = (a - (total - part)) + (b - part);
  Uint bits;
  memcpy(&bits, &total, sizeof bits);
  if ((error < 0 || error > 0) && !(bits & 1)) bits += (error < 0) == (total < 0) ? 1 : -(Uint)1;
  memcpy(&total, &bits, sizeof bits);
  return total;
}

// The nearest double, moved a hair toward the true root.
static Quad root(Quad a) {
  Quad nearest = sqrt((double)a), square = nearest * nearest;
  return square < a ? nearest + nearest * 0x1p-80 : square > a ? nearest - nearest * 0x1p-80 : nearest;
}

static Quad whole(Quad a, IrRounding mode) {
  Quad size = magnitude(a);
  if (!(size < 0x1p60)) return a;
  int64_t below = (int64_t)size;
  Quad rest = size - below;
  if (mode == IR_NEAREST) below += rest > 0.5 || (rest == 0.5 && below % 2);
  else below += rest > 0 && mode == (is_negative(a) ? IR_DOWNWARD : IR_UPWARD);
  return is_negative(a) ? -(Quad)below : (Quad)below;
}

static Quad extreme(Quad a, Quad b, bool least) {
  if (is_nan(a) || is_nan(b)) return is_nan(a) ? b : a;
  bool a_is_less = a < b || (a == b && is_negative(a));
  return a_is_less == least ? a : b;
}

static uint64_t clamped(Quad a, Int least, Int most) {
  return (uint64_t)(is_nan(a) ? 0 : a <= (Quad)least ? least : a >= (Quad)most ? most : (Int)a);
}

static double half_value(uint64_t half) {
  int exponent = half >> 10 & 31, fraction = half & 1023;
  double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  return (exponent < 31 ? size : fraction ? NAN : INFINITY) * (half >> 15 ? -1 : 1);
}

static uint64_t nearest_half(double a) {
  if (isnan(a)) return 0x7fff;
  double size = fmin(fabs(a), 0x1p16);
  int exponent = ilogb(fmax(size, 0x1p-14));
  return (uint64_t)(rint(ldexp(size, 10 - exponent)) + 1024 * (exponent + 14)) | (signbit(a) ? 0x8000 : 0);
}

static uint64_t float_reference(IrForm form, Quad a, Quad b, Quad c) {
  IrType type = form.type;
  Int range = (Int)1 << ir_bits(type);
  switch (form.op) {
  case IR_FADD: return rounded(type, sum(a, b, form.mode), form.mode);
  case IR_FSUB: return rounded(type, sum(a, -b, form.mode), form.mode);
  case IR_FMUL: return rounded(type, a * b, form.mode);
  case IR_FDIV: return rounded(type, a / b, form.mode);
  case IR_FMA: return rounded(type, sum(a * b, c, form.mode), form.mode);
  case IR_FSQRT: return rounded(type, root(a), form.mode);
  case IR_FROUND: return encode(type, (double)whole(a, form.mode));
  case IR_FNEG: return encode(type, (double)-a);
  case IR_FABS: return encode(type, (double)magnitude(a));
  case IR_FMIN:
  case IR_FMAX: return encode(type, (double)extreme(a, b, form.op == IR_FMIN));
  case IR_FLUSH: return encode(type, (double)(magnitude(a) < (type == IR_F32 ? 0x1p-126 : 0x1p-1022) ? a * 0 : a));
  case IR_SATURATE: return encode(type, is_nan(a) || is_negative(a) ? 0 : a > 1 ? 1 : (double)a);
  case IR_TO_HALF: return nearest_half((double)a);
  case IR_FCMP: return (form.mode & (a == b ? IR_EQUAL : a > b ? IR_GREATER : a < b ? IR_LESS : IR_UNORDERED)) != 0;
  case IR_FTOS: return clamped(a, -range / 2, range / 2 - 1);
  case IR_FTOU: return clamped(a, 0, range - 1);
  default: return rounded(type, a, form.mode);
  }
}

static uint64_t bit_reference(IrOp op, uint64_t a, unsigned width) {
  uint64_t ones = 0, zeros = 0, reversed = 0;
  for (unsigned i = 0; i < width; i++, a >>= 1) {
    ones += a & 1;
    zeros = a & 1 ? 0 : zeros + 1;
    reversed = reversed << 1 | (a & 1);
  }
  return op == IR_POPCOUNT ? ones : op == IR_CLZ ? zeros : reversed;
}

static Uint reference(IrForm form, uint64_t a, uint64_t b, uint64_t c) {
  if (form.op == IR_SELECT) return a ? b : c;
  if (form.op == IR_BITCAST) return a;
  if (ir_is_float(form.operand))
    return float_reference(form, real(form.operand, a), real(form.operand, b), real(form.operand, c));
  unsigned width = ir_bits(form.operand), shift = (unsigned)min_u64(b, width);
  Int x = sign_extend(a, width), y = sign_extend(b, width);
  switch (form.op) {
  case IR_ADD: return x + y;
  case IR_SUB: return x - y;
  case IR_MUL: return x * y;
  case IR_SMULHI: return x * y >> width;
  case IR_UMULHI: return (Uint)a * b >> width;
  case IR_SDIV: return y ? x / y : -1;
  case IR_UDIV: return b ? a / b : UINT64_MAX;
  case IR_SREM: return y ? x % y : x;
  case IR_UREM: return b ? a % b : a;
  case IR_AND: return a & b;
  case IR_OR: return a | b;
  case IR_XOR: return a ^ b;
  case IR_SHL: return (Uint)a << shift;
  case IR_LSHR: return (Uint)a >> shift;
  case IR_ASHR: return x >> shift;
  case IR_SMIN: return x < y ? x : y;
  case IR_SMAX: return x > y ? x : y;
  case IR_UMIN: return min_u64(a, b);
  case IR_UMAX: return max_u64(a, b);
  case IR_ICMP: return (bool[]){a == b, (x < y), (x > y), (a < b), (a > b)}[form.mode / 2] ^ (form.mode & 1);
  case IR_FROM_HALF: return encode(IR_F32, half_value(a));
  case IR_SEXT: return x;
  case IR_ZEXT:
  case IR_TRUNC: return a;
  case IR_STOF: return rounded(form.type, (Quad)x, form.mode);
  case IR_UTOF: return rounded(form.type, (Quad)a, form.mode);
  default: return bit_reference(form.op, a, width);
  }
}

// What ir/ops.h allows.
static bool is_valid(IrForm form) {
  IrType to = form.type, from = form.operand;
  bool to_integer = to >= IR_I8 && to <= IR_I64, from_integer = from >= IR_I8 && from <= IR_I64;
  if ((ir_ops[form.op].traits & IR_ROUNDS) && form.mode > IR_UPWARD) return false;
  switch (form.op) {
  case IR_SELECT: return to == from;
  case IR_ICMP: return to == IR_I1 && from_integer && form.mode <= IR_ULE;
  case IR_FCMP: return to == IR_I1 && ir_is_float(from);
  case IR_ZEXT:
  case IR_SEXT: return to_integer && from < to;
  case IR_TRUNC: return to_integer && from_integer && to < from;
  case IR_BITCAST: return to != from && ir_bits(to) == ir_bits(from);
  case IR_FROM_HALF: return to == IR_F32 && from == IR_I16;
  case IR_TO_HALF: return to == IR_I16 && from == IR_F32;
  case IR_FEXT: return to == IR_F64 && from == IR_F32;
  case IR_FTRUNC: return to == IR_F32 && from == IR_F64;
  case IR_STOF:
  case IR_UTOF: return ir_is_float(to) && (from == IR_I32 || from == IR_I64);
  case IR_FTOS:
  case IR_FTOU: return ir_is_float(from) && (to == IR_I32 || to == IR_I64);
  case IR_AND:
  case IR_OR:
  case IR_XOR: return to == from && !ir_is_float(to);
  default: return to == from && (form.op < IR_FADD ? to_integer : ir_is_float(to));
  }
}

static uint64_t random_bits(void) {
  static uint64_t state = 1;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Mostly values at and next to the edges, of either sign.
static uint64_t sample(IrType type) {
  static const double edges[] = {0,        0.5,    1,      1.5,     2.5,     3,        0x1p23,    0x1p31,
                                 0x1p32,   0x1p52, 0x1p63, 0x1p64,  1 / .3,  0x1p-126, 0x1p-1022, 0x1p-149,
                                 INFINITY, NAN,    65520,  0x1p-14, 0x1p-25, 0x3p-25,  0x1.002p0, 0x1.006p0};
  uint64_t nudge = random_bits() % 2 ? 0 : random_bits() % 3 - 1, bits = random_bits();
  bool negative = random_bits() % 3 == 0;
  if (bits % 4 == 0) bits = random_bits();
  else if (ir_is_float(type)) bits = encode(type, edges[random_bits() % COUNT_OF(edges)] * (negative ? -1 : 1)) + nudge;
  else if (bits % 4 == 1) bits = (UINT64_C(1) << (ir_bits(type) - 1) >> random_bits() % 12) + nudge;
  else bits = (random_bits() % (bits % 4 == 2 ? 3 : 70)) * (negative ? UINT64_MAX : 1);
  return bits & low_bits(ir_bits(type));
}

static uint64_t lane_of(const uint8_t *value, IrType type, unsigned lane) {
  if (type == IR_I1) return value[lane / 8] >> lane % 8 & 1;
  uint64_t bits = 0;
  memcpy(&bits, value + lane * ir_bytes(type), ir_bytes(type));
  return bits;
}

static void check_warp(IrForm form) {
  _Alignas(64) uint8_t operands[3][WARP_SIZE * 8] = {{0}}, out[WARP_SIZE * 8];
  uint64_t lanes[3][WARP_SIZE], wanted[WARP_SIZE];
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    for (unsigned i = 0; i < 3; i++) {
      IrType type = form.op == IR_SELECT && i == 0 ? IR_I1 : form.operand;
      lanes[i][lane] = sample(type);
      if (type == IR_I1) operands[i][lane / 8] |= lanes[i][lane] << lane % 8;
      else memcpy(operands[i] + lane * ir_bytes(type), &lanes[i][lane], ir_bytes(type));
    }
    wanted[lane] =
        (uint64_t)reference(form, lanes[0][lane], lanes[1][lane], lanes[2][lane]) & low_bits(ir_bits(form.type));
  }
  bool computes_floats = ir_is_float(form.type) && form.op != IR_SELECT && form.op != IR_BITCAST;
  for (SimdLevel level = SIMD_BASELINE; level <= simd_level(); level++) {
    ir_evaluator_at(form, level)(out, operands[0], operands[1], operands[2]);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
      uint64_t got = lane_of(out, form.type, lane);
      if (got == wanted[lane]) continue;
      if (computes_floats && is_nan(real(form.type, got)) && is_nan(real(form.type, wanted[lane]))) continue;
      fail_msg("%s, types %d from %d, mode %d, level %d: (%#lx, %#lx, %#lx) gives %#lx, not %#lx", ir_ops[form.op].name,
               form.type, form.operand, form.mode, level, lanes[0][lane], lanes[1][lane], lanes[2][lane], got,
               wanted[lane]);
    }
  }
}

static void every_form_matches_its_reference(void **state) {
  (void)state;
  for (unsigned op = 0; op < IR_OP_COUNT; op++) {
    unsigned modes = (ir_ops[op].traits & IR_ROUNDS) || op == IR_ICMP || op == IR_FCMP ? 16 : 1;
    for (unsigned type = IR_I1; type < IR_TYPE_COUNT; type++)
      for (unsigned operand = IR_I1; operand < IR_TYPE_COUNT; operand++)
        for (unsigned mode = 0; mode < modes; mode++) {
          IrForm form = {op, type, operand, mode};
          bool valid = (ir_ops[op].traits & IR_EVALUATES) && is_valid(form);
          assert_int_equal(ir_evaluator(form) != NULL, valid);
          for (int round = 0; valid && round < 400; round++) check_warp(form);
        }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_matches_its_reference)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
