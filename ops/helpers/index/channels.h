// The passes of batch and group norm over dense arrays [images, rows, channels, length]. With the channels last, the
// length is 1. Each constant has a value for each image and channel.
#pragma once

#include "ops/helpers/params/lanes.h"

namespace tandem::internal {

struct ChannelLayout {
  int64_t rows, channels, length;
};

/// With d = (x - origin) * unit, the sums of d and d^2, or if there is a dOut those of dOut and dOut * d. They are in
/// double. In its grid, i counts the images and then their parts, j is the channel, and k takes every `lanes`th
/// element.
struct ChannelSums : IndexKernel<1, float16, bfloat16, float, double> {
  static constexpr int kVectors = 2;

  ChannelLayout layout;
  /// A part has some of the rows, and some of the length.
  int64_t partRows, partLength, partsDown, partsAlong;
  int64_t lanes;
  const std::byte* x;
  const std::byte* dOut;
  const double* origins;
  /// It is null unless there is a dOut.
  const double* units;
  /// Each is shaped as the grid.
  double* sums[2];

  template <class S>
  TND_INLINE void at(int64_t i, int64_t j, int64_t k) const {
    add<S, ComputeType<S>>(partAt(i), i, j, k);
  }

  template <class Many, class Few, class T = math::ScalarOf<Few>>
  void writePixels(int64_t i, int64_t first, int64_t last) const {
    const Part part = partAt(i);
    if (layout.length == 1)
      return inVectors<Many, Few>(
          last - first, [&]<class V>(int64_t j) __attribute__((always_inline)) { add<T, V>(part, i, first + j, 0); });
    for (int64_t j = first; j < last; ++j)
      inVectors<Many, Few>(lanes, [&]<class V>(int64_t k) __attribute__((always_inline)) { add<T, V>(part, i, j, k); });
  }

 private:
  struct Part {
    int64_t image, firstRow, endRow, first, end;
  };

  TND_INLINE Part partAt(int64_t i) const {
    const int64_t row = i / partsAlong % partsDown * partRows;
    const int64_t first = i % partsAlong * partLength;
    return {i / partsAlong / partsDown, row, row + partRows < layout.rows ? row + partRows : layout.rows, first,
            first + partLength < layout.length ? first + partLength : layout.length};
  }

  template <class V>
  TND_INLINE static auto wide(V x) {
    using math::widen;
    if constexpr (math::kIsSingle<V>) {
      return widen(x);
    } else {
      return x;
    }
  }

  template <class S, class V, class W>
  TND_INLINE void addElements(int64_t at, W origin, W unit, math::Two<W>& totals) const {
    using math::mulAdd;
    const W deviation = wide(loadLanes<V>(reinterpret_cast<const S*>(x) + at)) - origin;
    if (dOut == nullptr) {
      totals = {totals.first + deviation, mulAdd(deviation, deviation, totals.second)};
    } else {
      const W gradient = wide(loadLanes<V>(reinterpret_cast<const S*>(dOut) + at));
      // Only doubles could overflow, so the rest are scaled once, at the end.
      totals = {totals.first + gradient,
                mulAdd(gradient, sizeof(S) == 8 ? deviation * unit : deviation, totals.second)};
    }
  }

