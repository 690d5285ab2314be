#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

// setElements converts by the rule of `cast`, whose edges have tests of their own. Only a float's integral value beyond
// the target's range needs care here: it saturates, where an integer would wrap.
Expected converted(const NDArray& from, const Shape& extents, DataType type) {
  Values values = elementsOf(from.broadcastTo(extents));
  if (isFloat(from.dataType()) && isInteger(type)) {
    const bool isUnsigned = nameOf(type).starts_with('u');
    const Value limit = std::ldexp(1.0L, 8 * sizeOf(type) - (isUnsigned ? 0 : 1));
    for (Value& value : values)
      value = std::isnan(value) ? 0 : std::clamp(std::trunc(value), isUnsigned ? 0 : -limit, limit - 1);
  }
  return {extents, type, values,
          isInteger(from.dataType()) && sizeOf(from.dataType()) == 8 && type != FLOAT64 ? 0.5 : 0};
}

Calls castCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  Calls calls{{.inputs = {x}, .i = {static_cast<int64_t>(type)}}};
  for (const DataType target : kAllTypes) {
    if (x.lengthOf() < 300 || below(random, 4) == 0) calls.push_back({.inputs = {x}, .d = {target}});
  }
  return calls;
}

// Values of another dtype that `type` can hold.
NDArray fitting(const Shape& extents, DataType type, Random& random) {
  if (!isInteger(type)) return randomArray(extents, FLOAT32, random);
  const NDArray source = NDArrayFactory::empty(extents, kAllTypes[1 + below(random, std::size(kAllTypes) - 1)]);
  Values values(source.lengthOf());
  for (Value& value : values) value = below(random, 500) / 4.0L;
  setElements(source, values);
  return source;
}

Calls assignCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const Shape& source : smallerShapes(extents)) {
    calls.push_back({{randomArray(extents, type, random),
                      calls.size() % 2 == 0 ? randomArray(source, type, random) : fitting(source, type, random)}});
  }
  return calls;
}

Results cast(const OpCall& call) {
  return {
      converted(call.inputs[0], call.inputs[0].shape(), call.d.empty() ? static_cast<DataType>(call.i[0]) : call.d[0])};
}

Results assign(const OpCall& call) {
  return {converted(call.inputs[1], call.inputs[0].shape(), call.inputs[0].dataType())};
}

}  // namespace

std::vector<OpRecord> copyingRecords() { return {{"cast", castCalls, cast}, {"assign", assignCalls, assign}}; }

}  // namespace tandem::testing
