// The .approx instructions keep the ISA's error bounds and special cases, over floats of every size.
#include "../expect.h"
#include <cfloat>
#include <cmath>

enum { SWEEP = 1 << 17, WHOLE = 320, COUNT = SWEEP + 2 * WHOLE + 128 };
enum { EX2, EX2_FTZ, LG2, LG2_FTZ, SIN, COS, TANH, RSQRT, RCP, DIV, FUNCTIONS };

__global__ void evaluate(const float *in, float (*out)[FUNCTIONS]) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#define APPLY(function, ptx) asm(ptx " %0, %1;" : "=f"(out[i][function]) : "f"(in[i]))
  APPLY(EX2, "ex2.approx.f32");
  APPLY(EX2_FTZ, "ex2.approx.ftz.f32");
  APPLY(LG2, "lg2.approx.f32");
  APPLY(LG2_FTZ, "lg2.approx.ftz.f32");
  APPLY(SIN, "sin.approx.f32");
  APPLY(COS, "cos.approx.f32");
  APPLY(TANH, "tanh.approx.f32");
  APPLY(RSQRT, "rsqrt.approx.f32");
  APPLY(RCP, "rcp.approx.ftz.f32");
  out[i][DIV] = __fdividef(3, in[i]);
}

static double flush(double v) { return fabs(v) < FLT_MIN ? copysign(0, v) : v; }
static double ulp(float v) { return fmax(ldexp(1, ilogb(v ? v : FLT_MIN) - 23), 0x1p-149); }

static void check(const char *name, float x, float got, double want, double error) {
  float rounded = want;
  if (want != want ? got != got : std::isinf(rounded) ? got == rounded : fabs(got - want) <= error) return;
  fprintf(stderr, "%s(%a) is %a, not within %a of %a\n", name, x, got, error, want);
  exit(1);
}

int main() {
  Managed<float> in(COUNT);
  Managed<float[FUNCTIONS]> out(COUNT);
  for (unsigned i = 0; i < SWEEP; i++) {
    unsigned bits = i * 0x9e3779b1;
    if (i % 2) in[i] = (int)bits * 0x1p-28f;
    else memcpy(&in[i], &bits, sizeof bits);
  }
  for (int i = 0; i < WHOLE; i++) in[SWEEP + i] = i - 160, in[SWEEP + WHOLE + i] = ldexpf(1, i - 160);
  in[COUNT - 1] = -INFINITY, in[COUNT - 2] = -0.f;
  evaluate<<<COUNT / 128, 128>>>(in, out);
  FINISH();
  for (int i = 0; i < COUNT; i++) {
    double x = in[i], power = (float)exp2(x);
    bool whole = i >= SWEEP && i < SWEEP + WHOLE, power_of_two = i >= SWEEP + WHOLE;
    double log_error = power_of_two ? 0 : 0x1p-22 * fmax(1, fabs(log2(x)));
    double sine_error = fabs(x) <= 2 * M_PI ? exp2(-20.5) : fabs(x) <= 100 * M_PI ? exp2(-14.7) : 2;
    check("ex2", x, out[i][EX2], power, whole || !std::isfinite(power) ? 0 : 2 * ulp(power));
    check("ex2.ftz", x, out[i][EX2_FTZ], flush(power), whole || !std::isnormal((float)power) ? 0 : 2 * ulp(power));
    check("lg2", x, out[i][LG2], log2(x), log_error);
    check("lg2.ftz", x, out[i][LG2_FTZ], log2(flush(x)), log_error);
    check("sin", x, out[i][SIN], sin(x), x ? sine_error : 0);
    check("cos", x, out[i][COS], cos(x), x ? sine_error : 0);
    check("tanh", x, out[i][TANH], tanh(x), std::isinf(x) ? 0 : 0x1p-11 * fabs(tanh(x)));
    check("rsqrt", x, out[i][RSQRT], 1 / sqrt(x), exp2(-22.9) / sqrt(fabs(x)));
    check("rcp.ftz", x, out[i][RCP], flush(1 / flush(x)), 0x1p-23 / fabs(x));
    if (fabs(x) >= FLT_MIN) check("div", x, out[i][DIV], fabs(x) > 0x1p126 ? 0 : 3 / x, 0x1p-22 * 3 / fabs(x));
  }
  EXPECT(std::signbit(out[COUNT - 2][SIN]) && std::signbit(out[COUNT - 2][TANH]), true);
}
