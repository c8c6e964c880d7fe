// Runs a workload on a device, times it beside a plain OpenMP loop, and checks the two against each other.
// The build names the suite's kernels in KERNELS and picks the device: CUDA under nvcc, otherwise OpenCL or NO_DEVICE.
#pragma once
#include "resident.h"
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

struct Shape {
  int x, y, z;
  Shape(int x, int y = 1, int z = 1) : x(x), y(y), z(z) {}
};

static void must(int status, const char *what) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with status %d\n", what, status);
  exit(2);
}

#ifdef __CUDACC__
#include "device_cuda.h"
#else
struct alignas(16) float4 {
  float x, y, z, w;
};
#ifdef NO_DEVICE
#include "device_none.h"
#else
#include "device_opencl.h"
#endif
#endif

static unsigned next_random() {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state >> 33;
}

static std::vector<float> random_floats(size_t n, float low = 0, float high = 1) {
  std::vector<float> v(n);
  for (float &x : v) x = low + (high - low) * (next_random() % 65536) / 65536;
  return v;
}

// The fastest of BENCH_RUNS runs (default 7), after one that warms caches and compilers.
template <class F> double best_seconds(F run) {
  const char *asked = getenv("BENCH_RUNS");
  int runs = asked ? atoi(asked) : 7;
  double best = 1e9;
  run();
  for (int i = 0; i < runs; i++) {
    auto start = std::chrono::steady_clock::now();
    run();
    best = fmin(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// Prints "name device-seconds native-seconds peak-KiB ok|WRONG". `strays` is the share of elements
// allowed to differ, for chaotic workloads where one fused multiply-add changes the answer.
template <class T, class D, class N>
void measure(const char *name, Memory<T> result, std::vector<T> &expected, D device, N native, double strays = 0) {
  double on_device = best_seconds([&] { device(), finish(); });
  double on_host = best_seconds(native);
  std::vector<T> got(expected.size());
  read(got, result);
  double scale = 0;
  for (T x : expected) scale += fabs(double(x)) / expected.size();
  double tolerance = T(0.5) == 0 ? 0 : 1e-3 * scale;
  size_t wrong = 0;
  for (size_t i = 0; i < got.size(); i++) wrong += !(fabs(double(got[i]) - double(expected[i])) <= tolerance);
  printf("%s %.7f %.7f %ld %s\n", name, on_device, on_host, peak_resident_kib(),
         wrong <= strays * got.size() ? "ok" : "WRONG");
  fflush(stdout);
}

struct Workload {
  const char *name;
  void (*run)(const char *name);
};

// Prints the device's name, then runs the workloads named on the command line, or all of them.
template <size_t N> int run_workloads(const Workload (&all)[N], int argc, char **argv) {
  puts(open_device().c_str());
  for (const Workload &w : all) {
    bool wanted = argc == 1;
    for (int i = 1; i < argc; i++) wanted |= strcmp(argv[i], w.name) == 0;
    if (!wanted) continue;
    forget_peak_resident();
    w.run(w.name);
  }
  return 0;
}
