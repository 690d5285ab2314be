#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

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

}  // namespace

std::vector<OpRecord> elementwiseRecords() {
  using enum Function;
  std::vector<OpRecord> records{
      {"add", binaryCalls, Elementwise{inDouble<std::plus<>>, wrapping<std::plus<>>}},
      {"subtract", binaryCalls, Elementwise{inDouble<std::minus<>>, wrapping<std::minus<>>}, kNumbers},
      {"multiply", binaryCalls, Elementwise{inDouble<std::multiplies<>>, wrapping<std::multiplies<>>}},
      {"divide", binaryCalls, Elementwise{inDouble<std::divides<>>}},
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
  };
  for (OpRecord& record : records) record.mixes = OpRegistry::get(record.name).declaration().inputs.size() == 2;
  return records;
}

}  // namespace tandem::testing
