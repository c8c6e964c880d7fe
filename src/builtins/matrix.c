// Tensor cores. Each sum starts from C and takes its products in the order of k, rounding after each.
#include <string.h>

#include "base/simd.h"
#include "builtins/builtins.h"
#include "ir/evaluate.h"
#include "ir/matrix_form.h"
#include "ir/narrow_floats.h"

// No fragment has more elements in a lane, single bits aside.
enum { TILE = 8, QUAD = 4, MAX_LANE_ELEMENTS = 32 };

#define EVERY(i, count) for (unsigned i = 0; i < (count); i++)
#ifdef __SANITIZE_ADDRESS__ // Unrolled and instrumented, this file takes minutes to compile.
#define UNROLLED(i, count) EVERY (i, count)
#else
#define UNROLLED(i, count) _Pragma("GCC unroll 8") EVERY (i, count)
#endif

typedef float Lanes32[WARP_SIZE];

SIMD_INLINE float element_value(MatrixElement type, uint32_t word, unsigned index) {
  unsigned bits = matrix_bits(type);
  uint32_t top = word >> index * bits << (32 - bits);
  switch (type) {
  case MATRIX_F16:
  case MATRIX_E5M2: return widen_half(top);
  case MATRIX_E4M3: return widen_float(top, 4, 0x7f000000);
  case MATRIX_BF16: return from_bits_F32(top);
  case MATRIX_TF32: return from_bits_F32(top & 0xffffe000);
  case MATRIX_S8:
  case MATRIX_S4: return (float)((int32_t)top >> (32 - bits));
  default: return (float)(int32_t)(top >> (32 - bits));
  }
}

SIMD_INLINE void unpack_as(MatrixElement type, const Column *restrict registers, unsigned count,
                           Lanes32 *restrict out) {
  EVERY (r, count)
    UNROLLED (e, matrix_packing(type))
      EVERY (lane, WARP_SIZE) out[r * matrix_packing(type) + e][lane] = element_value(type, registers[r].u32[lane], e);
}

SIMD_INLINE void unpack(MatrixElement type, const Column *registers, unsigned count, Lanes32 *out) {
#define CASE(NAME)                                                                                                     \
  case MATRIX_##NAME: unpack_as(MATRIX_##NAME, registers, count, out); break
  switch (type) {
    CASE(F16);
    CASE(BF16);
    CASE(TF32);
    CASE(E4M3);
    CASE(E5M2);
    CASE(S8);
    CASE(U8);
    CASE(S4);
  default: unpack_as(MATRIX_U4, registers, count, out);
  }
#undef CASE
}

static inline int32_t add_to_integer(MatrixForm form, int32_t sum, int32_t product) {
  int32_t total;
  bool overflows = __builtin_add_overflow(sum, product, &total);
  return overflows && form.flags & MATRIX_SATURATES ? product < 0 ? INT32_MIN : INT32_MAX : total;
}

// One tile of D, from a row of A's tiles and B's rows for it. Integer products are small enough to be exact as floats.
SIMD_INLINE void multiply_tile(MatrixForm form, const Lanes32 *a, const float (*b)[TILE], const Column *restrict c,
                               Column *restrict d) {
  typedef float Row __attribute__((vector_size(TILE * sizeof(float))));
  bool integers = form.a >= MATRIX_S8;
  unsigned packing = matrix_packing(form.a), a_stride = form.m / TILE * packing;
  float dense[2 * WARP_SIZE];
  uint32_t kept = integers ? 0 : UINT32_MAX;
  EVERY (lane, WARP_SIZE)
    dense[2 * lane] = from_bits_F32(c[0].u32[lane] & kept), dense[2 * lane + 1] = from_bits_F32(c[1].u32[lane] & kept);
  Row sums[TILE];
  UNROLLED (row, TILE) memcpy(&sums[row], &dense[row * TILE], sizeof(Row));
  for (const float(*end)[TILE] = b + form.k; b < end; a += a_stride)
    EVERY (t, QUAD)
      EVERY (e, packing) {
        Row factors;
        memcpy(&factors, b++, sizeof factors);
        UNROLLED (row, TILE) sums[row] += a[e][row * QUAD + t] * factors;
      }
  UNROLLED (row, TILE) memcpy(&dense[row * TILE], &sums[row], sizeof(Row));
  EVERY (lane, WARP_SIZE) d[0].f32[lane] = dense[2 * lane], d[1].f32[lane] = dense[2 * lane + 1];
  if (integers && form.flags & MATRIX_SATURATES)
    EVERY (e, 2)
      EVERY (lane, WARP_SIZE) d[e].i32[lane] = add_to_integer(form, c[e].i32[lane], (int32_t)d[e].f32[lane]);
  else if (integers)
    EVERY (e, 2)
      EVERY (lane, WARP_SIZE) d[e].u32[lane] = c[e].u32[lane] + (uint32_t)(int32_t)d[e].f32[lane];
}

