// What the ISA says of the instructions on integers, in 128 bits, or one bit at a time.
#pragma once
#include "form.h"

static Int least(Int a, Int b) { return a < b ? a : b; }
static Int greatest(Int a, Int b) { return a > b ? a : b; }

static Uint product(const Case *x) {
  const Type *type = x->form->types[0];
  bool short_factors = x->form->op == W_mul24 || x->form->op == W_mad24, is_signed = type->kind == SIGNED;
  unsigned width = short_factors ? 24 : type->bits;
  Uint whole = (Uint)extended(x->a, width, is_signed) * (Uint)extended(x->b, width, is_signed);
  return HAS(hi) ? whole >> (short_factors ? 16 : width) : whole;
}

static Want sum(const Case *x, uint64_t a, uint64_t b, int sign, bool carry) {
  const Type *type = x->form->result.type;
  if (HAS(sat)) return exactly(clamped(integer(type, a) + sign * integer(type, b), 32, true));
  Int total = extended(a, type->bits, false) + sign * (extended(b, type->bits, false) + carry);
  return (Want){.bits = (uint64_t)total, .flag = total >> type->bits != 0};
}

static Want integer_arithmetic(const Case *x) {
  const Type *type = x->form->types[0];
  Int a = integer(type, x->a), b = integer(type, x->b);
  switch (x->form->op) {
  case W_add: return sum(x, x->a, x->b, 1, false);
  case W_addc: return sum(x, x->a, x->b, 1, x->predicate);
  case W_sub: return sum(x, x->a, x->b, -1, false);
  case W_subc: return sum(x, x->a, x->b, -1, x->predicate);
  case W_mul:
  case W_mul24: return exactly(product(x));
  case W_div: return b ? exactly(a / b) : (Want){.anything = true};
  case W_rem: return b ? exactly(a % b) : (Want){.anything = true};
  case W_min: return exactly(HAS(relu) ? greatest(least(a, b), 0) : least(a, b));
  case W_max: return exactly(HAS(relu) ? greatest(greatest(a, b), 0) : greatest(a, b));
  case W_neg: return exactly(-a);
  case W_abs: return exactly(greatest(a, -a));
  case W_sad: return exactly(greatest(a - b, b - a) + x->c);
  default: return sum(x, (uint64_t)product(x), x->c, 1, x->form->op == W_madc && x->predicate);
  }
}

static Want dot_product(const Case *x) {
  unsigned terms = x->form->op == W_dp4a ? 4 : 2, width = 32 / terms;
  Int total = x->c;
  for (unsigned i = 0; i < terms; i++)
    total += extended(x->a >> i * width, width, x->form->types[0]->kind == SIGNED) *
             extended(x->b >> 8 * (i + 2 * HAS(hi)), 8, x->form->types[1]->kind == SIGNED);
  return exactly(total);
}

static bool bit(uint64_t word, uint64_t position) { return position < 64 && word >> position & 1; }

// Bit `i` of the result.
static bool result_bit(const Case *x, uint64_t i) {
  const Type *type = x->form->types[0];
  uint64_t a = x->a, b = x->b, c = x->c, top = type->bits - 1;
  bool is_signed = type->kind == SIGNED;
  switch (x->form->op) {
  case W_and: return bit(a, i) && bit(b, i);
  case W_or: return bit(a, i) || bit(b, i);
  case W_xor: return bit(a, i) != bit(b, i);
  case W_not: return !bit(a, i);
  case W_cnot: return !i && !a;
  case W_lop3: return bit(x->d, 4 * bit(a, i) + 2 * bit(b, i) + bit(c, i));
  case W_shl: return i >= b && bit(a, i - b);
  case W_shr: return i + b <= top ? bit(a, i + b) : is_signed && bit(a, top);
  case W_brev: return bit(a, top - i);
  case W_shf: c = HAS(wrap) ? c % 32 : min_u64(c, 32); return bit(b << 32 | a, HAS(l) ? 32 + i - c : i + c);
  case W_szext: b = HAS(wrap) ? b % 32 : b; return i < b ? bit(a, i) : is_signed && b && bit(a, b - 1);
  case W_bmsk: return HAS(wrap) ? i >= a % 32 && i < a % 32 + b % 32 : i >= a && i < a + b;
  case W_bfi: return i >= c % 256 && i < c % 256 + x->d % 256 ? bit(a, i - c % 256) : bit(b, i);
  default:
    b %= 256;
    c %= 256;
    return i < c && b + i <= top ? bit(a, b + i) : is_signed && c && bit(a, min_u64(b + c - 1, top));
  }
}

