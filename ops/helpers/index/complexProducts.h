#pragma once

#include "ops/helpers/params/index.h"
#include "ops/math/exponent.h"

namespace tandem::internal {

/// A complex number times a power of two, so that a product leaves the range only if it ends outside it.
struct ScaledComplex {
  double re, im, exponent;

  TND_INLINE ScaledComplex normalized() const {
    const double size = math::larger(math::abs(re), math::abs(im));
    const double shift = size > 0x1p300 ? 600 : size < 0x1p-700 ? -800 : size < 0x1p-300 ? -500 : 0;
    return {re * math::powerOfTwo(-shift), im * math::powerOfTwo(-shift), exponent + (size == 0 ? 0 : shift)};
  }

  TND_INLINE ScaledComplex operator*(ScaledComplex other) const {
    return ScaledComplex{math::mulAdd(re, other.re, -(im * other.im)), math::mulAdd(re, other.im, im * other.re),
                         exponent + other.exponent}
        .normalized();
  }

  TND_INLINE double unscaled(double part) const {
    if (exponent == 0) return part;
    const double third = math::floor(math::clamp(exponent, -2400, 2400) / 3);
    return part * math::powerOfTwo(third) * math::powerOfTwo(third) *
           math::powerOfTwo(math::clamp(exponent, -2400, 2400) - 2 * third);
  }
};

/// Multiplies through chunk j of line i. Each array is dense, and any but `from` may be null.
struct MultiplyChunks : IndexKernel<8, float, double> {
  static constexpr int64_t kChunk = 128;

  const std::byte* from;
  int64_t length;
  /// `from` and `running` hold ScaledComplex, and not pairs of T.
  bool areScaled;
  /// A running product leaves out its own factor.
  bool exclusive;
  /// For each chunk, the product before it and its own.
  const ScaledComplex* starts;
  ScaledComplex* totals;
  std::byte* running;

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const int64_t chunk = i * ((length + kChunk - 1) / kChunk) + j;
    ScaledComplex product = starts != nullptr ? starts[chunk] : ScaledComplex{1, 0, 0};
    const int64_t end = i * length + ((j + 1) * kChunk < length ? (j + 1) * kChunk : length);
    for (int64_t place = i * length + j * kChunk; place < end; ++place) {
      const ScaledComplex before = product;
      const T* pair = reinterpret_cast<const T*>(from) + 2 * place;
      product = product * (areScaled ? reinterpret_cast<const ScaledComplex*>(from)[place]
                                     : ScaledComplex{pair[0], pair[1], 0}.normalized());
      if (running == nullptr) continue;
      const ScaledComplex shown = exclusive ? before : product;
      if (areScaled) {
        reinterpret_cast<ScaledComplex*>(running)[place] = shown;
      } else {
        reinterpret_cast<T*>(running)[2 * place] = static_cast<T>(shown.unscaled(shown.re));
        reinterpret_cast<T*>(running)[2 * place + 1] = static_cast<T>(shown.unscaled(shown.im));
      }
    }
    if (totals != nullptr) totals[chunk] = product;
  }
};

/// Writes number j as a pair of T.
struct Unscale : IndexKernel<4, float, double> {
  const ScaledComplex* from;
  std::byte* to;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    reinterpret_cast<T*>(to)[2 * j] = static_cast<T>(from[j].unscaled(from[j].re));
    reinterpret_cast<T*>(to)[2 * j + 1] = static_cast<T>(from[j].unscaled(from[j].im));
  }
};

}  // namespace tandem::internal
