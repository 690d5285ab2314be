// The softmaxes, the norms and the cross entropy of one contiguous row, which is read from memory once.
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "ops/helpers/cpu/loops/rows.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/reducers.h"

namespace tandem::internal::TND_TARGET {
namespace {

using math::mulAdd;
using math::select;

template <class T>
class Row {
 public:
  explicit Row(const OneRow& params) : params_(params), whole_(params.length / kWidth * kWidth) {}

  template <bool kLogarithm>
  void softmax() {
    pad(params_.from, static_cast<T>(-math::kInfinity), last_);
    const T top = greatest();
    Total total;
    // For the logarithm, the terms that are 1 are counted apart, so that the others are not lost beside them.
    Total ones;
    const auto termOf = [&](int64_t at, V e) {
      if constexpr (!kLogarithm) return e;
      const V whole = select(e == V(1), V(1), V(0));
      ones.add(at, wide(whole));
      return e - whole;
    };
    // Two chains of operations at once, where a line is a single vector.
    int64_t done = 0;
    if constexpr (sizeof(Vector<T, 1>) == kCacheLine) {
      using Lines = Vector<T, 2>;
      for (; done + 2 * kWidth <= whole_; done += 2 * kWidth) {
        __builtin_prefetch(params_.from + (params_.length + done) * sizeof(T), 0, 2);
        __builtin_prefetch(params_.from + (params_.length + done + kWidth) * sizeof(T), 0, 2);
        const Lines e = math::expBelow(load<Lines>(params_.from + done * sizeof(T)), Lines(top));
        if constexpr (!kLogarithm) store(params_.work + done * sizeof(T), e);
        for (const V line : std::bit_cast<std::array<V, 2>>(e)) total.add(0, wide(termOf(0, line)));
      }
    }
    forEachVector(
        [&](int64_t at) {
          __builtin_prefetch(params_.from + (params_.length + at) * sizeof(T), 0, 2);
          const V e = math::expBelow(valuesAt(at), V(top));
          if constexpr (!kLogarithm) store(params_.work + at * sizeof(T), e);
          return termOf(at, e);
        },
        total, done);
    if constexpr (kLogarithm) {
      const V logarithm(static_cast<T>(math::log1p(total.value() + (ones.value() - 1))));
      write([&](int64_t at) { return (valuesAt(at) - V(top)) - logarithm; });
    } else {
      const auto [high, low] = parts(1 / total.value());
      write([&, high = high, low = low](int64_t at) {
        const V e = load<V>(params_.work + at * sizeof(T));
        return mulAdd(e, high, e * low);
      });
    }
  }

  /// The label's power is kept apart from the sum of the others, which would be lost beside it.
  void crossEntropy() {
    pad(params_.from, static_cast<T>(-math::kInfinity), last_);
    const T top = greatest();
    for (int64_t at = 0; at < params_.length; at += kLanes<V>) {
      __builtin_prefetch(params_.from + (params_.length + at) * sizeof(T), 0, 2);
      store(params_.work + at * sizeof(T), math::expBelow(valuesAt(at), V(top)));
    }
    const int64_t label = *params_.labels * int64_t{sizeof(T)};
    const double own = load<T>(params_.work + label);
    store(params_.work + label, T{0});
    const auto powersAt = [&](int64_t at) { return load<V>(params_.work + at * sizeof(T)); };
    Total total;
    forEachVector(powersAt, total);
    const double others = total.value();
    if (params_.pass == RowParams::FORWARD)
      return store(params_.to,
                   static_cast<T>((double{top} - load<T>(params_.from + label)) + math::log1p(others + (own - 1))));
    store(params_.work + label, static_cast<T>(-others));
    const V factor(static_cast<T>(load<T>(params_.dOut) / (others + own)));
    write([&](int64_t at) { return powersAt(at) * factor; });
  }

