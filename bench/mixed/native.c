// What a CPU programmer would write for the same jobs: OpenMP threads and compiler vectorisation.
// Filters treat the border apart, so that the loop over the interior has no tests and vectorises.
#include "native.h"
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

// Sets every pixel of `out` to `pixel(in, x, y, width, height, border)`; `border` is false `reach` from all edges.
#define FILTER(pixel, reach)                                                                                           \
  _Pragma("omp parallel for") for (int y = 0; y < height; y++) {                                                       \
    uint8_t *restrict line = out + y * width;                                                                          \
    int first = y < (reach) || y >= height - (reach) ? width : (reach), end = max(first, width - (reach));             \
    for (int x = 0; x < first; x++) line[x] = pixel(in, x, y, width, height, true);                                    \
    for (int x = first; x < end; x++) line[x] = pixel(in, x, y, width, height, false);                                 \
    for (int x = end; x < width; x++) line[x] = pixel(in, x, y, width, height, true);                                  \
  }
#define PIXEL(name)                                                                                                    \
  __attribute__((always_inline)) static inline uint8_t name(const uint8_t *in, int x, int y, int width, int height,    \
                                                            bool border)

static inline bool inside(int x, int y, int width, int height) { return x >= 0 && x < width && y >= 0 && y < height; }

PIXEL(clamped) {
  if (border) x = min(max(x, 0), width - 1), y = min(max(y, 0), height - 1);
  return in[y * width + x];
}

PIXEL(blurred) {
  int sum = 0, count = 0;
#pragma GCC unroll 5
  for (int dy = -BLUR_RADIUS; dy <= BLUR_RADIUS; dy++)
#pragma GCC unroll 5
    for (int dx = -BLUR_RADIUS; dx <= BLUR_RADIUS; dx++)
      if (!border || inside(x + dx, y + dy, width, height)) sum += in[(y + dy) * width + x + dx], count++;
  return sum / count;
}

PIXEL(gradient) {
  int p[3][3];
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) p[j][i] = clamped(in, x + i - 1, y + j - 1, width, height, border);
  int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
  int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
  return min((abs(gx) + abs(gy)) / 4, 255);
}

PIXEL(convolved) {
  static const float binomial[5] = {1, 4, 6, 4, 1};
  float sum = 0;
#pragma GCC unroll 5
  for (int j = 0; j < 5; j++)
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
      if (!border || inside(x + i - 2, y + j - 2, width, height))
        sum += binomial[j] * binomial[i] * in[(y + j - 2) * width + x + i - 2];
  return (uint8_t)(sum * (1.0f / 256));
}

PIXEL(survives) {
  int alive = 0, self = in[y * width + x];
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      alive +=
          border ? in[(y + dy + height) % height * width + (x + dx + width) % width] : in[(y + dy) * width + x + dx];
  return (alive == 3) | ((alive == 4) & self);
}

void native_box_blur(const uint8_t *in, uint8_t *out, int width, int height) { FILTER(blurred, BLUR_RADIUS); }
void native_sobel(const uint8_t *in, uint8_t *out, int width, int height) { FILTER(gradient, 1); }
void native_convolution(const uint8_t *in, uint8_t *out, int width, int height) { FILTER(convolved, 2); }
void native_life(const uint8_t *in, uint8_t *out, int width, int height) { FILTER(survives, 1); }

void native_median(const uint8_t *in, uint8_t *out, int width, int height, int radius) {
#pragma omp parallel for
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int window[25], count = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          int value = clamped(in, x + dx, y + dy, width, height, true), at = count++;
          for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
          window[at] = value;
        }
      out[y * width + x] = window[count / 2];
    }
}

void native_heat3d(const double *in, double *out, int n, double rate) {
#pragma omp parallel for
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
#pragma omp simd
      for (int i = (z * n + y) * n + 1; i < (z * n + y) * n + n - 1; i++) {
        double around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
        out[i] = in[i] + rate * (around - 6.0 * in[i]);
      }
}

void native_rgb_to_grey(const uint8_t *rgb, uint8_t *grey, int pixels) {
#pragma omp parallel for simd
  for (int i = 0; i < pixels; i++) grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

void native_max_pool(const float *in, float *out, int planes, int size, int pooled) {
#pragma omp parallel for
  for (int plane = 0; plane < planes; plane++)
    for (int y = 0; y < pooled; y++)
      for (int x = 0; x < pooled; x++) {
        float best = -1e30f;
        for (int j = 0; j < 3; j++)
          for (int i = 0; i < 3; i++)
            best = fmaxf(best, in[(plane * size + min(2 * y + j, size - 1)) * size + min(2 * x + i, size - 1)]);
        out[(plane * pooled + y) * pooled + x] = best;
      }
}

void native_hash64(const uint64_t *keys, uint64_t *hashes, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    uint64_t h = keys[i];
    for (int round = 0; round < HASH_ROUNDS; round++) {
      h += 0x9e3779b97f4a7c15ul;
      h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9ul;
      h = (h ^ (h >> 27)) * 0x94d049bb133111ebul;
      h ^= h >> 31;
    }
    hashes[i] = h;
  }
}

