// The records of comparisons within a tolerance, rounding to decimals, histograms, covariances and distances.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

constexpr DataTypeSet kSomeTypes{INT8, INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

DataType floatTypeOf(const NDArray& x) { return isFloat(x.dataType()) ? x.dataType() : FLOAT64; }

// Quarters from -8 to 8, or their whole parts, which every float holds. With `withSpecials`, some are NaN or infinite.
NDArray quarters(const Shape& extents, DataType type, Random& random, bool withSpecials = false) {
  return drawn(extents, type, [&]() -> Value {
    constexpr double kSpecials[] = {kNaN, kInf, -kInf};
    return withSpecials && isFloat(type) && below(random, 8) == 0 ? kSpecials[below(random, 3)]
                                                                  : (below(random, 65) - 32) / 4.0;
  });
}

Calls closeCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = quarters(extents, type, random, true);
  return {{.inputs = {x, x.dup()}, .t = {0, 0}, .b = {true}},
          {.inputs = {x, quarters(smallerShapes(extents)[1], type, random, true)}, .t = {0.5, 1}, .b = {false}}};
}

Results isClose(const OpCall& call) {
  return {mapped(call, {}, BOOL, [&](Value x, Value y, Value) -> Value {
    if (std::isnan(x) || std::isnan(y)) return call.b[0] && std::isnan(x) && std::isnan(y);
    return std::isinf(x) || std::isinf(y) ? x == y : std::abs(x - y) <= call.t[1] + call.t[0] * std::abs(y);
  })};
}

Results allOf(const Expected& each) { return {{{}, BOOL, {std::ranges::count(each.values, 0.0L) == 0 ? 1.0L : 0.0L}}}; }

Calls equalCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = quarters(extents, type, random, true);
  return {{.inputs = {x, x.dup()}, .b = {true}},
          {.inputs = {x, x.dup()}, .b = {false}},
          {.inputs = {x, quarters(extents, type, random)}, .b = {true}},
          {.inputs = {x, x.reshape(joined({1}, extents)).dup()}, .b = {true}}};
}

Results arrayEqual(const OpCall& call) {
  if (call.inputs[0].shape() != call.inputs[1].shape()) return {{{}, BOOL, {0}}};
  return allOf(isClose({.inputs = call.inputs, .t = {0, 0}, .b = call.b})[0]);
}

Calls aroundCalls(const Shape& extents, DataType type, Random& random) {
  // Scaling these by 10 is exact, and has ties.
  const NDArray x = isFloat(type) ? quarters(extents, type, random, true) : randomArray(extents, type, random);
  return {{.inputs = {x}, .i = {1}}, {.inputs = {x}, .i = {-1}}, {.inputs = {x}, .i = {0}}};
}

Results around(const OpCall& call) {
  const DataType type = call.inputs[0].dataType();
  const Expected expected = mapped(call, {}, type, [&](Value x, Value, Value) {
    if (call.i[0] >= 0) return !isFloat(type) ? x : call.i[0] == 0 ? std::rint(x) : std::rint(x * 10) / 10;
    return isFloat(type) ? std::rint(x / 10) * 10
                         : wrapping<std::multiplies<>>((x - std::remainder(x, 10.0L)) / 10, 10);
  });
  return {within(expected, "around", {})};
}

Calls nanToNumCalls(const Shape& extents, DataType type, Random& random) {
  return {{.inputs = {randomArray(extents, type, random)}, .t = {3, 7, -5}}};
}

Results nanToNum(const OpCall& call) {
  return {mapped(call, {}, call.inputs[0].dataType(), [&](Value x, Value, Value) -> Value {
    return std::isnan(x) ? call.t[0] : !std::isinf(x) ? x : call.t[x > 0 ? 1 : 2];
  })};
}

Calls edgesCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = quarters(extents, type, random);
  return {{.inputs = {x}, .i = {3}}, {.inputs = {x}, .t = {-1, 2}, .i = {7}}};
}

Results edges(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  const Values given = !call.t.empty() ? Values(call.t.begin(), call.t.end()) : x.empty() ? Values{0, 1} : x;
  auto [low, high] = std::ranges::minmax(given);
  if (low == high) low -= 0.5, high += 0.5;
  const Expected expected = tabulate({call.i[0] + 1}, floatTypeOf(call.inputs[0]),
                                     [&](const Coords& at) { return low + (high - low) * at[0] / call.i[0]; });
  return {within(expected, "histogram_bin_edges", Values(call.i[0] + 1, std::max(-low, high)))};
}

Calls histogramCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = quarters(extents, type, random, true);
  const NDArray bins = vectorOf<int32_t>({-6, -1, 0, 1, 7});
  const NDArray weights = drawn(extents, type == INT8 ? type : FLOAT64, [&] { return 1 + below(random, 3); });
  Calls calls{{.inputs = {x, bins}, .b = {false}}, {.inputs = {x, bins, weights}, .b = {false}}};
  if (x.lengthOf() > 8) calls.push_back({.inputs = {x, bins, weights}, .b = {true}});
  return calls;
}

Results histogram(const OpCall& call) {
  const Values x = elementsOf(call.inputs[0]);
  const Values bins = elementsOf(call.inputs[1]);
  const bool hasWeights = call.inputs.size() > 2;
  const Values weights = hasWeights ? elementsOf(call.inputs[2]) : Values(x.size(), 1);
  Values sums(bins.size() - 1);
  for (size_t bin = 0; bin < sums.size(); ++bin) {
    for (size_t n = 0; n < x.size(); ++n) {
      const bool isBelowEnd = bin + 1 == sums.size() ? x[n] <= bins[bin + 1] : x[n] < bins[bin + 1];
      if (x[n] >= bins[bin] && isBelowEnd) sums[bin] += weights[n];
    }
  }
  const Value total = std::accumulate(sums.begin(), sums.end(), 0.0L);
  for (size_t bin = 0; call.b[0] && bin < sums.size(); ++bin) sums[bin] /= (bins[bin + 1] - bins[bin]) * total;
  const DataType type = call.b[0] ? FLOAT64 : hasWeights ? sumType(call.inputs[2].dataType()) : INT64;
  return {within({{std::ssize(sums)}, type, sums}, "histogram", {})};
}

