#include <algorithm>
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/records.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Value = long double;
using Values = std::vector<Value>;
using Calls = std::vector<OpCall>;

uint64_t bitsOf(Value integer) { return integer < 0 ? static_cast<int64_t>(integer) : static_cast<uint64_t>(integer); }

// promoteTypes has its own test, against NumPy's table.
DataType commonType(const OpCall& call) {
  DataType type = BOOL;
  for (const NDArray& input : call.inputs) type = promoteTypes(type, input.dataType());
  return type;
}

Values promotedElements(const NDArray& array, DataType type, const Shape& extents) {
  const NDArray promoted = NDArrayFactory::empty(array.shape(), type);
  setElements(promoted, elementsOf(array));
  return elementsOf(promoted.broadcastTo(extents));
}

// Shapes that broadcast to `extents`: itself, without its leading axes, and with alternate axes of extent 1.
std::vector<Shape> smallerShapes(const Shape& extents) {
  std::vector<Shape> shapes{extents, extents, extents, {}};
  for (size_t axis = 0; axis < extents.size(); ++axis) shapes[1 + axis % 2][axis] = 1;
  if (extents.size() > 1) shapes.push_back({extents[extents.size() - 1]});
  return shapes;
}

std::vector<std::pair<Shape, Shape>> broadcastPairs(const Shape& extents) {
  const std::vector<Shape> shapes = smallerShapes(extents);
  std::vector<std::pair<Shape, Shape>> pairs{{extents, extents}, {shapes[1], shapes[2]}, {shapes[2], extents}};
  for (const Shape& shape : {shapes[1], shapes[3], shapes.back()}) pairs.emplace_back(extents, shape);
  return pairs;
}

Calls unaryCalls(const Shape& extents, DataType type, Random& random) {
  return {{{randomArray(extents, type, random)}}};
}

Calls binaryCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const auto& [x, y] : broadcastPairs(extents))
    calls.push_back({{randomArray(x, type, random), randomArray(y, type, random)}});
  return calls;
}

struct Elementwise {
  Value (*real)(Value, Value);
  /// Without it, integers are taken as float64.
  Value (*integer)(Value, Value) = nullptr;
  double singleUlps = 0;
  double doubleUlps = 0;
  /// What the error is measured against in float64, beside the result.
  Value (*scale)(Value, Value) = nullptr;

  std::vector<Expected> operator()(const OpCall& call) const {
    const DataType type = isFloat(commonType(call)) || integer != nullptr ? commonType(call) : FLOAT64;
    const Shape extents = shape::broadcast(call.inputs.front().shape(), call.inputs.back().shape());
    const Values x = promotedElements(call.inputs.front(), type, extents);
    const Values y = promotedElements(call.inputs.back(), type, extents);
    Expected expected{extents, type, {}, type == FLOAT64 ? doubleUlps : singleUlps};
    for (size_t i = 0; i < x.size(); ++i) {
      expected.values.push_back((isFloat(type) ? real : integer)(x[i], y[i]));
      if (scale != nullptr && type == FLOAT64) expected.scales.push_back(scale(x[i], y[i]));
    }
    return {expected};
  }
};

// IEEE arithmetic in double, which rounds again to any narrower float without harm.
template <class Operation>
Value inDouble(Value x, Value y) {
  return Operation()(static_cast<double>(x), static_cast<double>(y));
}

template <class Operation>
Value wrapping(Value x, Value y) {
  return Operation()(bitsOf(x), bitsOf(y));
}

Value unchanged(Value x, Value /*same*/) { return x; }

template <Function kFunction>
Value oracle(Value x, Value /*same*/) {
  return quick(kFunction, x);
}

template <Function kFunction, int kShift>
Value reflectedScale(Value x, Value /*same*/) {
  return x < 0 && std::isfinite(x) ? std::max(1.0L, quick(kFunction, kShift - x)) : 0;
}

// By the recurrence, from far enough out that three terms of the asymptotic series do.
Value polygamma(Value n, Value x) {
  if (n < 0 || n != std::floor(n)) return kNaN;
  if (n < 2) return quick(n == 0 ? Function::DIGAMMA : Function::TRIGAMMA, x);
  const Value sign = std::fmod(n, 2) == 1 ? 1 : -1;
  if (std::isnan(x) || x == -kInf || (x < 0 && x == std::floor(x))) return sign > 0 && std::isfinite(x) ? kInf : kNaN;
  const auto inversePower = [&](Value base) { return 1 / (base * base * base * (n == 3 ? base : 1)); };
  const int steps = x < 1000 ? 1000 : 0;
  const Value far = x + steps;
  Value sum = std::isinf(x) ? 0
                            : inversePower(far) * (far / n + 0.5L + (n + 1) / (12 * far) -
                                                   (n + 1) * (n + 2) * (n + 3) / (720 * far * far * far));
  for (int k = steps - 1; k >= 0; --k) sum += inversePower(k == 0 ? x : x + k);
  return sign * (n == 3 ? 6 : 2) * sum;
}

