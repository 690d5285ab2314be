#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

// Sums `terms`, which have shape `extents`, over the axes on which `target` broadcasts.
Expected sumTo(const Shape& target, const Shape& extents, DataType type, const Values& a, const Values& b) {
  const NDArray places = NDArrayFactory::empty(target, BOOL);
  const std::vector<int64_t> place = offsetsOf(places.broadcastTo(extents));
  Expected sums{target, type, Values(places.lengthOf()), type == FLOAT64 ? 4.0 : 2.0, Values(places.lengthOf())};
  for (size_t i = 0; i < place.size(); ++i) {
    Value& sum = sums.values[place[i]];
    sum = isFloat(type) ? sum + a[i] * b[i] : wrapping<std::plus<>>(sum, wrapping<std::multiplies<>>(a[i], b[i]));
    sums.scales[place[i]] += std::abs(a[i] * b[i]);
  }
  return sums;
}

Calls multiplyBpCalls(const Shape& extents, DataType type, Random& random) {
  const auto draw = [&](const Shape& shape) { return randomArray(shape, type, random, !isFloat(type)); };
  Calls calls{{{draw(extents), draw(smallerShapes(extents)[1]), draw({})}}};
  for (const auto& [x, y] : broadcastPairs(extents)) calls.push_back({{draw(x), draw(y), draw(extents)}});
  return calls;
}

std::vector<Expected> multiplyBp(const OpCall& call) {
  const DataType type = commonType(call);
  const Shape x = call.inputs[0].shape();
  const Shape y = call.inputs[1].shape();
  const Shape product = shape::broadcast(x, y);
  const auto input = [&](int i) { return promotedElements(call.inputs[i], type, product); };
  return {sumTo(x, product, type, input(2), input(1)), sumTo(y, product, type, input(2), input(0))};
}

Calls sumCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random, !isFloat(type));
  Calls calls{{.inputs = {x}}, {.inputs = {x}, .b = {true}}, {.inputs = {x}, .b = {false, true}}};
  for (int axis = 0; axis < x.rankOf(); ++axis) calls.push_back({.inputs = {x}, .i = {axis}, .b = {axis % 2 == 1}});
  if (x.rankOf() > 2) calls.push_back({.inputs = {x}, .i = {-1, 0}});
  return calls;
}

std::vector<Expected> sum(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Shape kept;
  Shape dropped;
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    const bool listed = std::ranges::count(call.i, axis) + std::ranges::count(call.i, axis - x.rankOf()) > 0;
    const bool reduced = call.i.empty() ? call.b.size() < 2 || !call.b[1] : listed;
    kept.push_back(reduced ? 1 : x.sizeAt(axis));
    if (!reduced) dropped.push_back(x.sizeAt(axis));
  }
  const DataType type = sumType(x.dataType());
  Expected sums = sumTo(kept, x.shape(), type, elementsOf(x), Values(x.lengthOf(), 1));
  if (call.b.empty() || !call.b[0]) sums.extents = dropped;
  return {sums};
}

}  // namespace

std::vector<OpRecord> reductionRecords() {
  return {
      {.name = "multiply_bp",
       .calls = multiplyBpCalls,
       .reference = multiplyBp,
       .types = kNumbers,
       .sums = true,
       .mixes = true},
      {.name = "reduce_sum", .calls = sumCalls, .reference = sum, .sums = true},
  };
}

}  // namespace tandem::testing
