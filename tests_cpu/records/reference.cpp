#include "tests_cpu/records/reference.h"

#include <algorithm>

namespace tandem::testing {

// promoteTypes has its own test, against NumPy's table.
DataType commonType(const OpCall& call) {
  DataType type = BOOL;
  for (const NDArray& input : call.inputs) type = promoteTypes(type, input.dataType());
  return type;
}

Values promotedElements(const NDArray& array, DataType type, const Shape& extents) {
  const NDArray promoted = NDArrayFactory::empty(array.shape(), type);
  setElements(promoted, elementsOf(array));
  return elementsOf(promoted.broadcastTo(extents));
}

std::vector<Shape> smallerShapes(const Shape& extents) {
  std::vector<Shape> shapes{extents, extents, extents, {}};
  for (size_t axis = 0; axis < extents.size(); ++axis) shapes[1 + axis % 2][axis] = 1;
  if (extents.size() > 1) shapes.push_back({extents[extents.size() - 1]});
  return shapes;
}

std::vector<std::pair<Shape, Shape>> broadcastPairs(const Shape& extents) {
  const std::vector<Shape> shapes = smallerShapes(extents);
  std::vector<std::pair<Shape, Shape>> pairs{{extents, extents}, {shapes[1], shapes[2]}, {shapes[2], extents}};
  for (const Shape& shape : {shapes[1], shapes[3], shapes.back()}) pairs.emplace_back(extents, shape);
  return pairs;
}

Calls unaryCalls(const Shape& extents, DataType type, Random& random) {
  return {{{randomArray(extents, type, random)}}};
}

Calls binaryCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const auto& [x, y] : broadcastPairs(extents))
    calls.push_back({{randomArray(x, type, random), randomArray(y, type, random)}});
  return calls;
}

decltype(OpRecord::calls) withIArgs(Arguments (*choose)(const Coords&)) {
  return [=](const Shape& extents, DataType type, Random& random) {
    Calls calls;
    const NDArray x = randomArray(extents, type, random);
    for (const Coords& arguments : choose(coordsOf(extents))) calls.push_back({.inputs = {x}, .i = arguments});
    return calls;
  };
}

Calls fewBinaryCalls(const Shape& extents, DataType type, Random& random) {
  const auto pairs = broadcastPairs(extents);
  const auto& [x, y] = pairs[1 + below(random, std::ssize(pairs) - 1)];
  return {{{randomArray(extents, type, random), randomArray(extents, type, random)}},
          {{randomArray(x, type, random), randomArray(y, type, random)}}};
}

NDArray drawn(const Shape& extents, DataType type, const std::function<Value()>& next) {
  NDArray array = NDArrayFactory::empty(extents, type);
  Values values(array.lengthOf());
  std::ranges::generate(values, next);
  setElements(array, values);
  return array;
}

NDArray flattened(const NDArray& x) {
  NDArray flat = NDArrayFactory::empty({x.lengthOf()}, x.dataType());
  setElements(flat, elementsOf(x));
  return flat;
}

Shape joined(Shape first, const Shape& second) {
  for (const int64_t extent : second) first.push_back(extent);
  return first;
}

DataType sumType(DataType type) { return isFloat(type) ? type : nameOf(type).starts_with('u') ? UINT64 : INT64; }

int64_t Table::placeOf(const Shape& extents, const Coords& at) {
  int64_t place = 0;
  for (size_t axis = 0; axis < extents.size(); ++axis) place = place * extents[axis] + at.at(axis);
  return place;
}

void forEachCoords(const Shape& extents, const std::function<void(const Coords&)>& visit) {
  Coords at(extents.size());
  for (int64_t left = ShapeInfo(BOOL, extents).length(); left > 0; --left) {
    visit(at);
    for (auto axis = std::ssize(at) - 1; axis >= 0 && ++at[axis] == extents[axis]; --axis) at[axis] = 0;
  }
}

Expected tabulate(const Shape& extents, DataType type, const std::function<Value(Coords)>& at) {
  Expected expected{extents, type, {}};
  forEachCoords(extents, [&](const Coords& coords) { expected.values.push_back(at(coords)); });
  return expected;
}

Expected gathered(const NDArray& x, const Shape& extents, const std::function<Coords(Coords)>& source) {
  const Table table(x);
  return tabulate(extents, x.dataType(), [&](Coords at) { return table[source(std::move(at))]; });
}

Expected mapped(const OpCall& call, std::optional<DataType> common, DataType type,
                const std::function<Value(Value, Value, Value)>& at) {
  Expected expected{{}, type, {}};
  for (const NDArray& input : call.inputs) expected.extents = shape::broadcast(expected.extents, input.shape());
  std::vector<Values> operands;
  operands.reserve(3);
  for (const NDArray& input : call.inputs)
    operands.push_back(promotedElements(input, common.value_or(input.dataType()), expected.extents));
  operands.resize(3, Values(operands[0].size()));
  for (size_t i = 0; i < operands[0].size(); ++i)
    expected.values.push_back(at(operands[0][i], operands[1][i], operands[2][i]));
  return expected;
}

Expected within(Expected expected, const std::string& op, Values scales) {
  const Accuracy& bounds = OpRegistry::get(op).declaration().accuracy;
  expected.ulps = std::max(expected.type == FLOAT64   ? bounds.float64
                           : expected.type == FLOAT32 ? bounds.float32
                                                      : 1,
                           0.5);
  expected.scales = std::move(scales);
  return expected;
}

Groups::Groups(const NDArray& x, const Coords& axes) : values_(elementsOf(x)) {
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    const bool listed =
        axes.empty() || std::ranges::count(axes, axis) + std::ranges::count(axes, axis - x.rankOf()) > 0;
    kept_.push_back(listed ? 1 : x.sizeAt(axis));
    if (!listed) dropped_.push_back(x.sizeAt(axis));
  }
  const NDArray groups = NDArrayFactory::empty(kept_, BOOL);
  places_.resize(groups.lengthOf());
  for (int64_t place = 0; const int64_t group : offsetsOf(groups.broadcastTo(x.shape())))
    places_[group].push_back(place++);
}

Values Groups::values(size_t group) const {
  Values values;
  for (const int64_t place : places_[group]) values.push_back(values_[place]);
  return values;
}

const std::vector<OpRecord>& opRecords() {
  static const std::vector<OpRecord> records = [] {
    std::vector<OpRecord> all;
    for (const auto family :
         {arrangementRecords, statisticsRecords, copyingRecords,  creationRecords, elementwiseRecords, exactRecords,
          reducerRecords,     functionRecords,   gradientRecords, indexingRecords, joiningRecords,     linalgRecords,
          matrixRecords,      normRecords,       orderingRecords, randomRecords,   reductionRecords,   viewRecords,
          convolutionRecords, poolingRecords,    layerRecords,    lossRecords,     rectifierRecords,   updateRecords,
          complexRecords,     fourierRecords,    signalRecords}) {
      for (OpRecord& record : family()) all.push_back(std::move(record));
    }
    return all;
  }();
  return records;
}

}  // namespace tandem::testing
