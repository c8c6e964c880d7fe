// Every valid form of every IR_EVALUATES operation, except those that round in a direction or convert halves.
//
// FORMS(X) expands to X(operation, type, operand type, mode, loop, expression) for each. The expression gives
// one lane's result from its operands a, b and c. evaluate.c defines the loops.
#pragma once
#include "ir/evaluate_scalar.h"

// clang-format off

// Multiplying by 1U first keeps narrow operands from being promoted to int, which could overflow.
#define INTEGER_FORMS(X, T)                                                                                            \
  X(ADD,        T, T, 0, BINARY, a + b)                                                                                \
  X(SUB,        T, T, 0, BINARY, a - b)                                                                                \
  X(MUL,        T, T, 0, BINARY, 1U * a * b)                                                                           \
  X(SMULHI,     T, T, 0, BINARY, (Wide##T)((SignedWide##T)(Signed##T)a * (Signed##T)b) >> WIDTH_##T)                   \
  X(UMULHI,     T, T, 0, BINARY, (Wide##T)a * b >> WIDTH_##T)                                                          \
  X(SDIV,       T, T, 0, BINARY, sdiv_##T(a, b))                                                                       \
  X(UDIV,       T, T, 0, BINARY, udiv_##T(a, b))                                                                       \
  X(SREM,       T, T, 0, BINARY, a - 1U * sdiv_##T(a, b) * b)                                                          \
  X(UREM,       T, T, 0, BINARY, a - 1U * udiv_##T(a, b) * b)                                                          \
  X(AND,        T, T, 0, BINARY, a & b)                                                                                \
  X(OR,         T, T, 0, BINARY, a | b)                                                                                \
  X(XOR,        T, T, 0, BINARY, a ^ b)                                                                                \
  X(SHL,        T, T, 0, BINARY, 1U * a << (b & (WIDTH_##T - 1)) & -(Lane##T)(b < WIDTH_##T))                          \
  X(LSHR,       T, T, 0, BINARY, a >> (b & (WIDTH_##T - 1)) & -(Lane##T)(b < WIDTH_##T))                               \
  X(ASHR,       T, T, 0, BINARY, (Signed##T)a >> (b < WIDTH_##T ? b : WIDTH_##T - 1))                                  \
  X(SMIN,       T, T, 0, BINARY, (Signed##T)a < (Signed##T)b ? a : b)                                                  \
  X(SMAX,       T, T, 0, BINARY, (Signed##T)a > (Signed##T)b ? a : b)                                                  \
  X(UMIN,       T, T, 0, BINARY, a < b ? a : b)                                                                        \
  X(UMAX,       T, T, 0, BINARY, a > b ? a : b)                                                                        \
  X(POPCOUNT,   T, T, 0, UNARY,  __builtin_popcountll(a))                                                              \
  X(CLZ,        T, T, 0, UNARY,  leading_zeros(a, WIDTH_##T))                                                          \
  X(BITREVERSE, T, T, 0, UNARY,  reverse_bits(a, WIDTH_##T))                                                           \
  X(ICMP, I1, T, IR_EQ,  COMPARE, a == b)                                                                              \
  X(ICMP, I1, T, IR_NE,  COMPARE, a != b)                                                                              \
  X(ICMP, I1, T, IR_SLT, COMPARE, (Signed##T)a < (Signed##T)b)                                                         \
  X(ICMP, I1, T, IR_SGE, COMPARE, (Signed##T)a >= (Signed##T)b)                                                        \
  X(ICMP, I1, T, IR_SGT, COMPARE, (Signed##T)a > (Signed##T)b)                                                         \
  X(ICMP, I1, T, IR_SLE, COMPARE, (Signed##T)a <= (Signed##T)b)                                                        \
  X(ICMP, I1, T, IR_ULT, COMPARE, a < b)                                                                               \
  X(ICMP, I1, T, IR_UGE, COMPARE, a >= b)                                                                              \
  X(ICMP, I1, T, IR_UGT, COMPARE, a > b)                                                                               \
  X(ICMP, I1, T, IR_ULE, COMPARE, a <= b)                                                                              \
  X(SELECT, T, T,  0, CHOOSE, (b & a) | (c & ~a))                                                                      \
  X(ZEXT,   T, I1, 0, SPREAD, a & 1)                                                                                   \
  X(SEXT,   T, I1, 0, SPREAD, a)

#define RESIZE_FORMS(X, Narrow, Wide)                                                                                  \
  X(ZEXT,  Wide, Narrow, 0, UNARY, a)                                                                                  \
  X(SEXT,  Wide, Narrow, 0, UNARY, (Signed##Narrow)a)                                                                  \
  X(TRUNC, Narrow, Wide, 0, UNARY, a)

#define FCMP_FORM(X, T, outcomes) X(FCMP, I1, T, outcomes, COMPARE, fcmp_##T(a, b, outcomes))

// `f` is the suffix of the C library's functions for the type, and `I` the integer of its size.
#define FLOAT_FORMS(X, T, f, I)                                                                                        \
  X(FADD,     T, T, 0,              BINARY,  a + b)                                                                    \
  X(FSUB,     T, T, 0,              BINARY,  a - b)                                                                    \
  X(FMUL,     T, T, 0,              BINARY,  a * b)                                                                    \
  X(FDIV,     T, T, 0,              BINARY,  a / b)                                                                    \
  X(FMA,      T, T, 0,              TERNARY, fma##f(a, b, c))                                                          \
  X(FSQRT,    T, T, 0,              UNARY,   sqrt##f(a))                                                               \
  X(FROUND,   T, T, 0,              UNARY,   rint##f(a))                                                               \
  X(FROUND,   T, T, IR_TOWARD_ZERO, UNARY,   trunc##f(a))                                                              \
  X(FROUND,   T, T, IR_DOWNWARD,    UNARY,   floor##f(a))                                                              \
  X(FROUND,   T, T, IR_UPWARD,      UNARY,   ceil##f(a))                                                               \
  X(FNEG,     T, T, 0,              UNARY,   -a)                                                                       \
  X(FABS,     T, T, 0,              UNARY,   fabs##f(a))                                                               \
  X(FMIN,     T, T, 0,              BINARY,  fmin_##T(a, b))                                                           \
  X(FMAX,     T, T, 0,              BINARY,  fmax_##T(a, b))                                                           \
  X(FLUSH,    T, T, 0,              UNARY,   flush_##T(a))                                                             \
  X(SATURATE, T, T, 0,              UNARY,   saturate_##T(a))                                                          \
  X(SELECT,   T, T, 0,              CHOOSE,  (b & a) | (c & ~a))                                                       \
  X(BITCAST,  T, I, 0,              UNARY,   from_bits_##T(a))                                                         \
  X(BITCAST,  I, T, 0,              UNARY,   bits_of_##T(a))                                                           \
  FCMP_FORM(X, T, 0)  FCMP_FORM(X, T, 1)  FCMP_FORM(X, T, 2)  FCMP_FORM(X, T, 3)                                       \
  FCMP_FORM(X, T, 4)  FCMP_FORM(X, T, 5)  FCMP_FORM(X, T, 6)  FCMP_FORM(X, T, 7)                                       \
  FCMP_FORM(X, T, 8)  FCMP_FORM(X, T, 9)  FCMP_FORM(X, T, 10) FCMP_FORM(X, T, 11)                                      \
  FCMP_FORM(X, T, 12) FCMP_FORM(X, T, 13) FCMP_FORM(X, T, 14) FCMP_FORM(X, T, 15)

#define NUMBER_FORMS(X, F, I)                                                                                          \
  X(STOF, F, I, 0, UNARY, (Signed##I)a)                                                                                \
  X(UTOF, F, I, 0, UNARY, a)                                                                                           \
  X(FTOS, I, F, 0, UNARY, ftos_##I##_##F(a))                                                                           \
  X(FTOU, I, F, 0, UNARY, ftou_##I##_##F(a))

#define FORMS(X)                                                                                                       \
  X(AND,    I1,  I1,  0, MASK2, a & b)                                                                                 \
  X(OR,     I1,  I1,  0, MASK2, a | b)                                                                                 \
  X(XOR,    I1,  I1,  0, MASK2, a ^ b)                                                                                 \
  X(SELECT, I1,  I1,  0, MASK3, (b & a) | (c & ~a))                                                                    \
  X(FEXT,   F64, F32, 0, UNARY, a)                                                                                     \
  X(FTRUNC, F32, F64, 0, UNARY, a)                                                                                     \
  INTEGER_FORMS(X, I8) INTEGER_FORMS(X, I16) INTEGER_FORMS(X, I32) INTEGER_FORMS(X, I64)                               \
  RESIZE_FORMS(X, I8, I16)  RESIZE_FORMS(X, I8, I32)  RESIZE_FORMS(X, I8, I64)                                         \
  RESIZE_FORMS(X, I16, I32) RESIZE_FORMS(X, I16, I64) RESIZE_FORMS(X, I32, I64)                                        \
  FLOAT_FORMS(X, F32, f, I32) FLOAT_FORMS(X, F64, , I64)                                                               \
  NUMBER_FORMS(X, F32, I32) NUMBER_FORMS(X, F32, I64) NUMBER_FORMS(X, F64, I32) NUMBER_FORMS(X, F64, I64)

// clang-format on
