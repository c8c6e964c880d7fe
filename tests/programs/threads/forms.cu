// FLAGS: -arch=sm_90
// alloca, branch tables, address spaces, 128-bit moves, and hints that must change nothing.
#include <alloca.h>

#include "../expect.h"

enum { THREADS = 40 };

// Gives the sum of n * (depth + 1) over all depths, if no callee's allocation lands on its caller's.
__device__ __noinline__ int nested(int count, int depth) {
  volatile int *own = (int *)alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) own[i] = depth + 1;
  int total = depth ? nested(count, depth - 1) : 0;
  for (int i = 0; i < count; i++) total += own[i];
  return total;
}

// Each loop takes more than any stack has, unless it gives back what it took.
__global__ void allocate(int *out) {
  int count = threadIdx.x % 7 + 1, total = 0, misaligned = 0;
  volatile int *kept = (int *)alloca(count * sizeof(int));
  kept[count - 1] = 1000000;
#pragma unroll 1
  for (int i = 0; i < 2000; i++) total += nested(count, 2);
#pragma unroll 1
  for (int i = 0; i < 5000; i++) {
    unsigned long long address;
    asm volatile("{ .reg .u64 saved; stacksave.u64 saved; alloca.u64 %0, 128, 64; st.local.u32 [%0+124], 0;"
                 "stackrestore.u64 saved; }"
                 : "=l"(address)::"memory");
    misaligned |= address % 64;
  }
  out[threadIdx.x] = total + kept[count - 1] + misaligned;
}

__constant__ int constant = 1;

__global__ void rare(unsigned long long *out, const __grid_constant__ int parameter) {
  __shared__ int shared;
  int local, thread = threadIdx.x, chosen, spaces;
  out += 4 * thread;
  asm volatile("{ targets: .branchtargets A, B, A, C; brx.idx %1, targets;"
               "A: mov.s32 %0, 10; bra done; B: mov.s32 %0, 20; bra done; C: mov.s32 %0, 30; done: }"
               : "=r"(chosen)
               : "r"(thread % 4));
  const void *pointers[] = {out, &shared, &local, &constant, &parameter};
  asm volatile("{ .reg .pred p; mov.s32 %0, 0; isspacep.global p, %1; @p add.s32 %0, %0, 1;"
               "isspacep.shared p, %1; @p add.s32 %0, %0, 2; isspacep.shared::cluster p, %1; @p add.s32 %0, %0, 4;"
               "isspacep.local p, %1; @p add.s32 %0, %0, 8; isspacep.const p, %1; @p add.s32 %0, %0, 16;"
               "isspacep.param p, %1; @p add.s32 %0, %0, 32; }"
               : "=&r"(spaces)
               : "l"(pointers[thread % 5]));
  asm volatile("{ .reg .b128 wide; .reg .b64 low, high; mov.b128 wide, {%1, %2}; st.relaxed.gpu.b128 [%0], wide;"
               "prefetch.global.L2::evict_last [%0]; prefetchu.L1 [%0]; fence.proxy.alias; nanosleep.u32 1; pmevent 1;"
               "griddepcontrol.launch_dependents; griddepcontrol.wait; fence.acq_rel.cluster;"
               "ld.acquire.sys.global.L1::no_allocate.L2::64B.b128 wide, [%0]; mov.b128 {low, high}, wide;"
               "st.mmio.relaxed.sys.u64 [%0+16], high; st.global.wt.u64 [%0+24], low; }" ::"l"(out),
               "l"((long long)chosen), "l"((long long)spaces)
               : "memory");
}

int main() {
  Managed<int> totals(THREADS);
  allocate<<<1, THREADS>>>(totals);
  FINISH();
  for (int i = 0; i < THREADS; i++) EXPECT(totals[i], 1000000 + 2000 * 6 * (i % 7 + 1));

  Managed<unsigned long long> out(4 * THREADS);
  rare<<<1, THREADS>>>(out, 0);
  FINISH();
  // The windows of constants and of parameters lie within the global one.
#ifdef __NVCC__
  const int parameter_space = 32;
#else
  const int parameter_space = 8; // clang copies a parameter whose address is taken.
#endif
  const int chosen[] = {10, 20, 10, 30}, spaces[] = {1, 6, 8, 16, parameter_space};
  for (int i = 0; i < THREADS; i++) {
    EXPECT(out[4 * i], chosen[i % 4]);
    EXPECT(out[4 * i + 1] & (i % 5 < 3 ? ~0 : ~1), spaces[i % 5]);
    EXPECT(out[4 * i + 2], out[4 * i + 1]);
    EXPECT(out[4 * i + 3], out[4 * i]);
  }
}
