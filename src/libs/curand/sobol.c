#include "sobol.h"

// For each dimension after the first, as many odd numbers as its polynomial's degree. From Joe and Kuo, "Constructing
// Sobol sequences with better two-dimensional projections", 2008, under their sixth criterion.
static const uint16_t published[SOBOL_PUBLISHED - 1][9] = {{1},
                                                           {1, 3},
                                                           {1, 3, 1},
                                                           {1, 1, 1},
                                                           {1, 1, 3, 3},
                                                           {1, 3, 5, 13},
                                                           {1, 1, 5, 5, 17},
                                                           {1, 1, 5, 5, 5},
                                                           {1, 1, 7, 11, 19},
                                                           {1, 1, 5, 1, 1},
                                                           {1, 1, 1, 3, 11},
                                                           {1, 3, 5, 5, 31},
                                                           {1, 3, 3, 9, 7, 49},
                                                           {1, 1, 1, 15, 21, 21},
                                                           {1, 3, 1, 13, 27, 49},
                                                           {1, 1, 1, 15, 7, 5},
                                                           {1, 3, 1, 15, 13, 25},
                                                           {1, 1, 5, 5, 19, 61},
                                                           {1, 3, 7, 11, 23, 15, 103},
                                                           {1, 3, 7, 13, 13, 15, 69},
                                                           {1, 1, 3, 13, 7, 35, 63},
                                                           {1, 3, 5, 9, 1, 25, 53},
                                                           {1, 3, 1, 13, 9, 35, 107},
                                                           {1, 3, 1, 5, 27, 61, 31},
                                                           {1, 1, 5, 11, 19, 41, 61},
                                                           {1, 3, 5, 3, 3, 13, 69},
                                                           {1, 1, 7, 13, 1, 19, 1},
                                                           {1, 3, 7, 5, 13, 19, 59},
                                                           {1, 1, 3, 9, 25, 29, 41},
                                                           {1, 3, 5, 13, 23, 1, 55},
                                                           {1, 3, 7, 3, 13, 59, 17},
                                                           {1, 3, 1, 3, 5, 53, 69},
                                                           {1, 1, 5, 5, 23, 33, 13},
                                                           {1, 1, 7, 7, 1, 61, 123},
                                                           {1, 1, 7, 9, 13, 61, 49},
                                                           {1, 3, 3, 5, 3, 55, 33},
                                                           {1, 3, 1, 15, 31, 13, 49, 245},
                                                           {1, 3, 5, 15, 31, 59, 63, 97},
                                                           {1, 3, 1, 11, 11, 11, 77, 249},
                                                           {1, 3, 1, 11, 27, 43, 71, 9},
                                                           {1, 1, 7, 15, 21, 11, 81, 45},
                                                           {1, 3, 7, 3, 25, 31, 65, 79},
                                                           {1, 3, 1, 1, 19, 11, 3, 205},
                                                           {1, 1, 5, 9, 19, 21, 29, 157},
                                                           {1, 3, 7, 11, 1, 33, 89, 185},
                                                           {1, 3, 3, 3, 15, 9, 79, 71},
                                                           {1, 3, 7, 11, 15, 39, 119, 27},
                                                           {1, 1, 3, 1, 11, 31, 97, 225},
                                                           {1, 1, 1, 3, 23, 43, 57, 177},
                                                           {1, 3, 7, 7, 17, 17, 37, 71},
                                                           {1, 3, 1, 5, 27, 63, 123, 213},
                                                           {1, 1, 3, 5, 11, 43, 53, 133},
                                                           {1, 3, 5, 5, 29, 17, 47, 173, 479},
                                                           {1, 3, 3, 11, 3, 1, 109, 9, 69},
                                                           {1, 1, 1, 5, 17, 39, 23, 5, 343},
                                                           {1, 3, 1, 5, 25, 15, 31, 103, 499},
                                                           {1, 1, 1, 11, 11, 17, 63, 105, 183},
                                                           {1, 1, 5, 11, 9, 29, 97, 231, 363},
                                                           {1, 1, 5, 15, 19, 45, 41, 7, 383},
                                                           {1, 3, 7, 7, 31, 19, 83, 137, 221},
                                                           {1, 1, 1, 3, 23, 15, 111, 223, 83},
                                                           {1, 1, 5, 13, 31, 15, 55, 25, 161},
                                                           {1, 1, 3, 13, 25, 47, 39, 87, 257}};

