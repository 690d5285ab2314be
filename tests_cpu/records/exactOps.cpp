// The elementwise ops whose results are exact.
#include <algorithm>
#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

using Exact = std::function<Value(Value, Value, Value, DataType)>;

// The result has the promoted dtype, or with `result` that one.
OpRecord exact(const char* name, decltype(OpRecord::calls) calls, DataTypeSet types, const Exact& at,
               std::optional<DataType> result = {}, bool floats = false) {
  return {name, std::move(calls),
          [=](const OpCall& call) -> Results {
            const DataType common = floats && !isFloat(commonType(call)) ? FLOAT64 : commonType(call);
            // Integers compare exactly, so they are not rounded to a common float.
            const bool asGiven =
                result && std::ranges::none_of(call.inputs, [](const NDArray& x) { return isFloat(x.dataType()); });
            return {mapped(call, asGiven ? std::nullopt : std::optional(common), result.value_or(common),
                           [&](Value x, Value y, Value z) { return at(x, y, z, common); })};
          },
          types};
}

#define TND_AT(...)                                                                \
  []([[maybe_unused]] Value x, [[maybe_unused]] Value y, [[maybe_unused]] Value z, \
     [[maybe_unused]] DataType type) -> Value { return __VA_ARGS__; }

Calls ternaryCalls(const Shape& extents, DataType type, Random& random) {
  const std::vector<Shape> shapes = smallerShapes(extents);
  return {
      {{randomArray(extents, type, random), randomArray(extents, type, random), randomArray(extents, type, random)}},
      {{randomArray(shapes[1], type, random), randomArray(shapes[2], type, random), randomArray({}, type, random)}}};
}

Calls selectCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = ternaryCalls(extents, type, random);
  for (OpCall& call : calls) call.inputs[0] = randomArray(call.inputs[0].shape(), BOOL, random);
  return calls;
}

// Dividing an integer by 0 is an error.
Calls divisionCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = fewBinaryCalls(extents, type, random);
  for (OpCall& call : calls) {
    Values divisors = elementsOf(call.inputs[1]);
    if (isFloat(commonType(call)) || std::ranges::count(divisors, 0) == 0) continue;
    std::ranges::replace(divisors, 0, 1);
    setElements(call.inputs[1], divisors);
  }
  return calls;
}

// A float quotient is exact only while it is well within the dtype's integers.
Calls quotientCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls = divisionCalls(extents, type, random);
  for (OpCall& call : calls) {
    for (const NDArray& input : call.inputs) {
      Values values = elementsOf(input);
      for (Value& value : values) {
        if (isFloat(type) && std::isnormal(value)) value = std::abs(value) > 100 ? 3 : std::rint(value * 64) / 64;
      }
      setElements(input, values);
    }
  }
  return calls;
}

Value asResult(Value x, DataType type) {
  return type == FLOAT64 ? static_cast<double>(x) : isFloat(type) ? static_cast<float>(x) : x + 0;
}

Value remainder(Value x, Value y, DataType type, bool floored) {
  const Value rest = std::fmod(x, y);
  if (!floored) return rest;
  return rest == 0 ? std::copysign(0.0L, y) : (rest < 0) != (y < 0) ? asResult(rest + y, type) : rest;
}

Value quotient(Value x, Value y, DataType type, bool floored) {
  if (y == 0 || (isFloat(type) && !floored)) return std::trunc(asResult(x / y, type));
  const Value rest = std::fmod(x, y);
  const Value whole = (x - rest) / y - (floored && rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
  return whole == 0 ? std::copysign(0.0L, x / y) : whole;
}

// The spacing of a binary format's numbers, just outside or just inside x.
Value neighbour(Value x, Value y, DataType type) {
  if (std::isnan(x) || std::isnan(y) || x == y) return std::isnan(x) ? x : y;
  const int digits = type == FLOAT64 ? 53 : type == FLOAT32 ? 24 : type == FLOAT16 ? 11 : 8;
  const int lowest = type == FLOAT64 ? -1022 : type == FLOAT16 ? -14 : -126;
  if (std::isinf(x)) x = std::ldexp(std::copysign(1.0L, x), 2 - lowest);
  const Value direction = std::isinf(y) ? std::copysign(1.0L, y) : y > x ? 1 : -1;
  const int exponent = x == 0 ? lowest : std::max(std::ilogb(std::nextafter(x, direction * HUGE_VALL)), lowest);
  const Value next = x + std::ldexp(direction, exponent + 1 - digits);
  return next == 0 ? std::copysign(next, x) : next;
}

Value shifted(Value x, Value count, DataType type, bool left) {
  const bool inRange = count >= 0 && count < 8 * sizeOf(type);
  if (left) return inRange ? bitsOf(x) << static_cast<int>(count) : 0;
  return std::floor(std::ldexp(x, inRange ? -static_cast<int>(count) : -64));
}

Value larger(Value x, Value y) { return x > y || std::isnan(x) ? x : y; }
Value smaller(Value x, Value y) { return x < y || std::isnan(x) ? x : y; }

Calls clipByValueCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents, type, random);
  return {{{x}, {-2.5, 3.5}}, {{x}, {2, kInf}}};
}

