#pragma once

#include "ops/helpers/params/Window.h"
#include "ops/math/lane.h"

namespace tandem::internal {

/// One output along an axis is a weighted sum of `count` neighbouring inputs, divided by `divisor`. An average gives
/// all of them the first weight.
template <class T>
struct Taps {
  int32_t first, count;
  T divisor;
  T weights[4];
};

/// How the outputs along one axis come from its inputs. The positions are PyTorch's.
struct ResamplingRule {
  enum Method : uint8_t { AVERAGE, AREA, NEAREST, NEAREST_EXACT, LINEAR, CUBIC };

  Method method = AVERAGE;
  int64_t inputs = 1, outputs = 1;
  /// For AVERAGE. Its divisor is this one unless that is 0.
  Window window{};
  bool countsPadding = false;
  int64_t divisor = 0;
  /// For interpolation: the inputs from one output to the next.
  double step = 1;
  bool alignsCorners = false;

  TND_INLINE bool isAverage() const { return method <= AREA; }

  /// Neither the first tap nor the last ever falls as the output rises.
  template <class T>
  TND_INLINE Taps<T> tapsOf(int64_t output) const {
    if (method == AREA) {
      const int64_t first = output * inputs / outputs;
      const int64_t count = ((output + 1) * inputs + outputs - 1) / outputs - first;
      return average<T>({first, count}, count);
    }
    if (method == AVERAGE) {
      const Span inside = window.tapsInside(output, inputs);
      const int64_t padded = inputs + window.before - window.positionOf(output, 0);
      const int64_t counted = !countsPadding ? inside.count : padded < window.taps ? padded : window.taps;
      return average<T>({window.positionOf(output, inside.first), inside.count}, divisor != 0 ? divisor : counted);
    }
    return method <= NEAREST_EXACT ? Taps<T>{clamped(nearestTo(output)), 1, 1, {1}} : interpolated<T>(output);
  }

 private:
  TND_INLINE int32_t clamped(int64_t position) const {
    return static_cast<int32_t>(position < 0 ? 0 : position >= inputs ? inputs - 1 : position);
  }

  // The terms are scaled by a power of two, which rounds nothing and keeps their sum in range.
  template <class T>
  TND_INLINE static Taps<T> average(Span span, int64_t count) {
    T weight = 1;
    for (int64_t reach = 1; reach < span.count; reach *= 2) weight /= 2;
    return {
        static_cast<int32_t>(span.first), static_cast<int32_t>(span.count), static_cast<T>(count) * weight, {weight}};
  }

  // PyTorch rounds these positions to float32, which decides the input that a tie goes to.
  TND_INLINE int64_t nearestTo(int64_t output) const {
    const auto single = static_cast<float>(step);
    if (method == NEAREST_EXACT)
      return static_cast<int64_t>(static_cast<float>((static_cast<double>(output) + 0.5) * single));
    if (outputs == inputs || outputs == 2 * inputs) return outputs == inputs ? output : output / 2;
    return static_cast<int64_t>(static_cast<float>(output) * single);
  }

  // Keys's cubic with a = -0.75, at a distance of up to 2.
  TND_INLINE static double cubicAt(double distance) {
    return distance <= 1 ? (distance - 1) * ((1.25 * distance - 1) * distance - 1)
                         : -0.75 * (distance - 1) * (distance - 2) * (distance - 2);
  }

  // A tap beyond an end gives its weight to the element there.
  template <class T>
  TND_INLINE Taps<T> interpolated(int64_t output) const {
    const double half = alignsCorners ? 0 : 0.5;
    const double position = (static_cast<double>(output) + half) * step - half;
    const double below = math::floor(position);
    const int count = method == CUBIC ? 4 : 2;
    const int64_t start = static_cast<int64_t>(below) - (count / 2 - 1);
    Taps<T> taps{clamped(start), clamped(start + count - 1) - clamped(start) + 1, 1, {}};
    TND_UNROLL
    for (int slot = 0; slot < 4; ++slot) {
      double weight = 0;
      for (int tap = 0; tap < count; ++tap) {
        const double distance = math::abs(static_cast<double>(start + tap) - position);
        if (clamped(start + tap) - taps.first == slot) weight += method == CUBIC ? cubicAt(distance) : 1 - distance;
      }
      taps.weights[slot] = static_cast<T>(taps.count == 1 && slot == 0 ? 1 : weight);
    }
    return taps;
  }
};

}  // namespace tandem::internal
