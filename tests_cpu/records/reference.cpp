#include "tests_cpu/records/reference.h"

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

const std::vector<OpRecord>& opRecords() {
  static const std::vector<OpRecord> records = [] {
    std::vector<OpRecord> all;
    for (const auto family : {copyingRecords, creationRecords, elementwiseRecords, reductionRecords, viewRecords}) {
      for (OpRecord& record : family()) all.push_back(std::move(record));
    }
    return all;
  }();
  return records;
}

}  // namespace tandem::testing
