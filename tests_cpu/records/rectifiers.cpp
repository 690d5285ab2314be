// The records of the relatives of relu, and of dropout.
#include <algorithm>

#include "tests_cpu/records/networks.h"
#include "tests_cpu/support/philox.h"

namespace tandem::testing {
namespace {

OpRecord elementwise(const std::string& name, const std::vector<std::vector<double>>& constants,
                     Value (*at)(Value x, const std::vector<double>& constants)) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    Calls all;
    for (const std::vector<double>& given : constants)
      all.push_back({.inputs = {randomArray(extents, type, random)}, .t = given});
    return all;
  };
  const auto reference = [=](const OpCall& call) {
    return Results{within(
        mapped(call, {}, call.inputs[0].dataType(), [&](Value x, Value, Value) { return at(x, call.t); }), name, {})};
  };
  return {name, calls, reference, kFloats};
}

Value clamped(Value x, Value low, Value high) { return std::isnan(x) ? x : std::clamp(x, low, high); }

Calls preluCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const int64_t slopes : {int64_t{1}, extents.size() > 1 ? extents[1] : 1})
    calls.push_back({.inputs = {randomArray(extents, type, random), uniformArray({slopes}, type, random)}});
  return calls;
}

Results prelu(const OpCall& call) {
  const Table x(call.inputs[0]);
  const Values slopes = elementsOf(call.inputs[1]);
  return {bounded("prelu", call.inputs[0].shape(), call.inputs[0].dataType(), [&](const Coords& at) {
    return Scaled{x[at] > 0 ? x[at] : x[at] * slopes[slopes.size() == 1 ? 0 : at[1]]};
  })};
}

Calls gluCalls(const Shape& extents, DataType type, Random& random) {
  Shape doubled = extents.size() > 0 ? extents : Shape{1};
  const int64_t axis = below(random, std::ssize(doubled));
  doubled[axis] *= 2;
  return {{.inputs = {uniformArray(doubled, type, random, -30, 30)}, .i = {axis}}};
}

Results glu(const OpCall& call) {
  const Table x(call.inputs[0]);
  Shape extents = call.inputs[0].shape();
  const int64_t half = extents[call.i[0]] /= 2;
  return {bounded("glu", extents, call.inputs[0].dataType(), [&](Coords at) {
    const Value first = x[at];
    at[call.i[0]] += half;
    return Scaled{first * sigmoidOf(x[at])};
  })};
}

Calls dropoutCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const double p : {0.3, byChance(random) ? 0.0 : 1.0})
    calls.push_back(
        {.inputs = {randomArray(extents, type, random)}, .t = {p}, .i = {below(random, 99), below(random, 99)}});
  return calls;
}

// Element n has the nth 32 bits of the stream, of which the upper 24 are its draw.
Results dropout(const OpCall& call) {
  Values values = elementsOf(call.inputs[0]);
  for (size_t n = 0; n < values.size(); ++n) {
    const auto bits = static_cast<uint32_t>(philox(call.i[0], n / 4, call.i[1])[n % 4 / 2] >> (n % 2 * 32));
    values[n] *=
        static_cast<float>(bits >> 8) * 0x1p-24F < static_cast<float>(call.t[0]) ? 0 : 1 / (1 - Value(call.t[0]));
  }
  return {within({call.inputs[0].shape(), call.inputs[0].dataType(), values}, "dropout", {})};
}

}  // namespace

std::vector<OpRecord> rectifierRecords() {
  using Constants = const std::vector<double>&;
  return {
      elementwise("leaky_relu", {{0.01}, {-3}}, [](Value x, Constants c) { return x > 0 ? x : x * c[0]; }),
      elementwise("elu", {{1}, {0.3}}, [](Value x, Constants c) { return x > 0 ? x : c[0] * std::expm1(x); }),
      elementwise("selu", {{}},
                  [](Value x, Constants) {
                    return 1.0507009873554804934193349852946L *
                           (x > 0 ? x : 1.6732632423543772848170429916717L * std::expm1(x));
                  }),
      elementwise("relu6", {{}}, [](Value x, Constants) { return clamped(x, 0, 6); }),
      elementwise("hardtanh", {{-1, 1}, {-0.3, 7}}, [](Value x, Constants c) { return clamped(x, c[0], c[1]); }),
      elementwise("hardsigmoid", {{}}, [](Value x, Constants) { return clamped(x + 3, 0, 6) / 6; }),
      elementwise("hardswish", {{}}, [](Value x, Constants) { return x <= -3 ? 0 : x * clamped(x + 3, 0, 6) / 6; }),
      elementwise("mish", {{}},
                  [](Value x, Constants) { return x == -kInf ? 0 : x * std::tanh(std::log1p(std::exp(x))); }),
      elementwise("softsign", {{}},
                  [](Value x, Constants) { return std::isinf(x) ? std::copysign(1.0L, x) : x / (1 + std::abs(x)); }),
      {"prelu", preluCalls, prelu, kFloats},
      {"glu", gluCalls, glu, kFloats},
      {"dropout", dropoutCalls, dropout, kFloats},
  };
}

}  // namespace tandem::testing
