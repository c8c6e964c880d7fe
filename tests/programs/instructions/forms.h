// Runs a line of PTX on every triple of some values, and compares each result with the host's.
// The PTX reads A, B, C (64 bits), a, b, c (their low 32) or x, y (the low 16 of A and B), and writes one of
// D, d, z or the predicate p. The host's expression sees the same names, and sa, sb, sc and SA, SB with a sign.
#pragma once
#include "../expect.h"
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

struct Form {
  const char *ptx;
  void (*kernel)(const u64 *, u64 *);
  u64 (*reference)(u64, u64, u64);
};
static std::vector<Form> forms;

#define FORM(ptx, ...) FORM_AT(__LINE__, ptx, __VA_ARGS__)
#define FORM_AT(line, ptx, ...) FORM_NAMED(line, ptx, __VA_ARGS__)
#define FORM_NAMED(line, ptx, ...)                                                                                     \
  __global__ void form##line(const u64 *values, u64 *out) {                                                            \
    asm("{ .reg .b64 A, B, C, D; .reg .b32 a, b, c, d, t; .reg .b16 x, y, z; .reg .pred p, q;"                         \
        "mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3; cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C;"           \
        "cvt.u16.u64 x, A; cvt.u16.u64 y, B; mov.b64 D, 0; mov.b32 d, 0; mov.b16 z, 0; mov.pred p, 0;" ptx ";"         \
        "cvt.u32.u16 t, z; or.b32 d, d, t; @p or.b32 d, d, 1; cvt.u64.u32 A, d; or.b64 %0, D, A; }"                    \
        : "=l"(out[(blockIdx.y * blockDim.x + blockIdx.x) * blockDim.x + threadIdx.x])                                 \
        : "l"(values[threadIdx.x]), "l"(values[blockIdx.x]), "l"(values[blockIdx.y]));                                 \
  }                                                                                                                    \
  static u64 reference##line(u64 A, u64 B, u64 C) {                                                                    \
    [[maybe_unused]] u32 a = A, b = B, c = C;                                                                          \
    [[maybe_unused]] uint16_t x = A, y = B;                                                                            \
    [[maybe_unused]] i64 sa = (int)a, sb = (int)b, sc = (int)c, SA = A, SB = B;                                        \
    return __VA_ARGS__;                                                                                                \
  }                                                                                                                    \
  [[maybe_unused]] static bool listed##line = (forms.push_back({ptx, form##line, reference##line}), true);

// `agree` says whether a result will do.
inline void run_forms(const std::vector<u64> &values, bool (*agree)(u64 got, u64 want)) {
  unsigned n = values.size();
  Managed<u64> in(n), out(n * n * n);
  std::copy(values.begin(), values.end(), in.data);
  int failures = 0;
  for (const Form &form : forms) {
    form.kernel<<<dim3(n, n), n>>>(in, out);
    FINISH();
    for (unsigned i = 0; i < n * n * n; i++) {
      u64 A = in[i % n], B = in[i / n % n], C = in[i / n / n], want = form.reference(A, B, C);
      if (agree(out[i], want)) continue;
      fprintf(stderr, "%s of %#llx, %#llx, %#llx is %#llx, not %#llx\n", form.ptx, A, B, C, out[i], want);
      failures++;
      break;
    }
  }
  EXPECT(failures, 0);
}