  /// For doubles whose sums or squares may have left their range, it writes nothing and returns false, unless
  /// `isScaled`.
  bool layerNorm(bool isScaled) {
    const Moments moments = math::kIsSingle<T> ? momentsInOnePass() : momentsInTwoPasses();
    if (!math::kIsSingle<T> && !isScaled &&
        !(moments.variance + params_.epsilon > 0x1p-900 && moments.variance < math::kInfinity))
      return false;
    const T centre = moments.centre;
    const double rest = moments.rest;
    const double inverse = 1 / math::sqrt(std::max(moments.variance, 0.0) + params_.epsilon);
    if (math::kIsSingle<T> && (inverse < 0x1p-100 || inverse > 0x1p100)) {
      standardizeWidely(centre + rest, inverse);
      return true;
    }
    const V scale(static_cast<T>(inverse));
    alignas(kCacheLine) T lastGain[kWidth];
    alignas(kCacheLine) T lastBias[kWidth];
    pad(params_.gain, 0, lastGain);
    pad(params_.bias, 0, lastBias);
    write([&](int64_t at) {
      const V standard = ((valuesAt(at) - V(centre)) - V(static_cast<T>(rest))) * scale;
      return mulAdd(standard, vectorAt(params_.gain, lastGain, at), vectorAt(params_.bias, lastBias, at));
    });
    return true;
  }

 private:
  using V = LineOf<T>;
  static constexpr int kWidth = kCacheLine / sizeof(T);
  static constexpr bool kIsScalar = kLanes<V> == 1;

  bool isCentred() const { return params_.kind == RowParams::LAYER_NORM; }

  // The mean is centre + rest. For RMS_NORM it is taken as 0.
  struct Moments {
    T centre;
    double rest;
    double variance;
  };

  // The mean of the deviations from a value, and their variance.
  TND_INLINE math::Two<double> deviationsFrom(T origin) {
    pad(params_.from, origin, last_);
    Total deviations;
    Total squares;
    forEachVector(
        [&](int64_t at) {
          __builtin_prefetch(params_.from + (params_.length + at) * sizeof(T), 0, 2);
          const Wide deviation = wide(valuesAt(at)) - Wide(origin);
          squares.addSquare(at, deviation);
          return deviation;
        },
        deviations);
    const auto count = static_cast<double>(params_.length);
    const double mean = isCentred() ? deviations.value() / count : 0;
    return {mean, squares.value() / count - mean * mean};
  }

  // The square of an element's distance from the mean is at most the length times the variance. So measuring from one
  // cancels at most 17 bits, which double can spare for float32.
  TND_INLINE Moments momentsInOnePass() {
    const T first = isCentred() ? load<T>(params_.from) : 0;
    const auto [mean, variance] = deviationsFrom(first);
    const auto centre = static_cast<T>(first + mean);
    return {centre, (double{first} - centre) + mean, variance};
  }

  TND_INLINE Moments momentsInTwoPasses() {
    pad(params_.from, 0, last_);
    Total sum;
    if (isCentred()) forEachVector([&](int64_t at) { return valuesAt(at); }, sum);
    const auto centre = static_cast<T>(sum.value() / static_cast<double>(params_.length));
    const auto [rest, variance] = deviationsFrom(centre);
    return {centre, rest, variance};
  }

  // For float32 rows whose deviations, or the inverse of their size, are out of its range.
  void standardizeWidely(double mean, double inverse) const {
    for (int64_t at = 0; at < params_.length; ++at) {
      const auto of = [&](const std::byte* row) { return reinterpret_cast<const T*>(row)[at]; };
      reinterpret_cast<T*>(params_.to)[at] =
          mulAdd(static_cast<T>((of(params_.from) - mean) * inverse), of(params_.gain), of(params_.bias));
    }
  }

  template <class Lane>
  TND_INLINE static auto wide(Lane x) {
    if constexpr (math::kIsSingle<Lane>) {
      using math::widen;
      return widen(x);
    } else {
      return x;
    }
  }
  using Wide = decltype(wide(V(0)));

  // A sum for each place in a line: in double, and for float64 with its rounding errors.
  class Total {
   public:
    TND_INLINE Total() { std::fill_n(sums_, kWidth / kLanes<V>, math::Pair<Wide>{Wide(0), Wide(0)}); }

    TND_INLINE void add(int64_t at, Wide term) {
      math::Pair<Wide>& sum = sums_[kIsScalar ? at % kWidth : 0];
      const math::Pair<Wide> exact = math::exactSum(sum.high, term);
      sum = {exact.high, math::kIsSingle<T> ? sum.low : sum.low + exact.low};
    }

    TND_INLINE void addSquare(int64_t at, Wide term) {
      if constexpr (!math::kIsSingle<T>) return add(at, term * term);
      Wide& sum = sums_[kIsScalar ? at % kWidth : 0].high;
      sum = mulAdd(term, term, sum);
    }

