#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

Calls logspaceCalls(const Shape& extents, DataType type, Random& /*random*/) {
  const int64_t num = std::max<int64_t>(ShapeInfo(type, extents).length(), 1);
  const DataType result = isFloat(type) || type == INT32 || type == INT64 ? type : FLOAT32;
  const auto one = [&](int value) { return NDArrayFactory::scalar(value).cast(type).reshape({1}); };
  Calls calls{{.t = {3.25, -1.5}, .i = {num}, .d = {result}}, {.t = {0.5, 7, 2.5}, .i = {num}}};
  if (type != BOOL) calls.push_back({.inputs = {one(1), one(9), NDArrayFactory::scalar(num), one(3)}, .d = {FLOAT64}});
  return calls;
}

std::vector<Expected> logspace(const OpCall& call) {
  const auto given = [&](int input, double otherwise) {
    return call.inputs.empty() ? otherwise : call.inputs[input].e<double>();
  };
  const Value start = given(0, call.t.empty() ? 0 : call.t[0]);
  const Value stop = given(1, call.t.empty() ? 0 : call.t[1]);
  const auto num = static_cast<int64_t>(given(2, call.i.empty() ? 0 : static_cast<double>(call.i[0])));
  const Value base = given(3, call.t.size() > 2 ? call.t[2] : 10);
  Expected expected{{num}, call.d.empty() ? FLOAT32 : call.d[0], {}, 1};
  for (int64_t i = 0; i < num; ++i) {
    const Value power = std::pow(base, i == 0 ? start : (start * (num - 1 - i) + stop * i) / (num - 1));
    expected.values.push_back(isFloat(expected.type) ? power : std::floor(power * (1 + 1e-17L)));
  }
  return {expected};
}

int64_t lengthOf(const Shape& extents) { return ShapeInfo(BOOL, extents).length(); }

Results linSpace(const OpCall& call) {
  const int64_t steps = std::max<int64_t>(call.i[0] - (call.b[0] ? 1 : 0), 1);
  return {within(tabulate({call.i[0]}, call.d[0],
                          [&](const Coords& at) {
                            const Value value = (Value{call.t[0]} * (steps - at[0]) + Value{call.t[1]} * at[0]) / steps;
                            return isFloat(call.d[0]) ? value : std::floor(value);
                          }),
                 "lin_space", {})};
}

Calls linSpaceCalls(const Shape& extents, DataType type, Random& /*random*/) {
  return {{.t = {100.25, isFloat(type) ? -7 : 0.5}, .i = {lengthOf(extents)}, .b = {true}, .d = {type}},
          {.t = {1, 3}, .i = {lengthOf(extents)}, .b = {false}, .d = {type}}};
}

Calls rangeCalls(const Shape& extents, DataType type, Random& /*random*/) {
  const int64_t count = sizeOf(type) < 4 ? std::min<int64_t>(lengthOf(extents), 40) : lengthOf(extents);
  Calls calls{{.i = {3 * count, 1, -3}, .d = {type}}};
  if (isFloat(type)) calls.push_back({.t = {-1.5, -1.5 + 0.125 * static_cast<double>(count), 0.125}, .d = {type}});
  return calls;
}

Results range(const OpCall& call) {
  const Values given = call.i.empty() ? Values(call.t.begin(), call.t.end()) : Values(call.i.begin(), call.i.end());
  Expected expected{{}, call.d[0], {}};
  for (Value value = given[0]; (given[1] - value) * given[2] > 0; value += given[2]) expected.values.push_back(value);
  expected.extents = {std::ssize(expected.values)};
  return {expected};
}

Calls fillCalls(const Shape& extents, DataType type, Random& random) {
  return {{.t = {1}, .i = coordsOf(extents), .d = {type}},
          {.inputs = {randomArray({}, type, random)}, .i = coordsOf(extents)}};
}

