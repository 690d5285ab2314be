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

}  // namespace

std::vector<OpRecord> creationRecords() { return {{"logspace", logspaceCalls, logspace}}; }

}  // namespace tandem::testing
