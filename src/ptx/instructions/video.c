// The video instructions. Each takes bytes, halves or words from its operands, computes with them in a signed type
// that is too wide to overflow, and then merges the result into its last operand or combines it with that.
#include "ptx/instructions/integer.h"
#include "ptx/lower/lowering.h"

typedef enum Operation { ADD, SUBTRACT, AVERAGE, DISTANCE, LEAST, GREATEST, LEFT, RIGHT, COMPARE } Operation;

typedef struct Video {
  Operation operation;
  bool result_signed, source_signed[2], saturate, wrap;
  IrIntCondition condition;
} Video;

// Some bits of a word.
typedef struct Part {
  unsigned position, width;
} Part;

static bool need_sign(Lowering *l) { return ptx_is_signed(ptx_need_type(l, TYPES_INTEGER_32)); }

static Video take_video(Lowering *l) {
  static const IrIntCondition conditions[] = {IR_EQ, IR_NE, IR_SLT, IR_SLE, IR_SGT, IR_SGE};
  Video video = {.operation = (Operation)l->variant};
  bool compares = video.operation == COMPARE, shifts = video.operation == LEFT || video.operation == RIGHT;
  video.result_signed = !compares && ptx_is_signed(l->type);
  video.source_signed[0] = compares ? ptx_is_signed(l->type) : need_sign(l);
  video.source_signed[1] = ptx_is_signed(ptx_need_type(l, shifts ? TYPE_U32 : TYPES_INTEGER_32));
  video.saturate = !compares && ptx_take(l, ".sat");
  video.wrap = shifts && ptx_need_choice(l, ".clamp .wrap");
  if (compares) video.condition = conditions[ptx_need_choice(l, ".eq .ne .lt .le .gt .ge")];
  return video;
}

static const PtxOperand *without(PtxOperandKind kind, const PtxOperand *operand) {
  return operand->kind == kind ? operand->elements : operand;
}

static IrInst *whole(Lowering *l, const PtxOperand *operand) {
  return ptx_read(l, without(OPERAND_PART, operand), PTX_B32);
}

static void write_whole(Lowering *l, IrInst *value) {
  ptx_write(l, without(OPERAND_PART, ptx_operand(l, 0)), PTX_B32, value);
}

static Part part_of(const Lowering *l, const PtxOperand *operand) {
  if (operand->kind != OPERAND_PART) return (Part){0, 32};
  int choice = text_find(operand->text, ".b0 .b1 .b2 .b3 .h0 .h1");
  if (choice < 0) ptx_malformed(l, operand->text, "expected one byte or half, such as .b2 or .h1");
  return choice < 4 ? (Part){8U * (unsigned)choice, 8} : (Part){16U * ((unsigned)choice - 4), 16};
}

static IrInst *read_part(Lowering *l, const PtxOperand *operand, bool is_signed, IrType type) {
  Part part = part_of(l, operand);
  IrInst *value = ptx_field(l->builder, whole(l, operand), part.position, part.width, is_signed);
  return ir_resize(l->builder, type, value, is_signed);
}

static IrInst *merge(IrBuilder *b, IrInst *word, Part part, IrInst *value) {
  IrInst *placed = ir_binary_int(b, IR_SHL, ptx_field(b, value, 0, part.width, false), part.position);
  return ir_binary(b, IR_OR, placed, ir_binary_int(b, IR_AND, word, ~(low_bits(part.width) << part.position)));
}

static IrInst *shift(IrBuilder *b, const Video *video, IrInst *x, IrInst *amount) {
  amount = ir_binary_int(b, video->wrap ? IR_AND : IR_UMIN, amount, video->wrap ? 31 : 32);
  if (video->operation == RIGHT) return ir_binary(b, IR_ASHR, x, amount);
  // Only an unsigned word that moves by 32 could reach the sign, and then all that counts is that it is huge.
  IrInst *moves_out = ir_icmp(b, IR_EQ, amount, ir_int(b, amount->type, 32));
  return ir_binary(b, IR_SHL, ir_select(b, moves_out, ir_binary_int(b, IR_SMIN, x, INT32_MAX), x), amount);
}

