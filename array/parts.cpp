#include "array/parts.h"

#include "array/MemoryListener.h"
#include "array/fail.h"
#include "array/typeTable.h"

namespace tandem::internal {
namespace {

NDArray viewOf(const NDArray& x, ShapeInfo info, int64_t offset) {
  const NDArray view(x.dataBuffer(), std::move(info), offset);
  return x.isReadOnly() ? view.asReadOnly() : view;
}

Shape stridesOfParts(const NDArray& z) {
  Shape strides = z.strides();
  // An axis of one element may have any stride.
  for (size_t axis = 0; axis < strides.size(); ++axis) strides[axis] *= z.info().extents()[axis] > 1 ? 2 : 1;
  return strides;
}

NDArray partOf(const NDArray& z, int part) {
  const NDArray view =
      viewOf(z, ShapeInfo::strided(partTypeOf(z.dataType()), z.shape(), stridesOfParts(z), z.ordering()),
             2 * z.offset() + (z.isEmpty() ? 0 : part));
  // A device takes a plain number by value. A trace must read it again at each call.
  return z.isWeakScalar() && memoryListener() == nullptr ? NDArray(view.e<double>()) : view;
}

}  // namespace

NDArray realPartOf(const NDArray& z) { return isComplex(z.dataType()) ? partOf(z, 0) : z; }

NDArray imagPartOf(const NDArray& z) { return isComplex(z.dataType()) ? partOf(z, 1) : NDArray(0.0); }

NDArray pairsOf(const NDArray& z) {
  if (z.rankOf() == kMaxRank) fail(Status::BAD_RANK, "it takes complex arrays of at most ", kMaxRank - 1, " axes");
  Shape extents = z.shape();
  Shape strides = stridesOfParts(z);
  extents.push_back(2);
  strides.push_back(1);
  return viewOf(z, ShapeInfo::strided(partTypeOf(z.dataType()), extents, strides), 2 * z.offset());
}

NDArray reinterpreted(const NDArray& x, DataType type) {
  return viewOf(x, ShapeInfo::strided(type, x.shape(), x.strides(), x.ordering()), x.offset());
}

}  // namespace tandem::internal
