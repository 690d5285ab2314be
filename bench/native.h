// The contestants that are written in C++. bench/native.py is the other side of this interface.
#pragma once

#include <tandem/array/platform.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace bench {

/// A host array of float32, float64 or float16, with strides in elements.
struct Array {
  void* data;
  int64_t itemSize;
  int64_t rank;
  int64_t extents[4];
  int64_t strides[4];

  int64_t length() const {
    int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
    return product;
  }
};

/// The inputs of a piece of work, and then its outputs.
using Arrays = std::span<const Array>;
using Job = std::function<void()>;

inline constexpr double kLogspaceStart = -3.3;
inline constexpr double kLogspaceStop = 7.1;

}  // namespace bench

extern "C" {
TND_API bench::Job* bench_tandem(const char* work, const bench::Array* arrays, int64_t count);
TND_API bench::Job* bench_eigen(const char* work, const bench::Array* arrays, int64_t count);
/// The work is "read", "write" or "copy", with streaming stores.
TND_API bench::Job* bench_bandwidth(const char* work, const bench::Array* arrays, int64_t count);
}