Calls covarianceCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t length = std::clamp<int64_t>(ShapeInfo(BOOL, extents).length(), 6, 2000);
  return {{.inputs = {quarters({4, length}, type, random)}, .b = {true}},
          {.inputs = {quarters({length, 3}, type, random)}, .b = {false}},
          {.inputs = {quarters({length}, type, random)}, .b = {true}}};
}

Results covariance(const std::string& name, const OpCall& call) {
  const Groups variables(call.inputs[0], {call.b[0] ? -1 : 0});
  const auto n = static_cast<Value>(variables.places(0).size());
  const auto between = [&](int64_t i, int64_t j) {
    const Values x = variables.values(i);
    const Values y = variables.values(j);
    // For quarters the numerator is exact.
    return (n * std::inner_product(x.begin(), x.end(), y.begin(), 0.0L) -
            std::reduce(x.begin(), x.end()) * std::reduce(y.begin(), y.end())) /
           (n * (n - 1));
  };
  const auto count = static_cast<int64_t>(variables.count());
  Values scales;
  Expected expected = tabulate({count, count}, FLOAT64, [&](const Coords& at) {
    const Value spread = std::sqrt(between(at[0], at[0]) * between(at[1], at[1]));
    scales.push_back(n * (name == "cov" ? spread : 1));
    return between(at[0], at[1]) / (name == "cov" ? 1 : spread);
  });
  if (count == 1) expected.extents = {};
  return {within(expected, name, scales)};
}

Calls interpCalls(const Shape& extents, DataType type, Random& random) {
  const std::vector<NDArray> inputs{quarters(extents, type, random, true), vectorOf<int32_t>({-6, -3, 0, 0, 7}),
                                    quarters({5}, type, random)};
  return {
      {inputs}, {.inputs = inputs, .t = {20, 30}}, {{inputs[0], vectorOf<int32_t>({1}), quarters({1}, type, random)}}};
}

Results interp(const OpCall& call) {
  const Values xp = elementsOf(call.inputs[1]);
  const Values fp = elementsOf(call.inputs[2]);
  Values scales;
  const Expected expected = mapped({{call.inputs[0]}}, {}, FLOAT64, [&](Value x, Value, Value) -> Value {
    scales.push_back(0);
    if (std::isnan(x)) return x;
    if (x < xp.front()) return call.t.empty() ? fp.front() : call.t[0];
    if (x >= xp.back()) return call.t.empty() || x == xp.back() ? fp.back() : call.t[1];
    const auto next = std::ranges::upper_bound(xp, x) - xp.begin();
    scales.back() = std::max(std::abs(fp[next - 1]), std::abs(fp[next]));
    return fp[next - 1] + (fp[next] - fp[next - 1]) * (x - xp[next - 1]) / (xp[next] - xp[next - 1]);
  });
  return {within(expected, "interp", scales)};
}

Calls distanceCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t rows = std::min<int64_t>(ShapeInfo(BOOL, extents).length(), 75);
  const NDArray a = quarters({extents.size() == 2 ? 9 : 2, 5}, type, random);
  const NDArray b = quarters({rows, 5}, type, random);
  return {{.inputs = {a, b}, .t = {2}},
          {.inputs = {b, a}, .t = {1}},
          {.inputs = {quarters({2, 3, 5}, type, random), b}, .t = {3}}};
}

Results distances(const OpCall& call) {
  const Groups a(call.inputs[0], {-1});
  const Groups b(call.inputs[1], {-1});
  Expected expected{joined(a.shape(false), b.shape(false)), floatTypeOf(call.inputs[0]), {}};
  for (size_t n = 0; n < a.count() * b.count(); ++n) {
    const Values x = a.values(n / b.count());
    const Value sum = std::inner_product(x.begin(), x.end(), b.values(n % b.count()).begin(), 0.0L, std::plus<>(),
                                         [&](Value p, Value q) { return std::pow(std::abs(p - q), call.t[0]); });
    expected.values.push_back(std::pow(sum, 1.0L / call.t[0]));
  }
  return {within(expected, "cdist", {})};
}

}  // namespace

std::vector<OpRecord> statisticsRecords() {
  return {
      {"isclose", closeCalls, isClose, kSomeTypes},
      {"allclose", closeCalls, [](const OpCall& call) { return allOf(isClose(call)[0]); }, kSomeTypes},
      {"array_equal", equalCalls, arrayEqual, kSomeTypes},
      {"around", aroundCalls, around, kNumbers},
      {"nan_to_num", nanToNumCalls, nanToNum},
      {"histogram_bin_edges", edgesCalls, edges, kSomeTypes},
      {"histogram", histogramCalls, histogram, kSomeTypes},
      {.name = "cov",
       .calls = covarianceCalls,
       .reference = std::bind_front(covariance, "cov"),
       .types = kSomeTypes,
       .sums = true},
      {.name = "corrcoef",
       .calls = covarianceCalls,
       .reference = std::bind_front(covariance, "corrcoef"),
       .types = kSomeTypes,
       .sums = true},
      {"interp", interpCalls, interp, kSomeTypes},
      {.name = "cdist",
       .calls = distanceCalls,
       .reference = distances,
       .types = kSomeTypes,
       .sums = true,
       .portable = false},
  };
}

}  // namespace tandem::testing
