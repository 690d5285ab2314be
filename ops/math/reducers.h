// The reductions other than plain sums, written once for both back ends. A reducer reduces elements into a state of up
// to three slots, and merges states. One that has a Centre takes two passes: the Centre's result is known to every step
// of its own.
#pragma once

#include <cstdint>
#include <type_traits>

#include "Formula.h"
#include "ReduceCounts.h"
#include "activations.h"
#include "elementary.h"

namespace tandem::math {

template <class S, int kSlotCount, class R = S, class C = void>
struct Reducer {
  using Slot = S;
  using Result = R;
  using Centre = C;
  static constexpr int kSlots = kSlotCount;
  static constexpr int kCost = 1;

  struct State {
    S a, b, c;
  };

  /// What a step knows beside its element.
  struct Step {
    double centre;
    S position;
  };

  TND_INLINE static State start() { return {}; }
};

/// A float is widened to double, and an integer to 64 bits.
template <class T>
using WideOf = std::conditional_t<std::is_floating_point_v<T>, double,
                                  std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>>;

template <class T, bool kGreatest>
struct Extreme : Reducer<T, 1, std::conditional_t<std::is_floating_point_v<T>, double, T>> {
  using typename Extreme::Reducer::State;
  using typename Extreme::Reducer::Step;

  using Limits = std::numeric_limits<T>;
  static constexpr T kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kBottom = Limits::has_infinity ? static_cast<T>(0 - Limits::infinity()) : Limits::lowest();

  TND_INLINE static State start() { return {kGreatest ? kBottom : kTop, 0, 0}; }
  TND_INLINE static void add(State& s, T x, Step /*step*/) {
    s.a = ((kGreatest ? x > s.a : x < s.a) | isNan(x)) ? x : s.a;
  }
  TND_INLINE static void merge(State& s, State other) { add(s, other.a, {}); }
  TND_INLINE static auto finish(State s, double /*centre*/, ReduceCounts /*counts*/) { return s.a; }
};

/// The greatest size of a float; or for an index, the last position that an axis needs for it.
template <class T>
struct Reach : Extreme<T, true> {
  TND_INLINE static void add(typename Reach::State& s, T x, typename Reach::Step step) {
    if constexpr (std::is_floating_point_v<T>) {
      Extreme<T, true>::add(s, abs(x), step);
    } else {
      Extreme<T, true>::add(s, x > 0 || x == 0 ? x : T(~x), step);
    }
  }
};

/// The extreme of the floats that are not NaN, or NaN if all are.
template <class T, bool kGreatest>
struct ExtremeNumber : Extreme<T, kGreatest> {
  using typename ExtremeNumber::Reducer::State;

  TND_INLINE static State start() { return {static_cast<T>(kNaN), 0, 0}; }
  TND_INLINE static void add(State& s, T x, typename ExtremeNumber::Step /*step*/) {
    s.a = ((kGreatest ? x > s.a : x < s.a) | isNan(s.a)) ? x : s.a;
  }
  TND_INLINE static void merge(State& s, State other) { add(s, other.a, {}); }
};

/// The first place of the extreme, where a NaN beats every number.
template <class T, bool kGreatest>
struct ArgExtreme : Reducer<WideOf<T>, 2, int64_t> {
  using typename ArgExtreme::Reducer::Slot;
  using typename ArgExtreme::Reducer::State;
  using typename ArgExtreme::Reducer::Step;
  using Values = Extreme<T, kGreatest>;
  static constexpr bool kSeeksGreatest = kGreatest;

  TND_INLINE static bool beats(Slot x, Slot y) { return (kGreatest ? x > y : x < y) | (isNan(x) & !isNan(y)); }

