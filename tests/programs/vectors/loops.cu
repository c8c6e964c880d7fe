// Loops that nvcc unrolls with a remainder, at trip counts on both sides of each multiple of four.
#include "../expect.h"

enum { THREADS = 64, SIZE = 1100 };

#define LOOP(name, ...)                                                                                                \
  __host__ __device__ inline int name##_thread(const int *x, int *y, int t, int n, int stride) {                       \
    unsigned h = t;                                                                                                    \
    __VA_ARGS__;                                                                                                       \
    return h;                                                                                                          \
  }                                                                                                                    \
  __global__ void name(const int *x, int *y, int *out, int n, int stride) {                                            \
    out[threadIdx.x] = name##_thread(x, y, threadIdx.x, n, stride);                                                    \
  }

LOOP(by_one, for (int i = t; i < n; i++) h = h * 31 ^ x[i])
LOOP(by_warp, for (int i = t; i < n; i += 32) h = h * 31 ^ x[i])
LOOP(by_variable, for (int i = t; i < n; i += stride) y[i] += x[i])
LOOP(inclusive, for (int i = t; i <= n; i++) h = h * 31 ^ x[i])
LOOP(downward, for (int i = n; i > t; i--) h = h * 31 ^ x[i])
LOOP(wide, for (long i = t; i < n * 3L / 2; i += 64) y[i] = x[i] + 1)
LOOP(ragged, for (int i = x[t] % 17; i < x[t + 1] % 37; i++) h = h * 31 ^ x[x[i] & 255])
LOOP(remainder_last, h = 1; for (int i = t; i < n; i += 32) h = h * 31 ^ x[i])
LOOP(last_index, int i = t; for (; i < n; i += 64) y[i] = x[i]; h = i)

typedef int Thread(const int *, int *, int, int, int);

static void compare(void (*kernel)(const int *, int *, int *, int, int), Thread *thread) {
  Managed<int> x(SIZE), y(SIZE), out(THREADS);
  int expected[SIZE];
  for (int n = -1; n < 700; n += n < 70 ? 1 : 31) {
    for (int i = 0; i < SIZE; i++) x[i] = (i + n) * 40503u >> 3, y[i] = expected[i] = i;
    kernel<<<1, THREADS>>>(x, y, out, n, THREADS);
    FINISH();
    for (int t = 0; t < THREADS; t++) EXPECT(out[t], thread(x, expected, t, n, THREADS));
    for (int i = 0; i < SIZE; i++) EXPECT(y[i], expected[i]);
  }
}

int main() {
#define COMPARE(name) compare(name, name##_thread)
  COMPARE(by_one), COMPARE(by_warp), COMPARE(by_variable), COMPARE(inclusive);
  COMPARE(downward), COMPARE(wide), COMPARE(ragged), COMPARE(remainder_last), COMPARE(last_index);
}
