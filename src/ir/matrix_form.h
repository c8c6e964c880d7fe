// The form of the matrix builtin, which computes D = A * B + C across a warp. Its operands are the registers of A, of B
// and of C, and its results those of D. C and D have one element in a register: an f64, an i32 or an f32.
//
// A fragment is a list of tiles of 8 rows, with a row in 4 neighbouring lanes and 32 bits of it (or an f64) in each.
// B's rows are its columns. A's tiles go down, then along; B's along K, then along N. A tile of C is two registers,
// with the even and the odd of 8 columns, and these go down, then along.
#pragma once
#include <stdint.h>

// X(NAME, ".name", bits)
#define MATRIX_ELEMENTS(X)                                                                                             \
  X(F16, ".f16", 16)                                                                                                   \
  X(BF16, ".bf16", 16)                                                                                                 \
  X(TF32, ".tf32", 32)                                                                                                 \
  X(E4M3, ".e4m3", 8)                                                                                                  \
  X(E5M2, ".e5m2", 8)                                                                                                  \
  X(S8, ".s8", 8)                                                                                                      \
  X(U8, ".u8", 8)                                                                                                      \
  X(S4, ".s4", 4) X(U4, ".u4", 4) X(B1, ".b1", 1) X(F64, ".f64", 64) X(F32, ".f32", 32) X(S32, ".s32", 32)

typedef enum MatrixElement {
#define X(NAME, name, bits) MATRIX_##NAME,
  MATRIX_ELEMENTS(X)
#undef X
} MatrixElement;

typedef enum MatrixFlag {
  MATRIX_SATURATES = 1 << 0,
  MATRIX_XOR = 1 << 1,          // For single bits, in place of AND.
  MATRIX_QUADS = 1 << 2,        // Volta's four 8x8x4 products of halves, whose layouts are their own.
  MATRIX_A_BY_COLUMNS = 1 << 3, // These two are for those.
  MATRIX_B_BY_ROWS = 1 << 4,
} MatrixFlag;

typedef union MatrixForm {
  struct {
    uint16_t k;
    uint8_t m, n;
    uint8_t a, b;     // Each a MatrixElement.
    uint8_t rounding; // An IrRounding, for f64.
    uint8_t flags;
  };
  uint64_t bits;
} MatrixForm;

static inline unsigned matrix_bits(MatrixElement element) {
#define X(NAME, name, bits) bits,
  return (const uint8_t[]){MATRIX_ELEMENTS(X)}[element];
#undef X
}

// How many elements one register holds.
static inline unsigned matrix_packing(MatrixElement element) {
  return element == MATRIX_F64 ? 1 : 32 / matrix_bits(element);
}

// How many registers hold A, with `rows` of m, or B, with n.
static inline unsigned matrix_registers(MatrixForm form, unsigned rows) {
  return form.flags & MATRIX_QUADS ? 2 : rows * form.k / 32 / matrix_packing(form.a);
}

static inline unsigned matrix_sums(MatrixForm form) { return form.flags & MATRIX_QUADS ? 8 : form.m * form.n / 32U; }
