// SLEEF's "cinz" functions give the same bits with SSE2 and with AVX. Its header hides the wide ones from code that is
// not built for AVX throughout, so they are declared here.
#if defined(__x86_64__)
#include <float.h>
#include <immintrin.h>
#include <math.h>

#include "builtins/maths/maths.h"

// X(name, operands, SLEEF's grade, the largest float and the largest double for which that is promised)
#define SLEEF_FUNCTIONS(X)                                                                                             \
  X(sin, 1, u10, FLT_MAX, DBL_MAX)                                                                                     \
  X(cos, 1, u10, FLT_MAX, DBL_MAX)                                                                                     \
  X(tan, 1, u10, FLT_MAX, DBL_MAX)                                                                                     \
  X(sinpi, 1, u05, 1e6F, 1e8)                                                                                          \
  X(cospi, 1, u05, 1e6F, 1e8)                                                                                          \
  X(asin, 1, u10, 1, 1)                                                                                                \
  X(acos, 1, u10, 1, 1)                                                                                                \
  X(atan, 1, u10, FLT_MAX, DBL_MAX)                                                                                    \
  X(atan2, 2, u10, 1e30F, 1e300)                                                                                       \
  X(sinh, 1, u10, 88, 709)                                                                                             \
  X(cosh, 1, u10, 88, 709)                                                                                             \
  X(tanh, 1, u10, FLT_MAX, DBL_MAX)                                                                                    \
  X(asinh, 1, u10, 1e18F, 1e150)                                                                                       \
  X(acosh, 1, u10, 1e18F, 1e150)                                                                                       \
  X(atanh, 1, u10, 1, 1)                                                                                               \
  X(exp10, 1, u10, FLT_MAX, DBL_MAX)                                                                                   \
  X(expm1, 1, u10, FLT_MAX, DBL_MAX)                                                                                   \
  X(log10, 1, u10, FLT_MAX, DBL_MAX)                                                                                   \
  X(log1p, 1, u10, 1e37F, 1e300)                                                                                       \
  X(pow, 2, u10, 1e30F, 1e300)                                                                                         \
  X(cbrt, 1, u10, FLT_MAX, DBL_MAX)                                                                                    \
  X(hypot, 2, u05, 1e30F, 1e300)                                                                                       \
  X(erf, 1, u10, FLT_MAX, DBL_MAX)                                                                                     \
  X(erfc, 1, u15, 9, 26)                                                                                               \
  X(tgamma, 1, u10, 30, 160)

#define OPERANDS_1(T) T
#define OPERANDS_2(T) T, T
#define DECLARE(name, operands, grade, ...)                                                                            \
  __m128 Sleef_cinz_##name##f4_##grade##sse2(OPERANDS_##operands(__m128));                                             \
  __m256 Sleef_cinz_##name##f8_##grade##avx(OPERANDS_##operands(__m256));                                              \
  __m128d Sleef_cinz_##name##d2_##grade##sse2(OPERANDS_##operands(__m128d));                                           \
  __m256d Sleef_cinz_##name##d4_##grade##avx(OPERANDS_##operands(__m256d));
SLEEF_FUNCTIONS(DECLARE)

typedef void Routine(void);

typedef struct Sleef {
  Routine *floats[2], *doubles[2]; // With SSE2 and with AVX.
  float largest_float;
  double largest_double;
} Sleef;

#define ROW(name, operands, grade, ...)                                                                                \
  [MATHS_##name] = {{(Routine *)Sleef_cinz_##name##f4_##grade##sse2, (Routine *)Sleef_cinz_##name##f8_##grade##avx},   \
                    {(Routine *)Sleef_cinz_##name##d2_##grade##sse2, (Routine *)Sleef_cinz_##name##d4_##grade##avx},   \
                    __VA_ARGS__},
static const Sleef functions[MATHS_FUNCTION_COUNT] = {SLEEF_FUNCTIONS(ROW)};

// A result that is tiny or not finite is left too, since SLEEF loses digits near underflow and has its own special
// cases.
#define APPLY(name, attributes, Vector, T, field, least, bits_of)                                                      \
  attributes static uint32_t name(const BuiltinCall *call, Routine *routine, T largest) {                              \
    enum { WIDTH = sizeof(Vector) / sizeof(T) };                                                                       \
    bool binary = maths_operands(maths_function(call->form)) == 2;                                                     \
    uint32_t done = 0;                                                                                                 \
    for (unsigned lane = 0; lane < WARP_SIZE; lane += WIDTH) {                                                         \
      if (!(call->mask >> lane & ((1U << WIDTH) - 1))) continue;                                                       \
      Vector x = *(const Vector *)&call->operands[0].field[lane],                                                      \
             y = *(const Vector *)&call->operands[binary].field[lane];                                                 \
      Vector result = binary ? ((Vector(*)(Vector, Vector))routine)(x, y) : ((Vector(*)(Vector))routine)(x);           \
      *(Vector *)&call->results->field[lane] = result;                                                                 \
      Vector sound = (Vector)((x >= -largest) & (x <= largest) & (y >= -largest) & (y <= largest) &                    \
                              ((result >= least) | (result <= -least)) & (result * 0 == 0));                           \
      done |= (uint32_t)bits_of(sound) << lane;                                                                        \
    }                                                                                                                  \
    return call->mask & ~done;                                                                                         \
  }
APPLY(four_floats, , __m128, float, f32, 0x1p-100F, _mm_movemask_ps)
APPLY(two_doubles, , __m128d, double, f64, 0x1p-960, _mm_movemask_pd)
APPLY(eight_floats, __attribute__((target("avx2"))), __m256, float, f32, 0x1p-100F, _mm256_movemask_ps)
APPLY(four_doubles, __attribute__((target("avx2"))), __m256d, double, f64, 0x1p-960, _mm256_movemask_pd)

uint32_t maths_by_vectors(const BuiltinCall *call) {
  const Sleef *sleef = &functions[maths_function(call->form)];
  if (!sleef->floats[0]) return call->mask;
  bool wide = __builtin_cpu_supports("avx2");
  if (call->form & MATHS_SINGLE)
    return (wide ? eight_floats : four_floats)(call, sleef->floats[wide], sleef->largest_float);
  return (wide ? four_doubles : two_doubles)(call, sleef->doubles[wide], sleef->largest_double);
}
#endif