static Want bitwise(const Case *x) {
  Want want = {0};
  for (unsigned i = 0; i < x->form->types[0]->bits; i++) want.bits |= (uint64_t)result_bit(x, i) << i;
  want.flag = HAS(and) ? want.bits && x->predicate : want.bits || x->predicate;
  return want;
}

static Want count_bits(const Case *x) {
  const Type *type = x->form->types[0];
  int ones = 0, highest = -1, top = (int)type->bits - 1;
  bool sought = type->kind != SIGNED || !bit(x->a, top);
  for (int i = 0; i <= top; i++) {
    ones += bit(x->a, i);
    if (bit(x->a, i) == sought) highest = i;
  }
  if (x->form->op == W_popc) return exactly(ones);
  return exactly(x->form->op == W_clz || (HAS(shiftamt) && highest >= 0) ? top - highest : highest);
}

static Want find_set_bit(const Case *x) {
  int64_t offset = sign_extend(x->c, 32), count = llabs(offset);
  if (x->b > 31) return (Want){.anything = true};
  if (!offset) return exactly(bit(x->a, x->b) ? x->b : UINT32_MAX);
  for (uint64_t position = x->b; position < 32; position += offset > 0 ? 1 : -1)
    if (bit(x->a, position) && !--count) return exactly(position);
  return exactly(UINT32_MAX);
}

static Want permute(const Case *x) {
  uint64_t result = 0, control = x->c & 3;
  for (uint64_t i = 0; i < 4; i++) {
    uint64_t selector = HAS(f4e)    ? control + i
                        : HAS(b4e)  ? (control - i) % 8
                        : HAS(rc8)  ? control
                        : HAS(ecl)  ? max_u64(control, i)
                        : HAS(ecr)  ? min_u64(control, i)
                        : HAS(rc16) ? control % 2 * 2 + i % 2
                                    : x->c >> 4 * i & 15;
    uint64_t byte = (x->b << 32 | x->a) >> selector % 8 * 8 & 0xff;
    result |= (selector < 8 ? byte : byte / 0x80 * 0xff) << 8 * i;
  }
  return exactly(result);
}

// The sources side by side, the first lowest.
static Want joined(const Case *x) {
  unsigned width = size_of(x->form->sources[0].type);
  Uint bits = 0;
  for (int i = SOURCES - 1; i >= 0; i--) bits = bits << width | (uint64_t[]){x->a, x->b, x->c, x->d}[i];
  return exactly(bits);
}

static Want upper_part(const Case *x) {
  return exactly(x->a >> (x->form->sources[0].type->bits - x->form->result.type->bits));
}
static Want second_source(const Case *x) { return exactly(x->b); }
static Want given(const Case *x) { return exactly(x->predicate); }

static Want pack_saturated(const Case *x) {
  const char *format = x->form->opcode + strlen("cvt.pack.sat.");
  unsigned width = (unsigned)strtoul(format + 1, NULL, 10);
  uint64_t a = (uint64_t)clamped(sign_extend(x->a, 32), width, *format == 's') & low_bits(width);
  uint64_t b = (uint64_t)clamped(sign_extend(x->b, 32), width, *format == 's') & low_bits(width);
  return exactly((x->c << width | a) << width | b);
}

static bool relation(const Case *x, bool less, bool equal, bool greater) {
  if (HAS(num) || HAS(nan)) return (less || equal || greater) == HAS(num);
  if (HAS(equ) || HAS(neu)) return HAS(equ) ? !less && !greater : !equal;
  if (HAS(ltu) || HAS(leu)) return !greater && (HAS(leu) || !equal);
  if (HAS(gtu) || HAS(geu)) return !less && (HAS(geu) || !equal);
  if (HAS(eq) || HAS(ne)) return HAS(eq) ? equal : less || greater;
  if (HAS(lt) || HAS(lo)) return less;
  if (HAS(gt) || HAS(hi)) return greater;
  return equal || (HAS(le) || HAS(ls) ? less : greater);
}

