// The frame of a program of random kernels. nvcc builds it to be tested; the host compiler builds the reference.
// It prints a digest of each kernel's output. Arguments choose kernels by seed, and --words prints the output itself.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = long long;

// `n` and `m` are small, `salt` is anything, and `edge` lies just below 2^31 or 2^32.
#define PARAMETERS const u32 *in, u8 *out, i32 n, i32 m, u32 salt, u32 edge
#define ARGUMENTS in, out, n, m, salt, edge

#ifdef __CUDACC__
#define NOINLINE __noinline__
#define SPIN()
#define EXIT() asm volatile("exit;")
#else
#include "host.h"
#endif

struct alignas(4) Bytes {
  u8 x, y, z, w;
};
struct alignas(8) Pair {
  u32 x, y;
};
struct Triple {
  u32 x, y, z;
};
struct alignas(16) Quad {
  u32 x, y, z, w;
};
struct Record {
  u8 x;
  i8 y;
  u16 z;
  u32 w;
  u64 wide;
};

// A NaN's payload is the processor's choice.
static __device__ inline u32 bits(float x) { return x != x ? 1 : __float_as_uint(x); }
static __device__ inline u64 bits(double x) { return x != x ? 1 : (u64)__double_as_longlong(x); }
static __device__ inline i32 to_int(double x) { return fabs(x) < 2e9 ? (i32)x : 7; }
static __device__ inline i32 to_int(float x) { return fabsf(x) < 2e9f ? (i32)x : 7; }
template <class T> static __device__ inline T divisor(T x) { return x == 0 || x == (T)-1 ? 3 : x; }
template <class T> static __device__ inline T lesser(T a, T b) { return a < b ? a : b; }
template <class T> static __device__ inline T greater(T a, T b) { return a < b ? b : a; }

struct Case {
  u64 seed;
  void (*kernel)(PARAMETERS);
  dim3 grid, block;
  u32 output_bytes;
  i32 n, m;
  u32 salt, edge;
};

// `in` points to the middle of the input, so that an index may be negative. Elements take up to 16 bytes.
constexpr int INPUT_REACH = 70000, INPUT_WORDS = 2 * 4 * INPUT_REACH, SECONDS_PER_KERNEL = 60;

#ifdef __CUDACC__
static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorName(status));
  exit(1);
}

static void run(const Case &c, const std::vector<u32> &input, std::vector<u32> &output) {
  static u32 *in;
  if (!in) {
    check(cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10));
    check(cudaMalloc(&in, INPUT_WORDS * sizeof(u32)));
    check(cudaMemcpy(in, input.data(), INPUT_WORDS * sizeof(u32), cudaMemcpyHostToDevice));
  }
  u8 *out;
  check(cudaMalloc(&out, c.output_bytes));
  check(cudaMemset(out, 0, c.output_bytes));
  c.kernel<<<c.grid, c.block>>>(in + INPUT_WORDS / 2, out, c.n, c.m, c.salt, c.edge);
  check(cudaGetLastError());
  check(cudaMemcpy(output.data(), out, c.output_bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(out));
}
#else
static void run(const Case &c, const std::vector<u32> &input, std::vector<u32> &output) {
  host::launch(c.grid, c.block,
               [&] { c.kernel(&input[INPUT_WORDS / 2], (u8 *)output.data(), c.n, c.m, c.salt, c.edge); });
}
#endif

static int run_cases(const std::vector<Case> &cases, int argc, char **argv) {
  bool words = argc > 1 && !strcmp(argv[1], "--words");
  std::vector<u32> input(INPUT_WORDS);
  u64 state = 1;
  for (u32 &word : input) word = (state = state * 6364136223846793005ull + 1442695040888963407ull) >> 32;
  for (const Case &c : cases) {
    bool chosen = argc == 1 + words;
    for (int i = 1 + words; i < argc; i++) chosen |= strtoull(argv[i], nullptr, 10) == c.seed;
    if (!chosen) continue;
    std::vector<u32> output(c.output_bytes / sizeof(u32));
    alarm(SECONDS_PER_KERNEL);
    run(c, input, output);
    u64 digest = 0;
    for (size_t i = 0; i < output.size(); i++) {
      digest = (digest ^ digest >> 29 ^ output[i]) * 0x9e3779b97f4a7c15ull + 1;
      if (words && output[i]) printf("byte %zu: %08x\n", i * sizeof(u32), output[i]);
    }
    printf("%llu %016llx\n", c.seed, digest);
    fflush(stdout);
  }
  return 0;
}
