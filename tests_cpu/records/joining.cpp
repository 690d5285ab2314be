#include <algorithm>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

int64_t wrapped(int64_t index, int64_t period) { return (index % period + period) % period; }

Calls concatCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const int axis : {0, -1}) {
    if (extents.size() == 0) break;
    Shape other = extents;
    other[axisOf(axis, extents.size())] = below(random, 3);
    calls.push_back({.inputs = {randomArray(extents, type, random), randomArray(other, type, random),
                                randomArray(extents, type, random)},
                     .i = {axis}});
  }
  return calls;
}

Results concat(const OpCall& call) {
  const int axis = axisOf(call.i[0], call.inputs[0].rankOf());
  const std::vector<Table> tables(call.inputs.begin(), call.inputs.end());
  Shape extents = call.inputs[0].shape();
  for (size_t i = 1; i < tables.size(); ++i) extents[axis] += call.inputs[i].sizeAt(axis);
  return {tabulate(extents, commonType(call), [&](Coords at) {
    size_t part = 0;
    for (; at[axis] >= call.inputs[part].sizeAt(axis); ++part) at[axis] -= call.inputs[part].sizeAt(axis);
    return tables[part][at];
  })};
}

Calls stackCalls(const Shape& extents, DataType type, Random& random) {
  const std::vector inputs{randomArray(extents, type, random), randomArray(extents, type, random)};
  return {{.inputs = inputs, .i = {0}}, {.inputs = inputs, .i = {-1}}};
}

Results stack(const OpCall& call) {
  const int axis = axisOf(call.i[0], call.inputs[0].rankOf() + 1);
  const std::vector<Table> tables(call.inputs.begin(), call.inputs.end());
  Coords extents = coordsOf(call.inputs[0].shape());
  extents.insert(extents.begin() + axis, 2);
  return {tabulate(extents, commonType(call), [&](Coords at) {
    const Table& table = tables[at[axis]];
    at.erase(at.begin() + axis);
    return table[at];
  })};
}

Results tile(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Coords extents = coordsOf(x.shape());
  extents.insert(extents.begin(), std::max<int64_t>(std::ssize(call.i) - x.rankOf(), 0), 1);
  for (size_t i = 0; i < call.i.size(); ++i) extents[extents.size() - call.i.size() + i] *= call.i[i];
  return {gathered(x, extents, [&](Coords at) {
    at.erase(at.begin(), at.end() - x.rankOf());
    for (int axis = 0; axis < x.rankOf(); ++axis) at[axis] %= x.sizeAt(axis);
    return at;
  })};
}

Calls repeatCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  Calls calls{{.inputs = {x, NDArrayFactory::scalar(2)}}};
  if (x.rankOf() > 0)
    calls.push_back({.inputs = {x, drawn({x.sizeAt(0)}, UINT8, [&] { return below(random, 3); })}, .i = {0}});
  return calls;
}

Results repeat(const OpCall& call) {
  const NDArray x = call.i.empty() ? flattened(call.inputs[0]) : call.inputs[0];
  Coords sources;
  for (int64_t i = 0; const Value count : elementsOf(call.inputs[1].broadcastTo({x.sizeAt(0)})))
    sources.insert(sources.end(), static_cast<size_t>(count), i++);
  Shape extents = x.shape();
  extents[0] = std::ssize(sources);
  return {gathered(x, extents, [&](Coords at) {
    at[0] = sources[at[0]];
    return at;
  })};
}

Results roll(const OpCall& call) {
  const NDArray x = call.i.size() == 1 ? flattened(call.inputs[0]) : call.inputs[0];
  Expected expected = gathered(x, x.shape(), [&](Coords at) {
    for (size_t i = 0; i < call.i.size(); i += 2) {
      const int axis = call.i.size() == 1 ? 0 : axisOf(call.i[i + 1], at.size());
      at[axis] = wrapped(at[axis] - call.i[i], x.sizeAt(axis));
    }
    return at;
  });
  expected.extents = call.inputs[0].shape();
  return {expected};
}

Calls padCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const char* mode : {"constant", "reflect", "symmetric", "edge", "wrap"}) {
    OpCall call{.inputs = {randomArray(extents, type, random)}, .t = {1}, .s = {mode}};
    for (size_t i = 0; i < 2 * extents.size(); ++i)
      call.i.push_back(i >= 6 ? 0 : below(random, extents.size() > 1 && extents[0] > 1000 ? 2 : 12));
    if (calls.empty() || !call.inputs[0].isEmpty()) calls.push_back(call);
  }
  return calls;
}

Results pad(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Table table(x);
  Shape extents = x.shape();
  for (size_t i = 0; i < call.i.size(); ++i) extents[i / 2] += call.i[i];
  return {tabulate(extents, x.dataType(), [&](Coords at) -> Value {
    for (int axis = 0; axis < x.rankOf(); ++axis) {
      const int64_t n = x.sizeAt(axis);
      const int64_t place = at[axis] - call.i[2 * axis];
      if (call.s[0] == "constant" && (place < 0 || place >= n)) return call.t[0];
      const int64_t period = call.s[0] == "reflect" ? std::max<int64_t>(2 * n - 2, 1) : call.s[0] == "wrap" ? n : 2 * n;
      at[axis] = call.s[0] == "edge" ? std::clamp<int64_t>(place, 0, n - 1) : wrapped(place, period);
      if (at[axis] >= n) at[axis] = period - at[axis] - (call.s[0] == "reflect" ? 0 : 1);
    }
    return table[at];
  })};
}

Calls diffCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  // Small integers, whose differences are exact in every dtype.
  const auto draw = [&](const Shape& shape) {
    return drawn(shape, type, [&] { return below(random, type == BOOL ? 2 : 20); });
  };
  return {{.inputs = {draw(extents)}, .i = {2, 0}}, {.inputs = {draw(extents), draw({}), draw({})}, .i = {1, -1}}};
}

Results diff(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const int axis = axisOf(call.i[1], x.rankOf());
  const int64_t added = std::ssize(call.inputs) - 1;
  const Table table(x);
  Shape extents = x.shape();
  extents[axis] = std::max<int64_t>(extents[axis] + added - call.i[0], 0);
  const std::function<Value(Coords, int64_t)> difference = [&](Coords at, int64_t order) -> Value {
    if (order == 0) {
      at[axis] -= added / 2;
      return at[axis] < 0                 ? elementsOf(call.inputs[1])[0]
             : at[axis] == x.sizeAt(axis) ? elementsOf(call.inputs[2])[0]
                                          : table[at];
    }
    const Value earlier = difference(at, order - 1);
    ++at[axis];
    const Value change = difference(at, order - 1) - earlier;
    return x.dataType() == BOOL ? std::abs(change) : change;
  };
  return {tabulate(extents, x.dataType(), [&](const Coords& at) { return difference(at, call.i[0]); })};
}

}  // namespace

std::vector<OpRecord> joiningRecords() {
  return {
      {"concat", concatCalls, concat},
      {"stack", stackCalls, stack},
      {"tile", withIArgs([](const Coords&) { return Arguments{{2}, {2, 1, 1}, {0}}; }), tile},
      {"repeat", repeatCalls, repeat},
      {"roll",
       withIArgs([](const Coords& e) { return e.empty() ? Arguments{{5}} : Arguments{{-3}, {1001, 0, -2, -1}}; }),
       roll},
      {"pad", padCalls, pad},
      {"diff", diffCalls, diff},
  };
}

}  // namespace tandem::testing
