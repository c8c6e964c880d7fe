// A warp's products of matrices.
#include "ptx/instructions/matrix.h"

#include <stdio.h>

#include "ptx/instructions/half.h"

#define OF(NAME) (1U << MATRIX_##NAME)
enum {
  HALVES = OF(F16) | OF(BF16),
  BYTES = OF(S8) | OF(U8),
  FLOAT_BYTES = OF(E4M3) | OF(E5M2),
  NIBBLES = OF(S4) | OF(U4),
};

static const struct Shape {
  uint8_t m, n;
  uint16_t k;
  unsigned mma, wmma; // Sets of elements.
} shapes[] = {
    {8, 8, 4, OF(F16) | OF(F64), OF(F64)},
    {8, 8, 16, BYTES, 0},
    {8, 8, 32, NIBBLES, NIBBLES},
    {8, 8, 128, OF(B1), OF(B1)},
    {16, 8, 4, OF(TF32) | OF(F64), 0},
    {16, 8, 8, HALVES | OF(TF32) | OF(F64), 0},
    {16, 8, 16, HALVES | OF(F64) | BYTES | FLOAT_BYTES, 0},
    {16, 8, 32, BYTES | FLOAT_BYTES | NIBBLES, 0},
    {16, 8, 64, NIBBLES, 0},
    {16, 8, 128, OF(B1), 0},
    {16, 8, 256, OF(B1), 0},
    {16, 16, 8, 0, OF(TF32)},
    {16, 16, 16, 0, HALVES | BYTES},
    {8, 32, 16, 0, HALVES | BYTES},
    {32, 8, 16, 0, HALVES | BYTES},
};

MatrixForm ptx_need_shape(Lowering *l) {
  for (const struct Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
    char name[24];
    snprintf(name, sizeof name, ".m%un%uk%u", shape->m, shape->n, shape->k);
    if (ptx_take(l, name)) return (MatrixForm){.m = shape->m, .n = shape->n, .k = shape->k};
  }
  ptx_refuse_instruction(l);
}

bool ptx_shape_exists(MatrixForm form, MatrixElement element, bool is_wmma) {
  const struct Shape *shape = shapes;
  while (shape->m != form.m || shape->n != form.n || shape->k != form.k) shape++;
  return (is_wmma ? shape->wmma : shape->mma) >> element & 1;
}

#define X(NAME, name, bits) name " "
static const char element_names[] = MATRIX_ELEMENTS(X);
#undef X

MatrixElement ptx_need_element(Lowering *l) { return (MatrixElement)ptx_need_choice(l, element_names); }

static bool may_sum_in(MatrixElement sum, MatrixElement factor) {
  if (sum == MATRIX_F16) return 1U << factor & (OF(F16) | FLOAT_BYTES);
  return sum == (factor == MATRIX_F64 ? MATRIX_F64 : factor >= MATRIX_S8 ? MATRIX_S32 : MATRIX_F32);
}

IrInst *ptx_from_lane(IrBuilder *b, IrInst *value, IrInst *source) {
  return ir_emit(b, IR_SHUFFLE, IR_I32, 3, (IrInst *[]){ir_int(b, IR_I32, UINT32_MAX), value, source});
}

// Volta's sums of halves differ from its sums of floats by a swap of bit 1 between the lane and the element.
static void swap_quad_layouts(IrBuilder *b, IrInst **sums) {
  IrInst *lane = ptx_lane(b), *other = ir_binary_int(b, IR_XOR, lane, 2);
  IrInst *upper = ir_icmp(b, IR_ULT, other, lane);
  for (unsigned i = 0; i < 8; i += 1 + 2 * (i % 2)) {
    IrInst *received = ptx_from_lane(b, ir_select(b, upper, sums[i], sums[i + 2]), other);
    sums[i] = ir_select(b, upper, received, sums[i]);
    sums[i + 2] = ir_select(b, upper, sums[i + 2], received);
  }
}

static void read_sums(Lowering *l, MatrixForm form, MatrixElement type, IrInst **sums) {
  IrBuilder *b = l->builder;
  unsigned count = matrix_sums(form);
  ptx_read_vector(l, ptx_operand(l, 3), ptx_fragment_type(type), count / matrix_packing(type), sums);
  if (type != MATRIX_F16) return;
  for (unsigned i = count; i--;) {
    IrInst *half = ir_resize(b, IR_I16, ir_binary_int(b, IR_LSHR, sums[i / 2], i % 2 * 16), false);
    sums[i] = ptx_as_bits(b, ptx_widen_half(b, half, PTX_F16));
  }
  if (form.flags & MATRIX_QUADS) swap_quad_layouts(b, sums);
}

static void write_sums(Lowering *l, MatrixForm form, MatrixElement type, IrInst **sums) {
  IrBuilder *b = l->builder;
  unsigned count = matrix_sums(form);
  if (type == MATRIX_F16 && form.flags & MATRIX_QUADS) swap_quad_layouts(b, sums);
  for (unsigned i = 0; type == MATRIX_F16 && i < count; i++) {
    IrInst *half = ptx_round_to_half(b, ptx_as_type(b, IR_F32, sums[i]), PTX_F16, IR_NEAREST, false);
    half = ir_resize(b, IR_I32, half, false);
    sums[i / 2] = i % 2 ? ir_binary(b, IR_OR, sums[i / 2], ir_binary_int(b, IR_SHL, half, 16)) : half;
  }
  ptx_write_vector(l, ptx_operand(l, 0), ptx_fragment_type(type), count / matrix_packing(type), sums);
}

