#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

// Of either sign, in one of several dtypes.
NDArray indicesInto(int64_t extent, const Shape& extents, Random& random, bool mayBeNegative = true) {
  const DataType type = extent < 100 && below(random, 3) == 0 ? INT8 : below(random, 2) == 0 ? INT32 : INT64;
  return drawn(extents, type, [&] { return below(random, extent) - (mayBeNegative ? below(random, 2) * extent : 0); });
}

int64_t placeOf(Value index, int64_t extent) { return static_cast<int64_t>(index < 0 ? index + extent : index); }

Coords part(const Coords& at, int64_t first, int64_t count = kMaxRank) {
  return {at.begin() + first, at.begin() + std::min(first + count, std::ssize(at))};
}

Calls gatherCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  Calls calls;
  for (int axis = 0; axis < std::min(x.rankOf(), 3); ++axis) {
    const int64_t extent = x.sizeAt(axis);
    calls.push_back(
        {.inputs = {x, indicesInto(extent, axis == 1 && extent > 0 ? Shape{} : Shape{extent / 2, 2}, random)},
         .i = {axis}});
  }
  return calls;
}

Results gather(const OpCall& call) {
  const Coords extents = coordsOf(call.inputs[0].shape());
  const Table indices(call.inputs[1]);
  const int64_t axis = call.i[0];
  const int rank = call.inputs[1].rankOf();
  return {gathered(call.inputs[0],
                   joined(joined(part(extents, 0, axis), call.inputs[1].shape()), part(extents, axis + 1)),
                   [&](Coords at) {
                     const int64_t place = placeOf(indices[part(at, axis, rank)], extents[axis]);
                     at.insert(at.erase(at.begin() + axis, at.begin() + axis + rank), place);
                     return at;
                   })};
}

Calls gatherNdCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  Calls calls;
  for (const int depth : {std::min(x.rankOf(), 1), x.rankOf()}) {
    int64_t next = 0;
    const auto draw = [&] {
      const int64_t extent = x.sizeAt(next++ % depth);
      return below(random, 2 * extent) - extent;
    };
    calls.push_back({{x, drawn({x.isEmpty() ? 0 : 5, depth}, INT32, draw)}});
  }
  return calls;
}

Results gatherNd(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Table indices(call.inputs[1]);
  const int64_t depth = call.inputs[1].sizeAt(1);
  return {gathered(x, joined({call.inputs[1].sizeAt(0)}, part(coordsOf(x.shape()), depth)), [&](const Coords& at) {
    Coords from = part(at, 1);
    for (int64_t axis = depth - 1; axis >= 0; --axis)
      from.insert(from.begin(), placeOf(indices[{at[0], axis}], x.sizeAt(axis)));
    return from;
  })};
}

Calls takeAlongCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  const NDArray x = randomArray(extents, type, random);
  Shape few = smallerShapes(extents)[2];
  few[0] = std::min<int64_t>(extents[0], 3);
  return {{.inputs = {x, indicesInto(x.sizeAt(-1), extents, random)}, .i = {-1}},
          {.inputs = {x, indicesInto(x.sizeAt(0), few, random)}, .i = {0}}};
}

Results takeAlong(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const int axis = axisOf(call.i[0], x.rankOf());
  Shape extents = x.shape();
  extents[axis] = call.inputs[1].sizeAt(axis);
  const Table indices(call.inputs[1].broadcastTo(extents));
  return {gathered(x, extents, [&](Coords at) {
    at[axis] = placeOf(indices[at], x.sizeAt(axis));
    return at;
  })};
}

// Zeros and ones, whose sums are exact in any order.
NDArray summands(const Shape& extents, DataType type, Random& random) {
  return drawn(extents, type, [&] { return below(random, 2); });
}

// Combines the rows of `updates` into those of `expected` in turn.
Expected scattered(Expected expected, const Values& rows, const Values& updates,
                   const std::function<Value(Value, Value)>& combine) {
  for (size_t i = 0; i < updates.size(); ++i) {
    const size_t inner = updates.size() / rows.size();
    Value& target = expected.values[placeOf(rows[i / inner], expected.extents[0]) * inner + i % inner];
    target = combine(target, updates[i]);
  }
  return expected;
}

