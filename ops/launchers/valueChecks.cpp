#include "ops/launchers/valueChecks.h"

#include <cmath>
#include <iomanip>

#include "array/MemoryListener.h"
#include "array/fail.h"
#include "ops/launchers/reductions.h"

namespace tandem::internal {
namespace {

template <class T>
ValueRange firstAndLast(const NDArray& ends) {
  return {static_cast<long double>(ends.e<T>(0)), static_cast<long double>(ends.e<T>(ends.lengthOf() - 1))};
}

}  // namespace

ValueRange rangeOf(const NDArray& array) {
  const DataType type = array.dataType();
  NDArray ends = array;
  if (array.lengthOf() > 1) {
    ends = NDArrayFactory::empty({2}, type);
    reduceInto(ReduceOp::MIN, array, allAxes(array.rankOf()), type, ends.slice({0}));
    reduceInto(ReduceOp::MAX, array, allAxes(array.rankOf()), type, ends.slice({1}));
  }
  if (isFloat(type)) return firstAndLast<double>(ends);
  return type == DataType::UINT64 ? firstAndLast<uint64_t>(ends) : firstAndLast<int64_t>(ends);
}

ValueRange rangeOf(DataType type) {
  const long double count = 2.0L * (uint64_t{1} << (8 * std::min(sizeOf(type), 8) - 1));
  return rowOf(type).kind == TypeKind::SIGNED ? ValueRange{-count / 2, count / 2 - 1} : ValueRange{0, count - 1};
}

ValueRange possibleRangeOf(const NDArray& array) {
  return memoryListener() != nullptr ? rangeOf(array.dataType()) : rangeOf(array);
}

void checkAtEachCall(const NDArray& values, const std::function<void(const NDArray&)>& check) {
  if (MemoryListener* tracer = memoryListener()) tracer->addCheck(values, check);
  const Untraced untraced;
  check(values);
}

void checkValuesFit(const NDArray& values, DataType type) {
  const DataType from = values.dataType();
  checkKeepsImaginaryPart(from, type);
  if (from == type || !isInteger(type) || values.isEmpty() || promoteTypes(from, type) == type) return;
  const ValueRange allowed = rangeOf(type);
  const auto [least, greatest] = rangeOf(values);
  for (const long double value : {greatest, least}) {
    if (value > allowed.least - 1 && value < allowed.greatest + 1) continue;
    fail(Status::BAD_INPUT, "the value ", std::setprecision(20), value, " is out of range for ", type,
         ": only a cast narrows");
  }
}

void checkArgumentFits(double value, const char* name, DataType type) {
  checkValuesFit(value, type);
  if (!isInteger(type) || std::abs(value) < 0x1p53) return;
  fail(Status::BAD_PARAMS, name,
       " is a double of 2^53 or more, which cannot name an integer exactly: give an array instead");
}

void checkNotNegative(long double value, const char* name) {
  if (!(value >= 0)) fail(Status::BAD_PARAMS, name, " must not be negative, but is ", value);
}

}  // namespace tandem::internal
