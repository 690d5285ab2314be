// Stand-ins for the calls of CUB, by the rules of its manual. Called without scratch memory, each says how much it
// needs. Every range must lie in the memory of the stream's device, and no output may overlap its input.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {
namespace detail {

// The work is a kernel of one thread, so that it waits its turn on the stream.
inline cudaError_t queue(void* scratch, size_t& bytes, int64_t items, bool isValid, cudaStream_t stream,
                         const std::function<void()>& work) {
  const auto needed = static_cast<size_t>(items / 8 + 1);
  if (scratch == nullptr) return bytes = needed, cudaSuccess;
  if (!isValid || bytes < needed || !isDeviceMemory(stream, scratch, needed)) return cudaErrorInvalidValue;
  return queueKernel({1, 1, 0, stream}, [=] {
    std::memset(scratch, 0xcb, needed);
    work();
  });
}

template <class T>
bool areSeparate(const T* from, const T* to, int64_t items, cudaStream_t stream) {
  return isDeviceMemory(stream, from, items * sizeof(T)) && isDeviceMemory(stream, to, items * sizeof(T)) &&
         (from + items <= to || to + items <= from);
}

// Sorts the items from `begin` to `end` stably, by the bits of their keys that are in the mask.
template <class Key, class Value>
void sort(const Key* keys, Key* sortedKeys, const Value* values, Value* sortedValues, int64_t begin, int64_t end,
          Key mask) {
  std::vector<int64_t> order(end - begin);
  std::iota(order.begin(), order.end(), begin);
  std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(keys[i] & mask, i); });
  for (int64_t i = begin; i < end; ++i) {
    sortedKeys[i] = keys[order[i - begin]];
    if (values != nullptr) sortedValues[i] = values[order[i - begin]];
  }
}

}  // namespace detail

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, size_t& bytes, const Key* keys, Key* sortedKeys, const Value* values,
                               Value* sortedValues, int64_t items, int beginBit, int endBit, cudaStream_t stream) {
    const bool isValid = detail::areSeparate(keys, sortedKeys, items, stream) &&
                         (values == nullptr || detail::areSeparate(values, sortedValues, items, stream)) &&
                         0 <= beginBit && beginBit < endBit && endBit <= int{8 * sizeof(Key)};
    return detail::queue(scratch, bytes, items, isValid, stream, [=] {
      const auto mask = static_cast<Key>(~uint64_t{0} >> (64 - endBit + beginBit) << beginBit);
      detail::sort(keys, sortedKeys, values, sortedValues, 0, items, mask);
    });
  }

  template <class Key>
  static cudaError_t SortKeys(void* scratch, size_t& bytes, const Key* keys, Key* sortedKeys, int64_t items,
                              int beginBit, int endBit, cudaStream_t stream) {
    return SortPairs<Key, int>(scratch, bytes, keys, sortedKeys, nullptr, nullptr, items, beginBit, endBit, stream);
  }
};

struct DeviceSegmentedSort {
  template <class Key, class Value>
  static cudaError_t StableSortPairs(void* scratch, size_t& bytes, const Key* keys, Key* sortedKeys,
                                     const Value* values, Value* sortedValues, int items, int segments,
                                     const int* begins, const int* ends, cudaStream_t stream) {
    const bool isValid = detail::areSeparate(keys, sortedKeys, items, stream) &&
                         (values == nullptr || detail::areSeparate(values, sortedValues, items, stream)) &&
                         isDeviceMemory(stream, begins, segments * sizeof(int)) &&
                         isDeviceMemory(stream, ends, segments * sizeof(int));
    return detail::queue(scratch, bytes, items, isValid, stream, [=] {
      for (int i = 0; i < segments; ++i)
        detail::sort(keys, sortedKeys, values, sortedValues, begins[i], ends[i], static_cast<Key>(~Key{0}));
    });
  }

  template <class Key>
  static cudaError_t StableSortKeys(void* scratch, size_t& bytes, const Key* keys, Key* sortedKeys, int items,
                                    int segments, const int* begins, const int* ends, cudaStream_t stream) {
    return StableSortPairs<Key, int>(scratch, bytes, keys, sortedKeys, nullptr, nullptr, items, segments, begins, ends,
                                     stream);
  }
};

struct DeviceScan {
  template <class T>
  static cudaError_t InclusiveSum(void* scratch, size_t& bytes, const T* from, T* to, int64_t items,
                                  cudaStream_t stream) {
    return detail::queue(scratch, bytes, items, detail::areSeparate(from, to, items, stream), stream,
                         [=] { std::partial_sum(from, from + items, to); });
  }
};

}  // namespace cub
