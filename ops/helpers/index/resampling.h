// Average pooling and interpolation: weighted sums whose weights are a product of one for each axis.
#pragma once

#include "ops/helpers/params/ResamplingRule.h"
#include "ops/helpers/params/pixels.h"

namespace tandem::internal {

/// Where the tables of an axis lie.
struct AxisTables {
  /// The Taps of each output.
  std::byte* taps;
  /// The outputs that read each input, unless it is null.
  Span* readers;
};

/// Fills entry j of the tables of axis i.
struct ResamplingTables : IndexKernel<32, float, double> {
  ResamplingRule rules[kSpatialAxes];
  AxisTables tables[kSpatialAxes];

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const ResamplingRule& rule = rules[i];
    if (j < rule.outputs) reinterpret_cast<Taps<T>*>(tables[i].taps)[j] = rule.tapsOf<T>(j);
    if (j >= rule.inputs || tables[i].readers == nullptr) return;
    // The first output whose taps end past j, or else start past it.
    const auto firstPast = [&](bool byEnd) {
      int64_t low = 0;
      for (int64_t high = rule.outputs; low < high;) {
        const int64_t middle = (low + high) / 2;
        const Taps<T> taps = rule.tapsOf<T>(middle);
        (taps.first + (byEnd ? taps.count : 0) > j) ? high = middle : low = middle + 1;
      }
      return low;
    };
    const int64_t first = firstPast(true);
    tables[i].readers[j] = {first, firstPast(false) - first};
  }
};

/// The transpose takes the gradient of the result to that of the input. A term whose weight is 0 is left out, so that
/// an infinity stays where it is.
template <bool kTransposed>
struct WeightedSums : OverPixels<WeightedSums<kTransposed>> {
  static constexpr int kVectors = 4;

  AxisTables tables[kSpatialAxes];
  /// 0 if all the taps of an output have one weight, and otherwise 1.
  int weightStep;

  template <class T>
  TND_INLINE PixelLine lineAt(int64_t plane, int64_t depth, int64_t row) const {
    return {plane, depth, row, spanOf<T>(0, depth), spanOf<T>(1, row)};
  }

  template <class S, class V>
  TND_INLINE void write(const PixelLine& line, int64_t column, int64_t channel, int64_t at) const {
    using math::mulAdd;
    using T = ComputeType<S>;
    const Span columns = spanOf<T>(2, column);
    V sum(kTransposed ? T{0} : -T{0});
    for (int64_t d = 0; d < line.depths.count; ++d) {
      const T ofDepth = weightOf<T>(0, line.depth, line.depths, d);
      const S* row = reinterpret_cast<const S*>(this->from) + channel +
                     this->offsetOf(line.plane, line.depths.first + d, line.rows.first, columns.first);
      for (int64_t h = 0; h < line.rows.count; ++h, row += this->fromExtents[2] * this->channels) {
        const T ofRow = ofDepth * weightOf<T>(1, line.row, line.rows, h);
        for (int64_t w = 0; w < columns.count; ++w) {
          const T weight = ofRow * weightOf<T>(2, column, columns, w);
          if (weight != 0) sum = mulAdd(V(weight), loadLanes<V>(row + w * this->channels), sum);
        }
      }
    }
    const T divisor =
        kTransposed ? 1
                    : tapsAt<T>(0, line.depth).divisor * tapsAt<T>(1, line.row).divisor * tapsAt<T>(2, column).divisor;
    if (divisor != 1) sum = sum / V(divisor);
    storeLanes(reinterpret_cast<S*>(this->to) + at, sum);
  }

  template <class T>
  TND_INLINE const Taps<T>& tapsAt(int axis, int64_t output) const {
    return reinterpret_cast<const Taps<T>*>(tables[axis].taps)[output];
  }

  // The positions of the source that one of the result reads.
  template <class T>
  TND_INLINE Span spanOf(int axis, int64_t position) const {
    if constexpr (kTransposed) return tables[axis].readers[position];
    return {tapsAt<T>(axis, position).first, tapsAt<T>(axis, position).count};
  }

  template <class T>
  TND_INLINE T weightOf(int axis, int64_t position, Span span, int64_t tap) const {
    const Taps<T>& taps = tapsAt<T>(axis, kTransposed ? span.first + tap : position);
    return kTransposed ? taps.weights[(position - taps.first) * weightStep] / taps.divisor
                       : taps.weights[tap * weightStep];
  }
};

struct Resample : WeightedSums<false> {};
struct ResampleTransposed : WeightedSums<true> {};

}  // namespace tandem::internal
