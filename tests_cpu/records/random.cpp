// Each draw from its bits, in long double. They fix the streams, which later releases must keep; random_test.cpp checks
// the distributions.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/records/reference.h"
#include "tests_cpu/support/philox.h"
#include "tests_cpu/support/realFunctions.h"

namespace tandem::testing {
namespace {

__extension__ using Wide = unsigned __int128;

struct Bits {
  explicit Bits(const OpCall& call) : seed(call.i[0]), counter(call.i[1]) {}

  std::array<uint64_t, 2> at(uint64_t position, uint64_t attempt = 0) const {
    return philox(seed, position | attempt << 48, counter);
  }

  // The bits for element i, of 32 or 64, at the top of a word.
  uint64_t packed(int64_t i, bool wide) const {
    return wide ? at(i / 2)[i % 2] : at(i / 4)[i / 2 % 2] >> (i % 2 * 32) << 32;
  }

  uint64_t below(int64_t i, uint64_t range) const {
    const auto [first, second] = at(i);
    return static_cast<uint64_t>((Wide{range} * first + (Wide{range} * second >> 64)) >> 64);
  }

  uint64_t seed;
  uint64_t counter;
};

Value unit(uint64_t bits, int digits = 53) { return std::ldexp(static_cast<Value>(bits >> (64 - digits)), -digits); }

Value signedUnit(uint64_t bits, bool wide = true) {
  return wide ? std::ldexp(static_cast<double>(static_cast<int64_t>(bits | 1)), -63)
              : std::ldexp(static_cast<float>(static_cast<int32_t>(bits >> 32 | 1)), -31);
}

Value normalOf(Value u) {
  static const auto ndtri = std::ranges::find(realFunctions(), std::string_view("ndtri"), &RealFunction::name)->exact;
  return std::copysign(ndtri(std::abs(u) / 2, 0, 0), u);
}

Value gammaDraw(const Bits& bits, int64_t i, Value alpha) {
  const Value d = (alpha < 1 ? alpha + 1 : alpha) - 1.0L / 3;
  for (uint64_t attempt = 1;; ++attempt) {
    const auto [first, second] = bits.at(i, attempt);
    const Value z = normalOf(signedUnit(first));
    const Value v = std::pow(1 + z / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(std::abs(signedUnit(second))) < z * z / 2 + d * (1 - v + std::log(v))) {
      return d * v * (alpha < 1 ? std::pow(std::abs(signedUnit(bits.at(i)[0])), 1 / alpha) : 1);
    }
  }
}

Value poissonDraw(const Bits& bits, int64_t i, Value rate) {
  const auto mass = [&](Value k) { return std::exp(k * std::log(rate) - rate - std::lgamma(k + 1)); };
  Value k = 0;
  for (Value sum = mass(0); rate < 10; sum += mass(++k)) {
    if (unit(bits.at(i)[0]) < sum) return k;
  }
  const Value b = 0.931 + 2.53 * std::sqrt(rate);
  const Value a = 0.02483 * b - 0.059;
  for (uint64_t attempt = 0;; ++attempt) {
    const auto [first, second] = bits.at(i, attempt);
    const Value edge = 0.5 - std::abs(unit(first) - 0.5);
    k = std::floor((2 * a / edge + b) * (unit(first) - 0.5) + rate + 0.43);
    const Value v = std::abs(signedUnit(second));
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k >= 0 && (edge >= 0.013 || v <= edge) &&
        v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b) <= mass(k))
      return k;
  }
}

using Distribution = std::function<Value(const Bits&, int64_t, Value, Value, DataType)>;

// Each parameter is drawn from its own few values. `type` gives the result's dtype if the op takes none.
OpRecord randomRecord(const char* name, const std::vector<Values>& choices, DataTypeSet types,
                      std::optional<DataType> fixed, double ulps, const Distribution& draw) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    OpCall call{.i = {static_cast<int64_t>(random()), static_cast<int64_t>(random())}};
    call.i.insert(call.i.end(), extents.begin(), extents.end());
    for (const Values& values : choices) {
      call.inputs.push_back(drawn(call.inputs.empty() ? smallerShapes(extents)[1] : Shape{}, type,
                                  [&] { return values[below(random, std::ssize(values))]; }));
    }
    if (!fixed) call.d = {type};
    return Calls{call};
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const DataType type = fixed ? *fixed : call.d[0];
    OpCall whole = call;
    whole.inputs[0] = call.inputs[0].broadcastTo(Coords(call.i.begin() + 2, call.i.end()));
    int64_t i = 0;
    Expected expected =
        mapped(whole, {}, type, [&](Value a, Value b, Value) { return draw(Bits(call), i++, a, b, type); });
    expected.ulps = sizeOf(type) == 2 ? 1 : ulps;
    expected.scales.assign(expected.values.size(), 4);
    return {expected};
  };
  return {name, calls, reference, types};
}