  // The lanes of V are channels if the length is 1, and otherwise neighbouring values of k.
  template <class S, class V>
  TND_INLINE void add(const Part& part, int64_t i, int64_t j, int64_t k) const {
    using W = decltype(wide(V(0)));
    const int64_t channel = part.image * layout.channels + j;
    const auto constantOf = [&](const double* values) {
      return layout.length == 1 ? loadLanes<W>(values + channel) : W(values[channel]);
    };
    const W origin = constantOf(origins);
    const W unit = dOut != nullptr ? constantOf(units) : W(1);
    const int64_t rowStep = layout.channels * layout.length;
    const int64_t start = part.image * layout.rows * rowStep + j * layout.length + k;
    const int64_t whole = part.first + (part.end - part.first) / lanes * lanes;
    math::Two<W> totals{W(0), W(0)};
    if (layout.length == 1) {
      for (int64_t row = part.firstRow; row < part.endRow; ++row)
        addElements<S, V>(start + row * rowStep, origin, unit, totals);
    }
    for (int64_t row = part.firstRow; layout.length > 1 && row < part.endRow; ++row) {
      for (int64_t at = part.first; at < whole; at += lanes)
        addElements<S, V>(start + row * rowStep + at, origin, unit, totals);
    }
    const int64_t point = (i * layout.channels + j) * lanes + k;
    storeLanes(sums[0] + point, totals.first);
    storeLanes(sums[1] + point, sizeof(S) == 8 ? totals.second : totals.second * unit);
    // The elements after the last whole round of the lanes.
    for (int64_t lane = 0; lane < kLanesOf<V> && whole + k + lane < part.end; ++lane) {
      const double scalarUnit = dOut != nullptr ? units[channel] : 1;
      math::Two<double> rest{0, 0};
      for (int64_t row = part.firstRow; row < part.endRow; ++row)
        addElements<S, ComputeType<S>>(start + row * rowStep + whole + lane, origins[channel], scalarUnit, rest);
      sums[0][point + lane] += rest.first;
      sums[1][point + lane] += sizeof(S) == 8 ? rest.second : rest.second * scalarUnit;
    }
  }
};

/// dx = dOut * scale + (x - centre) * unit * slope + shift. In its grid, i is the image, j counts the rows, and k the
/// rest; or if the length is not 1, j counts the rows and then the channels.
struct ChannelGradient : IndexKernel<1, float16, bfloat16, float, double> {
  static constexpr int kVectors = 2;

  ChannelLayout layout;
  const std::byte* x;
  const std::byte* dOut;
  /// [images, 5, channels] in the compute type: the scale, the centre, twice the unit, the slope and the shift.
  const std::byte* constants;
  std::byte* dx;

  template <class S>
  TND_INLINE void at(int64_t i, int64_t j, int64_t k) const {
    write<S, ComputeType<S>>(i, j, k, layout.length == 1 ? k : j % layout.channels);
  }

  template <class Many, class Few, class T = math::ScalarOf<Few>>
  void writePixels(int64_t i, int64_t first, int64_t last) const {
    for (int64_t j = first; j < last; ++j) {
      if (layout.length == 1) {
        inVectors<Many, Few>(layout.channels,
                             [&]<class V>(int64_t k) __attribute__((always_inline)) { write<T, V>(i, j, k, k); });
      } else {
        inVectors<Many, Few>(layout.length, [&, channel = j % layout.channels]<class V>(int64_t k)
                                                __attribute__((always_inline)) { write<T, V>(i, j, k, channel); });
      }
    }
  }

 private:
  template <class S, class V>
  TND_INLINE void write(int64_t i, int64_t j, int64_t k, int64_t channel) const {
    using math::mulAdd;
    const auto constantAt = [&](int64_t which) {
      const ComputeType<S>* value =
          reinterpret_cast<const ComputeType<S>*>(constants) + (5 * i + which) * layout.channels + channel;
      return layout.length == 1 ? loadLanes<V>(value) : V(*value);
    };
    const int64_t at = i * layout.rows * layout.channels * layout.length +
                       j * (layout.length == 1 ? layout.channels : layout.length) + k;
    // The halves keep the difference in range.
    const V half = math::constant<V>(0.5);
    const V standard =
        mulAdd(loadLanes<V>(reinterpret_cast<const S*>(x) + at), half, -half * constantAt(1)) * constantAt(2);
    storeLanes(reinterpret_cast<S*>(dx) + at, mulAdd(loadLanes<V>(reinterpret_cast<const S*>(dOut) + at), constantAt(0),
                                                     mulAdd(standard, constantAt(3), constantAt(4))));
  }
};

}  // namespace tandem::internal
