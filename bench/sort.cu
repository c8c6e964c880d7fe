// Times thrust::sort on ten million keys against std::sort. Prints the seconds of the first sort, the best, and
// std::sort's.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <vector>

template <class Work> static double seconds(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
  std::vector<unsigned> keys(10'000'000), found(keys.size());
  std::generate(keys.begin(), keys.end(), std::mt19937());
  double first = 0, best = 1e9;
  for (int round = 0; round < 3; round++) {
    thrust::device_vector<unsigned> device(keys.begin(), keys.end());
    best = std::min(best, seconds([&] { thrust::sort(device.begin(), device.end()); }));
    if (!round) first = best;
    thrust::copy(device.begin(), device.end(), found.begin());
  }
  double host = seconds([&] { std::sort(keys.begin(), keys.end()); });
  printf("%f %f %f\n", first, best, host);
  return found != keys;
}