  TND_INLINE static State start() {
    return {static_cast<Slot>(Values::start().a), static_cast<Slot>(int64_t{1} << 62), 0};
  }
  TND_INLINE static void add(State& s, T x, Step step) { merge(s, {static_cast<Slot>(x), step.position, 0}); }
  // Plain selections, which compilers vectorise where they give up on logic between conditions.
  TND_INLINE static void merge(State& s, State other) {
    const Slot earlier = other.b < s.b ? other.b : s.b;
    const Slot ofNumbers = other.a == s.a ? earlier : (kGreatest ? other.a > s.a : other.a < s.a) ? other.b : s.b;
    const Slot ofNan = isNan(s.a) ? earlier : other.b;
    const Slot number = (kGreatest ? other.a > s.a : other.a < s.a) ? other.a : s.a;
    s.b = isNan(other.a) ? ofNan : ofNumbers;
    s.a = isNan(other.a) ? other.a : number;
  }
  TND_INLINE static int64_t finish(State s, double /*centre*/, ReduceCounts /*counts*/) {
    return static_cast<int64_t>(s.b);
  }
};

template <class T>
using Greatest = Extreme<T, true>;
template <class T>
using Least = Extreme<T, false>;
template <class T>
using GreatestNumber = ExtremeNumber<T, true>;
template <class T>
using LeastNumber = ExtremeNumber<T, false>;
template <class T>
using ArgGreatest = ArgExtreme<T, true>;
template <class T>
using ArgLeast = ArgExtreme<T, false>;

/// Sums of terms that come from floats T, in slot a: plain for float32, and with its rounding errors in b for float64.
template <class T, class Centre = void, int kExtraSlots = 0>
struct Summing : Reducer<double,
                         (kExtraSlots > 0 ? 3
                          : kIsSingle<T>  ? 1
                                          : 2),
                         double, Centre> {
  using typename Summing::Reducer::State;

  TND_INLINE static void addTerm(State& s, double term) {
    const Pair<double> sum = exactSum(s.a, term);
    s.a = sum.high;
    if constexpr (!kIsSingle<T>) s.b += sum.low;
  }
  TND_INLINE static void merge(State& s, State other) {
    addTerm(s, other.a);
    s.b += other.b;
    s.c += other.c;
  }
  // Once a sum is infinite its errors are NaN.
  TND_INLINE static double total(State s) { return kIsSingle<T> || isNan(s.b) ? s.a : s.a + s.b; }
};

/// The sum of `Self::termOf(x, centre)`, which is written for a double and for vectors of them.
template <class Self, class T, class Centre = void>
struct SumOfTerms : Summing<T, Centre> {  // NOLINT(bugprone-crtp-constructor-accessibility): never made
  using typename SumOfTerms::Reducer::State;

  TND_INLINE static void add(State& s, T x, typename SumOfTerms::Step step) {
    SumOfTerms::addTerm(s, Self::termOf(double{x}, step.centre));
  }
  TND_INLINE static double finish(State s, double /*centre*/, ReduceCounts /*counts*/) { return SumOfTerms::total(s); }
};

template <class T>
struct Mean : SumOfTerms<Mean<T>, T> {
  template <class V>
  TND_INLINE static V termOf(V x, double /*centre*/) {
    return x;
  }
  TND_INLINE static double finish(typename Mean::State s, double /*centre*/, ReduceCounts counts) {
    return Mean::total(s) / counts.count;
  }
};

template <class T>
struct Norm1 : SumOfTerms<Norm1<T>, T> {
  template <class V>
  TND_INLINE static V termOf(V x, double /*centre*/) {
    return abs(x);
  }
};

template <class T>
struct SumOfNumbers : SumOfTerms<SumOfNumbers<T>, T> {
  template <class V>
  TND_INLINE static V termOf(V x, double /*centre*/) {
    return select(isNan(x), V(0), x);
  }
};

/// The power of two that brings doubles of this greatest size to where no sum or square overflows or vanishes.
TND_INLINE double rangeScale(double reach) { return reach > 0x1p400 ? 0x1p-600 : reach < 0x1p-400 ? 0x1p600 : 1; }

/// That of a row of layer_norm, and its epsilon in the same units. Beside a usual epsilon, tiny rows need no scaling.
TND_INLINE Two<double> rangeScale(double reach, double epsilon) {
  const double scale = reach < 1 && epsilon > 0x1p-800 ? 1 : rangeScale(reach);
  const double scaled = epsilon * scale * scale;
  return {scale, epsilon > 0 && scaled == 0 ? 0x1p-1000 : scaled};
}

template <class T>
struct Norm2 : SumOfTerms<Norm2<T>, T, std::conditional_t<kIsSingle<T>, void, Reach<T>>> {
  TND_INLINE static double scaleFor(double reach) { return kIsSingle<T> ? 1 : rangeScale(reach); }
  template <class V>
  TND_INLINE static V termOf(V x, double centre) {
    const V scaled = x * V(scaleFor(centre));
    return scaled * scaled;
  }
  TND_INLINE static double finish(typename Norm2::State s, double centre, ReduceCounts /*counts*/) {
    return sqrt(Norm2::total(s)) / scaleFor(centre);
  }
};

/// The corrected two-pass formula: the sum of the deviations, in slot c, makes up for the rounding of the mean.
template <class T>
struct Variance : Summing<T, Mean<T>, 1> {
  TND_INLINE static void add(typename Variance::State& s, T x, typename Variance::Step step) {
    const double deviation = x - step.centre;
    Variance::addTerm(s, deviation * deviation);
    s.c += deviation;
  }
  TND_INLINE static double finish(typename Variance::State s, double /*centre*/, ReduceCounts counts) {
    const double squares = Variance::total(s);
    // Only the squares of doubles can overflow.
    const double corrected = !kIsSingle<T> && squares == kInfinity ? squares : squares - s.c * (s.c / counts.count);
    const double variance = (corrected < 0 ? 0 : corrected) / counts.divisor;
    return counts.root ? sqrt(variance) : variance;
  }
};

/// Small terms must not be lost beside the greatest, which is 1. A float64 sum keeps them in its error term. A float32
/// sum has none, so it counts the greatest elements apart, in slot c.
template <class T>
struct LogSumExp : Summing<T, Extreme<T, true>, kIsSingle<T> ? 1 : 0> {
  static constexpr int kCost = 5;