Value uniformDraw(const Bits& bits, int64_t i, Value low, Value high, DataType type) {
  const Value value = low + (high - low) * unit(bits.packed(i, type == FLOAT64), type == FLOAT64 ? 53 : 24);
  return NDArrayFactory::scalar(static_cast<double>(type == FLOAT64 ? value : static_cast<float>(value)))
                     .cast(type)
                     .e<double>() == high
             ? low
             : value;
}

Calls categoricalCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0 || extents[extents.size() - 1] == 0) return {};
  return {{.inputs = {randomArray(extents, type, random, false)}, .i = {3, 4, 2}}};
}

Results categorical(const OpCall& call) {
  const Groups rows(call.inputs[0], {-1});
  Expected expected{joined(rows.shape(false), {2}), INT64, {}};
  for (size_t row = 0; row < rows.count(); ++row) {
    Values sums = rows.values(row);
    for (Value& weight : sums) weight = std::exp(weight);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    for (int draw = 0; draw < 2; ++draw) {
      expected.values.push_back(
          std::ranges::upper_bound(sums, unit(Bits(call).at(2 * row + draw)[0], 64) * sums.back()) - sums.begin());
    }
  }
  return {expected};
}

Results permutation(const OpCall& call) {
  std::vector<std::pair<int64_t, int64_t>> keys(call.i[2]);
  for (int64_t i = 0; i < call.i[2]; ++i) keys[i] = {Bits(call).below(i, UINT64_MAX), i};
  std::ranges::sort(keys);
  return {tabulate({call.i[2]}, INT64, [&](const Coords& at) { return keys[at[0]].second; })};
}

}  // namespace

std::vector<OpRecord> randomRecords() {
  constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);
  return {
      randomRecord("random_uniform", {{-3, 0, 0.5}, {1, 4}}, kFloats, {}, 1, uniformDraw),
      randomRecord("random_normal", {{-3, 0}, {0.5, 1}}, kFloats, {}, 8,
                   [](const Bits& bits, int64_t i, Value mean, Value deviation, DataType type) {
                     return mean + deviation * normalOf(signedUnit(bits.packed(i, type == FLOAT64), type == FLOAT64));
                   }),
      randomRecord("random_gamma", {{0.5, 1, 3, 40}, {0.5, 1}}, kFloats, {}, 32,
                   [](const Bits& bits, int64_t i, Value alpha, Value scale, DataType) {
                     return scale * gammaDraw(bits, i, alpha);
                   }),
      randomRecord("random_bernoulli", {{0, 0.25, 0.875, 1}}, kAll, BOOL, 0,
                   [](const Bits& bits, int64_t i, Value p, Value, DataType) -> Value {
                     return unit(bits.packed(i, true)) < p;
                   }),
      randomRecord("random_poisson", {{1, 3, 9, 10, 120}}, kNumbers, INT64, 0,
                   [](const Bits& bits, int64_t i, Value rate, Value, DataType) { return poissonDraw(bits, i, rate); }),
      randomRecord("random_integers", {{0, 5}, {6, 127}}, TND_TYPE_SET(TND_INTEGER_TYPES), {}, 0,
                   [](const Bits& bits, int64_t i, Value low, Value high, DataType) {
                     return low + bits.below(i, bitsOf(high - low));
                   }),
      {"random_categorical", categoricalCalls, categorical, kFloats},
      {"random_permutation",
       [](const Shape& extents, DataType type, Random&) {
         return Calls{{.i = {5, static_cast<int64_t>(type), ShapeInfo(type, extents).length()}}};
       },
       permutation},
  };
}

}  // namespace tandem::testing
