// What the records' calls and plain loops are written with.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/records.h"

namespace tandem::testing {

using enum DataType;
using Value = long double;
using Values = std::vector<Value>;
using Calls = std::vector<OpCall>;
using Results = std::vector<Expected>;
using Coords = std::vector<int64_t>;

inline constexpr DataTypeSet kNumbers = TND_TYPE_SET(TND_NUMERIC_TYPES);

inline uint64_t bitsOf(Value integer) {
  return integer < 0 ? static_cast<int64_t>(integer) : static_cast<uint64_t>(integer);
}

template <class Operation>
Value wrapping(Value x, Value y) {
  return Operation()(bitsOf(x), bitsOf(y));
}

inline int axisOf(int64_t axis, size_t rank) {
  return static_cast<int>(axis < 0 ? axis + static_cast<int64_t>(rank) : axis);
}
inline Coords coordsOf(const Shape& extents) { return {extents.begin(), extents.end()}; }

/// The dtype that all of the call's inputs promote to.
DataType commonType(const OpCall& call);
Values promotedElements(const NDArray& array, DataType type, const Shape& extents);

/// Shapes that broadcast to `extents`: itself, with alternate axes of extent 1, with no axes, and with only its last.
std::vector<Shape> smallerShapes(const Shape& extents);
std::vector<std::pair<Shape, Shape>> broadcastPairs(const Shape& extents);
Calls unaryCalls(const Shape& extents, DataType type, Random& random);
Calls binaryCalls(const Shape& extents, DataType type, Random& random);

/// An array's elements, by their coordinates.
class Table {
 public:
  explicit Table(const NDArray& array) : extents_(array.shape()), values_(elementsOf(array)) {}

  Value operator[](const Coords& at) const { return values_.at(placeOf(extents_, at)); }
  static int64_t placeOf(const Shape& extents, const Coords& at);

 private:
  Shape extents_;
  Values values_;
};

/// Calls `visit` with all coordinates in C order.
void forEachCoords(const Shape& extents, const std::function<void(const Coords&)>& visit);
/// The exact result whose elements `at` gives.
Expected tabulate(const Shape& extents, DataType type, const std::function<Value(Coords)>& at);

std::vector<OpRecord> copyingRecords();
std::vector<OpRecord> creationRecords();
std::vector<OpRecord> elementwiseRecords();
std::vector<OpRecord> reductionRecords();
std::vector<OpRecord> viewRecords();

}  // namespace tandem::testing
