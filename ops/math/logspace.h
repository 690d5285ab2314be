// base^(start + i (stop - start) / last), within 1 ULP of the value at the exact exponent. One such power takes some
// 300 operations in Pairs, so a long series is cut into rows: element k of a row is the row's first power times base^(k
// step).
#pragma once

#include "Pair.h"
#include "coefficients.h"
#include "exponent.h"

namespace tandem::math {

/// log2|x| to about 102 bits, by the series of atanh.
TND_INLINE Pair<double> log2Pair(double x) {
  using P = Pair<double>;
  if (!(abs(x) > 0 && abs(x) < kInfinity)) return {x == 0 ? -kInfinity : abs(x), 0};
  const Split<double> parts = splitAny(abs(x));
  const P s = P{parts.fraction - 1, 0} / exactSum(parts.fraction, 1.0);
  P series{0, 0};
  for (int odd = 43; odd > 0; odd -= 2) series = series * (s * s) + P{2, 0} / P{static_cast<double>(odd), 0};
  return P{parts.exponent, 0} + series * s * P{fitted::kLog2E, fitted::kLog2ELow};
}

/// 2^t for |t| <= 1200. The result is rounded to 90 bits, so that a power with fewer comes out exact.
template <class V>
TND_INLINE Pair<V> exp2Pair(Pair<V> t) {
  const V k = rint(t.high);
  const Pair<V> r = exactSum(t.high - k, t.low) * Pair<V>{V(fitted::kLn2), V(fitted::kLn2Low)};
  Pair<V> series{V(fitted::inverseFactorial(22)), V(0)};
  TND_UNROLL
  for (int i = 21; i >= 12; --i) series.high = mulAdd(series.high, r.high, V(fitted::inverseFactorial(i)));
  TND_UNROLL
  for (int i = 11; i >= 0; --i) {
    const Pair<V> product = looseProduct(series, r);
    series = exactOrderedSum(V(fitted::inverseFactorial(i)), product.high);
    series.low = series.low + (product.low + V(fitted::inverseFactorialLow(i)));
  }
  series = exactOrderedSum(series.high, (series.low + V(0x1.8p-38)) - V(0x1.8p-38));
  return {timesPowerOfTwo(series.high, k), timesPowerOfTwo(series.low, k)};
}

struct Logspace {
  double start;
  double stop;
  double last;  ///< num - 1.
  double base;
  Pair<double> log2Base;

  TND_INLINE static Logspace of(double start, double stop, int64_t num, double base) {
    return {start, stop, static_cast<double>(num - 1), base, log2Pair(base)};
  }

  static constexpr int kLongestRow = 1024;

  TND_INLINE int64_t length() const { return static_cast<int64_t>(last) + 1; }
  TND_INLINE int rowLength() const { return last < 0x1p20 ? kLongestRow / 4 : kLongestRow; }

  /// Whether there are rows at all: enough of them to pay for the ratios, which must be far from overflow.
  TND_INLINE bool hasRows() const {
    return last >= 1024 && base > 0 && abs((stop - start) / last * log2Base.high) * rowLength() < 100;
  }

  /// Whether the row that starts with `first` stays clear of overflow and underflow. Other rows, and the last element,
  /// are computed by at().
  TND_INLINE static bool canScaleRow(double first) { return first > 0x1p-800 && first < 0x1p800; }

  /// Element i. Special values are those of pow().
  template <class V>
  TND_INLINE Pair<V> at(V i) const {
    const Pair<V> inside = weighted(V(last) - i, i);
    return power(select(i == V(0), Pair<V>{V(start), V(0)}, select(i == V(last), Pair<V>{V(stop), V(0)}, inside)));
  }

  /// The ratio of element k to element 0.
  template <class V>
  TND_INLINE Pair<V> ratioAt(V k) const {
    return power(weighted(-k, k));
  }

  /// An element of a row. A result of type float needs only the high parts.
  template <class T, class V>
  TND_INLINE static V scale(Pair<V> first, Pair<V> ratio) {
    if constexpr (std::is_same_v<T, float>) {
      return first.high * ratio.high;
    } else {
      return mulAdd(first.high, ratio.high, mulAdd(first.high, ratio.low, first.low * ratio.high));
    }
  }

  /// A value from at() that fits in an int64, with its fraction dropped.
  TND_INLINE static int64_t truncated(Pair<double> value) {
    const double high = abs(value.high);
    const double low = value.high < 0 ? -value.low : value.low;
    const auto magnitude = static_cast<uint64_t>(high) + static_cast<int64_t>(high == floor(high) ? floor(low) : 0);
    return static_cast<int64_t>(value.high < 0 ? 0 - magnitude : magnitude);
  }

 private:
  // (start a + stop b) / last, with the weights scaled down so that the products cannot overflow.
  template <class V>
  TND_INLINE Pair<V> weighted(V a, V b) const {
    const Pair<V> left = exactProduct(V(start), a * V(0x1p-60));
    const Pair<V> right = exactProduct(V(stop), b * V(0x1p-60));
    const V rough = left.high + right.high;
    return select(abs(rough) < V(kInfinity), accurateSum(left, right) / Pair<V>{V(last * 0x1p-60), V(0)},
                  Pair<V>{rough, V(0)});
  }

  template <class V>
  TND_INLINE Pair<V> power(Pair<V> e) const {
    const V rough = log2Base.high == 0 ? V(0) : select(e.high == V(0), V(0), e.high * V(log2Base.high));
    const Pair<V> product = e * Pair<V>{V(log2Base.high), V(log2Base.low)};
    const Pair<V> result =
        exp2Pair(select(abs(rough) < V(1200) && rough != V(0), product, Pair<V>{clamp(rough, -1200, 1200), V(0)}));
    if (copySign(1.0, base) > 0) return result;

    const auto whole = e.high == rint(e.high) && e.low == rint(e.low);
    const auto paritySign = [](V integer) { return select(integer * V(0.5) == rint(integer * V(0.5)), V(1), V(-1)); };
    const V sign = select(whole, paritySign(e.high) * paritySign(e.low), V(abs(log2Base.high) == kInfinity ? 1 : kNaN));
    return {result.high * sign, result.low * sign};
  }
};

}  // namespace tandem::math
