#include "line.h"
#include "kiss.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GREATEST_DIRECT_FACTOR = 23 };

struct Line {
  size_t length;
  bool real;
  size_t points; // Of the complex transform beneath. Real numbers go through it in pairs, if they pair up.
  size_t padded; // Of KISS FFT's transform: more than `points` for Bluestein's method.
  Kiss *kiss;
  Complex *scratch;        // Twice `padded`.
  Complex *chirp, *filter; // Bluestein's.
  Complex *twiddles;       // For paired real numbers.
};

static bool has_only_factors_to(size_t number, size_t greatest) {
  for (size_t factor = 2; factor <= greatest; factor++)
    while (number % factor == 0) number /= factor;
  return number == 1;
}

static Complex root_of_unity(size_t power, size_t order) {
  return cexp(-2 * M_PI * I * ((double)power / (double)order));
}

static void conjugate(Complex *data, size_t count) {
  for (size_t i = 0; i < count; i++) data[i] = conj(data[i]);
}

// Since jk = (j^2 + k^2 - (k - j)^2) / 2, a transform is a convolution with a chirp, which may be padded to any length.
static bool prepare_bluestein(Line *line) {
  size_t points = line->points, padded = line->padded;
  line->chirp = calloc(points, sizeof(Complex)), line->filter = calloc(padded, sizeof(Complex));
  if (!line->chirp || !line->filter) return false;
  for (size_t k = 0, square = 0; k < points; square = (square + 2 * k + 1) % (2 * points), k++) {
    line->chirp[k] = root_of_unity(square, 2 * points);
    line->scratch[k] = line->scratch[(padded - k) % padded] = conj(line->chirp[k]) / (double)padded;
  }
  kiss_transform(line->kiss, line->scratch, line->filter);
  return true;
}

static bool prepare_pairs(Line *line) {
  line->twiddles = calloc(line->points / 2 + 1, sizeof(Complex));
  if (!line->twiddles) return false;
  for (size_t k = 0; k <= line->points / 2; k++) line->twiddles[k] = -I * root_of_unity(k, line->length);
  return true;
}

Line *line_create(size_t length, bool real) {
  Line *line = malloc(sizeof *line);
  if (!line) return NULL;
  size_t points = real && length % 2 == 0 ? length / 2 : length, padded = points;
  if (!has_only_factors_to(points, GREATEST_DIRECT_FACTOR)) {
    size_t step = ((size_t)1 << (63 - __builtin_clzll(points))) / 16; // So that the search is short at any length.
    for (padded = (2 * points / step + 1) * step; !has_only_factors_to(padded, 5);) padded += step;
  }
  *line = (Line){.length = length, .real = real, .points = points, .padded = padded};
  line->scratch = calloc(2 * padded, sizeof(Complex));
  if (line->scratch) line->kiss = kiss_create(padded, line->scratch);
  if (line->kiss && (padded == points || prepare_bluestein(line)) && (points == length || prepare_pairs(line)))
    return line;
  line_destroy(line);
  return NULL;
}

void line_destroy(Line *line) {
  if (!line) return;
  kiss_destroy(line->kiss);
  free(line->scratch), free(line->chirp), free(line->filter), free(line->twiddles), free(line);
}

// The input may be the output, or the first half of the scratch space. The output may be its second half.
static void transform(const Line *line, const Complex *input, Complex *output) {
  size_t points = line->points, padded = line->padded;
  Complex *first = line->scratch, *second = first + padded;
  if (!line->chirp) {
    if (input == output) input = memcpy(first, input, points * sizeof(Complex));
    kiss_transform(line->kiss, input, output);
    return;
  }
  for (size_t k = 0; k < padded; k++) first[k] = k < points ? input[k] * line->chirp[k] : 0;
  kiss_transform(line->kiss, first, second);
  for (size_t k = 0; k < padded; k++) first[k] = conj(second[k] * line->filter[k]);
  kiss_transform(line->kiss, first, second);
  for (size_t k = 0; k < points; k++) output[k] = conj(second[k]) * line->chirp[k];
}

// Between the transform of real numbers taken in pairs and their own, but for its two ends.
static void untangle(const Line *line, Complex *data, double scale) {
  for (size_t k = 1, mirror = line->points - 1; k <= mirror; k++, mirror--) {
    Complex even = data[k] + conj(data[mirror]), odd = (data[k] - conj(data[mirror])) * line->twiddles[k];
    data[k] = (even + odd) * scale, data[mirror] = conj(even - odd) * scale;
  }
}

static void forward_odd(const Line *line, Complex *data) {
  Complex *whole = line->scratch, *spectrum = whole + line->padded;
  for (size_t k = 0; k < line->length; k++) whole[k] = ((double *)data)[k];
  transform(line, whole, spectrum);
  memcpy(data, spectrum, (line->length / 2 + 1) * sizeof(Complex));
  data[0] = creal(data[0]);
}

static void inverse_odd(const Line *line, Complex *data) {
  Complex *spectrum = line->scratch, *whole = spectrum + line->padded;
  spectrum[0] = creal(data[0]);
  for (size_t k = 1; k <= line->length / 2; k++) spectrum[k] = conj(data[k]), spectrum[line->length - k] = data[k];
  transform(line, spectrum, whole);
  for (size_t k = 0; k < line->length; k++) ((double *)data)[k] = creal(whole[k]);
}

void line_forward(const Line *line, Complex *data) {
  if (line->real && !line->twiddles) {
    forward_odd(line, data);
    return;
  }
  transform(line, data, data);
  if (!line->real) return;
  double even = creal(data[0]), odd = cimag(data[0]);
  data[0] = even + odd, data[line->points] = even - odd;
  untangle(line, data, 0.5);
}

// The inverse is the conjugate of the conjugate's transform.
void line_inverse(const Line *line, Complex *data) {
  if (line->real && !line->twiddles) {
    inverse_odd(line, data);
    return;
  }
  conjugate(data, line->points);
  if (line->real) {
    double first = creal(data[0]), last = creal(data[line->points]);
    data[0] = first + last + (last - first) * I;
    untangle(line, data, 1);
  }
  transform(line, data, data);
  conjugate(data, line->points);
}