static void take_options(Lowering *l, MatrixForm *form, bool is_wmma) {
  bool a_by_columns = ptx_need_choice(l, ".row .col") == 1, b_by_rows = ptx_need_choice(l, ".row .col") == 0;
  if (form->a == MATRIX_F16 && form->k == 4)
    form->flags = MATRIX_QUADS | a_by_columns * MATRIX_A_BY_COLUMNS | b_by_rows * MATRIX_B_BY_ROWS;
  else if (!is_wmma && (a_by_columns || b_by_rows)) ptx_refuse_instruction(l);
  if (form->a == MATRIX_F64) form->rounding = (uint8_t)max_u64(ptx_take_choice(l, ".rn .rz .rm .rp") + 1, 1) - 1;
  if (1U << form->a & (BYTES | NIBBLES) && ptx_take(l, ".satfinite")) form->flags |= MATRIX_SATURATES;
  if (form->a != MATRIX_B1) return;
  ptx_need_choice(l, ".popc");
  if (ptx_need_choice(l, ".and .xor")) form->flags |= MATRIX_XOR;
}

static void multiply(Lowering *l, bool is_wmma) {
  MatrixForm form = ptx_need_shape(l);
  MatrixElement d = ptx_need_element(l), c = form.a = (uint8_t)ptx_need_element(l);
  int third = ptx_take_choice(l, element_names);
  if (third < 0 && is_wmma) form.a = form.b = MATRIX_F16;
  else form.b = (uint8_t)third, c = ptx_need_element(l);
  if (!ptx_shape_exists(form, form.a, is_wmma) || !ptx_shape_exists(form, form.b, is_wmma) ||
      matrix_bits(form.a) != matrix_bits(form.b) || !may_sum_in(c, form.a) || !may_sum_in(d, form.b) ||
      (c == MATRIX_S32) != (d == MATRIX_S32))
    ptx_refuse_instruction(l);
  take_options(l, &form, is_wmma);

  IrInst *operands[4 * MAX_FRAGMENT_REGISTERS], *sums[MAX_FRAGMENT_REGISTERS];
  unsigned count = 0;
  for (unsigned side = 0; side < 2; side++) {
    // `wmma` repeats halves to fill eight registers.
    unsigned needed = matrix_registers(form, side ? form.n : form.m);
    ptx_read_vector(l, ptx_operand(l, 1 + side), ptx_fragment_type(form.a),
                    is_wmma && form.a == MATRIX_F16 ? MAX_FRAGMENT_REGISTERS : needed, operands + count);
    count += needed;
  }
  read_sums(l, form, c, operands + count);
  ptx_gather_warp(l);
  if (d != MATRIX_S32) ptx_list_products(l, form.m * form.n * form.k * (form.flags & MATRIX_QUADS ? 4U : 1U));
  ir_builtin(l->builder, IR_BUILTIN_MATRIX, form.bits, count + matrix_sums(form), operands,
             ptx_types[ptx_fragment_type(d)].ir, matrix_sums(form), sums);
  write_sums(l, form, d, sums);
}

static void lower_mma(Lowering *l) {
  if (ptx_take(l, ".sp .sp::ordered_metadata .block_scale")) ptx_refuse_instruction(l);
  multiply(l, false);
}

static void lower_wmma(Lowering *l) {
  int action = ptx_need_choice(l, ".load .store .mma");
  if (action == 2) multiply(l, true);
  else ptx_move_fragment(l, action);
}

static void lower_movmatrix(Lowering *l) {
  IrBuilder *b = l->builder;
  ptx_need_choice(l, ".m8n8");
  ptx_need_choice(l, ".trans");
  ptx_gather_warp(l);
  IrInst *lane = ptx_lane(b), *value = ptx_source_as(l, 1, PTX_B32), *halves[2];
  IrInst *first = ir_binary(b, IR_ADD, ir_binary_int(b, IR_SHL, ir_binary_int(b, IR_AND, lane, 3), 3),
                            ir_binary_int(b, IR_LSHR, lane, 3));
  IrInst *shift = ir_binary_int(b, IR_SHL, ir_binary_int(b, IR_AND, lane, 4), 2);
  for (unsigned i = 0; i < 2; i++)
    halves[i] = ir_binary(b, IR_LSHR, ptx_from_lane(b, value, ir_binary_int(b, IR_ADD, first, 4 * i)), shift);
  ptx_result_as(
      l, PTX_B32,
      ir_binary(b, IR_OR, ir_binary_int(b, IR_AND, halves[0], 0xffff), ir_binary_int(b, IR_SHL, halves[1], 16)));
}

const PtxOpcode ptx_matrix_opcodes[] = {
    {"mma", lower_mma, 0, 0},
    {"wmma", lower_wmma, 0, 0},
    {"ldmatrix", ptx_move_rows, TYPE_B16, false},
    {"stmatrix", ptx_move_rows, TYPE_B16, true},
    {"movmatrix", lower_movmatrix, TYPE_B16, 0},
    {0},
};