// For the video instructions: the signedness of the result, and then of each source.
static bool video_signed(const Case *x, unsigned operand) {
  if (x->form->op == W_vset) return operand && x->form->types[operand - 1]->kind == SIGNED;
  return x->form->types[operand]->kind == SIGNED;
}

static unsigned part_width(const Operand *operand) {
  return operand->selector[0] == 'b' ? 8 : operand->selector[0] ? 16 : 32;
}
static unsigned part_position(const Operand *operand) {
  return operand->selector[0] ? part_width(operand) * (unsigned)(operand->selector[1] - '0') : 0;
}

static Int video_part(const Case *x, unsigned source) {
  const Operand *operand = &x->form->sources[source];
  return extended((source ? x->b : x->a) >> part_position(operand), part_width(operand), video_signed(x, 1 + source));
}

static Int video_operation(const Case *x, Int a, Int b, unsigned width) {
  Int result, scale = (Int)1 << (HAS(wrap) ? b & 31 : greatest(least(b, 32), 0));
  switch (x->form->op) {
  case W_vadd: result = a + b; break;
  case W_vsub: result = a - b; break;
  case W_vavrg: result = (a + b) / 2 + (a + b) % 2; break;
  case W_vabsdiff: result = greatest(a - b, b - a); break;
  case W_vmin: result = least(a, b); break;
  case W_vmax: result = greatest(a, b); break;
  case W_vshl: result = a * scale; break;
  case W_vshr: result = a / scale - (a % scale < 0); break;
  default: result = relation(x, (a < b), a == b, (a > b));
  }
  return HAS(sat) ? clamped(result, width, video_signed(x, 0)) : result;
}

static uint64_t merged(uint64_t word, Int part, unsigned position, unsigned width) {
  return (word & ~(low_bits(width) << position)) | ((uint64_t)part & low_bits(width)) << position;
}

static Want scalar_video(const Case *x) {
  const Operand *target = &x->form->result;
  Int result = video_operation(x, video_part(x, 0), video_part(x, 1), part_width(target));
  Int c = extended(x->c, 32, video_signed(x, 0));
  result = HAS(add) ? result + c : HAS(min) ? least(result, c) : HAS(max) ? greatest(result, c) : result;
  return exactly(merged(x->c, result, part_position(target), part_width(target)));
}

static Want video_mad(const Case *x) {
  const Operand *sources = x->form->sources;
  bool negated = sources[0].minus != sources[1].minus;
  bool is_signed = video_signed(x, 1) || video_signed(x, 2) || negated || sources[2].minus;
  Int total = video_part(x, 0) * video_part(x, 1);
  total = (negated ? ~total : total) + extended(sources[2].minus ? ~x->c : x->c, 32, is_signed) +
          (HAS(po) || negated || sources[2].minus);
  total >>= HAS(shr7) ? 7 : HAS(shr15) ? 15 : 0;
  return exactly(HAS(sat) ? clamped(total, 32, is_signed) : total);
}

static Want packed_video(const Case *x) {
  unsigned count = (unsigned)(strchr(x->form->opcode, '.')[-1] - '0'), width = 32 / count;
  const char *mask = x->form->result.selector;
  uint64_t result = x->c;
  for (unsigned i = 0; i < count; i++) {
    if (*mask && !strchr(mask, '0' + (int)i)) continue;
    Int inputs[2];
    for (unsigned side = 0; side < 2; side++) {
      const char *selector = x->form->sources[side].selector;
      unsigned chosen = *selector ? (unsigned)(selector[count - i] - '0') : side * count + i;
      inputs[side] = extended((x->b << 32 | x->a) >> chosen * width, width, video_signed(x, 1 + side));
    }
    Int value = video_operation(x, inputs[0], inputs[1], width);
    result = HAS(add) ? result + (uint64_t)value : merged(result, value, i * width, width);
  }
  return exactly(result);
}
