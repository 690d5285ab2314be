// The explicit gradient ops, against their derivatives in long double.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

DataType floatOf(const OpCall& call) { return isFloat(commonType(call)) ? commonType(call) : FLOAT64; }

// Sums terms of shape `extents` over the axes on which `like` broadcasts, and their sizes for the scales.
Expected summedLike(const NDArray& like, const Shape& extents, DataType type, const std::string& op,
                    const Values& terms, const Values& sizes) {
  const NDArray places = NDArrayFactory::empty(like.shape(), BOOL);
  Expected sums{like.shape(), type, Values(like.lengthOf())};
  Values scales = sums.values;
  for (size_t i = 0; const int64_t place : offsetsOf(places.broadcastTo(extents))) {
    sums.values[place] =
        isFloat(type) ? sums.values[place] + terms[i] : wrapping<std::plus<>>(sums.values[place], terms[i]);
    scales[place] += std::abs(sizes[i++]);
  }
  return within(sums, op, scales);
}

using Term = Value (*)(Value x, Value y, Value dOut);

OpRecord pair(const std::string& name, Term ofX, Term ofY) {
  const bool isLinear = name == "add_bp" || name == "subtract_bp";
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    // Few values, so that there are ties; and for a power or a quotient, positive ones.
    const auto draw = [&](const Shape& shape) {
      return drawn(shape, type, [&] { return isFloat(type) ? (7 + below(random, 12)) / 10.0L : 1 + below(random, 4); });
    };
    Calls made{{{draw(extents), draw(smallerShapes(extents)[1]), draw({})}}};
    for (const auto& [x, y] : broadcastPairs(extents))
      made.push_back({{draw(x), draw(y), randomArray(extents, type, random, false)}});
    return made;
  };
  const auto reference = [=](const OpCall& call) {
    const DataType type = isLinear ? commonType(call) : floatOf(call);
    const Shape extents = shape::broadcast(call.inputs[0].shape(), call.inputs[1].shape());
    Results results;
    for (const Term term : {ofX, ofY}) {
      const Values terms = mapped(call, type, type, term).values;
      results.push_back(summedLike(call.inputs[results.size()], extents, type, name, terms, terms));
    }
    return results;
  };
  return {name, calls, reference, kNumbers, true, false, name != "pow_bp"};
}

template <int kSign>
Value shareOf(Value x, Value y, Value dOut) {
  return x == y ? dOut / 2 : kSign * x > kSign * y ? dOut : 0;
}

Value sumOf(const Values& x) { return std::accumulate(x.begin(), x.end(), 0.0L); }
Value largestOf(const Values& x) {
  return std::accumulate(x.begin(), x.end(), 0.0L, [](Value most, Value v) { return std::max(most, std::abs(v)); });
}
Value dot(const Values& x, const Values& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0L); }

Values each(Values x, const std::function<Value(Value)>& change) {
  std::ranges::transform(x, x.begin(), change);
  return x;
}
Values over(const Values& x, Value divisor) {
  return each(x, [=](Value v) { return divisor == 0 ? 0 : v / divisor; });
}
Values deviations(const Values& x) {
  return each(x, [mean = sumOf(x) / x.size()](Value v) { return v - mean; });
}
Values softmaxOf(const Values& x) {
  const Values powers = each(x, [](Value v) { return std::exp(v); });
  return over(powers, sumOf(powers));
}

template <bool kGreatest>
Values sharesOfExtreme(const Values& x) {
  const Value best = kGreatest ? std::ranges::max(x) : std::ranges::min(x);
  return over(each(x, [=](Value v) { return v == best ? 1 : 0; }), std::ranges::count(x, best));
}

Values productsOfOthers(const Values& x) {
  Values products(x.size());
  std::exclusive_scan(x.begin(), x.end(), products.begin(), 1.0L, std::multiplies());
  Value after = 1;
  for (size_t i = x.size(); i-- > 0; after *= x[i]) products[i] *= after;
  return products;
}

// Values whose sums and products are exact in every dtype, with ties and zeros.
NDArray simple(const Shape& extents, DataType type, Random& random) {
  return drawn(extents, type, [&] { return (below(random, 33) - 16) / (isFloat(type) ? 4.0L : 1); });
}