static IrInst *operate(IrBuilder *b, const Video *video, IrInst *x, IrInst *y) {
  switch (video->operation) {
  case ADD: return ir_binary(b, IR_ADD, x, y);
  case SUBTRACT: return ir_binary(b, IR_SUB, x, y);
  case LEAST: return ir_binary(b, IR_SMIN, x, y);
  case GREATEST: return ir_binary(b, IR_SMAX, x, y);
  case COMPARE: return ir_resize(b, x->type, ir_icmp(b, video->condition, x, y), false);
  case DISTANCE: {
    IrInst *larger = ir_binary(b, IR_SMAX, x, y);
    return ir_binary(b, IR_SUB, larger, ir_binary(b, IR_SMIN, x, y));
  }
  case AVERAGE: { // A tie goes away from zero.
    IrInst *sum = ir_binary(b, IR_ADD, x, y), *raised = ir_binary_int(b, IR_ADD, sum, 1);
    return ir_binary_int(b, IR_ASHR, ir_binary(b, IR_ADD, raised, ir_binary_int(b, IR_ASHR, sum, 31)), 1);
  }
  default: return shift(b, video, x, y);
  }
}

static IrInst *compute(IrBuilder *b, const Video *video, IrInst *x, IrInst *y, unsigned result_width) {
  IrInst *result = operate(b, video, x, y);
  return video->saturate ? ptx_clamp(b, result, true, result_width, video->result_signed) : result;
}

static void lower_scalar(Lowering *l) {
  IrBuilder *b = l->builder;
  Video video = take_video(l);
  const PtxOperand *first = ptx_operand(l, 1), *second = ptx_operand(l, 2);
  Part target = part_of(l, ptx_operand(l, 0));
  int secondary = target.width == 32 ? ptx_take_choice(l, ".add .min .max") : -1;
  bool narrow = first->kind == OPERAND_PART && second->kind == OPERAND_PART && video.operation != LEFT;
  IrType type = narrow && secondary <= 0 ? IR_I32 : IR_I64;
  IrInst *x = read_part(l, first, video.source_signed[0], type);
  IrInst *result = compute(b, &video, x, read_part(l, second, video.source_signed[1], type), target.width);
  if (secondary >= 0)
    result = ir_binary(b, (const IrOp[]){IR_ADD, IR_SMIN, IR_SMAX}[secondary], result,
                       ir_resize(b, type, ptx_source(l, 3), video.result_signed));
  result = ir_resize(b, IR_I32, result, false);
  write_whole(l, target.width == 32 ? result : merge(b, ptx_source(l, 3), target, result));
}

// The destination's type has no effect: the result is signed if anything that went into it is.
static void lower_vmad(Lowering *l) {
  IrBuilder *b = l->builder;
  bool minus[3], any_signed = false;
  IrInst *factors[2];
  for (uint32_t i = 0; i < 3; i++) minus[i] = ptx_operand(l, 1 + i)->kind == OPERAND_MINUS;
  for (uint32_t i = 0; i < 2; i++) {
    bool is_signed = need_sign(l);
    any_signed |= is_signed;
    factors[i] = read_part(l, without(OPERAND_MINUS, ptx_operand(l, 1 + i)), is_signed, IR_I64);
  }
  bool negates = minus[0] != minus[1], plus_one = ptx_take(l, ".po"), saturate = ptx_take(l, ".sat");
  if (negates + minus[2] + plus_one > 1)
    ptx_malformed(l, l->statement->opcode, "only one of a negated product, a negated addend and .po is allowed");
  bool result_signed = any_signed || negates || minus[2];
  IrInst *product = ir_binary(b, IR_MUL, factors[0], factors[1]);
  // An unsigned product may not fit a signed sum. One that is this large saturates, whatever follows.
  if (saturate && !any_signed) product = ir_binary_int(b, IR_UMIN, product, UINT64_C(1) << 62);
  IrInst *addend = ir_resize(b, IR_I64, ptx_read(l, without(OPERAND_MINUS, ptx_operand(l, 3)), PTX_B32), result_signed);
  IrInst *sum =
      negates ? ir_binary(b, IR_SUB, addend, product) : ir_binary(b, minus[2] ? IR_SUB : IR_ADD, product, addend);
  if (plus_one) sum = ir_binary_int(b, IR_ADD, sum, 1);
  int scale = ptx_take_choice(l, ".shr7 .shr15");
  if (scale >= 0) sum = ir_binary_int(b, IR_ASHR, sum, scale ? 15 : 7);
  ptx_result(l, ir_resize(b, IR_I32, saturate ? ptx_clamp(b, sum, true, 32, result_signed) : sum, false));
}

