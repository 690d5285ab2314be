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
using Arguments = std::vector<Coords>;

inline constexpr DataTypeSet kAll = TND_TYPE_SET(TND_ALL_TYPES);
inline constexpr DataTypeSet kExactInDouble{BOOL,   INT8,   INT16,   INT32,    INT64,   UINT8,
                                            UINT16, UINT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64};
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
Calls fewBinaryCalls(const Shape& extents, DataType type, Random& random);
/// Calls on one array, with each of the lists of iArgs that suit its shape.
decltype(OpRecord::calls) withIArgs(Arguments (*choose)(const Coords&));

NDArray drawn(const Shape& extents, DataType type, const std::function<Value()>& next);
NDArray flattened(const NDArray& x);
Shape joined(Shape first, const Shape& second);
DataType sumType(DataType type);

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

/// The result whose elements are x's, at the coordinates that `source` gives.
Expected gathered(const NDArray& x, const Shape& extents, const std::function<Coords(Coords)>& source);
/// A function of up to three inputs that broadcast, each rounded to `common` if that is given.
Expected mapped(const OpCall& call, std::optional<DataType> common, DataType type,
                const std::function<Value(Value, Value, Value)>& at);
/// Allows the error that the op declares. An exact op may give either zero.
Expected within(Expected expected, const std::string& op, Values scales);

/// An array's elements, in groups that differ only on some axes, or with none given on all. Both are in C order.
class Groups {
 public:
  Groups(const NDArray& x, const Coords& axes);

  size_t count() const { return places_.size(); }
  const Coords& places(size_t group) const { return places_[group]; }
  Values values(size_t group) const;
  Shape shape(bool keepDims) const { return keepDims ? kept_ : dropped_; }

 private:
  Values values_;
  Shape kept_;
  Shape dropped_;
  std::vector<Coords> places_;
};

std::vector<OpRecord> arrangementRecords();
std::vector<OpRecord> complexRecords();
std::vector<OpRecord> copyingRecords();
std::vector<OpRecord> fourierRecords();
std::vector<OpRecord> signalRecords();
std::vector<OpRecord> creationRecords();
std::vector<OpRecord> elementwiseRecords();
std::vector<OpRecord> exactRecords();
std::vector<OpRecord> reducerRecords();
std::vector<OpRecord> functionRecords();
std::vector<OpRecord> gradientRecords();
std::vector<OpRecord> indexingRecords();
std::vector<OpRecord> joiningRecords();
std::vector<OpRecord> linalgRecords();
std::vector<OpRecord> matrixRecords();
std::vector<OpRecord> normRecords();
std::vector<OpRecord> orderingRecords();
std::vector<OpRecord> randomRecords();
std::vector<OpRecord> reductionRecords();
std::vector<OpRecord> statisticsRecords();
std::vector<OpRecord> viewRecords();

std::vector<OpRecord> convolutionRecords();
std::vector<OpRecord> poolingRecords();
std::vector<OpRecord> layerRecords();
std::vector<OpRecord> lossRecords();
std::vector<OpRecord> rectifierRecords();
std::vector<OpRecord> updateRecords();

}  // namespace tandem::testing