OpRecord scatterRecord(const std::string& name, const std::function<Value(Value, Value)>& combine) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) -> Calls {
    if (extents.size() == 0) return {};
    const auto draw = [&](const Shape& shape) {
      return name == "scatter_add" ? summands(shape, type, random) : randomArray(shape, type, random);
    };
    const Shape few{std::min<int64_t>(extents[0], 2), 3};
    // The first call's updates pile up on a few rows.
    return {
        {{draw(extents), indicesInto(std::min<int64_t>(extents[0], 40), {extents[0]}, random, false), draw(extents)}},
        {{draw(extents), indicesInto(extents[0], few, random), draw({})}}};
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const NDArray& ref = call.inputs[0];
    const Values updates =
        elementsOf(call.inputs[2].broadcastTo(joined(call.inputs[1].shape(), part(coordsOf(ref.shape()), 1))));
    return {scattered({ref.shape(), ref.dataType(), elementsOf(ref)}, elementsOf(call.inputs[1]), updates, combine)};
  };
  return {name, calls, reference};
}

// One array of indices on the last axis; two that broadcast on the first two; and two alike on the last two.
Calls indexCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  const int rank = x.rankOf();
  const auto along = [&](int axis, const Shape& shape) {
    return indicesInto(x.sizeAt(axis), x.sizeAt(axis) > 0 ? shape : Shape{0}, random);
  };
  if (rank == 0) return {};
  Calls calls{{.inputs = {x, along(-1, {x.sizeAt(-1) / 2 + 1})}, .i = {rank - 1}}};
  if (rank == 1 || x.isEmpty()) return calls;
  calls.push_back({.inputs = {x, along(0, {3, 1}), along(1, {4})}, .i = {0}});
  calls.push_back({.inputs = {x, along(-2, {x.sizeAt(-1)}), along(-1, {x.sizeAt(-1)})}, .i = {rank - 2}});
  return calls;
}

// What the indices from input `first` on select, as the position of each element in x.
Expected selectedPlaces(const OpCall& call, size_t first) {
  const Coords extents = coordsOf(call.inputs[0].shape());
  const int64_t axis = call.i[0];
  const auto count = static_cast<int64_t>(call.inputs.size() - first);
  Shape shape;
  for (size_t n = first; n < call.inputs.size(); ++n) shape = shape::broadcast(shape, call.inputs[n].shape());
  std::vector<Table> indices;
  for (size_t n = first; n < call.inputs.size(); ++n) indices.emplace_back(call.inputs[n].broadcastTo(shape));
  const int64_t rank = std::ssize(shape);
  return tabulate(joined(joined(part(extents, 0, axis), shape), part(extents, axis + count)), INT64,
                  [&](const Coords& at) {
                    Coords from = part(at, 0, axis);
                    for (int64_t n = 0; n < count; ++n)
                      from.push_back(placeOf(indices[n][part(at, axis, rank)], extents[axis + n]));
                    from.insert(from.end(), at.begin() + axis + rank, at.end());
                    return Table::placeOf(extents, from);
                  });
}

Results indexed(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  Expected expected = selectedPlaces(call, 1);
  for (Value& value : expected.values) value = x[static_cast<size_t>(value)];
  expected.type = call.inputs[0].dataType();
  return {expected};
}

Calls indexPutCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const bool adds : {false, true}) {
    for (OpCall call : indexCalls(extents, type, random)) {
      const Shape shape = calls.size() % 4 == 1 ? Shape() : selectedPlaces(call, 1).extents;
      if (adds) call.inputs[0] = summands(extents, type, random);
      call.inputs.insert(call.inputs.begin() + 1,
                         adds ? summands(shape, type, random) : randomArray(shape, type, random));
      call.b = {adds};
      calls.push_back(call);
    }
  }
  return calls;
}

Results indexPut(const OpCall& call) {
  const Expected places = selectedPlaces(call, 2);
  const Values values = elementsOf(call.inputs[1].broadcastTo(places.extents));
  Expected expected{call.inputs[0].shape(), call.inputs[0].dataType(), elementsOf(call.inputs[0])};
  for (size_t n = 0; n < values.size(); ++n) {
    Value& target = expected.values[static_cast<size_t>(places.values[n])];
    target = call.b[0] ? target + values[n] : values[n];
  }
  return {expected};
}

Values placesOf(const NDArray& mask) {
  Values places;
  for (int64_t i = 0; const Value value : elementsOf(mask)) {
    if (value != 0) places.push_back(i);
    ++i;
  }
  return places;
}

