#pragma once

#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// to[i, j] = the distance from row i of `rows` to column j of `columns`. All are dense, and the sums are in order.
template <bool kEuclidean>
struct Distances : IndexKernel<16, float, double> {
  const double* rows;
  const double* columns;
  int64_t length;
  int64_t count;
  std::byte* to;

  TND_INLINE static double plus(double sum, double gap) {
    return kEuclidean ? math::mulAdd(gap, gap, sum) : sum + math::abs(gap);
  }
  // Squares that leave this range are summed again, scaled.
  TND_INLINE static bool isInRange(double sum) { return !kEuclidean || ((sum > 0x1p-900) & (sum < math::kInfinity)); }

  TND_INLINE double sumAt(int64_t i, int64_t j, double scale) const {
    double sum = 0;
    for (int64_t n = 0; n < length; ++n) sum = plus(sum, (rows[i * length + n] - columns[n * count + j]) * scale);
    return sum;
  }

  /// For the CPU: several j at once, each in a lane of its own.
  template <class T>
  TND_INLINE void moveLine(int64_t i, int64_t first, int64_t last) const {
    constexpr int kLanes = 32;
    for (; last - first >= kLanes;
         first = last - first == kLanes || last - first >= 2 * kLanes ? first + kLanes : last - kLanes) {
      double sums[kLanes]{};
      for (int64_t n = 0; n < length; ++n) {
        const double own = rows[i * length + n];
        const double* others = columns + n * count + first;
        for (int j = 0; j < kLanes; ++j) sums[j] = plus(sums[j], own - others[j]);
      }
      T* results = reinterpret_cast<T*>(to) + i * count + first;
      int64_t ordinary = 0;
      for (int j = 0; j < kLanes; ++j) {
        results[j] = static_cast<T>(kEuclidean ? math::sqrt(sums[j]) : sums[j]);
        ordinary += isInRange(sums[j]) ? 1 : 0;
      }
      for (int j = 0; ordinary < kLanes && j < kLanes; ++j) {
        if (!isInRange(sums[j])) at<T>(i, first + j, 0);
      }
    }
    for (; first < last; ++first) at<T>(i, first, 0);
  }

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const double sum = sumAt(i, j, 1);
    const double scale = isInRange(sum) ? 1 : sum < 1 ? 0x1p600 : 0x1p-600;
    const double distance = kEuclidean ? math::sqrt(scale == 1 ? sum : sumAt(i, j, scale)) / scale : sum;
    reinterpret_cast<T*>(to)[i * count + j] = static_cast<T>(distance);
  }
};

struct Euclidean : Distances<true> {};
struct Manhattan : Distances<false> {};

}  // namespace tandem::internal
