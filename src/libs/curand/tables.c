// The tables with which kernels make Sobol's points themselves.
#include "sobol.h"
#include <curand.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef enum Table { TABLE_DIRECTIONS, TABLE_SCRAMBLED, TABLE_SHIFTS, TABLE_COUNT } Table;

static void *make_table(Table table, int bits) {
  size_t width = table == TABLE_SHIFTS ? 1 : (size_t)bits;
  void *numbers = malloc(SOBOL_DIMENSIONS * width * (size_t)bits / 8);
  for (unsigned dimension = 0; numbers && dimension < SOBOL_DIMENSIONS; dimension++) {
    uint64_t row[SOBOL_BITS];
    if (table == TABLE_SHIFTS) row[0] = sobol_shift(dimension);
    else sobol_directions(dimension, table == TABLE_SCRAMBLED, row);
    for (size_t i = 0; i < width; i++)
      if (bits == 64) ((uint64_t *)numbers)[dimension * width + i] = row[i];
      else ((uint32_t *)numbers)[dimension * width + i] = (uint32_t)(row[i] >> 32);
  }
  return numbers;
}

// A table lasts for ever. Threads that race each make one, since a fork could leave a lock held.
static curandStatus_t get_table(Table table, int bits, void **result) {
  static void *_Atomic tables[TABLE_COUNT][2];
  if (!result) return CURAND_STATUS_OUT_OF_RANGE;
  void *_Atomic *kept = &tables[table][bits == 64];
  void *none = NULL, *made = *kept ? NULL : make_table(table, bits);
  if (made && !atomic_compare_exchange_strong(kept, &none, made)) free(made);
  *result = *kept;
  return *result ? CURAND_STATUS_SUCCESS : CURAND_STATUS_ALLOCATION_FAILED;
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t *vectors[], curandDirectionVectorSet_t set) {
  Table table = (Table)(set - CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  return table < TABLE_SHIFTS ? get_table(table, 32, (void **)vectors) : CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t *vectors[], curandDirectionVectorSet_t set) {
  Table table = (Table)(set - CURAND_DIRECTION_VECTORS_64_JOEKUO6);
  return table < TABLE_SHIFTS ? get_table(table, 64, (void **)vectors) : CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandGetScrambleConstants32(unsigned **constants) {
  return get_table(TABLE_SHIFTS, 32, (void **)constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long **constants) {
  return get_table(TABLE_SHIFTS, 64, (void **)constants);
}
