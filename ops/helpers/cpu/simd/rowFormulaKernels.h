// The loops around a row formula.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "ops/helpers/cpu/loops/rowFormula.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/RowFormula.h"

namespace tandem::internal::TND_TARGET {

/// Several short rows, one in each lane.
template <class V>
struct ShortRows {
  using Lanes = V;
  using T = math::ScalarOf<V>;

  const T* data;
  T* out;
  int64_t columns;
  int64_t columnStep;

  TND_INLINE int64_t length() const { return columns; }
  TND_INLINE V at(int64_t column) const { return load<V>(data + column * columnStep); }

  template <class Fold, class Term, class... Others>
  TND_INLINE V fold(const Term& term, const Others&... others) const {
    auto state = math::rows::startOf<Fold, decltype(math::rows::inDouble(V(0)))>();
    for (int64_t c = 0; c < columns; ++c) Fold::add(state, math::rows::inDouble<V>(term(at(c), others.at(c)...)));
    return math::rows::roundedTo<V>(Fold::result(state));
  }

  template <class Value, class... Others>
  TND_INLINE void write(const Value& value, const Others&... others) const {
    for (int64_t c = 0; c < columns; ++c) store<V>(out + c * columnStep, value(at(c), others.at(c)...));
  }
};

/// One row across the lanes. It is at least as long as a vector, and a fold's result is in every lane.
template <class V>
struct LongRow {
  using Lanes = V;
  using T = math::ScalarOf<V>;
  static constexpr int kWidth = kLanes<V>;
  static constexpr int kStates = math::rows::kPartials / kWidth;

  const T* data;
  T* out;
  int64_t columns;

  TND_INLINE int64_t length() const { return columns; }

  // Lanes past the end repeat the last element.
  TND_INLINE V at(int64_t column) const {
    if (column + kWidth <= columns) [[likely]]
      return load<V>(data + column);
    T lanes[kWidth];
    for (int lane = 0; lane < kWidth; ++lane) lanes[lane] = data[std::min(column + lane, columns - 1)];
    return load<V>(lanes);
  }

  template <class Fold, class Term, class... Others>
  TND_INLINE V fold(const Term& term, const Others&... others) const {
    using Wide = decltype(math::rows::inDouble(V(0)));
    static constexpr T kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    math::Pair<Wide> states[kStates];
    for (auto& state : states) state = math::rows::startOf<Fold, Wide>();
    for (int64_t c = 0; c < columns; c += kWidth) {
      V terms = term(at(c), others.at(c)...);
      if (c + kWidth > columns) [[unlikely]] {
        using math::select;
        terms =
            select(load<V>(kLaneNumbers) < V(static_cast<T>(columns - c)), terms, math::constant<V>(Fold::kIdentity));
      }
      Fold::add(states[static_cast<uint64_t>(c) / kWidth % kStates], math::rows::inDouble(terms));
    }
    return V(static_cast<T>(mergeAll<Fold>(states)));
  }

  template <class Fold, class Wide>
  TND_INLINE static double mergeAll(math::Pair<Wide> (&states)[kStates]) {
    for (int half = kStates / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) Fold::merge(states[i], states[i + half]);
    }
    double high[kWidth];
    double low[kWidth];
    store(high, states[0].high);
    store(low, states[0].low);
    math::Pair<double> lanes[kWidth];
    for (int i = 0; i < kWidth; ++i) lanes[i] = {high[i], low[i]};
    for (int half = kWidth / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) Fold::merge(lanes[i], lanes[i + half]);
    }
    return Fold::result(lanes[0]);
  }

  // The last vector may overlap the one before it. The output overlaps no input.
  template <class Value, class... Others>
  TND_INLINE void write(const Value& value, const Others&... others) const {
    for (int64_t next = 0; next < columns; next += kWidth) {
      const int64_t c = std::min(next, columns - kWidth);
      store<V>(out + c, value(load<V>(data + c), load<V>(others.data + c)...));
    }
  }
};

template <class Formula, class T, class Inputs = std::make_index_sequence<Formula::kInputs>>
struct RowFormulaLoops;

template <class Formula, class T, size_t... kInput>
struct RowFormulaLoops<Formula, T, std::index_sequence<kInput...>> {
  using V = Vector<T, math::kIsSingle<T> ? 1 : 2>;
  static_assert(RowRun::kRowMultiple % kLanes<V> == 0);
  static constexpr bool kWritesRows =
      std::is_same_v<decltype(Formula::apply((std::ignore = kInput, LongRow<V>())...)), math::rows::Written>;

  [[gnu::flatten]] static void runShortRows(const RowRun& run) {
    for (int64_t row = 0; row < run.rows; row += kLanes<V>) {
      T* out = reinterpret_cast<T*>(run.out) + row;
      [[maybe_unused]] const auto result =
          Formula::apply(ShortRows<V>{reinterpret_cast<const T*>(run.in[kInput]) + row, out, run.length, run.rows}...);
      if constexpr (!kWritesRows) store<V>(out, result);
    }
  }

  [[gnu::flatten]] static void runLongRow(const RowRun& run) {
    T* out = reinterpret_cast<T*>(run.out);
    [[maybe_unused]] const auto result =
        Formula::apply(LongRow<V>{reinterpret_cast<const T*>(run.in[kInput]), out, run.length}...);
    if constexpr (!kWritesRows) {
      T lanes[kLanes<V>];
      store<V>(lanes, result);
      *out = lanes[0];
    }
  }
};

template <class Formula>
struct RowFormulaKernels {
  template <class T>
  static RowFormulaKernel of() {
    using Loops = RowFormulaLoops<Formula, T>;
    return {Loops::runShortRows, Loops::runLongRow, Formula::kInputs, Formula::kCost, Loops::kWritesRows};
  }

  static RowFormulaKernel select(DataType type) {
    return TND_BUILD_SINGLE_SELECTOR(type, of, (), TND_COMPUTE_FLOAT_TYPES);
  }
};

}  // namespace tandem::internal::TND_TARGET
