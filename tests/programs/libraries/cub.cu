// Thrust's and CUB's sorts, scans, reductions, selections and histograms, against the standard library. Their kernels
// are large, and wait for other blocks in divergent code.
// FLAGS: -arch=sm_80
// ONE BUILD
#include "../expect.h"
#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

const int COUNT = 100003, BINS = 300;
typedef thrust::device_vector<int> Device;
typedef std::vector<int> Host;

static void expect_same(const Device &found, const Host &wanted) {
  Host copy(wanted.size());
  thrust::copy_n(found.begin(), copy.size(), copy.begin());
  EXPECT(std::mismatch(copy.begin(), copy.end(), wanted.begin()).first - copy.begin(), copy.size());
}

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x & 1; }
};

struct ByLowBits {
  __host__ __device__ bool operator()(int a, int b) const { return (a & 63) < (b & 63); }
};

static void count_values(const Device &values, Device &counts) {
  size_t bytes = 0;
  for (thrust::device_vector<char> space; bytes == 0 || space.empty();) {
    space.resize(bytes);
    CUDA(cub::DeviceHistogram::HistogramEven(bytes ? space.data().get() : nullptr, bytes, values.data().get(),
                                             counts.data().get(), BINS + 1, -9000, 9000, COUNT));
  }
}

int main() {
  Host values(COUNT), wanted(COUNT), counts(BINS);
  for (int &value : values) value = rand() % 20000 - 10000;
  const Device original(values.begin(), values.end());
  Device found(COUNT);

  EXPECT(thrust::reduce(original.begin(), original.end()), std::accumulate(values.begin(), values.end(), 0));

  thrust::inclusive_scan(original.begin(), original.end(), found.begin());
  std::partial_sum(values.begin(), values.end(), wanted.begin());
  expect_same(found, wanted);

  wanted.erase(std::copy_if(values.begin(), values.end(), wanted.begin(), IsOdd()), wanted.end());
  EXPECT(thrust::copy_if(original.begin(), original.end(), found.begin(), IsOdd()) - found.begin(), wanted.size());
  expect_same(found, wanted);

  count_values(original, found);
  for (int value : values)
    if (value >= -9000 && value < 9000) counts[(value + 9000) / 60]++;
  expect_same(found, counts);

  found = original, wanted = values;
  thrust::stable_sort(found.begin(), found.end(), ByLowBits());
  std::stable_sort(wanted.begin(), wanted.end(), ByLowBits());
  expect_same(found, wanted);

  thrust::sort(found.begin(), found.end());
  std::sort(wanted.begin(), wanted.end());
  expect_same(found, wanted);
}
