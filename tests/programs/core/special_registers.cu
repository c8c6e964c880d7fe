// nvcc takes a special register with one percent sign or with two.
// ONE BUILD
#include "../expect.h"

__global__ void sample(unsigned *out) {
  asm("mov.u32 %0, %laneid;" : "=r"(out[threadIdx.x]));
  asm("mov.u32 %0, %%tid.x;" : "=r"(out[64 + threadIdx.x]));
}

int main() {
  Managed<unsigned> out(128);
  sample<<<1, 64>>>(out);
  FINISH();
  for (int i = 0; i < 64; i++) EXPECT(out[i], i % 32), EXPECT(out[64 + i], i);
}