// `slopes` gives the derivatives of one group's result.
OpRecord reduction(const std::string& name, Values (*slopes)(const Values&)) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    const auto factor = [&] { return below(random, 50) == 0 ? 0 : 2 * below(random, 2) - 1; };
    const NDArray x = name == "reduce_prod_bp" && ShapeInfo(type, extents).length() > 20
                          ? drawn(extents, type, factor)
                          : simple(extents, type, random);
    const NDArray base = name == "reduce_prod_bp" && sizeOf(type) < 4 ? drawn(extents, type, factor) : x;
    Calls made;
    for (int axis = -1; axis < std::min(x.rankOf(), 2); ++axis) {
      const Coords axes = axis < 0 ? Coords() : Coords{axis};
      const Groups groups(x, axes);
      if (x.isEmpty() && (axis < 0 || x.sizeAt(axis) == 0) && name != "reduce_sum_bp") continue;
      made.push_back({.inputs = {base, simple(groups.shape(axis == 1), type, random)}, .i = axes, .b = {axis == 1}});
    }
    return made;
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const NDArray& x = call.inputs[0];
    const Groups groups(x, call.i);
    const Values dOut = elementsOf(call.inputs[1]);
    Values terms(x.lengthOf());
    Values sizes = terms;
    for (size_t group = 0; group < groups.count() && !x.isEmpty(); ++group) {
      const Values own = slopes(groups.values(group));
      const Value largest = largestOf(own);
      for (size_t i = 0; const int64_t place : groups.places(group)) {
        terms[place] = own[i++] * dOut[group];
        sizes[place] = largest * dOut[group];
      }
    }
    return {summedLike(x, x.shape(), floatOf(call), name, terms, sizes)};
  };
  return {name, calls, reference, {INT16, INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64}, true};
}

Calls softmaxCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  const NDArray x = simple(extents, type, random);
  return {{.inputs = {x, simple(extents, type, random)}, .i = {-1}},
          {.inputs = {x, simple(extents, type, random)}, .i = {0}}};
}

Results softmax(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Groups lines(x, call.i);
  const Groups dOuts(call.inputs[1], call.i);
  Values terms(x.lengthOf());
  Values sizes = terms;
  for (size_t line = 0; line < lines.count(); ++line) {
    const Values z = softmaxOf(lines.values(line));
    const Values g = dOuts.values(line);
    const Value mean = dot(z, g);
    const Value largest = largestOf(g);
    for (size_t i = 0; i < z.size(); ++i) {
      terms[lines.places(line)[i]] = z[i] * (g[i] - mean);
      sizes[lines.places(line)[i]] = z[i] * largest;
    }
  }
  return {summedLike(x, x.shape(), floatOf(call), "softmax_bp", terms, sizes)};
}

Calls layerNormCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  const auto draw = [&](const Shape& shape) { return simple(shape, type, random); };
  const Shape row{extents[extents.size() - 1]};
  return {{.inputs = {draw(extents), draw(row), draw(row), draw(extents)}, .t = {0.25}, .i = {-1}},
          {.inputs = {draw(extents), draw({}), draw(extents)}, .t = {0.5}, .i = {0}}};
}

Results layerNorm(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Groups lines(x, call.i);
  const Values gains = elementsOf(call.inputs[1].broadcastTo(x.shape()));
  const Values g = elementsOf(call.inputs.back());
  std::vector<Values> terms(3, g);
  std::vector<Values> sizes(3, g);
  for (size_t line = 0; line < lines.count() && !x.isEmpty(); ++line) {
    const Coords& places = lines.places(line);
    const Values centred = deviations(lines.values(line));
    const Value deviation = std::sqrt(dot(centred, centred) / places.size() + call.t[0]);
    const Values standard = over(centred, deviation);
    Values h;
    for (const int64_t place : places) h.push_back(g[place] * gains[place]);
    const Value mean = sumOf(h) / h.size();
    const Value slope = dot(h, standard) / h.size();
    const Value largest = largestOf(h) / deviation;
    const Value widest = largestOf(standard);
    for (size_t i = 0; i < places.size(); ++i) {
      terms[0][places[i]] = (h[i] - mean - standard[i] * slope) / deviation;
      sizes[0][places[i]] = largest;
      terms[1][places[i]] *= standard[i];
      sizes[1][places[i]] *= widest;
    }
  }
  Results results;
  for (size_t i = 0; i + 1 < call.inputs.size(); ++i)
    results.push_back(summedLike(call.inputs[i], x.shape(), floatOf(call), "layer_norm_bp", terms[i], sizes[i]));
  return results;
}

