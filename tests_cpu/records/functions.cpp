// The records of the real functions, whose references are in support/functionsOracle.cpp.
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>

#include "tests_cpu/records/reference.h"
#include "tests_cpu/support/realFunctions.h"

namespace tandem::testing {
namespace {

// A slow reference gets few distinct arguments, and remembers its results.
Calls slowCalls(const RealFunction& function, const Shape& extents, DataType type, Random& random) {
  constexpr Value kArguments[] = {0.375, 1.5, 2, 3, 7.25, 24};
  OpCall call;
  for (size_t i = 0; i < function.ranges.size(); ++i) {
    call.inputs.push_back(drawn(smallerShapes(extents)[i], type, [&]() -> Value {
      if (function.ranges[i].high == 1) return below(random, 5) / 4.0L;
      const Value value = kArguments[below(random, std::size(kArguments))];
      return isFloat(type) ? value : std::ceil(value);
    }));
  }
  return {call};
}

Value integerPower(Value x, Value y) {
  uint64_t result = 1;
  for (int bit = 63; bit >= 0; --bit) result *= result * ((bitsOf(y) >> bit & 1) != 0 ? bitsOf(x) : 1);
  return result;
}

OpRecord recordFor(const RealFunction& function) {
  const bool isSlow = function.kind == RealFunction::SLOW;
  const std::string name = function.name;
  const auto known = std::make_shared<std::map<std::array<Value, 3>, Value>>();
  return {
      .name = name,
      .calls =
          [=](const Shape& extents, DataType type, Random& random) {
            if (isSlow) return slowCalls(function, extents, type, random);
            Calls calls = (function.ranges.size() == 1 ? unaryCalls : fewBinaryCalls)(extents, type, random);
            if (name == "gelu") calls.push_back({.inputs = calls[0].inputs, .b = {true}});
            // A negative power of an integer is an error.
            for (OpCall& call : calls) {
              if (name != "pow" || isFloat(commonType(call))) continue;
              Values exponents = elementsOf(call.inputs[1]);
              for (Value& y : exponents) y = y < 0 ? -1 - y : y;
              setElements(call.inputs[1], exponents);
            }
            return calls;
          },
      .reference = [=, &function](const OpCall& call) -> Results {
        const RealFunction& chosen = (&function)[call.b.size()];
        const DataType type = isFloat(commonType(call)) || name == "pow" ? commonType(call) : FLOAT64;
        Values scales;
        Expected expected = mapped(call, type, type, [&](Value x, Value y, Value z) {
          scales.push_back(chosen.scale != nullptr ? chosen.scale(x, y, z) : 0);
          if (!isSlow) return isFloat(type) ? chosen.exact(x, y, z) : integerPower(x, y);
          if (!known->contains({x, y, z})) (*known)[{x, y, z}] = chosen.exact(x, y, z);
          return known->at({x, y, z});
        });
        return {within(std::move(expected), name, std::move(scales))};
      },
      .types = name == "pow" || isSlow ? kNumbers : kAll,
      .portable = function.kind != RealFunction::FROM_LIBM,
  };
}

OpRecord multigammalnRecord() {
  return {
      .name = "multigammaln",
      .calls =
          [](const Shape& extents, DataType type, Random& random) {
            const int64_t d = 1 + below(random, 6);
            const NDArray a = drawn(extents, type, [&]() -> Value { return d + below(random, 200) / 4.0L; });
            return Calls{{.inputs = {a}, .i = {d}}};
          },
      .reference = [](const OpCall& call) -> Results {
        const DataType type = isFloat(commonType(call)) ? commonType(call) : FLOAT64;
        const int64_t d = call.i[0];
        Values scales;
        Expected expected = mapped(call, type, type, [&](Value a, Value, Value) {
          Value sum = d * (d - 1) * std::log(std::numbers::pi_v<Value>) / 4;
          Value& scale = scales.emplace_back(sum);
          for (int64_t j = 0; j < d; ++j) {
            sum += std::lgamma(a - j / 2.0L);
            scale += std::abs(std::lgamma(a - j / 2.0L));
          }
          return sum;
        });
        return {within(std::move(expected), "multigammaln", std::move(scales))};
      },
      .types = kNumbers,
      .sums = true,
  };
}

}  // namespace

std::vector<OpRecord> functionRecords() {
  std::vector<OpRecord> records{multigammalnRecord()};
  for (const RealFunction& function : realFunctions()) {
    if (!function.flag) records.push_back(recordFor(function));
  }
  return records;
}

}  // namespace tandem::testing
