// Halves, bfloat16, fp8 and the SIMD intrinsics, as the toolkit's headers spell them. The host's side of each header
// is the reference. tests/unit/scalar_test.c checks the instructions one by one.
// FLAGS: -arch=sm_90
// ONE BUILD
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "../expect.h"

constexpr int COUNT = 1024, TERMS = 8;

struct Results {
  __half2 sum;
  __nv_bfloat162 product;
  __half largest;
  float widened;
  unsigned short bytes;
  unsigned saturated, distance, less, least;
};

// The factors have so few bits that a float holds each fma exactly.
__host__ __device__ float input(int i) { return (i * 37 % 257 - 128) / 16.0f; }
__host__ __device__ unsigned word(int i) { return i * 0x9e3779b9u; }

__global__ void compute(Results *results, int terms) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = input(i), y = input(i + 5);
  Results r;
  r.sum = __float2half2_rn(0);
  for (int k = 0; k < terms; k++) r.sum = __hfma2(__floats2half2_rn(x, y), __float2half2_rn(input(k)), r.sum);
  r.product = __hmul2(__floats2bfloat162_rn(x, y), __float2bfloat162_rn(1.3f));
  r.largest = __hgt(__float2half(x), __float2half(y)) ? __hneg(__float2half(x / 3)) : __hmax(__half(x), __half(y));
  r.bytes = __nv_fp8x2_e4m3(make_float2(x * 70, y)).__x;
  r.widened = float(__nv_fp8_e5m2(x));
  r.saturated = __vaddus4(word(i), word(i + 9));
  r.distance = __vsadu4(word(i), word(i + 9));
  r.less = __vcmplts2(word(i), word(i + 9));
  r.least = __vimin_s16x2_relu(word(i), word(i + 9));
  results[i] = r;
}

// The arguments are the same in every thread.
__global__ void uniform(__half a, __half b, __half c, __half *result) { *result = __hfma(a, b, c); }

float as_half(float x) { return __half2float(__float2half(x)); }
float as_bfloat(float x) { return __bfloat162float(__float2bfloat16(x)); }

void check_integers(const Results &r, unsigned a, unsigned b) {
  int distance = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    int x = a >> shift & 255, y = b >> shift & 255;
    EXPECT(r.saturated >> shift & 255, x + y > 255 ? 255 : x + y);
    distance += abs(x - y);
  }
  EXPECT(r.distance, distance);
  for (int shift = 0; shift < 32; shift += 16) {
    short x = a >> shift, y = b >> shift;
    EXPECT(short(r.less >> shift), -(x < y));
    EXPECT(short(r.least >> shift), x < 0 || y < 0 ? 0 : x < y ? x : y);
  }
}

int main() {
  Managed<Results> results(COUNT);
  Managed<__half> single(1);
  compute<<<COUNT / 128, 128>>>(results, TERMS);
  // The product is half way between 1540 and 1541, and a float would lose the addend that decides.
  uniform<<<1, 32>>>(__half(1.5f), __half(1027.0f), __half(0x1p-24f), single);
  FINISH();
  EXPECT(__half2float(*single), 1541);
  for (int i = 0; i < COUNT; i++) {
    const Results &r = results[i];
    float x = input(i), y = input(i + 5), low = 0, high = 0;
    for (int k = 0; k < TERMS; k++) low = as_half(x * input(k) + low), high = as_half(y * input(k) + high);
    EXPECT(__low2float(r.sum) == low && __high2float(r.sum) == high, true);
    EXPECT(__low2float(r.product) == as_bfloat(as_bfloat(x) * as_bfloat(1.3f)), true);
    EXPECT(__high2float(r.product) == as_bfloat(as_bfloat(y) * as_bfloat(1.3f)), true);
    EXPECT(__half2float(r.largest) == (x > y ? -as_half(x / 3) : y), true);
    EXPECT(r.bytes, __nv_fp8x2_e4m3(make_float2(x * 70, y)).__x);
    EXPECT(r.widened == float(__nv_fp8_e5m2(x)), true);
    check_integers(r, word(i), word(i + 9));
  }
}
