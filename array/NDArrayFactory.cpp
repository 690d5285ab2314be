#include <tandem/array/NDArrayFactory.h>
#include <tandem/array/selectors.h>

#include <complex>
#include <cstring>

#include "array/fail.h"

namespace tandem {
namespace {

template <class T>
NDArray onesOf(const Shape& extents, char order) {
  return NDArrayFactory::full(extents, convert<T>(1), order);
}

}  // namespace

NDArray NDArrayFactory::empty(const Shape& extents, DataType type, char order) {
  ShapeInfo info(type, extents, order);
  const int64_t bytes = info.length() * sizeOf(type);
  return {DataBuffer::create(bytes), std::move(info)};
}

NDArray NDArrayFactory::zeros(const Shape& extents, DataType type, char order) {
  NDArray array = empty(extents, type, order);
  std::memset(array.newMemory(), 0, array.dataBuffer()->bytes());
  return array;
}

NDArray NDArrayFactory::ones(const Shape& extents, DataType type, char order) {
  return TND_BUILD_SINGLE_SELECTOR(type, onesOf, (extents, order), TND_ALL_AND_COMPLEX_TYPES);
}

void NDArrayFactory::checkCount(const Shape& extents, size_t valueCount) {
  if (const int64_t length = ShapeInfo(DataType::BOOL, extents).length(); std::cmp_not_equal(valueCount, length))
    internal::fail(Status::BAD_SHAPE, "create: shape ", extents, " takes ", length, " values, not ", valueCount);
}

NDArray NDArrayFactory::forValues(const Shape& extents, DataType type, size_t valueCount) {
  NDArray array = empty(extents, type);
  checkCount(extents, valueCount);
  return array;
}

}  // namespace tandem