  TND_INLINE static void add(typename LogSumExp::State& s, T x, typename LogSumExp::Step step) {
    const auto greatest = static_cast<T>(step.centre);
    if constexpr (kIsSingle<T>) {
      LogSumExp::addTerm(s, expBelow(x, greatest) * static_cast<T>(x < greatest));
      s.c += static_cast<double>(x == step.centre);
    } else {
      LogSumExp::addTerm(s, expBelow(x, greatest));
    }
  }
  TND_INLINE static double finish(typename LogSumExp::State s, double centre, ReduceCounts /*counts*/) {
    const double rest = kIsSingle<T> ? s.a + (s.c - 1) : (s.a - 1) + s.b;
    return abs(centre) < kInfinity ? centre + log1p(rest) : centre;
  }
};

/// A product of floats keeps its exponent apart, in slot b, so that the order of the factors cannot make it overflow.
template <class T>
struct Product : Reducer<double, 2> {
  static constexpr int kCost = 4;

  TND_INLINE static State start() { return {1, 0, 0}; }
  TND_INLINE static void add(State& s, T x, Step /*step*/) {
    const double size = abs(static_cast<double>(x));
    const double shift = kIsSingle<T> ? 0 : size > 0x1p500 ? 500 : size < 0x1p-500 ? -500 : 0;
    merge(s, {kIsSingle<T> ? x : x * powerOfTwo(-shift), shift, 0});
  }
  TND_INLINE static void merge(State& s, State other) {
    const double product = s.a * other.a;
    const Split<double> parts = split(abs(product));
    const bool ordinary = (abs(product) > 0) & (abs(product) < kInfinity);
    s.a = ordinary ? product * parts.scale : product;
    s.b += other.b + (ordinary ? parts.exponent : 0);
  }
  TND_INLINE static double finish(State s, double /*centre*/, ReduceCounts /*counts*/) {
    return timesPowerOfTwo(s.a, clamp(s.b, -1200, 1200));
  }
};

/// A sum or product in the plain arithmetic of S, which for integers wraps.
template <class T, class S, bool kProduct>
struct Plain : Reducer<S, 1> {
  using typename Plain::Reducer::State;

  TND_INLINE static State start() { return {kProduct ? 1 : 0, 0, 0}; }
  TND_INLINE static void add(State& s, T x, typename Plain::Step /*step*/) { merge(s, {static_cast<S>(x), 0, 0}); }
  TND_INLINE static void merge(State& s, State other) { s.a = kProduct ? s.a * other.a : s.a + other.a; }
  TND_INLINE static S finish(State s, double /*centre*/, ReduceCounts /*counts*/) { return s.a; }
};

template <class T>
struct CountNonzero : Plain<T, uint64_t, false> {
  TND_INLINE static void add(typename CountNonzero::State& s, T x, typename CountNonzero::Step /*step*/) {
    s.a += x != 0 ? 1 : 0;
  }
};

}  // namespace tandem::math
