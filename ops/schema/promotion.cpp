#include "ops/schema/promotion.h"

#include <tandem/array/selectors.h>

#include <cmath>
#include <utility>

#include "array/MemoryListener.h"
#include "array/fail.h"
#include "array/typeTable.h"

namespace tandem::internal {
namespace {

// Bool, integer, float or complex.
int category(DataType type) { return isComplex(type) ? 3 : isFloat(type) ? 2 : isInteger(type) ? 1 : 0; }

template <class T>
bool fits(const NDArray& scalar) {
  return scalar.dataType() == DataType::UINT64 ? std::in_range<T>(scalar.e<uint64_t>())
                                               : std::in_range<T>(scalar.e<int64_t>());
}

}  // namespace

DataType TypePromoter::resultWithWeak() const {
  if (strong_ == kNone) return weak_;
  if (category(strong_) >= category(weak_)) return strong_;
  // A complex number keeps the precision of the floats beside it.
  return isFloat(strong_) ? complexTypeOf(strong_) : weak_;
}

bool weakScalarFits(const NDArray& scalar, DataType type) {
  if (!scalar.isWeakScalar() || !isInteger(scalar.dataType()) || !isInteger(type)) return true;
  if (MemoryListener* listener = memoryListener()) return listener->testNumber(weakScalarFits, scalar, type);
  return TND_BUILD_SINGLE_SELECTOR(type, fits, (scalar), TND_INTEGER_TYPES);
}

void checkWeakScalarFits(const NDArray& scalar, DataType type) {
  if (!weakScalarFits(scalar, type)) fail(Status::BAD_INPUT, "the scalar ", scalar, " is out of range for ", type);
}

bool isInNormalRange(const NDArray& scalar, DataType type) {
  if (MemoryListener* listener = memoryListener()) return listener->testNumber(isInNormalRange, scalar, type);
  if (type == DataType::FLOAT64 || isComplex(type) ||
      (type != DataType::FLOAT16 && scalar.dataType() != DataType::FLOAT64))
    return true;
  const double size = std::abs(scalar.e<double>());
  const auto [least, overflows] = type == DataType::FLOAT16    ? std::pair(0x1p-14, 0x1.ffep15)
                                  : type == DataType::BFLOAT16 ? std::pair(0x1p-126, 0x1.ffp127)
                                                               : std::pair(0x1p-126, 0x1.ffffffp127);
  return (size >= least && size < overflows) || size == 0 || !std::isfinite(size);
}

bool canStoreAs(DataType from, DataType to) { return rowOf(from).kind <= rowOf(to).kind; }

}  // namespace tandem::internal
