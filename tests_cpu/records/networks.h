// What the records of networks' ops share. Their options are drawn at random, and the shape that a test asks for sets
// only the size of the call.
#pragma once

#include <cmath>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {

inline constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);

enum class Size : uint8_t { EMPTY, SMALL, MEDIUM, LARGE };

inline Size classOf(const Shape& extents) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  return length == 0 ? Size::EMPTY : length < 70 ? Size::SMALL : length < 20000 ? Size::MEDIUM : Size::LARGE;
}

/// Returns one of three numbers, by the size. An empty call is small but for its batch.
inline int64_t bySize(Size size, int64_t small, int64_t medium, int64_t large) {
  return size == Size::LARGE ? large : size == Size::MEDIUM ? medium : small;
}

inline int64_t between(Random& random, int64_t least, int64_t most) { return least + below(random, most - least + 1); }
inline bool byChance(Random& random) { return below(random, 2) == 0; }

inline NDArray uniformArray(const Shape& extents, DataType type, Random& random, double low = -2, double high = 2) {
  return drawn(extents, type, [&] { return std::uniform_real_distribution(low, high)(random); });
}

/// Makes the calls of a record from a function that draws one.
inline decltype(OpRecord::calls) drawnCalls(int count, const std::function<OpCall(Size, DataType, Random&)>& draw) {
  return [=](const Shape& extents, DataType type, Random& random) {
    Calls calls(classOf(extents) == Size::LARGE ? 1 : count);
    for (OpCall& call : calls) call = draw(classOf(extents), type, random);
    return calls;
  };
}

/// A record of an op on floats whose results may round differently in another layout or on a device.
inline OpRecord summingRecord(std::string name, decltype(OpRecord::calls) calls,
                              decltype(OpRecord::reference) reference) {
  return {.name = std::move(name),
          .calls = std::move(calls),
          .reference = std::move(reference),
          .types = kFloats,
          .sums = true};
}

/// A sum, with the sum of its terms' sizes and their number.
struct Total {
  void add(Value term) { sum += term, size += std::abs(term), ++count; }

  Value sum = 0;
  Value size = 0;
  Value count = 0;
};

/// A value, and the size whose ulps measure its error.
struct Scaled {
  Value value;
  Value scale = 0;
};

/// The result whose elements `at` gives, within the op's bound.
inline Expected bounded(const std::string& op, const Shape& extents, DataType type,
                        const std::function<Scaled(Coords)>& at) {
  Values scales;
  Expected expected = tabulate(extents, type, [&](Coords coords) {
    const Scaled element = at(std::move(coords));
    scales.push_back(element.scale);
    return element.value;
  });
  return within(std::move(expected), op, std::move(scales));
}

/// The scale for a bound that holds for each term. 16-bit floats are summed in float32, and must be within 1 of their
/// ulps.
inline Value perTerm(Value size, Value count, DataType type) { return size * count / (sizeOf(type) == 2 ? 8192 : 1); }

inline Value sigmoidOf(Value x) { return 1 / (1 + std::exp(-x)); }

}  // namespace tandem::testing
