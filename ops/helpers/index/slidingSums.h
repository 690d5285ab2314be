#pragma once

#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// Element j of line i is the sum of signal[start + j + t] taps[t], for those t at which there is a signal. Floats are
/// added up in runs, and those in double.
struct SlidingSums : IndexKernel<1, uint64_t, float, double> {
  static constexpr int64_t kRun = 64;

  const std::byte* signal;
  const std::byte* taps;
  /// From one line to the next.
  int64_t signalStride, tapStride;
  int64_t signalLength, tapCount;
  int64_t start;
  int64_t length;
  std::byte* to;

  /// Writes kCount neighbouring sums, of the terms from `begin` to `end`. There is at least one.
  template <class T, int kCount>
  TND_INLINE void writeSums(int64_t i, int64_t j, int64_t begin, int64_t end) const {
    const T* x = reinterpret_cast<const T*>(signal) + i * signalStride + start + j;
    const T* weights = reinterpret_cast<const T*>(taps) + i * tapStride;
    T* results = reinterpret_cast<T*>(to) + i * length + j;
    const auto addUp = [&](int64_t first, int64_t last, T(&sums)[kCount]) __attribute__((always_inline)) {
      for (int n = 0; n < kCount; ++n) sums[n] = x[first + n] * weights[first];
      for (int64_t t = first + 1; t < last; ++t) {
        for (int n = 0; n < kCount; ++n) sums[n] += x[t + n] * weights[t];
      }
    };
    T sums[kCount];
    if (!std::is_same_v<T, float> || end - begin <= kRun) {
      addUp(begin, end, sums);
      for (int n = 0; n < kCount; ++n) results[n] = sums[n];
      return;
    }
    double totals[kCount] = {};
    for (int64_t first = begin; first < end; first += kRun) {
      addUp(first, first + kRun < end ? first + kRun : end, sums);
      for (int n = 0; n < kCount; ++n) totals[n] += static_cast<double>(sums[n]);
    }
    for (int n = 0; n < kCount; ++n) results[n] = static_cast<T>(totals[n]);
  }

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const int64_t offset = start + j;
    writeSums<T, 1>(i, j, offset < 0 ? -offset : 0,
                    signalLength - offset < tapCount ? signalLength - offset : tapCount);
  }

  /// Away from the signal's ends, the CPU keeps several vectors of sums in registers.
  template <class T>
  TND_INLINE void moveLine(int64_t i, int64_t first, int64_t last) const {
    constexpr int kMany = 256 / sizeof(T);
    for (int64_t j = first; j < last;) {
      const bool isInside = j + kMany <= last && start + j >= 0 && start + j + kMany + tapCount - 1 <= signalLength;
      isInside ? writeSums<T, kMany>(i, j, 0, tapCount) : at<T>(i, j, 0);
      j += isInside ? kMany : 1;
    }
  }
};

}  // namespace tandem::internal
