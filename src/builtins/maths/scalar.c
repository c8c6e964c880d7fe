// Long double is used wherever the C library's double function may be outside CUDA's bounds.
#include "builtins/maths/maths.h"
#include "heddle/device/maths_scalar.h"

typedef enum BesselKind { FIRST_KIND, SECOND_KIND } BesselKind;

static long double library_bessel(BesselKind kind, int order, long double x) {
  return kind == FIRST_KIND ? jnl(order, x) : ynl(order, x);
}

// The Taylor series about a zero, whose terms follow from Bessel's equation.
static long double near_zero(BesselKind kind, int order, long double zero, long double step) {
  enum { PADDING = 2, TERMS = 14 };
  long double terms[PADDING + TERMS] = {0}, *a = terms + PADDING, sum = 0;
  a[1] = (order ? 1 : -1) * library_bessel(kind, !order, zero);
  for (int k = 0; k + 2 < TERMS; k++)
    a[k + 2] = -(zero * (k + 1) * (2 * k + 1) * a[k + 1] + (zero * zero + k * k - order) * a[k] + 2 * zero * a[k - 1] +
                 a[k - 2]) /
               (zero * zero * (k + 1) * (k + 2));
  for (int k = TERMS; k--;) sum = sum * step + a[k];
  return sum;
}

// Below 8, CUDA bounds the relative error of orders 0 and 1, which the C library does not near their zeros.
static double bessel(BesselKind kind, double order, double x) {
  static const struct {
    double high, low;
  } zeros[4][3] = {{{2.404825557695773, -1.176691651530894e-16}, {5.520078110286311, 8.088597146146722e-17}},
                   {{3.8317059702075125, -1.5269184090088067e-16}, {7.015586669815619, -9.414165653410389e-17}},
                   {{0.8935769662791675, 2.6596231539720385e-17},
                    {3.957678419314858, -1.0764340697562706e-16},
                    {7.086051060301773, -8.835285723085408e-17}},
                   {{2.197141326031017, -4.8259835876454966e-17}, {5.429681040794135, 4.162514026670377e-16}}};
  if (!(order >= 0 && order <= INT32_MAX)) return NAN;
  int n = (int)order;
  double size = kind == FIRST_KIND ? fabs(x) : x;
  for (int i = 0; n < 2 && i < 3; i++) {
    long double high = zeros[2 * kind + n][i].high, low = zeros[2 * kind + n][i].low;
    if (high != 0 && fabsl(size - high) < 0x1p-5)
      return (n && x < 0 ? -1 : 1) * (double)near_zero(kind, n, high + low, size - high - low);
  }
  return (double)library_bessel(kind, n, x);
}

static double reciprocal_norm(const double *x) {
  long double sum = 0;
  for (unsigned i = 0; i < MATHS_MAX_OPERANDS; i++) {
    if (isinf(x[i])) return 0;
    sum += (long double)x[i] * x[i];
  }
  return (double)(1 / sqrtl(sum));
}

#define PLAIN(name)                                                                                                    \
  case MATHS_##name: return name(*x)
#define LONG(name)                                                                                                     \
  case MATHS_##name: return (double)name##l(*x)
#define BINARY(name)                                                                                                   \
  case MATHS_##name: return name(x[0], x[1])
#define OURS(name)                                                                                                     \
  case MATHS_##name: return __heddle_scalar_##name(*x)

double maths_of_one(MathsFunction function, const double x[MATHS_MAX_OPERANDS]) {
  int whole = 0;
  switch (function) {
    // clang-format off
  PLAIN(exp); PLAIN(exp2); PLAIN(log); PLAIN(log2); PLAIN(sin); PLAIN(cos); PLAIN(tan);
  PLAIN(asin); PLAIN(acos); PLAIN(atan); PLAIN(erf);
  LONG(exp10); LONG(expm1); LONG(log10); LONG(log1p); LONG(cbrt); LONG(erfc); LONG(tgamma);
  LONG(sinh); LONG(cosh); LONG(tanh); LONG(asinh); LONG(acosh); LONG(atanh);
  BINARY(pow); BINARY(atan2); BINARY(hypot); BINARY(fmod); BINARY(remainder);
  OURS(rcbrt); OURS(sinpi); OURS(cospi); OURS(erfcx); OURS(erfinv); OURS(erfcinv); OURS(normcdf); OURS(normcdfinv);
  OURS(cyl_bessel_i0); OURS(cyl_bessel_i1);
    // clang-format on
  case MATHS_lgamma: return (double)lgammal_r(*x, &whole);
  case MATHS_quotient: return isnan(remquo(x[0], x[1], &whole)) ? 0 : whole;
  case MATHS_rnorm: return reciprocal_norm(x);
  case MATHS_j0:
  case MATHS_j1: return bessel(FIRST_KIND, function == MATHS_j1, *x);
  case MATHS_jn: return bessel(FIRST_KIND, x[0], x[1]);
  case MATHS_y0:
  case MATHS_y1: return bessel(SECOND_KIND, function == MATHS_y1, *x);
  case MATHS_yn: return bessel(SECOND_KIND, x[0], x[1]);
  default: return NAN;
  }
}
