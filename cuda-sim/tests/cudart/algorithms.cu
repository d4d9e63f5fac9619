// Thrust and CUB, against the standard library. Each algorithm takes nvcc seconds, so there are few.
#include "check.h"
#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

// Enough for several blocks.
static std::vector<unsigned> numbers() {
  std::vector<unsigned> values(20000);
  unsigned state = 1;
  for (unsigned &value : values) value = state = state * 1664525 + 1013904223;
  return values;
}

static std::vector<unsigned> download(const thrust::device_vector<unsigned> &values) {
  std::vector<unsigned> result(values.size());
  thrust::copy(values.begin(), values.end(), result.begin());
  return result;
}

CASE(thrust_reduces_and_sorts) {
  std::vector<unsigned> expected = numbers();
  thrust::device_vector<unsigned> values(expected);
  SAME(thrust::reduce(values.begin(), values.end()), std::accumulate(expected.begin(), expected.end(), 0u));
  thrust::sort(values.begin(), values.end());
  std::sort(expected.begin(), expected.end());
  HOLDS(download(values) == expected);
}

CASE(cub_scans) {
  std::vector<unsigned> expected = numbers();
  thrust::device_vector<unsigned> values(expected);
  unsigned *data = values.data().get();
  size_t bytes;
  MUST(cub::DeviceScan::InclusiveSum(nullptr, bytes, data, data, int(values.size())));
  MUST(cub::DeviceScan::InclusiveSum(zeros<char>(bytes), bytes, data, data, int(values.size())));
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  HOLDS(download(values) == expected);
}

int main() { return run_cases(); }