Results fill(const OpCall& call) {
  const Value value = call.t.empty() ? elementsOf(call.inputs[0])[0] : call.t[0];
  return {{call.i, call.d.empty() ? call.inputs[0].dataType() : call.d[0], Values(lengthOf(call.i), value)}};
}

auto constant(Value value) {
  return [=](const OpCall& call) {
    return Results{{call.inputs[0].shape(), call.inputs[0].dataType(), Values(call.inputs[0].lengthOf(), value)}};
  };
}

Calls eyeCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t rows = extents.size() > 0 ? extents[0] : 1;
  return {{.i = {rows, lengthOf(extents) / std::max<int64_t>(rows, 1), below(random, 9) - 4}, .d = {type}}};
}

Results eye(const OpCall& call) {
  return {tabulate({call.i[0], call.i[1]}, call.d[0],
                   [&](const Coords& at) { return at[1] - at[0] == call.i[2] ? 1 : 0; })};
}

auto triangle(bool lower) {
  return [=](const OpCall& call) {
    const Table x(call.inputs[0]);
    return Results{tabulate(call.inputs[0].shape(), call.inputs[0].dataType(), [&](const Coords& at) {
      const int64_t diagonal = at.back() - at[at.size() - 2];
      return (lower ? diagonal <= call.i[0] : diagonal >= call.i[0]) ? x[at] : 0;
    })};
  };
}

Arguments diagonals(const Coords& extents) {
  return extents.size() < 2 ? Arguments{} : Arguments{{0}, {-2}, {INT64_MAX}};
}

Calls meshgridCalls(const Shape& extents, DataType type, Random& random) {
  std::vector<NDArray> vectors;
  for (const int64_t extent : extents) vectors.push_back(randomArray({extent}, type, random));
  return vectors.empty() ? Calls{} : Calls{{.inputs = vectors, .i = {1}}, {.inputs = vectors, .i = {0}}};
}

Results meshgrid(const OpCall& call) {
  const bool swaps = call.i[0] == 1 && call.inputs.size() > 1;
  Shape extents;
  for (const NDArray& vector : call.inputs) extents.push_back(vector.lengthOf());
  if (swaps) std::swap(extents[0], extents[1]);
  Results grids;
  for (size_t i = 0; i < extents.size(); ++i) {
    grids.push_back(
        gathered(call.inputs[i], extents, [&](const Coords& at) { return Coords{at[swaps && i < 2 ? 1 - i : i]}; }));
  }
  return grids;
}

Calls onehotCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray indices = drawn(extents, isInteger(type) ? type : INT64, [&] { return below(random, 3); });
  return {{.inputs = {indices}, .t = {1, 0}, .i = {3, -1}, .d = {type}},
          {.inputs = {indices}, .t = {0, 1}, .i = {4, 0}, .d = {type}}};
}

Results onehot(const OpCall& call) {
  const Table indices(call.inputs[0]);
  const int axis = axisOf(call.i[1], call.inputs[0].rankOf() + 1);
  Coords extents = coordsOf(call.inputs[0].shape());
  extents.insert(extents.begin() + axis, call.i[0]);
  return {tabulate(extents, call.d[0], [&](Coords at) {
    const int64_t place = at[axis];
    at.erase(at.begin() + axis);
    return call.t[indices[at] == place ? 0 : 1];
  })};
}

}  // namespace

std::vector<OpRecord> creationRecords() {
  return {
      {"logspace", logspaceCalls, logspace},
      {"lin_space", linSpaceCalls, linSpace, kNumbers},
      {"range", rangeCalls, range, kNumbers},
      {"fill", fillCalls, fill},
      {"zeros_as", unaryCalls, constant(0)},
      {"ones_as", unaryCalls, constant(1)},
      {"eye", eyeCalls, eye},
      {"tril", withIArgs(diagonals), triangle(true)},
      {"triu", withIArgs(diagonals), triangle(false)},
      {"meshgrid", meshgridCalls, meshgrid},
      {"onehot", onehotCalls, onehot},
  };
}

}  // namespace tandem::testing
