// A formula of whole rows, which run along the last axis. It sees a row only through the functions below, so each back
// end can spread the work as it likes: short rows get a lane each, and a long one gets all the lanes.
#pragma once

#include "Pair.h"
#include "lane.h"

namespace tandem::math {

/// Its `apply` takes a Row of each input. It returns a V, for one number from each row, or the result of mapOf, for a
/// row. The cost is its rough time per element against an addition's.
template <int kInputCount, int kRelativeCost = 1>
struct RowFormula {
  static_assert(kInputCount >= 1 && kInputCount <= 4, "a row formula has from 1 to 4 inputs");
  static constexpr int kInputs = kInputCount;
  static constexpr int kOutputs = 1;
  static constexpr int kCost = kRelativeCost;
  static constexpr bool kHasFloats = true;
  static constexpr bool kHasIntegers = false;
  static constexpr bool kTakesRows = true;
};

#define TND_APPLY_TO_ROWS                             \
  template <class Row, class V = typename Row::Lanes> \
  TND_INLINE static auto apply

namespace rows {

// The order of a fold is the same on every back end. A row that is shorter than this is folded from left to right. In a
// longer one, column c goes to partial result c % kPartials, and then the upper half of those is merged into the lower
// until one is left.
inline constexpr int kPartials = 32;

template <class V>
TND_INLINE auto inDouble(V x) {
  if constexpr (kIsSingle<V>) {
    return widen(x);
  } else {
    return x;
  }
}

template <class V, class Wide>
TND_INLINE V roundedTo(Wide x) {
  if constexpr (kIsSingle<V>) {
    return narrow(x);
  } else {
    return x;
  }
}

// A fold's state is a Pair of double lanes. Only a sum of doubles needs the low part, for its rounding errors.
template <bool kKeepsErrors>
struct Sum {
  static constexpr double kIdentity = 0;

  template <class W>
  TND_INLINE static void add(Pair<W>& sum, W term) {
    if constexpr (kKeepsErrors) {
      const Pair<W> exact = exactSum(sum.high, term);
      sum = {exact.high, sum.low + exact.low};
    } else {
      sum.high = sum.high + term;
    }
  }

  template <class W>
  TND_INLINE static void merge(Pair<W>& sum, const Pair<W>& other) {
    add(sum, other.high);
    if constexpr (kKeepsErrors) sum.low = sum.low + other.low;
  }

  // Once a sum is infinite its low part is NaN.
  template <class W>
  TND_INLINE static W result(const Pair<W>& sum) {
    return kKeepsErrors ? select(isNan(sum.low), sum.high, sum.high + sum.low) : sum.high;
  }
};

struct Max {
  static constexpr double kIdentity = -kInfinity;

  template <class W>
  TND_INLINE static void add(Pair<W>& most, W term) {
    most.high = select(term > most.high || isNan(term), term, most.high);
  }

  template <class W>
  TND_INLINE static void merge(Pair<W>& most, const Pair<W>& other) {
    add(most, other.high);
  }

  template <class W>
  TND_INLINE static W result(const Pair<W>& most) {
    return most.high;
  }
};

template <class Fold, class W>
TND_INLINE Pair<W> startOf() {
  return {constant<W>(Fold::kIdentity), constant<W>(0)};
}

struct Itself {
  template <class V>
  TND_INLINE V operator()(V x) const {
    return x;
  }
};

// What mapOf returns, once it has written the row.
struct Written {};

}  // namespace rows

/// Returns the sum over the columns of `term(x, y, ...)`, which gets an element of each row. It is added up in more
/// than V's precision, and rounded once.
template <class Term, class Row, class... Others>
TND_INLINE typename Row::Lanes sumOf(const Term& term, const Row& row, const Others&... others) {
  return row.template fold<rows::Sum<!kIsSingle<typename Row::Lanes>>>(term, others...);
}

template <class Row>
TND_INLINE typename Row::Lanes sumOf(const Row& row) {
  return sumOf(rows::Itself(), row);
}

/// The same for the largest. It is NaN if any term is, and -inf for an empty row.
template <class Term, class Row, class... Others>
TND_INLINE typename Row::Lanes maxOf(const Term& term, const Row& row, const Others&... others) {
  return row.template fold<rows::Max>(term, others...);
}

template <class Row>
TND_INLINE typename Row::Lanes maxOf(const Row& row) {
  return maxOf(rows::Itself(), row);
}

/// Returns the number of columns.
template <class Row>
TND_INLINE typename Row::Lanes lengthOf(const Row& row) {
  return constant<typename Row::Lanes>(static_cast<double>(row.length()));
}

/// Makes `value(x, y, ...)` of each column the formula's result. Use it as `return mapOf(...)`.
template <class Value, class Row, class... Others>
[[nodiscard]] TND_INLINE rows::Written mapOf(const Value& value, const Row& row, const Others&... others) {
  row.write(value, others...);
  return {};
}

}  // namespace tandem::math
