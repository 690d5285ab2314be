// A row that a team of neighbouring threads works on, in several passes.
#pragma once

#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/params/rows.h"

namespace tandem::internal::cuda {

/// The vectors of a row that each thread keeps in registers. A longer row's others are read again in each pass.
template <class S>
inline constexpr int kKeptVectors = sizeof(S) == 2 ? 4 : 8;

/// One of a thread's vectors: its register slot, or the number of slots if it has none, and its first column.
struct Place {
  int slot;
  int column;
};

/// The vectors of a row are dealt to the threads in turn. With fewer slots than usual, the row must fit in them.
template <class S, int kSlots>
struct RowShare {
  static constexpr int kLanes = Packed<S>::kLanes;

  /// 0 for a team that has no row, but must still meet the block's barriers.
  int length;
  int firstColumn;
  int columnStep;

  __device__ RowShare(int rowLength, Teams teams)
      : length(rowLength), firstColumn(teams.thread() * kLanes), columnStep(teams.sharers * kLanes) {}

  template <class Visitor>
  __device__ __forceinline__ void forEachKept(const Visitor& visit) const {
    TND_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      if (const int column = firstColumn + slot * columnStep; column < length) visit(Place{slot, column});
    }
  }

  template <class Visitor>
  __device__ __forceinline__ void forEach(const Visitor& visit) const {
    forEachKept(visit);
    if constexpr (kSlots == kKeptVectors<S>) {
      TND_KEEP_ROLLED
      for (int column = firstColumn + kSlots * columnStep; column < length; column += columnStep)
        visit(Place{kSlots, column});
    }
  }
};

/// The fewest threads that hold a row in so many slots each, but enough to read whole cache lines.
template <class S>
int sharersFor(int64_t length, int slots) {
  const int64_t vectors = ceilDiv(length, Packed<S>::kLanes);
  return std::max(powerOfTwoUpTo(2 * ceilDiv(vectors, slots) - 1, kBlockThreads), powerOfTwoUpTo(vectors, 4));
}

/// The elements of one access, widened.
template <class S>
struct Lanes {
  typename Packed<S>::Value of[Packed<S>::kLanes];

  /// Each lane is `valueOf(lane)`.
  template <class Function>
  __device__ __forceinline__ static Lanes from(const Function& valueOf) {
    Lanes lanes;
    TND_UNROLL
    for (int lane = 0; lane < Packed<S>::kLanes; ++lane) lanes.of[lane] = valueOf(lane);
    return lanes;
  }

  __device__ __forceinline__ static Lanes decoded(const typename Packed<S>::Raw& raw) {
    return from([&](int lane) { return Packed<S>::valueIn(raw, lane); });
  }

  /// Lanes past the end of the row are 0.
  __device__ __forceinline__ static Lanes read(const S* row, int length, int column) {
    return decoded(Packed<S>::load(row + column, length - column));
  }

  __device__ __forceinline__ void write(S* row, int length, int column) const {
    Packed<S>::save(row + column, length - column, of);
  }
};

/// A thread's share of an input row. Lanes past the row's end hold `filler`.
template <class S, int kSlots>
class Row {
 public:
  __device__ __forceinline__ Row(const S* first, const RowShare<S, kSlots>& share, S filler = {})
      : first_(first), length_(share.length), filler_(filler) {
    share.forEachKept([&](Place place) { kept_[place.slot] = load(place.column); });
  }

  __device__ __forceinline__ Lanes<S> at(Place place) const {
    return Lanes<S>::decoded(place.slot < kSlots ? kept_[place.slot % kSlots] : load(place.column));
  }

 private:
  __device__ __forceinline__ typename Packed<S>::Raw load(int column) const {
    return Packed<S>::load(first_ + column, length_ - column, filler_);
  }

  const S* first_;
  int length_;
  S filler_;
  typename Packed<S>::Raw kept_[kSlots];
};

/// Two sums that a team adds up together.
template <class T>
struct TwoSums {
  Sum<T> first;
  Sum<T> second;

  __device__ void merge(const TwoSums& other) { first.merge(other.first), second.merge(other.second); }
  template <class Move>
  __device__ TwoSums moved(const Move& move) const {
    return {first.moved(move), second.moved(move)};
  }
};

/// The base of a team's work on one row of a RowParams.
template <class S, int kSlots = kKeptVectors<S>>
struct RowTeam {
  using T = typename Packed<S>::Value;
  using Input = Row<S, kSlots>;
  static constexpr int kLanes = Packed<S>::kLanes;

  __device__ RowTeam(const RowParams& rowParams, Teams rowTeams, int64_t number)
      : params(rowParams),
        teams(rowTeams),
        share(number < params.rows ? static_cast<int>(params.length) : 0, teams),
        row(number < params.rows ? number : 0) {}

  __device__ const S* rowOf(const std::byte* rows) const {
    return reinterpret_cast<const S*>(rows) + row * params.length;
  }

  template <class Function>
  __device__ __forceinline__ void write(Place place, const Function& resultOf) const {
    Lanes<S>::from(resultOf).write(reinterpret_cast<S*>(params.to) + row * params.length, share.length, place.column);
  }

  /// The few terms of a vector of 16-bit data lose nothing that matters in float32.
  __device__ __forceinline__ static void addLanes(Sum<T>& sum, const Lanes<S>& terms) {
    T few = 0;
    TND_UNROLL
    for (const T term : terms.of) sizeof(S) == 2 ? void(few += term * static_cast<T>(1.0 / kLanes)) : sum.add(term);
    if constexpr (sizeof(S) == 2) sum.value += double{few} * kLanes;
  }

  __device__ __forceinline__ static Lanes<S> product(const Lanes<S>& a, const Lanes<S>& b) {
    return Lanes<S>::from([&](int lane) { return a.of[lane] * b.of[lane]; });
  }

  const RowParams& params;
  Teams teams;
  RowShare<S, kSlots> share;
  int64_t row;
};

/// The launches for RowParams: of the two norms, and of the other kinds.
void layerNormRows(const LaunchContext& context, const RowParams& params);
void softmaxRows(const LaunchContext& context, const RowParams& params);

}  // namespace tandem::internal::cuda