Calls polygammaCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = binaryCalls(extents, type, random);
  for (OpCall& call : calls) {
    // The reference is slow for orders above 1, so large arrays have few of them.
    Values orders(call.inputs[0].lengthOf());
    const int64_t rarity = std::max(call.inputs[0].lengthOf(), call.inputs[1].lengthOf()) > 300 ? 200 : 1;
    for (Value& n : orders)
      n = below(random, rarity) == 0 && (rarity == 1 || orders.size() > 1) ? 2 + below(random, 2) : below(random, 2);
    if (isFloat(type) && orders.size() > 2) orders[1] = -1, orders[2] = 1.5;
    setElements(call.inputs[0], orders);
  }
  return calls;
}

Value polygammaScale(Value n, Value x) {
  if (n == 0) return reflectedScale<Function::DIGAMMA, 1>(x, x);
  return n == 2 && x < 0 && x != std::rint(x) ? 2 / std::pow(std::abs(x - std::rint(x)), 3.0L) : 0;
}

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
  const DataType type = isFloat(x.dataType()) ? x.dataType() : nameOf(x.dataType()).starts_with('u') ? UINT64 : INT64;
  Expected sums = sumTo(kept, x.shape(), type, elementsOf(x), Values(x.lengthOf(), 1));
  if (call.b.empty() || !call.b[0]) sums.extents = dropped;
  return {sums};
}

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

Calls assignCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const Shape& source : smallerShapes(extents)) {
    calls.push_back(
        {{randomArray(extents, type, random), randomArray(source, calls.size() % 2 == 0 ? type : FLOAT32, random)}});
  }
  return calls;
}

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

std::vector<OpRecord> makeRecords() {
  using enum Function;
  return {
      {"add", binaryCalls, Elementwise{inDouble<std::plus<>>, wrapping<std::plus<>>}},
      {"subtract", binaryCalls, Elementwise{inDouble<std::minus<>>, wrapping<std::minus<>>}, false},
      {"multiply", binaryCalls, Elementwise{inDouble<std::multiplies<>>, wrapping<std::multiplies<>>}},
      {"divide", binaryCalls, Elementwise{inDouble<std::divides<>>}},
      {"multiply_bp", multiplyBpCalls, multiplyBp, false, true},
      {"sqrt", unaryCalls, Elementwise{[](Value x, Value) -> Value { return std::sqrt(static_cast<double>(x)); }}},
      {"exp", unaryCalls, Elementwise{oracle<EXP>, nullptr, 1, 1}},
      {"log", unaryCalls, Elementwise{oracle<LOG>, nullptr, 1, 1}},
      {"abs", unaryCalls,
       Elementwise{[](Value x, Value) { return std::abs(x); }, [](Value x, Value) { return std::abs(x); }}},
      {"ceil", unaryCalls, Elementwise{[](Value x, Value) { return std::ceil(x); }, unchanged}},
      {"floor", unaryCalls, Elementwise{[](Value x, Value) { return std::floor(x); }, unchanged}},
      {"round", unaryCalls, Elementwise{[](Value x, Value) { return std::round(x); }, unchanged}},
      {"rint", unaryCalls, Elementwise{[](Value x, Value) { return std::rint(x); }, unchanged}},
      {"digamma", unaryCalls, Elementwise{oracle<DIGAMMA>, nullptr, 1, 4, reflectedScale<DIGAMMA, 1>}},
      {"lgamma", unaryCalls, Elementwise{oracle<LGAMMA>, nullptr, 1, 4, reflectedScale<LGAMMA, 0>}},
      {"digamma_bp", binaryCalls,
       Elementwise{[](Value x, Value dOut) { return dOut * quick(TRIGAMMA, x); }, nullptr, 1, 5}},
      {"polygamma", polygammaCalls, Elementwise{polygamma, nullptr, 1, 8, polygammaScale}},
      {"reduce_sum", sumCalls, sum, true, true},
      {"logspace", logspaceCalls, logspace},
      {"cast", castCalls,
       [](const OpCall& call) -> std::vector<Expected> {
         return {converted(call.inputs[0], call.inputs[0].shape(),
                           call.d.empty() ? static_cast<DataType>(call.i[0]) : call.d[0])};
       }},
      {"assign", assignCalls,
       [](const OpCall& call) -> std::vector<Expected> {
         return {converted(call.inputs[1], call.inputs[0].shape(), call.inputs[0].dataType())};
       }},
  };
}

}  // namespace

const std::vector<OpRecord>& opRecords() {
  static const std::vector<OpRecord> records = makeRecords();
  return records;
}

}  // namespace tandem::testing
