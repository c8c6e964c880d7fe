#include "libs/blas/numbers.h"
#include "libs/common/bfloat.h"
#include <stdlib.h>
#include <string.h>

const NumberType *number_type(cudaDataType type) {
#define TYPE(name, ...) [name] = {#name, __VA_ARGS__}
  static const NumberType unknown = {.name = "an unsupported type"};
  static const NumberType types[] = {
      TYPE(CUDA_R_16F, 2, false, false), TYPE(CUDA_R_16BF, 2, false, false), TYPE(CUDA_R_32F, 4, false, false),
      TYPE(CUDA_R_64F, 8, false, true),  TYPE(CUDA_C_32F, 8, true, false),   TYPE(CUDA_C_64F, 16, true, true),
      TYPE(CUDA_R_8I, 1, false, false),  TYPE(CUDA_C_8I, 2, true, false),    TYPE(CUDA_R_32I, 4, false, true),
      TYPE(CUDA_R_64I, 8, false, true),
  };
#undef TYPE
  return (size_t)type < sizeof types / sizeof *types && types[type].size ? &types[type] : &unknown;
}

cudaDataType computing_type(bool is_complex, bool is_double) {
  if (is_complex) return is_double ? CUDA_C_64F : CUDA_C_32F;
  return is_double ? CUDA_R_64F : CUDA_R_32F;
}

static float from_half(uint16_t bits) {
  uint32_t size = bits & 0x7fff;
  Single wide = {.bits = (size << 13) + ((size >= 0x7c00 ? 255U - 31 : 127U - 15) << 23)};
  if (size < 0x400) wide.value = (float)size * 0x1p-24F;
  wide.bits |= (uint32_t)(bits & 0x8000) << 16;
  return wide.value;
}

static uint16_t to_half(float value) {
  if (isnan(value)) return 0x7fff;
  Single size = {fabsf(value)};
  uint16_t sign = signbit(value) ? 0x8000 : 0;
  if (size.value >= 0x1p16F) return sign | 0x7c00;
  // Beside 0.5, a float's last bit is worth the smallest half, so the addition does the rounding.
  if (size.value < 0x1p-14F) return sign | (uint16_t)(Single){size.value + 0.5F}.bits;
  return sign | (size.bits - ((127U - 15) << 23) + 0xfff + (size.bits >> 13 & 1)) >> 13;
}

Number number_load(cudaDataType type, const void *start, int64_t index) {
  switch (type) {
  case CUDA_R_16F: return from_half(((const uint16_t *)start)[index]);
  case CUDA_R_16BF: return from_bfloat(((const uint16_t *)start)[index]);
  case CUDA_R_32F: return ((const float *)start)[index];
  case CUDA_R_64F: return ((const double *)start)[index];
  case CUDA_C_32F: return ((const float complex *)start)[index];
  case CUDA_C_64F: return ((const double complex *)start)[index];
  case CUDA_R_8I: return ((const int8_t *)start)[index];
  case CUDA_C_8I: return ((const int8_t *)start)[2 * index] + ((const int8_t *)start)[2 * index + 1] * I;
  case CUDA_R_32I: return ((const int32_t *)start)[index];
  default: return (double)((const int64_t *)start)[index];
  }
}

void number_store(cudaDataType type, void *start, int64_t index, Number value) {
  double real = creal(value);
  switch (type) {
  case CUDA_R_16F: ((uint16_t *)start)[index] = to_half((float)real); break;
  case CUDA_R_16BF: ((uint16_t *)start)[index] = to_bfloat((float)real); break;
  case CUDA_R_32F: ((float *)start)[index] = (float)real; break;
  case CUDA_R_64F: ((double *)start)[index] = real; break;
  case CUDA_C_32F: ((float complex *)start)[index] = (float complex)value; break;
  case CUDA_C_64F: ((double complex *)start)[index] = value; break;
  case CUDA_R_8I: ((int8_t *)start)[index] = (int8_t)lrint(fmin(fmax(real, INT8_MIN), INT8_MAX)); break;
  case CUDA_R_32I: ((uint32_t *)start)[index] = (uint32_t)llrint(real); break;
  default: ((int64_t *)start)[index] = llrint(real); break;
  }
}

// Conversions take much of the time of a product of halves or bfloats, so they have loops of their own.
static bool copy_run(cudaDataType to_type, void *to, cudaDataType from_type, const void *from, int64_t count) {
#define CONVERT(To, From, convert)                                                                                     \
  for (int64_t i = 0; i < count; i++) ((To *)to)[i] = convert(((const From *)from)[i])
  if (to_type == from_type) memmove(to, from, count * number_type(to_type)->size);
  else if (to_type == CUDA_R_32F && from_type == CUDA_R_16F) CONVERT(float, uint16_t, from_half);
  else if (to_type == CUDA_R_32F && from_type == CUDA_R_16BF) CONVERT(float, uint16_t, from_bfloat);
  else if (to_type == CUDA_R_16F && from_type == CUDA_R_32F) CONVERT(uint16_t, float, to_half);
  else if (to_type == CUDA_R_16BF && from_type == CUDA_R_32F) CONVERT(uint16_t, float, to_bfloat);
  else return false;
  return true;
#undef CONVERT
}

static bool has_dense_columns(const Operand *operand) {
  return operand->storage != STORED_VECTOR || operand->step == 1;
}

static char *address(const Operand *operand, int64_t row, int64_t column) {
  return (char *)operand->at + position(operand, row, column) * number_type(operand->type)->size;
}

void copy_elements(const Operand *to, const Operand *from) {
  bool dense = has_dense_columns(to) && has_dense_columns(from);
  for (int64_t column = 0; column < to->columns; column++) {
    int64_t row = first_row(to, column), end = end_row(to, column);
    if (row >= end) continue;
    if (dense && copy_run(to->type, address(to, row, column), from->type, address(from, row, column), end - row))
      continue;
    for (; row < end; row++) put(to, row, column, get(from, row, column));
  }
}

void scale_elements(const Operand *operand, Number factor) {
  EACH_ELEMENT(operand, i, j) put(operand, i, j, factor == 0 ? 0 : times(factor, get(operand, i, j)));
}

Operand scratch_like(Call *call, const Operand *operand, cudaDataType type) {
  Operand scratch = *operand;
  scratch.type = type;
  scratch.storage = operand->storage == STORED_VECTOR ? STORED_VECTOR : STORED_FULL;
  scratch.step = operand->storage == STORED_VECTOR ? 1 : larger(operand->rows, 1);
  scratch.at = calloc(larger(operand->rows * operand->columns, 1), larger((int64_t)number_type(type)->size, 1));
  if (!scratch.at) {
    heddleExplain("%s has no memory for a working copy of %s", call->name, operand->name);
    call->failure = cudaErrorMemoryAllocation;
  }
  return scratch;
}
