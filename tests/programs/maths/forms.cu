// The overloads, the intrinsics, and the functions that take a number apart. Accuracy is tested by test_maths.py.
// ONE BUILD
// FLAGS: --expt-relaxed-constexpr
#include <cfloat>
#include <climits>
#include <cmath>
#include <math_constants.h>
#include <type_traits>

#include "../expect.h"

#define CHECK(condition) (*failed = (condition) ? *failed : __LINE__)
#define HAS_TYPE(expression, T) static_assert(std::is_same<decltype(expression), T>::value, #expression)

__host__ __device__ bool near(double got, double want) { return fabs(got - want) <= 2e-6 * fabs(want); }

// `one` is 1, but the compiler cannot know.
__global__ void overloads(int *failed, int one) {
  float x = one;
  HAS_TYPE(std::sin(x), float);
  HAS_TYPE(sqrt(one), double);
  HAS_TYPE(rsqrt(x), float);
  HAS_TYPE(atan2(x, 1.0), double);
  HAS_TYPE(max(x, 1.0), double);
  HAS_TYPE(abs(x), float);
  CHECK(near(std::exp(x), M_E) && std::sqrt(4 * one) == 2 && floor(one) == 1);
  CHECK(pow(3 * x, 2) == 9 && std::fmod(7 * one, 4.f) == 3 && std::ldexp(one, 3) == 8 && std::lround(-2.5f * x) == -3);
  CHECK(abs(-1.5f * x) == 1.5f && std::abs(-1.5 * x) == 1.5 && min(x, CUDART_NAN_F) == 1 && max(x, 2.5) == 2.5);
  CHECK(isnan(x * CUDART_NAN) && std::isinf(x * CUDART_INF_F) && isfinite(x) && signbit(x * CUDART_NEG_ZERO_F));
}

__global__ void parts(int *failed, int one) {
  float x = one, whole, sine, cosine, sides[] = {2 * x, 3, 6};
  double y = one;
  int n;
  CHECK(frexpf(-12 * x, &n) == -0.75f && n == 4 && frexp(y * CUDART_MIN_DENORM, &n) == 0.5 && n == -1073);
  CHECK(frexpf(x - 1, &n) == 0 && n == 0 && ilogbf(x - 1) == INT_MIN && ilogb(y * CUDART_INF) == INT_MAX);
  CHECK(modff(-2.25f * x, &whole) == -0.25f && whole == -2 && modff(x * CUDART_INF_F, &whole) == 0);
  CHECK(nextafterf(x, 2) == 1 + FLT_EPSILON && nextafter(-y, 0.0) == DBL_EPSILON / 2 - 1);
  CHECK(nextafterf(x - 1, -1) == -CUDART_MIN_DENORM_F && llrint(2.5 * y) == 2 && scalbln(y, LONG_MIN) == 0);
  CHECK(remquof(-11 * x, 2, &n) == 1 && n % 8 == -6 && near(normf(3, sides), 7) && near(rnormf(3, sides), 1 / 7.));
  sincospif(x / 2, &sine, &cosine);
  CHECK(sine == 1 && cosine == 0);
}

__global__ void intrinsics(int *failed, int one) {
  float x = one, tiny = 1e-10f;
  double y = one;
  CHECK(__fadd_ru(x, tiny) == 1 + FLT_EPSILON && __fadd_rn(x, tiny) == 1 && __fsub_rz(x, tiny) == 1 - FLT_EPSILON / 2);
  CHECK(__fmaf_rd(x, -1, -tiny) == -1 - FLT_EPSILON && __dadd_ru(y, 1e-30) == 1 + DBL_EPSILON);
  CHECK(__frcp_rd(3 * x) < __fdiv_ru(x, 3) && __dsqrt_rd(2 * y) < __dsqrt_ru(2 * y) && __frsqrt_rn(4 * x) == 0.5f);
  CHECK(__fmul_rn(x + FLT_EPSILON, x - FLT_EPSILON) - 1 == 0); // Never fused.
  CHECK(__float2int_rn(2.5f * x) == 2 && __float2int_rd(-0.5f * x) == -1 && __float2int_rz(1e20f * x) == INT_MAX);
  CHECK(__float2uint_ru(-2 * x) == 0 && __double2ll_ru(0.1 * y) == 1 && __int2float_rz(INT_MAX * one) == 2147483520.f);
  CHECK(__double2float_rd(0.1 * y) < 0.1 && __ull2double_ru((1ull << 53) + one) == CUDART_TWO_TO_53 + 2);
  CHECK(__saturatef(2 * x) == 1 && __saturatef(x * CUDART_NAN_F) == 0 && near(__fdividef(x, 4), 0.25));
  CHECK(near(__expf(x), M_E) && near(__logf(10 * x), M_LN10) && near(__powf(2 * x, 0.5f), M_SQRT2));
  CHECK(near(__sinf(x), 0.8414709848) && near(__tanf(x), 1.5574077247) && near(__log10f(__exp10f(2 * x)), 2));
}

int main() {
  Managed<int> failed_line(1);
  for (auto kernel : {overloads, parts, intrinsics}) {
    kernel<<<1, 1>>>(failed_line, 1);
    FINISH();
    EXPECT(*failed_line, 0);
  }
  EXPECT(near(rsqrtf(4), 0.5) && near(rcbrt(8.0), 0.5) && near(sinpif(1.5f), -1) && near(cospi(1 / 3.), 0.5), true);
  EXPECT(near(erfinv(erf(0.7)), 0.7) && near(normcdfinv(normcdf(-3.0)), -3) && near(erfcx(1.0), M_E * erfc(1.0)), true);
}