// Reads a selector such as .b3120 into `digits`, last digit first, and returns how many it has. Without a
// selector, they count up from `usual`.
static unsigned read_digits(const Lowering *l, const PtxOperand *operand, unsigned count, unsigned limit,
                            unsigned usual, unsigned *digits) {
  for (unsigned i = 0; i < count; i++) digits[i] = usual + i;
  if (operand->kind != OPERAND_PART) return count;
  Text text = operand->text;
  unsigned length = text.size - 2;
  bool valid = text.at[1] == (count == 2 ? 'h' : 'b') && (limit == count ? length && length <= count : length == count);
  for (unsigned i = 0; valid && i < length; i++) {
    digits[i] = (unsigned)(text.at[text.size - 1 - i] - '0');
    valid = digits[i] < limit;
  }
  if (!valid) ptx_malformed(l, text, "expected a selector such as %s", count == 2 ? ".h10" : ".b3210");
  return length;
}

// The elements of both sources are numbered together, and either operand may select any of them.
static void lower_packed(Lowering *l, unsigned count) {
  IrBuilder *b = l->builder;
  Video video = take_video(l);
  bool accumulates = !video.saturate && ptx_take(l, ".add");
  unsigned width = 32 / count, selected[2][4], targets[4], mask = 0;
  IrInst *words[2], *result = ptx_source(l, 3);
  for (uint32_t side = 0; side < 2; side++) {
    words[side] = whole(l, ptx_operand(l, 1 + side));
    read_digits(l, ptx_operand(l, 1 + side), count, 2 * count, side * count, selected[side]);
  }
  for (unsigned i = read_digits(l, ptx_operand(l, 0), count, count, 0, targets); i--;) mask |= 1U << targets[i];
  if (!accumulates && mask == low_bits(count)) result = ir_int(b, IR_I32, 0);
  for (unsigned i = 0; i < count; i++) {
    if (!(mask >> i & 1)) continue;
    IrInst *inputs[2];
    for (unsigned side = 0; side < 2; side++) {
      unsigned position = selected[side][i] * width;
      inputs[side] = ptx_field(b, words[position >= 32], position % 32, width, video.source_signed[side]);
    }
    IrInst *value = compute(b, &video, inputs[0], inputs[1], width);
    result = accumulates ? ir_binary(b, IR_ADD, result, value) : merge(b, result, (Part){i * width, width}, value);
  }
  write_whole(l, result);
}

static void lower_halves(Lowering *l) { lower_packed(l, 2); }
static void lower_bytes(Lowering *l) { lower_packed(l, 4); }

// clang-format off
#define SCALAR(name, operation) {name, lower_scalar, TYPES_INTEGER_32, operation}
#define PACKED(name, operation)                                                                                        \
  {name "2", lower_halves, TYPES_INTEGER_32, operation}, {name "4", lower_bytes, TYPES_INTEGER_32, operation}

const PtxOpcode ptx_video_opcodes[] = {
    SCALAR("vadd", ADD),          PACKED("vadd", ADD),
    SCALAR("vsub", SUBTRACT),     PACKED("vsub", SUBTRACT),
    SCALAR("vabsdiff", DISTANCE), PACKED("vabsdiff", DISTANCE),
    SCALAR("vmin", LEAST),        PACKED("vmin", LEAST),
    SCALAR("vmax", GREATEST),     PACKED("vmax", GREATEST),
    SCALAR("vset", COMPARE),      PACKED("vset", COMPARE),
    SCALAR("vshl", LEFT),         PACKED("vavrg", AVERAGE),
    SCALAR("vshr", RIGHT),
    {"vmad", lower_vmad, TYPES_INTEGER_32, 0},
    {0},
};
// clang-format on