Results clipByValue(const OpCall& call) {
  const DataType type = call.inputs[0].dataType();
  const Value low = isFloat(type) ? call.t[0] : std::ceil(call.t[0]);
  const Value high = isFloat(type) ? call.t[1] : std::floor(call.t[1]);
  return {mapped(call, type, type, [&](Value x, Value, Value) { return x < low ? low : x > high ? high : x; })};
}

}  // namespace

std::vector<OpRecord> exactRecords() {
  constexpr DataTypeSet kIntegers = TND_TYPE_SET(TND_INTEGER_TYPES);
  constexpr DataTypeSet kBits{BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64};
  const auto two = fewBinaryCalls;
  std::vector<OpRecord> records{
      exact("equals", two, kAll, TND_AT(x == y), BOOL),
      exact("not_equals", two, kAll, TND_AT(x != y), BOOL),
      exact("less", two, kAll, TND_AT(x < y), BOOL),
      exact("less_equal", two, kAll, TND_AT(x <= y), BOOL),
      exact("greater", two, kAll, TND_AT(x > y), BOOL),
      exact("greater_equal", two, kAll, TND_AT(x >= y), BOOL),
      exact("logical_and", two, kAll, TND_AT(x != 0 && y != 0), BOOL),
      exact("logical_or", two, kAll, TND_AT(x != 0 || y != 0), BOOL),
      exact("logical_xor", two, kAll, TND_AT((x != 0) != (y != 0)), BOOL),
      exact("maximum", two, kAll, TND_AT(larger(x, y))),
      exact("minimum", two, kAll, TND_AT(smaller(x, y))),
  };
  for (OpRecord& record : records) record.mixes = true;
  records.insert(records.end(),
                 {
                     exact("logical_not", unaryCalls, kAll, TND_AT(x == 0), BOOL),
                     exact("isnan", unaryCalls, kAll, TND_AT(std::isnan(x)), BOOL),
                     exact("isinf", unaryCalls, kAll, TND_AT(std::isinf(x)), BOOL),
                     exact("isfinite", unaryCalls, kAll, TND_AT(std::isfinite(x)), BOOL),
                     exact("signbit", unaryCalls, kAll, TND_AT(std::signbit(x)), BOOL),
                     exact("select", selectCalls, kAll, TND_AT(x != 0 ? y : z)),
                     exact("clip", ternaryCalls, kAll, TND_AT(smaller(z, larger(y, x)))),
                     exact("clip_keep_dtype", ternaryCalls, kAll, TND_AT(smaller(z, larger(y, x)))),
                     {"clipbyvalue", clipByValueCalls, clipByValue, kNumbers},
                     exact("relu", unaryCalls, kNumbers, TND_AT(x <= 0 ? 0 : x)),
                     exact("negative", unaryCalls, kNumbers, TND_AT(isFloat(type) ? -x : wrapping<std::minus<>>(0, x))),
                     exact("positive", unaryCalls, kNumbers, TND_AT(x)),
                     exact("sign", unaryCalls, kNumbers, TND_AT(std::isnan(x) ? x : (x > 0) - (x < 0))),
                     exact("square", unaryCalls, kNumbers,
                           TND_AT(isFloat(type) ? static_cast<double>(x) * static_cast<double>(x)
                                                : wrapping<std::multiplies<>>(x, x))),
                     exact("trunc", unaryCalls, kAll, TND_AT(std::trunc(x))),
                     exact("reciprocal", unaryCalls, kAll, TND_AT(1 / static_cast<double>(x)), {}, true),
                     exact("copysign", two, kAll, TND_AT(std::copysign(x, y)), {}, true),
                     exact("nextafter", two, kAll, TND_AT(neighbour(x, y, type)), {}, true),
                     exact("floordiv_ieee", quotientCalls, kNumbers,
                           TND_AT(std::isinf(x) || std::isinf(y) ? x / y : quotient(x, y, type, true))),
                     exact("floordiv", quotientCalls, kNumbers, TND_AT(quotient(x, y, type, true))),
                     exact("truncatediv", quotientCalls, kNumbers, TND_AT(quotient(x, y, type, false))),
                     exact("floormod", divisionCalls, kNumbers, TND_AT(remainder(x, y, type, true))),
                     exact("fmod", divisionCalls, kNumbers, TND_AT(remainder(x, y, type, false))),
                     exact("bitwise_and", two, kBits, TND_AT(wrapping<std::bit_and<>>(x, y))),
                     exact("bitwise_or", two, kBits, TND_AT(wrapping<std::bit_or<>>(x, y))),
                     exact("bitwise_xor", two, kBits, TND_AT(wrapping<std::bit_xor<>>(x, y))),
                     exact("bitwise_invert", unaryCalls, kBits, TND_AT(type == BOOL ? 1 - x : ~bitsOf(x))),
                     exact("bitwise_left_shift", two, kIntegers, TND_AT(shifted(x, y, type, true))),
                     exact("bitwise_right_shift", two, kIntegers, TND_AT(shifted(x, y, type, false))),
                 });
  return records;
}

}  // namespace tandem::testing