// a is [batch, m, k] and b [k, n], or with transB [n, k].
Calls matmulCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t m = extents.size() == 0 ? 1 : std::min<int64_t>(extents[0], 40);
  const int64_t k = extents.size() == 0 ? 1 : std::min<int64_t>(extents[extents.size() - 1], 20);
  const auto draw = [&](const Shape& shape) { return simple(shape, type, random); };
  return {{.inputs = {draw({2, m, k}), draw({k, 3}), draw({2, m, 3})}, .t = {1}, .i = {0, 0}},
          {.inputs = {draw({1, m, k}), draw({5, k}), draw({1, m, 5})}, .t = {-2}, .i = {0, 1}}};
}

Results matmul(const OpCall& call) {
  const NDArray& a = call.inputs[0];
  const NDArray& b = call.inputs[1];
  const Table left(a);
  const Table right(b);
  const Table g(call.inputs[2]);
  Results results{{a.shape(), floatOf(call), Values(a.lengthOf()), 0.5},
                  {b.shape(), floatOf(call), Values(b.lengthOf()), 0.5}};
  forEachCoords(joined(call.inputs[2].shape(), {a.sizeAt(2)}), [&](const Coords& at) {
    const Coords inA{at[0], at[1], at[3]};
    const Coords inB = call.i[1] == 1 ? Coords{at[2], at[3]} : Coords{at[3], at[2]};
    const Value weight = call.t[0] * g[{at[0], at[1], at[2]}];
    results[0].values[Table::placeOf(a.shape(), inA)] += weight * right[inB];
    results[1].values[Table::placeOf(b.shape(), inB)] += weight * left[inA];
  });
  return results;
}

}  // namespace

std::vector<OpRecord> gradientRecords() {
  constexpr DataTypeSet kTypes{INT16, INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64};
  const Term whole = [](Value, Value, Value dOut) { return dOut; };
  return {
      {"stop_gradient", unaryCalls,
       [](const OpCall& call) -> Results {
         return {gathered(call.inputs[0], call.inputs[0].shape(), std::identity())};
       }},
      pair("add_bp", whole, whole),
      pair("subtract_bp", whole, [](Value, Value, Value dOut) { return dOut < 0x1p63L ? -dOut : 0x1p64L - dOut; }),
      pair(
          "divide_bp", [](Value, Value y, Value dOut) { return dOut / y; },
          [](Value x, Value y, Value dOut) { return -dOut * x / (y * y); }),
      pair(
          "pow_bp", [](Value x, Value y, Value dOut) { return dOut * y * std::pow(x, y - 1); },
          [](Value x, Value y, Value dOut) { return dOut * std::pow(x, y) * std::log(x); }),
      pair("maximum_bp", shareOf<1>, shareOf<-1>),
      pair("minimum_bp", shareOf<-1>, shareOf<1>),
      reduction("reduce_sum_bp", [](const Values& x) { return Values(x.size(), 1); }),
      reduction("reduce_mean_bp", [](const Values& x) { return Values(x.size(), 1.0L / x.size()); }),
      reduction("reduce_prod_bp", productsOfOthers),
      reduction("reduce_max_bp", sharesOfExtreme<true>),
      reduction("reduce_min_bp", sharesOfExtreme<false>),
      reduction("reduce_norm1_bp", [](const Values& x) { return each(x, [](Value v) { return (v > 0) - (v < 0); }); }),
      reduction("reduce_norm2_bp", [](const Values& x) { return over(x, std::sqrt(dot(x, x))); }),
      reduction("reduce_logsumexp_bp", softmaxOf),
      reduction("reduce_variance_bp", [](const Values& x) { return over(deviations(x), x.size() / 2.0L); }),
      reduction(
          "reduce_stdev_bp",
          [](const Values& x) { return over(deviations(x), std::sqrt(dot(deviations(x), deviations(x)) * x.size())); }),
      {"softmax_bp", softmaxCalls, softmax, kTypes, true},
      {"layer_norm_bp", layerNormCalls, layerNorm, kTypes, true},
      {"matmul_bp", matmulCalls, matmul, kTypes, true, false, false},
  };
}

}  // namespace tandem::testing