Calls maskCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  return {{{x, randomArray(extents, BOOL, random)}}, {{x, randomArray(part(coordsOf(extents), 0, 1), BOOL, random)}}};
}

Shape maskedShape(const OpCall& call) {
  return joined({std::ssize(placesOf(call.inputs[1]))},
                part(coordsOf(call.inputs[0].shape()), call.inputs[1].rankOf()));
}

Results booleanMask(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  const Values mask = elementsOf(call.inputs[1]);
  Expected expected{maskedShape(call), call.inputs[0].dataType(), {}};
  for (size_t i = 0; i < x.size(); ++i) {
    if (mask[i / (x.size() / mask.size())] != 0) expected.values.push_back(x[i]);
  }
  return {expected};
}

Calls maskAssignCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = maskCalls(extents, type, random);
  calls.push_back(calls.back());
  for (OpCall& call : calls)
    call.inputs.push_back(randomArray(&call == &calls.back() ? Shape{} : maskedShape(call), type, random));
  return calls;
}

Results maskAssign(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  return {scattered({x.shape(), x.dataType(), elementsOf(x)}, placesOf(call.inputs[1]),
                    elementsOf(call.inputs[2].broadcastTo(maskedShape(call))),
                    [](Value, Value update) { return update; })};
}

Results nonzero(const OpCall& call) {
  const Table x(call.inputs[0]);
  std::vector<Coords> found;
  forEachCoords(call.inputs[0].shape(), [&](const Coords& at) {
    if (x[at] != 0) found.push_back(at);
  });
  return {tabulate({call.inputs[0].rankOf(), std::ssize(found)}, INT64,
                   [&](const Coords& at) { return found[at[1]][at[0]]; })};
}

Calls segmentCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = summands(extents, type, random);
  return {{.inputs = {x, indicesInto(5, extents, random, false)}, .i = {6}},
          {.inputs = {x, indicesInto(3, part(coordsOf(extents), 0, 1), random, false)}, .i = {3}}};
}

Expected summed(const Shape& extents, DataType type, const NDArray& segments, const Values& values) {
  return scattered({extents, type, Values(ShapeInfo(type, extents).length())}, elementsOf(segments), values,
                   std::plus<>());
}

Results segmentSum(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  return {summed(joined({call.i[0]}, part(coordsOf(x.shape()), call.inputs[1].rankOf())), sumType(x.dataType()),
                 call.inputs[1], elementsOf(x))};
}

Calls bincountCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = drawn(extents, isInteger(type) ? type : INT32, [&] { return below(random, 9); });
  return {{.inputs = {x}, .i = {0}}, {.inputs = {x, summands(extents, type, random)}, .i = {12}}};
}

Results bincount(const OpCall& call) {
  int64_t length = call.i[0];
  for (const Value value : elementsOf(call.inputs[0])) length = std::max(length, static_cast<int64_t>(value) + 1);
  const bool weighted = call.inputs.size() > 1;
  return {summed({length}, weighted ? FLOAT64 : INT64, call.inputs[0],
                 weighted ? elementsOf(call.inputs[1]) : Values(call.inputs[0].lengthOf(), 1))};
}

}  // namespace

std::vector<OpRecord> indexingRecords() {
  return {
      {"gather", gatherCalls, gather},
      {"gather_nd", gatherNdCalls, gatherNd},
      {"take_along_axis", takeAlongCalls, takeAlong},
      scatterRecord("scatter_upd", [](Value, Value update) { return update; }),
      scatterRecord("scatter_add", std::plus<>()),
      scatterRecord("scatter_max",
                    [](Value old, Value update) { return old > update || std::isnan(old) ? old : update; }),
      {"index", indexCalls, indexed},
      {"index_put", indexPutCalls, indexPut},
      {"boolean_mask", maskCalls, booleanMask},
      {"boolean_mask_assign", maskAssignCalls, maskAssign},
      {"nonzero",
       [](const Shape& extents, DataType type, Random& random) {
         return extents.size() > 0 ? unaryCalls(extents, type, random) : Calls{};
       },
       nonzero},
      {"unsorted_segment_sum", segmentCalls, segmentSum},
      {"bincount", bincountCalls, bincount},
  };
}

}  // namespace tandem::testing