void native_particles(Particle *all, int n, float dt) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    Particle *p = &all[i];
    float drag = 1.0f - 0.1f * dt * sqrtf(p->vx * p->vx + p->vy * p->vy + p->vz * p->vz) / p->mass;
    p->vx *= drag, p->vy = p->vy * drag - 9.81f * dt, p->vz *= drag;
    p->x += p->vx * dt, p->y += p->vy * dt, p->z += p->vz * dt;
    if (p->y < 0) p->y = -p->y, p->vy *= -0.8f;
  }
}

// The same network as the kernels, without branches.
void native_bitonic(const int *in, int *keys, int n) {
  memcpy(keys, in, n * sizeof *keys);
#pragma omp parallel
  for (int k = 2; k <= n; k <<= 1)
    for (int j = k >> 1; j > 0; j >>= 1)
#pragma omp for
      for (int base = 0; base < n; base += 2 * j) {
        int *low = keys + base + (base & k ? j : 0), *high = keys + base + (base & k ? 0 : j);
#pragma omp simd
        for (int i = 0; i < j; i++) {
          int a = low[i], b = high[i];
          low[i] = min(a, b), high[i] = max(a, b);
        }
      }
}

void native_scan(const int *in, int *out, int n, int length) {
#pragma omp parallel for
  for (int base = 0; base < n; base += length)
    for (int i = base, sum = 0; i < base + length; i++) out[i] = sum, sum += in[i];
}

void native_softmax(const float *in, float *out, int rows, int cols) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    const float *x = in + row * cols;
    float *y = out + row * cols, peak = -1e30f, sum = 0;
    for (int i = 0; i < cols; i++) peak = fmaxf(peak, x[i]);
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < cols; i++) sum += y[i] = expf(x[i] - peak);
    for (int i = 0; i < cols; i++) y[i] /= sum;
  }
}

void native_layer_norm(const float *in, const float *gain, const float *bias, float *out, int rows, int cols) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    const float *x = in + row * cols;
    float sum = 0, square = 0;
    for (int i = 0; i < cols; i++) sum += x[i], square += x[i] * x[i];
    float mean = sum / cols, scale = 1 / sqrtf(square / cols - mean * mean + 1e-5f);
#pragma omp simd
    for (int i = 0; i < cols; i++) out[row * cols + i] = (x[i] - mean) * scale * gain[i] + bias[i];
  }
}

// Tiled for registers, as the kernel is. n is a multiple of 16.
void native_sgemm(const float *a, const float *b, float *c, int n) {
#pragma omp parallel for
  for (int left = 0; left < n; left += 16)
    for (int top = 0; top < n; top += 4) {
      float sum[4][16] = {{0}};
      for (int k = 0; k < n; k++)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
#pragma omp simd
          for (int j = 0; j < 16; j++) sum[i][j] += a[(top + i) * n + k] * b[k * n + left + j];
      for (int i = 0; i < 4; i++) memcpy(c + (top + i) * n + left, sum[i], sizeof sum[i]);
    }
}

void native_gelu(const float *in, float *out, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    out[i] = 0.5f * in[i] * (1.0f + tanhf(0.7978846f * (in[i] + 0.044715f * in[i] * in[i] * in[i])));
}

float native_dot_product(const float *a, const float *b, int n) {
  float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

void native_matvec(const float *matrix, const float *x, float *y, int rows, int cols) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int col = 0; col < cols; col++) sum += matrix[row * cols + col] * x[col];
    y[row] = sum;
  }
}

int native_bfs(const int *start, const int *edges, int *depth, int nodes, int level) {
  int grew = 0;
#pragma omp parallel for reduction(| : grew)
  for (int node = 0; node < nodes; node++)
    if (depth[node] == level)
      for (int e = start[node]; e < start[node + 1]; e++)
        if (depth[edges[e]] < 0) depth[edges[e]] = level + 1, grew = 1;
  return grew;
}

void native_kmeans(const float *points, const float *centres, int *nearest, int n, int k) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float least = 1e30f;
    int best = 0;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int d = 0; d < KMEANS_DIMS; d++) {
        float delta = points[i * KMEANS_DIMS + d] - centres[c * KMEANS_DIMS + d];
        distance += delta * delta;
      }
      if (distance < least) least = distance, best = c;
    }
    nearest[i] = best;
  }
}

static inline float next_uniform(unsigned *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return (int)(*state >> 21) * (1.0f / 2048);
}

// Streams advance in groups, since one stream is a chain that cannot be vectorised.
int native_monte_carlo(int streams, int samples) {
  enum { GROUP = 64 };
  int hits = 0;
#pragma omp parallel for reduction(+ : hits)
  for (int first = 0; first < streams; first += GROUP) {
    unsigned state[GROUP];
    for (int s = 0; s < GROUP; s++) state[s] = (first + s + 1) * 2654435761u;
    for (int i = 0; i < samples; i++)
#pragma omp simd reduction(+ : hits)
      for (int s = 0; s < GROUP; s++) {
        float x = next_uniform(&state[s]), y = next_uniform(&state[s]);
        hits += x * x + y * y < 1.0f;
      }
  }
  return hits;
}
