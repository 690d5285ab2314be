#include "tests_cpu/testing/guarded.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tandem::testing {
namespace {

constexpr int64_t kMargin = 64;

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

std::optional<int64_t> firstDamagedGuard(const NDArray& array) {
  const NDArray whole(array.dataBuffer(), ShapeInfo(DataType::UINT8, {array.dataBuffer()->bytes()}));
  std::vector<uint8_t> bytes = whole.toVector<uint8_t>();
  const int size = sizeOf(array.dataType());
  for (int64_t i = 0; i < array.lengthOf(); ++i)
    std::memset(&bytes[(array.offset() + shape::offsetOf(i, array.shapeInfo())) * size], kGuard, size);
  const auto damaged = std::ranges::find_if(bytes, [](uint8_t byte) { return byte != kGuard; });
  return damaged != bytes.end() ? std::optional(damaged - bytes.begin()) : std::nullopt;
}

}  // namespace tandem::testing
