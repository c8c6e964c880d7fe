// cuRAND on the device, and cuComplex.h. The expected values were recorded from the toolkit's curand_kernel.h.
// ONE BUILD
#include <cuComplex.h>
#include <curand_kernel.h>

#include "../expect.h"

// Mixes integers exactly. Reals are summed, since their last bits depend on the maths library.
template <class State> __device__ void draw(int i, unsigned *hash, double *sum) {
  State s;
  unsigned long long large = i * 0x9e3779b97f4a7c15ull;
  curand_init(1234 + large, i ? ~large : 0, i == 3 ? ~0ull : large, &s);
  *hash = curand(&s);
  skipahead(1001, &s), skipahead_sequence(5, &s);
  for (int k = 0; k < 5; k++) *hash = *hash * 31 + curand(&s);
  *sum = curand_uniform(&s);
  *sum += curand_uniform_double(&s);
  for (int k = 0; k < 2; k++) *sum += curand_normal(&s), *sum += curand_normal_double(&s);
  *sum += curand_log_normal(&s, 0.5f, 0.25f);
}

struct Drawn {
  unsigned hash;
  double sum;
};

__global__ void generate(Drawn *drawn) {
  int i = threadIdx.x;
  if (i < 4) draw<curandState>(i, &drawn[i].hash, &drawn[i].sum);
  else draw<curandStatePhilox4_32_10_t>(i - 4, &drawn[i].hash, &drawn[i].sum);
}

int main() {
  const Drawn want[8] = {
      {0xb4937b24, 4.790385},  {0x5e6ab30d, 3.979065}, {0xfb0a90c, 3.603300},  {0x8f7f26fb, 8.095480},
      {0x1a271efa, -0.623483}, {0x7bb8718d, 5.990924}, {0x19e9add1, 2.621535}, {0x619055ab, 3.660565},
  };
  Managed<Drawn> got(8);
  generate<<<1, 8>>>(got);
  FINISH();
  for (int i = 0; i < 8; i++) EXPECT(got[i].hash, want[i].hash), EXPECT(fabs(got[i].sum - want[i].sum) < 1e-4, true);
  cuComplex quotient = cuCdivf(make_cuComplex(-1e30f, 7e30f), make_cuComplex(1e30f, 3e30f));
  EXPECT(cuCabsf(cuCsubf(quotient, make_cuComplex(2, 1))) < 1e-5f, true);
}
