// The integer intrinsics, atomics, warp functions and hinted accesses mean what CUDA's manual says.
// ONE BUILD
// FLAGS: -arch=sm_80
#include "../expect.h"

// Each is a call and its value. `z` is a zero that the compiler cannot see.
// clang-format off
#define CASES(X)                                                                                                       \
  X(__brev(z + 6), 0x60000000) X(__brevll(z + 2), 1ll << 62) X(__clz(z), 32) X(__clzll(z + 1), 63) X(__ffs(z), 0)      \
  X(__ffsll((z + 1ll) << 40), 41) X(__popcll(z - 1ll), 64) X(__fns(z + 0xaaaa, 0, 3), 5)                               \
  X(__byte_perm(0x83828180, 0x87868584, z + 0xf409), 0x87848081) X(__hadd(z + INT_MAX, INT_MAX - 1), INT_MAX - 1)      \
  X(__rhadd(z - 3, 0), -1) X(__uhadd(z - 1, 2), 0x80000000) X(__urhadd(z - 1, 2), 0x80000001)                          \
  X(__mul24(z + 0x1ffffff, 3), -3) X(__umul24(z + 0x1000002, 3), 6) X(__mulhi(z - 1, 5), -1) X(__umulhi(z - 1, 5), 4)  \
  X(__umul64hi(z - 1, 5), 4) X(__sad(z - 2, 3, 1), 6) X(__usad(z + 2, 7, 1), 6)                                        \
  X(__funnelshift_l(0x80000000, 1, z + 33), 3) X(__funnelshift_lc(7, 1, z + 33), 7)                                    \
  X(__funnelshift_r(4, 1, z + 33), 0x80000002) X(__funnelshift_rc(4, 1, z + 33), 1)                                    \
  X(__dp4a(make_char4(z - 1, 2, 3, 4), make_char4(5, 6, 7, -8), 1), -3) X(__dp4a(z + 0xffu, 2u, 1u), 511)              \
  X(__dp2a_lo(z + 0x2ffff, 0x4030201, 0), 3) X(__dp2a_hi(z + 0x2ffff, 0x4030201, 0), 5)                                \
  X(min(z - 1, 2u), 2) X(max(z - 1ll, 2ll), 2) X(abs(z - (1ll << 40)), 1ll << 40) X(umax(z - 1, 2), 0xffffffff)        \
  X(__double2hiint(__hiloint2double(z + 5, -1)), 5) X(__float_as_uint(z - 1.f), 0xbf800000)                            \
  X(__vabs4(z + 0x80ff017f), 0x8001017f) X(__vabsss2(z + 0x8000fffe), 0x7fff0002) X(__vnegss4(z + 0x8001), 0x7fff)     \
  X(__vadd4(z + 0x01ff, 0x0102), 0x0201) X(__vaddss2(z + 0x7fff8000, 0x0001ffff), 0x7fff8000)                          \
  X(__vsubus4(z + 0x0105, 0x0203), 2) X(__vavgs4(z + 0xff01, 0xfe02), 0xfe02) X(__vhaddu2(z + 1, 2), 1)                \
  X(__vcmpgts4(z + 0x01ff, 0), 0xff00) X(__vsetleu2(z + 0xffff0001, 0x00010001), 1) X(__vsadu4(z + 0xff01, 3), 257)    \
  X(__vabsdiffs4(z + 0x80, 0x7f), 0xff) X(__vmins2(z + 0xffff0002, 0x00010001), 0xffff0001)                            \
  X(__vimax3_s16x2_relu(z + 0xffff0001, 0xfffe0003, 0xfffd0002), 3) X(__viaddmin_s32(z + 2, 3, 4), 4)                  \
  X(__vibmax_u32(z + 2, 2, &first), 2) X(first, 1)                                                                     \
  X(atomicSub(&g.word, 1), 0) X(atomicMin_block(&g.word, 7), 0xffffffff) X(atomicMax_system(&g.word, 2), 7)            \
  X(atomicInc(&g.word, 7), 7) X(atomicDec_block(&g.word, 9), 0) X(atomicCAS_system(&g.word, 9, 12), 9)                 \
  X(atomicAnd(&g.word, 6), 12) X(atomicOr_block(&g.word, 1), 4) X(atomicXor(&g.word, 3), 5) X(g.word, 6)               \
  X(atomicMin(&g.wide, -5), 0) X(atomicMax_block(&g.wide, -2), -5) X(g.wide, -2) X(atomicCAS(&g.half, 0, 9), 0)        \
  X(atomicExch(&g.single, 2.f), 0) X(atomicAdd_system(&g.single, 1.f), 2) X(atomicAdd(&g.real, 4.), 0)                 \
  X(atomicAdd_block(&g.real, 1.), 4) X(__ldg(&g.single), 3) X(__ldcv(&g.real), 5) X(__ldcs(&g.half), 9)                \
  X((__stwt(&g.four, make_float4(1, 2, 3, 4)), __ldcg(&g.four).w), 4) X(__isGlobal(&g), 1) X(__isShared(&g), 0)        \
  X((shared = 8, *(volatile int *)__cvta_shared_to_generic(__cvta_generic_to_shared(&shared))), 8)

// These are functions of the lane.
#define WARP_CASES(X)                                                                                                  \
  X(__shfl_sync(~0u, unset, 3), 77) X(__shfl_up_sync(~0u, lane * 1.f, 1, 8), lane % 8 ? lane - 1 : lane)               \
  X(__shfl_down_sync(~0u, -lane * 0x100000001ll, 4), -(lane < 28 ? lane + 4 : lane) * 0x100000001ll)                   \
  X(__shfl_xor_sync(~0u, lane * 1., 5), lane ^ 5) X(__ballot_sync(~0u, lane & 2), 0xcccccccc)                          \
  X(__all_sync(~0u, lane), 0) X(__any_sync(~0u, lane), 1) X(__uni_sync(~0u, lane > 40), 1)                             \
  X(__match_any_sync(~0u, lane / 4 * 1.), 0xfu << lane / 4 * 4) X(__match_all_sync(~0u, 5, &same), 0xffffffff)         \
  X(same, 1) X(__reduce_min_sync(~0u, lane - 3), -3) X(__reduce_max_sync(~0u, lane - 3u), 0xffffffff)                  \
  X(__syncthreads_count(lane & 4), 16) X(__syncthreads_and(lane), 0) X(dim3(blockDim).x + uint3(threadIdx).x, 32 + lane)
// clang-format on

__device__ struct {
  unsigned word;
  unsigned short half;
  long long wide;
  float single;
  double real;
  float4 four;
} g;

#define RECORD(call, value) *out++ = (long long)(call);
#define CHECK(call, value) expect_equal(*next++, value, #call, __FILE__, __LINE__);

__global__ void alone(long long *out, int z) {
  __shared__ int shared;
  bool first;
  CASES(RECORD)
}

__global__ void together(long long *out) {
  int lane = threadIdx.x, same, unset;
  if (lane == 3) unset = 77;
  out += 32 * lane;
  WARP_CASES(RECORD)
}

int main() {
  Managed<long long> out(1024);
  alone<<<1, 1>>>(out, 0);
  FINISH();
  long long *next = out;
  CASES(CHECK)
  together<<<1, 32>>>(out);
  FINISH();
  for (int lane = 0; lane < 32; lane++) {
    next = out + 32 * lane;
    WARP_CASES(CHECK)
  }
}
