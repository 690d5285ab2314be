// Random draws. Element j's bits are Philox4x32-10 of (j, attempt, counter) under the seed, and only exactly rounded
// steps and our own formulas follow, so a draw is the same on any thread count and device.
#pragma once

#define R123_USE_SSE 0
#include <Random123/philox.h>

#include "ops/helpers/params/index.h"
#include "ops/math/erf.h"
#include "ops/math/gamma.h"

namespace tandem::internal {

struct RandomStream {
  /// Positions have 48 bits, and attempts 16.
  static constexpr int64_t kMaxLength = int64_t{1} << 48;
  /// Each attempt succeeds three times in four at least, so this is never reached.
  static constexpr uint32_t kMaxAttempts = 4096;

  uint64_t seed;
  uint64_t counter;

  TND_INLINE static uint32_t low(uint64_t word) { return static_cast<uint32_t>(word); }

  TND_INLINE math::Two<uint64_t> bits(int64_t position, uint32_t attempt = 0) const {
    const philox4x32_ctr_t place{
        {low(position), low(position >> 32) | attempt << 16, low(counter), low(counter >> 32)}};
    const philox4x32_ctr_t words = philox4x32_R(10, place, {{low(seed), low(seed >> 32)}});
    return {uint64_t{words.v[1]} << 32 | words.v[0], uint64_t{words.v[3]} << 32 | words.v[2]};
  }
};

/// The part of a call's 16 bytes that makes its nth draw of type T.
template <class T>
TND_INLINE math::WordOf<T> bitsOfDraw(int n, uint64_t first, uint64_t second) {
  constexpr int kCount = 16 / sizeof(T);
  return static_cast<math::WordOf<T>>((n < kCount / 2 ? first : second) >> (kCount == 4 ? n % 2 * 32 : 0));
}

/// From [0, 1).
TND_INLINE float unitDraw(uint32_t bits) { return static_cast<float>(static_cast<int32_t>(bits >> 8)) * 0x1p-24F; }
TND_INLINE double unitDraw(uint64_t bits) { return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53; }

/// From [-1, 1] and never 0, with all of the bits' resolution near 0.
TND_INLINE float signedDraw(uint32_t bits) { return static_cast<float>(static_cast<int32_t>(bits | 1U)) * 0x1p-31F; }
TND_INLINE double signedDraw(uint64_t bits) { return static_cast<double>(static_cast<int64_t>(bits | 1U)) * 0x1p-63; }

/// From (0, 1].
TND_INLINE double openDraw(uint64_t bits) { return math::abs(signedDraw(bits)); }

/// A distribution's parameter: one value, or one for each element.
template <class T>
struct Parameter {
  const T* values;
  int64_t step;

  TND_INLINE T operator[](int64_t j) const { return values[j * step]; }
};

/// An index kernel whose point j is made from one call of Philox by `write`. The CPU makes many calls at once, as
/// vectors.
template <class Self, class... Elements>
struct PlainDraws : IndexKernel<16, Elements...> {  // NOLINT(bugprone-crtp-constructor-accessibility): an aggregate
  RandomStream stream;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    const auto [first, second] = stream.bits(j);
    static_cast<const Self*>(this)->template write<T>(j, first, second);
  }
};

/// Point j writes the 16 bytes of draws that one call of Philox returns.
struct UniformDraws : PlainDraws<UniformDraws, float, double> {
  bool isSigned;
  std::byte* to;
  int64_t length;

  template <class T>
  TND_INLINE void write(int64_t j, uint64_t first, uint64_t second) const {
    constexpr int kCount = 16 / sizeof(T);
    TND_UNROLL
    for (int n = 0; n < kCount; ++n) {
      const auto bits = bitsOfDraw<T>(n, first, second);
      if (j * kCount + n < length)
        reinterpret_cast<T*>(to)[j * kCount + n] = isSigned ? signedDraw(bits) : unitDraw(bits);
    }
  }
};

/// low + floor(u (high - low)) for a u of 128 bits, whose bias is below 2^-64.
struct IntegerDraws : PlainDraws<IntegerDraws, int64_t> {
  Parameter<uint64_t> low, high;
  uint64_t* to;