    TND_INLINE double value() const {
      double lanes[kWidth];
      for (int i = 0; i < kWidth / kLanes<V>; ++i) store(lanes + i, sums_[i].high + sums_[i].low);
      return halved(lanes, [](double a, double b) { return a + b; });
    }

   private:
    math::Pair<Wide> sums_[kWidth / kLanes<V>];
  };

  template <class S, class Combine>
  TND_INLINE static S halved(S (&lanes)[kWidth], const Combine& combine) {
    TND_UNROLL
    for (int half = kWidth / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) lanes[i] = combine(lanes[i], lanes[i + half]);
    }
    return lanes[0];
  }

  TND_INLINE static math::Two<V> parts(double x) {
    return {V(static_cast<T>(x)), V(static_cast<T>(x - static_cast<T>(x)))};
  }

  // The end of a row, filled up to a line.
  TND_INLINE void pad(const std::byte* row, T filler, T* line) const {
    if (whole_ == params_.length) return;
    std::fill_n(line, kWidth, filler);
    std::memcpy(line, row + whole_ * sizeof(T), (params_.length - whole_) * sizeof(T));
  }

  TND_INLINE V vectorAt(const std::byte* row, const T* last, int64_t at) const {
    return load<V>(at < whole_ ? static_cast<const void*>(row + at * sizeof(T)) : last + (at - whole_));
  }
  TND_INLINE V valuesAt(int64_t at) const { return vectorAt(params_.from, last_, at); }

  template <class Term>
  TND_INLINE void forEachVector(const Term& term, Total& total, int64_t at = 0) const {
    for (; at < whole_; at += kLanes<V>) total.add(at, wide(term(at)));
    for (; at < params_.length; at += kLanes<V>) total.add(at, wide(term(at)));
  }

  // A NaN is passed over here, and spoils the sum instead.
  TND_INLINE T greatest() const {
    const auto larger = [](auto a, auto b) { return select(a > b, a, b); };
    V even = math::constant<V>(-math::kInfinity);
    V odd = even;
    int64_t at = 0;
    for (; at + kLanes<V> < whole_; at += 2 * kLanes<V>) {
      even = larger(valuesAt(at), even);
      odd = larger(valuesAt(at + kLanes<V>), odd);
    }
    for (; at < params_.length; at += kLanes<V>) even = larger(valuesAt(at), even);
    T lanes[kWidth];
    store(lanes, larger(even, odd));
    return kIsScalar ? lanes[0] : halved(lanes, larger);
  }

  template <class Result>
  TND_INLINE void write(const Result& result) const {
    const bool stream = params_.stream && reinterpret_cast<uintptr_t>(params_.to) % kCacheLine == 0;
    int64_t at = 0;
    for (; at < whole_; at += kLanes<V>) store(params_.to + at * sizeof(T), result(at), stream);
    if (at == params_.length) return;
    T line[kWidth];
    for (; at < params_.length; at += kLanes<V>) store(line + (at - whole_), result(at));
    std::memcpy(params_.to + whole_ * sizeof(T), line, (params_.length - whole_) * sizeof(T));
  }

  const OneRow params_;
  const int64_t whole_;
  alignas(kCacheLine) T last_[kWidth];
};

// The output takes the scaled row, and is then normalised in place.
[[gnu::noinline]] void layerNormScaled(OneRow params) {
  const std::span from(reinterpret_cast<const double*>(params.from), params.length);
  const double reach = std::abs(std::ranges::max(from, {}, [](double x) { return std::abs(x); }));
  const math::Two<double> scaled = math::rangeScale(reach, params.epsilon);
  std::ranges::transform(from, reinterpret_cast<double*>(params.to), [&](double x) { return x * scaled.first; });
  params.from = params.to;
  params.epsilon = scaled.second;
  params.stream = false;
  Row<double>(params).layerNorm(true);
}

template <class T>
[[gnu::flatten]] void normalizeRow(const OneRow& params) {
  Row<T> row(params);
  if (params.isNorm()) {
    if (!row.layerNorm(false)) layerNormScaled(params);
    return;
  }
  if (params.kind == OneRow::CROSS_ENTROPY) return row.crossEntropy();
  params.kind == OneRow::SOFTMAX ? row.template softmax<false>() : row.template softmax<true>();
}

template <class T>
RowKernel kernelOf() {
  return {normalizeRow<T>};
}

RowKernel selectKernel(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, kernelOf, (), TND_COMPUTE_FLOAT_TYPES); }

}  // namespace

TND_SIMD_TABLE(rowKernels, simdEntry<RowKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
