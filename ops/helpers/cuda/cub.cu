#include <algorithm>
#include <cub/cub.cuh>

#include "ops/helpers/cuda/cub.h"

namespace tandem::internal::cuda {
namespace {

// CUB is called twice: with no memory it only says how much it needs.
template <class Call>
void withScratch(const LaunchContext& context, const char* action, const Call& call) {
  size_t bytes = 0;
  check(call(nullptr, bytes), action, Status::KERNEL_FAILURE);
  const Scratch scratch(context, static_cast<int64_t>(std::max<size_t>(bytes, 1)));
  check(call(scratch.as<void>(), bytes), action, Status::KERNEL_FAILURE);
  detail::countLaunch();
}

__global__ void __launch_bounds__(kBlockThreads) rowStartsKernel(int* starts, int64_t rows, int64_t length) {
  for (int64_t row = firstOfThread(); row <= rows; row += threadsInGrid()) starts[row] = static_cast<int>(row * length);
}

}  // namespace

template <class Key>
void sortRows(const LaunchContext& context, const Key* keys, Key* sortedKeys, const int64_t* values,
              int64_t* sortedValues, int64_t rows, int64_t length, int lowBit, int highBit) {
  // The segmented sort gives a row one block at most, and counts in ints.
  constexpr int64_t kLongRow = 1 << 17;
  const int64_t batch = length >= kLongRow ? 1 : std::min(rows, (int64_t{1} << 30) / length);
  const Scratch starts(context, batch > 1 ? (batch + 1) * int64_t{sizeof(int)} : 0);
  if (batch > 1) launchOver(context, rowStartsKernel, batch + 1, starts.as<int>(), batch, length);
  cudaStream_t stream = streamOf(context);
  for (int64_t row = 0; row < rows; row += batch) {
    const int64_t at = row * length;
    const auto count = static_cast<int>(std::min(batch, rows - row));
    withScratch(context, "sort", [&](void* memory, size_t& bytes) {
      if (count == 1) {
        return values == nullptr
                   ? cub::DeviceRadixSort::SortKeys(memory, bytes, keys + at, sortedKeys + at, length, lowBit, highBit,
                                                    stream)
                   : cub::DeviceRadixSort::SortPairs(memory, bytes, keys + at, sortedKeys + at, values + at,
                                                     sortedValues + at, length, lowBit, highBit, stream);
      }
      const int* begins = starts.as<int>();
      const auto items = static_cast<int>(count * length);
      return values == nullptr ? cub::DeviceSegmentedSort::StableSortKeys(memory, bytes, keys + at, sortedKeys + at,
                                                                          items, count, begins, begins + 1, stream)
                               : cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, keys + at, sortedKeys + at,
                                                                           values + at, sortedValues + at, items, count,
                                                                           begins, begins + 1, stream);
    });
  }
}

template void sortRows(const LaunchContext&, const uint32_t*, uint32_t*, const int64_t*, int64_t*, int64_t, int64_t,
                       int, int);
template void sortRows(const LaunchContext&, const uint64_t*, uint64_t*, const int64_t*, int64_t*, int64_t, int64_t,
                       int, int);

void inclusiveSum(const LaunchContext& context, const uint64_t* from, uint64_t* to, int64_t length) {
  withScratch(context, "scan", [&](void* memory, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, from, to, length, streamOf(context));
  });
}

}  // namespace tandem::internal::cuda
