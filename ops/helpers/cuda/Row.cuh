// A row that a team of neighbouring threads works on, in several passes.
#pragma once

#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"

namespace tandem::internal::cuda {

/// The vectors of a row that each thread keeps in registers. A longer row's others are read again in each pass.
template <class S>
inline constexpr int kKeptVectors = sizeof(S) == 2 ? 4 : 8;

/// One of a thread's vectors: its register slot, or kKeptVectors if it has none, and its first column.
struct Place {
  int slot;
  int column;
};

/// The vectors of a row are dealt to the threads in turn.
template <class S>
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
    for (int slot = 0; slot < kKeptVectors<S>; ++slot) {
      if (const int column = firstColumn + slot * columnStep; column < length) visit(Place{slot, column});
    }
  }

  template <class Visitor>
  __device__ __forceinline__ void forEach(const Visitor& visit) const {
    forEachKept(visit);
    TND_KEEP_ROLLED
    for (int column = firstColumn + kKeptVectors<S> * columnStep; column < length; column += columnStep)
      visit(Place{kKeptVectors<S>, column});
  }
};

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
template <class S>
class Row {
 public:
  __device__ __forceinline__ Row(const S* first, const RowShare<S>& share, S filler = {})
      : first_(first), length_(share.length), filler_(filler) {
    share.forEachKept([&](Place place) { kept_[place.slot] = load(place.column); });
  }

  __device__ __forceinline__ Lanes<S> at(Place place) const {
    return Lanes<S>::decoded(place.slot < kKeptVectors<S> ? kept_[place.slot % kKeptVectors<S>] : load(place.column));
  }

 private:
  __device__ __forceinline__ typename Packed<S>::Raw load(int column) const {
    return Packed<S>::load(first_ + column, length_ - column, filler_);
  }

  const S* first_;
  int length_;
  S filler_;
  typename Packed<S>::Raw kept_[kKeptVectors<S>];
};

}  // namespace tandem::internal::cuda
