// Each of these writes element j of a dense vector.
#pragma once

#include "ops/helpers/params/index.h"
#include "ops/math/Pair.h"

namespace tandem::internal {

/// A position below 2^52 as a double, in steps that every instruction set has for vectors.
TND_INLINE double asDouble(int64_t position) {
  return math::fromBits(static_cast<uint64_t>(position) | math::toBits(0x1p52)) - 0x1p52;
}

/// (start (steps - j) + stop j) / steps, with exact products: both ends are exact, and so is a zero between them.
struct EvenlySpaced : IndexKernel<4, float, double> {
  /// Divided by `scale`, a power of two that keeps the products finite.
  double start, stop;
  double scale;
  double steps;
  double inverse;
  std::byte* to;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    const math::Pair<double> first = math::exactProduct(start, steps - asDouble(j));
    const math::Pair<double> second = math::exactProduct(stop, asDouble(j));
    const math::Pair<double> sum = math::exactSum(first.high, second.high);
    const double guess = sum.high * inverse;
    const double rest = math::mulAdd(-guess, steps, sum.high) + (sum.low + (first.low + second.low));
    reinterpret_cast<T*>(to)[j] = static_cast<T>(math::mulAdd(rest, inverse, guess) * scale);
  }
};

/// start + j step, rounded once; for integers it wraps.
struct Arange : IndexKernel<1, uint32_t, uint64_t, float, double> {
  double start, step;
  uint64_t integerStart, integerStep;
  std::byte* to;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    reinterpret_cast<T*>(to)[j] = std::is_integral_v<T>
                                      ? static_cast<T>(integerStart + integerStep * static_cast<uint64_t>(j))
                                      : static_cast<T>(math::mulAdd(asDouble(j), step, start));
  }
};

}  // namespace tandem::internal
