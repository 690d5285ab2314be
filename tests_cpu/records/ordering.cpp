#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

bool precedes(Value a, Value b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

Coords orderOf(const Values& x, bool descending, bool signedZeros = false) {
  Coords order(x.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int64_t i, int64_t j) {
    const Value a = x[descending ? j : i];
    const Value b = x[descending ? i : j];
    return precedes(a, b) || (signedZeros && a == b && std::signbit(a) && !std::signbit(b));
  });
  return order;
}

// The first `kept` of each sorted line, and their positions.
Results sortedLines(const NDArray& x, int64_t given, int64_t kept, bool descending, bool signedZeros) {
  const int axis = axisOf(given, x.rankOf());
  Shape extents = x.shape();
  if (kept >= 0) extents[axis] = kept;
  const Groups from(x, {axis});
  const Groups to(NDArrayFactory::zeros(extents), {axis});
  const Values blank(ShapeInfo(BOOL, extents).length());
  Results results{{extents, x.dataType(), blank}, {extents, INT64, blank}};
  for (size_t line = 0; line < from.count(); ++line) {
    const Values values = from.values(line);
    const Coords order = orderOf(values, descending, signedZeros);
    for (int64_t i = 0; i < extents[axis]; ++i) {
      results[0].values[to.places(line)[i]] = values[order[i]];
      results[1].values[to.places(line)[i]] = order[i];
    }
  }
  return results;
}

Calls sortCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  const NDArray x = randomArray(extents, type, random);
  return {{.inputs = {x}, .i = {-1}, .b = {false}}, {.inputs = {x}, .i = {0}, .b = {true}}};
}

Calls topCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = sortCalls(extents, type, random);
  for (OpCall& call : calls) {
    const int64_t extent = call.inputs[0].sizeAt(call.i[0]);
    call.i.insert(call.i.begin(), call.b[0] ? std::min<int64_t>(extent, 3) : extent / 2);
  }
  return calls;
}

Calls searchCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const bool right : {false, true}) {
    const NDArray sorted = randomArray({below(random, 70)}, type, random);
    Values values = elementsOf(sorted);
    std::ranges::sort(values, precedes);
    setElements(sorted, values);
    calls.push_back({.inputs = {sorted, randomArray(extents, type, random)}, .b = {right}});
  }
  return calls;
}

Results searchSorted(const OpCall& call) {
  const Values sorted = elementsOf(call.inputs[0]);
  return {mapped({{call.inputs[1]}}, {}, INT64, [&](Value x, Value, Value) -> Value {
    return std::ranges::count_if(sorted,
                                 [&](Value other) { return call.b[0] ? !precedes(x, other) : precedes(other, x); });
  })};
}

Calls isinCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = searchCalls(extents, type, random);
  for (OpCall& call : calls)
    call.inputs = {call.inputs[1], randomArray({call.b[0] ? 5 : below(random, 2), 6}, type, random)};
  return calls;
}

Results isin(const OpCall& call) {
  const Values values = elementsOf(call.inputs[1]);
  return {mapped({{call.inputs[0]}}, {}, BOOL,
                 [&](Value x, Value, Value) -> Value { return (std::ranges::count(values, x) > 0) != call.b[0]; })};
}

Calls uniqueCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  return {{.inputs = {x}, .b = {true}}, {.inputs = {x}, .b = {false}}};
}

Results unique(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  Results results{
      {{}, call.inputs[0].dataType(), {}}, {{}, INT64, {}}, {call.inputs[0].shape(), INT64, x}, {{}, INT64, {}}};
  Values& values = results[0].values;
  for (const int64_t i : orderOf(x, false)) {
    if (values.empty() || !(values.back() == x[i] || (call.b[0] && std::isnan(values.back())))) {
      values.push_back(x[i]);
      results[1].values.push_back(i);
      results[3].values.push_back(0);
    }
    results[2].values[i] = values.size() - 1;
    results[3].values.back() += 1;
  }
  for (const int i : {0, 1, 3}) results[i].extents = {std::ssize(values)};
  return results;
}

Results uniqueCounts(const OpCall& call) {
  Results all = unique(call);
  const Values x = elementsOf(call.inputs[0]);
  if (std::ranges::any_of(x, [](Value value) { return value == 0 && std::signbit(value); }))
    std::ranges::replace(all[0].values, 0.0L, -0.0L);
  return {all[0], all[3]};
}

}  // namespace

std::vector<OpRecord> orderingRecords() {
  return {
      {"sort", sortCalls,
       [](const OpCall& call) { return Results{sortedLines(call.inputs[0], call.i[0], -1, call.b[0], true)[0]}; }},
      {"argsort", sortCalls,
       [](const OpCall& call) { return Results{sortedLines(call.inputs[0], call.i[0], -1, call.b[0], false)[1]}; }},
      {"top_k", topCalls,
       [](const OpCall& call) { return sortedLines(call.inputs[0], call.i[1], call.i[0], call.b[0], false); }},
      {"searchsorted", searchCalls, searchSorted},
      {"isin", isinCalls, isin},
      {"unique", uniqueCalls, unique},
      {"unique_counts", uniqueCalls, uniqueCounts},
      {"unique_values", uniqueCalls, [](const OpCall& call) { return Results{uniqueCounts(call)[0]}; }},
  };
}

}  // namespace tandem::testing