SIMD_INLINE void multiply_as_floats(MatrixForm form, const Column *a_in, const Column *b_in, const Column *c,
                                    Column *d) {
  _Alignas(64) Lanes32 a[MAX_LANE_ELEMENTS], b[MAX_LANE_ELEMENTS];
  _Alignas(64) float b_rows[MAX_LANE_ELEMENTS * QUAD][TILE];
  unsigned packing = matrix_packing(form.a), b_count = matrix_registers(form, form.n);
  unpack(form.a, a_in, matrix_registers(form, form.m), a);
  unpack(form.b, b_in, b_count, b);
  EVERY (r, b_count)
    EVERY (e, packing) {
      _Alignas(64) float turned[QUAD][TILE];
      const float *from = b[r * packing + e];
      EVERY (column, TILE)
        UNROLLED (t, QUAD) turned[t][column] = from[column * QUAD + t];
      UNROLLED (t, QUAD) memcpy(b_rows[(r * QUAD + t) * packing + e], turned[t], sizeof turned[t]);
    }
  EVERY (along, form.n / TILE)
    EVERY (down, form.m / TILE) {
      multiply_tile(form, (const Lanes32 *)a + down * packing, (const float(*)[TILE])b_rows + along * form.k, c, d);
      c += 2, d += 2;
    }
}

// These two have a single column of tiles.
SIMD_INLINE void multiply_bits(MatrixForm form, const Column *a, const Column *b, const Column *c, Column *d) {
  unsigned downs = form.m / TILE;
  EVERY (sum, 2 * downs)
    EVERY (lane, WARP_SIZE) {
      uint32_t total = c[sum].u32[lane], column = lane % QUAD * 2 + sum % 2;
      EVERY (r, matrix_registers(form, form.n))
        EVERY (t, QUAD) {
          uint32_t x = a[r * downs + sum / 2].u32[lane / QUAD * QUAD + t], y = b[r].u32[column * QUAD + t];
          total += (uint32_t)__builtin_popcount(form.flags & MATRIX_XOR ? x ^ y : x & y);
        }
      d[sum].u32[lane] = total;
    }
}

SIMD_INLINE void multiply_doubles(MatrixForm form, const Column *restrict a, const Column *restrict b,
                                  const Column *restrict c, Column *restrict d) {
  unsigned downs = form.m / TILE;
  memcpy(d, c, 2 * downs * sizeof *d);
  EVERY (sum, 2 * downs)
    EVERY (k, form.k) {
      const double *x = &a[k / QUAD * downs + sum / 2].f64[k % QUAD], *y = &b[k / QUAD].f64[sum % 2 * QUAD + k % QUAD];
      double factors[QUAD] = {y[0], y[TILE], y[2 * TILE], y[3 * TILE]}, *total = d[sum].f64;
      if (form.rounding == IR_NEAREST) {
        UNROLLED (row, TILE)
          EVERY (t, QUAD) total[row * QUAD + t] = __builtin_fma(x[row * QUAD], factors[t], total[row * QUAD + t]);
        continue;
      }
      Column left, right, before = d[sum];
      EVERY (lane, WARP_SIZE) left.f64[lane] = x[lane / QUAD * QUAD], right.f64[lane] = factors[lane % QUAD];
      ir_evaluator((IrForm){IR_FMA, IR_F64, IR_F64, form.rounding})(total, &left, &right, &before);
    }
}

// Lanes 4q to 4q+3 and the four that are 16 higher share a product. C and D have the layout of f32 sums.
static void multiply_quads(MatrixForm form, const Column *a, const Column *b, const Column *c, Column *d) {
  EVERY (i, 8)
    EVERY (lane, WARP_SIZE) {
      unsigned position[2] = {(lane & 1) + (i & 2) + lane / 16 * 4, (i & 4) + (lane & 2) + (i & 1)};
      float total = c[i].f32[lane];
      EVERY (k, 4) {
        float factors[2];
        EVERY (side, 2) {
          bool across = form.flags & (side ? MATRIX_B_BY_ROWS : MATRIX_A_BY_COLUMNS);
          unsigned holder = (lane & 12) + position[side] / 4 * 16 + (across ? k : position[side] % 4);
          unsigned element = across ? position[side] % 4 : k;
          factors[side] = element_value(MATRIX_F16, (side ? b : a)[element / 2].u32[holder], element % 2);
        }
        total += factors[0] * factors[1];
      }
      d[i].f32[lane] = total;
    }
}

SIMD_INLINE void multiply(const BuiltinCall *call) {
  MatrixForm form = {.bits = call->form};
  const Column *a = call->operands, *b = a + matrix_registers(form, form.m), *c = b + matrix_registers(form, form.n);
  if (form.flags & MATRIX_QUADS) multiply_quads(form, a, b, c, call->results);
  else if (form.a == MATRIX_B1) multiply_bits(form, a, b, c, call->results);
  else if (form.a == MATRIX_F64) multiply_doubles(form, a, b, c, call->results);
  else multiply_as_floats(form, a, b, c, call->results);
}

#define DEFINE_MULTIPLY(level, attributes, name)                                                                       \
  attributes static void name##_##level(const BuiltinCall *call) { name(call); }
SIMD_EACH(DEFINE_MULTIPLY, multiply)

static Builtin *fastest;

__attribute__((constructor)) static void choose_level(void) {
  fastest = (Builtin *const[])SIMD_VARIANTS(multiply)[simd_level()];
}

void builtin_matrix(const BuiltinCall *call) {
  Block *block = call->lanes->block;
  if (call->mask != UINT32_MAX)
    block->launch->services->fault(block, FAULT_PARTIAL_WARP,
                                   call->lanes->first_thread + (uint32_t)__builtin_ctz(call->mask));
  fastest(call);
}
