// Loops for hand-written helpers.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>

#include "../array/NDArray.h"
#include "../array/selectors.h"

namespace tandem {

/// Splits [0, count) into parts, and calls `body(begin, end)` for each, on Tandem's threads if the work pays for them.
/// `cost` is an item's rough time against an addition's. If a body throws, this throws that once all have ended.
TND_API void parallelFor(int64_t count, const std::function<void(int64_t begin, int64_t end)>& body, int cost = 8);

/// The type to add up elements of T in: float for 16-bit floats, double for the others, and 64 bits for integers.
template <Element T>
using AccumulatorOf =
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>,
                       std::conditional_t<sizeof(T) == 2, float, double>>;

/// The elements of a prepared array in C order, whatever its strides, in the memory of the thread's current context.
/// Copy it into a functor or a kernel. Making one throws BAD_DATA_TYPE if the array holds another type.
template <class T>
class Elements {
 public:
  explicit Elements(const NDArray& array) {
    using Stored = std::remove_const_t<T>;
    if (array.dataType() != dataTypeOf<Stored>) detail::failToSelect(array.dataType(), {dataTypeOf<Stored>});
    const bool isOnCpu = LaunchContext::current().isCpu();
    data_ = static_cast<T*>(isOnCpu ? array.buffer() : array.specialBuffer());
    if (!array.isContiguous()) shapeInfo_ = isOnCpu ? array.shapeInfo() : array.specialShapeInfo();
  }

  TND_INLINE T& operator[](int64_t index) const {
    return data_[shapeInfo_ == nullptr ? index : shape::offsetOf(index, shapeInfo_)];
  }

 private:
  T* data_;
  // Null if the array is contiguous.
  const int64_t* shapeInfo_ = nullptr;
};

namespace detail {

template <class Functor>
void forRangeOnCpu(int64_t count, const Functor& functor, int cost) {
  const auto runPart = [&](int64_t begin, int64_t end) {
    // With a copy, the compiler knows that no store changes what it has captured.
    const Functor own = functor;
    for (int64_t index = begin; index < end; ++index) own(index);
  };
  parallelFor(count, runPart, cost);
}

}  // namespace detail

#ifndef __CUDACC__
// The namespace keeps it apart from that of cuda.h, which files that are compiled as CUDA get.
inline namespace without_cuda {

/// Calls `functor(index)` for each index below `count`, in any order, on the thread's current context: on the CPU's
/// threads, or as a kernel. For that, mark the functor TND_HOST_DEVICE, and give its file to tandem_add_kernels.
template <class Functor>
void forRange(int64_t count, const Functor& functor, int cost = 8) {
  if (!LaunchContext::current().isCpu())
    throw Error(Status::DEVICE_ERROR, "forRange: the file was not compiled as CUDA: give it to tandem_add_kernels");
  detail::forRangeOnCpu(count, functor, cost);
}

}  // namespace without_cuda
#endif

}  // namespace tandem

/// For a declaration: `.cuda = TND_IF_CUDA(helper)` names the helper only if tandem_add_kernels built device code.
#ifdef TND_WITH_CUDA
#define TND_IF_CUDA(...) __VA_ARGS__
#else
#define TND_IF_CUDA(...) nullptr
#endif