  template <class T>
  TND_INLINE void write(int64_t j, uint64_t first, uint64_t second) const {
    __extension__ using Wide = unsigned __int128;
    const Wide range = high[j] - low[j];
    to[j] = low[j] + static_cast<uint64_t>((range * first + (range * second >> 64)) >> 64);
  }
};

/// Point j writes two.
struct BernoulliDraws : PlainDraws<BernoulliDraws, bool> {
  Parameter<double> p;
  bool* to;
  int64_t length;

  template <class T>
  TND_INLINE void write(int64_t j, uint64_t first, uint64_t second) const {
    to[2 * j] = unitDraw(first) < p[2 * j];
    if (2 * j + 1 < length) to[2 * j + 1] = unitDraw(second) < p[2 * j + 1];
  }
};

/// Marsaglia and Tsang's method. A shape below 1 is raised by 1, and the draw lowered by u^(1 / shape).
struct GammaDraws : IndexKernel<256, float, double> {
  RandomStream stream;
  Parameter<double> shape, scale;
  std::byte* to;

  TND_INLINE double standard(int64_t j, double alpha) const {
    const double d = (alpha < 1 ? alpha + 1 : alpha) - 1.0 / 3;
    const double c = 1 / math::sqrt(9 * d);
    for (uint32_t attempt = 1; attempt < RandomStream::kMaxAttempts; ++attempt) {
      const auto [first, second] = stream.bits(j, attempt);
      const double z = math::normalOf(signedDraw(first));
      const double t = c * z;
      const double excess = t * (3 + t * (3 + t));
      const double u = openDraw(second);
      if (t <= -1) continue;
      if (u < 1 - 0.0331 * (z * z) * (z * z) || math::log(u) < 0.5 * z * z + d * (3 * math::log1p(t) - excess)) {
        const double draw = d * (1 + t) * (1 + t) * (1 + t);
        return alpha < 1 ? draw * math::exp(math::log(openDraw(stream.bits(j).first)) / alpha) : draw;
      }
    }
    return d;
  }

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    const double alpha = shape[j];
    const double draw = alpha > 0 && alpha < math::kInfinity ? standard(j, alpha) : alpha;
    reinterpret_cast<T*>(to)[j] = static_cast<T>(alpha >= 0 && scale[j] >= 0 ? draw * scale[j] : math::kNaN);
  }
};

/// By inversion below a rate of 10, and from there by Hoermann's transformed rejection (PTRS).
struct PoissonDraws : IndexKernel<256, int64_t> {
  RandomStream stream;
  Parameter<double> rate;
  int64_t* to;

  // The terms of k log(rate) - rate - log(k!) would cancel for a large rate.
  TND_INLINE static double logMass(double k, double lambda) {
    if (k < 3) return k * math::log(lambda) - lambda - (k == 2 ? math::fitted::kLn2 : 0);
    const double gap = k - lambda;
    return gap - k * math::log1p(gap / lambda) - 0.5 * math::log(k) - math::fitted::kLogSqrtTwoPi -
           math::steps::stirlingRest(k);
  }

  TND_INLINE double inverted(int64_t j, double lambda) const {
    double left = unitDraw(stream.bits(j).first);
    double k = 0;
    for (double mass = math::exp(-lambda); left >= mass && mass > 0x1p-64; mass *= lambda / ++k) left -= mass;
    return k;
  }

  TND_INLINE double rejected(int64_t j, double lambda) const {
    const double b = 0.931 + 2.53 * math::sqrt(lambda);
    const double a = 0.02483 * b - 0.059;
    for (uint32_t attempt = 0; attempt < RandomStream::kMaxAttempts; ++attempt) {
      const auto [first, second] = stream.bits(j, attempt);
      const double u = unitDraw(first) - 0.5;
      const double v = openDraw(second);
      const double edge = 0.5 - math::abs(u);
      const double k = math::floor((2 * a / edge + b) * u + lambda + 0.43);
      if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
      if (!(k >= 0) || (edge < 0.013 && v > edge)) continue;
      if (math::log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)) <= logMass(k, lambda)) return k;
    }
    return lambda;
  }

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    const double lambda = rate[j];
    to[j] = convert<int64_t>(lambda >= 10 ? rejected(j, lambda) : inverted(j, lambda));
  }
};

}  // namespace tandem::internal