static int degree_of(uint32_t polynomial) { return 31 - __builtin_clz(polynomial); }

// x^exponent, modulo a polynomial over GF(2).
static uint32_t power_of_x(uint32_t exponent, uint32_t modulus) {
  int degree = degree_of(modulus);
  uint64_t power = 1;
  for (int bit = degree_of(exponent); bit >= 0; bit--) {
    uint64_t next = 0;
    for (int i = 0; i < degree; i++) next |= (power >> i & 1) << 2 * i;
    next <<= exponent >> bit & 1;
    for (int top = 2 * degree - 1; top >= 0; top--)
      if (top >= degree) next ^= (next >> top & 1) * modulus << (top - degree);
    power = next;
  }
  return (uint32_t)power;
}

// Whether x has the greatest order that the degree allows.
static bool is_primitive(uint32_t polynomial) {
  uint32_t order = (1U << degree_of(polynomial)) - 1;
  if (power_of_x(order, polynomial) != 1) return false;
  for (uint32_t factor = 3, rest = order; rest > 1; factor += 2) {
    if (factor * factor > rest) factor = rest;
    if (rest % factor == 0 && power_of_x(order / factor, polynomial) == 1) return false;
    while (rest % factor == 0) rest /= factor;
  }
  return true;
}

// They are found as needed, since finding all takes a while. Threads that race store the same values.
static uint32_t primitive_polynomial(unsigned index) {
  static _Atomic uint32_t found[SOBOL_DIMENSIONS] = {3};
  unsigned known = index;
  while (!found[known]) known--;
  for (uint32_t candidate = found[known] + 2; known < index; candidate += 2)
    if (__builtin_parity(candidate) && is_primitive(candidate)) found[++known] = candidate;
  return found[index];
}

typedef enum Purpose { FOR_START, FOR_MATRIX, FOR_SHIFT } Purpose;

// SplitMix64, so that the random choices are the same in every run.
static uint64_t noise(Purpose purpose, unsigned dimension, int index) {
  uint64_t z =
      (((uint64_t)purpose * SOBOL_DIMENSIONS + dimension) * SOBOL_BITS + (unsigned)index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static void scramble(unsigned dimension, uint64_t directions[SOBOL_BITS]) {
  uint64_t columns[SOBOL_BITS];
  for (int bit = 0; bit < SOBOL_BITS; bit++)
    columns[bit] = (noise(FOR_MATRIX, dimension, bit) | 1ULL << 63) >> (63 - bit);
  for (int k = 0; k < SOBOL_BITS; k++) {
    uint64_t rest = directions[k];
    for (directions[k] = 0; rest; rest &= rest - 1) directions[k] ^= columns[__builtin_ctzll(rest)];
  }
}

void sobol_directions(unsigned dimension, bool scrambled, uint64_t directions[SOBOL_BITS]) {
  uint32_t polynomial = dimension ? primitive_polynomial(dimension - 1) : 0;
  int degree = dimension ? degree_of(polynomial) : SOBOL_BITS;
  for (int k = 0; k < degree; k++) {
    uint64_t odd = dimension == 0                ? 1
                   : dimension < SOBOL_PUBLISHED ? published[dimension - 1][k]
                                                 : noise(FOR_START, dimension, k) | 1;
    directions[k] = odd << (SOBOL_BITS - 1 - k);
  }
  for (int k = degree; k < SOBOL_BITS; k++) {
    directions[k] = directions[k - degree] >> degree;
    for (int i = 1; i <= degree; i++)
      if (polynomial >> (degree - i) & 1) directions[k] ^= directions[k - i];
  }
  if (scrambled) scramble(dimension, directions);
}

uint64_t sobol_shift(unsigned dimension) { return noise(FOR_SHIFT, dimension, 0); }
