#include "tests_cpu/support/layouts.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

constexpr uint8_t kGuard = 0xa5;
constexpr int64_t kMargin = 64;

NDArray bytesOf(const NDArray& array) {
  return {array.dataBuffer(), ShapeInfo(DataType::UINT8, {array.dataBuffer()->bytes()})};
}

}  // namespace

NDArray guarded(const Shape& extents, DataType type, Layout layout) {
  const auto rank = static_cast<int>(extents.size());
  std::vector<int> innermostFirst(rank);
  std::iota(innermostFirst.rbegin(), innermostFirst.rend(), 0);
  if (layout == Layout::FORTRAN) std::ranges::reverse(innermostFirst);
  if (layout == Layout::ROTATED && rank > 1)
    std::rotate(innermostFirst.begin(), innermostFirst.begin() + 1, innermostFirst.end());

  Shape strides = extents;
  int64_t span = layout == Layout::STEPPED ? 2 : 1;
  int64_t offset = kMargin + (layout == Layout::OFF_LINE ? 1 : 0);
  for (const int axis : innermostFirst) {
    const int64_t extent = std::max<int64_t>(extents[axis], 1);
    strides[axis] = layout == Layout::REVERSED ? -span : span;
    if (layout == Layout::REVERSED) offset += (extent - 1) * span;
    span = span * extent + (layout == Layout::PADDED ? 3 : 0);
  }
  NDArray array(DataBuffer::create((span + 2 * kMargin + 1) * sizeOf(type)), ShapeInfo::strided(type, extents, strides),
                offset);
  std::memset(array.dataBuffer()->map(true), kGuard, array.dataBuffer()->bytes());
  array.dataBuffer()->unmap();
  return array;
}

NDArray inLayout(const NDArray& array, Layout layout) {
  if (array.isWeakScalar()) return array;
  NDArray result = guarded(array.shape(), array.dataType(), layout);
  setElements(result, elementsOf(array));
  return result;
}

::testing::AssertionResult guardsIntact(const NDArray& array) {
  std::vector<uint8_t> bytes = bytesOf(array).toVector<uint8_t>();
  const int size = sizeOf(array.dataType());
  for (const int64_t offset : offsetsOf(array)) std::memset(&bytes[(array.offset() + offset) * size], kGuard, size);
  const auto damaged = std::ranges::find_if(bytes, [](uint8_t byte) { return byte != kGuard; });
  if (damaged == bytes.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "byte " << damaged - bytes.begin()
                                       << " is outside the array, and was written";
}

}  // namespace tandem::testing
