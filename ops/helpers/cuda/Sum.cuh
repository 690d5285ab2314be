// Running sums, and how the threads of a block add theirs up. There are no atomics, so a sum has the same bits every
// time.
#pragma once

#include <algorithm>
#include <bit>

#include "array/cuda/runtime.h"
#include "ops/math/Pair.h"

namespace tandem::internal::cuda {

/// A running result has `merge`, and `moved`, which applies a function to each of its words. These give that of another
/// lane of the warp, all of whose lanes must call them.
template <class Running>
__device__ Running ofLane(const Running& own, int lane) {
  return own.moved([=](auto word) { return __shfl_sync(kWholeWarp, word, lane); });
}

template <class Running>
__device__ Running ofLaneAbove(const Running& own, int distance) {
  return own.moved([=](auto word) { return __shfl_down_sync(kWholeWarp, word, distance); });
}

template <class Running>
__device__ Running ofLaneBelow(const Running& own, int distance) {
  return own.moved([=](auto word) { return __shfl_up_sync(kWholeWarp, word, distance); });
}

/// The state of one of math's reducers, as a running result.
template <class R>
struct Reduction {
  typename R::State state;

  __device__ void merge(const Reduction& other) { R::merge(state, other.state); }
  template <class Move>
  __device__ Reduction moved(const Move& move) const {
    using Slot = typename R::Slot;
    const auto slotOf = [&](Slot slot) { return static_cast<Slot>(move(+slot)); };
    return {{slotOf(state.a), R::kSlots > 1 ? slotOf(state.b) : Slot{}, R::kSlots > 2 ? slotOf(state.c) : Slot{}}};
  }
};

/// A sum of values of type T: in a double for floats, in a Pair for doubles, and wrapping for integers.
template <class T>
struct Sum {
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;

  Total value;

  __device__ void add(T term) { value += term; }
  __device__ void merge(const Sum& other) { value += other.value; }
  __device__ Total total() const { return value; }
  template <class Move>
  __device__ Sum moved(const Move& move) const {
    return {move(value)};
  }
};

template <>
struct Sum<double> {
  using Total = double;

  double high;
  double low;

  __device__ void add(double term) {
    const math::Pair<double> exact = math::exactSum(high, term);
    high = exact.high;
    low += exact.low;
  }
  __device__ void merge(const Sum& other) {
    add(other.high);
    low += other.low;
  }
  // Once a sum is infinite its low part is NaN.
  __device__ double total() const { return math::isNan(low) ? high : high + low; }
  template <class Move>
  __device__ Sum moved(const Move& move) const {
    return {move(high), move(low)};
  }
};

/// How a block's threads are dealt out: `sharers` of them, a power of two, work on each sum. They are neighbours, or
/// else neighbours work on neighbouring sums.
struct Teams {
  int sharers;
  bool adjacent;

  // Shifts and masks, as the compiler cannot know that these divisors are powers of two.
  __device__ static int threadOver(int count) { return static_cast<int>(threadIdx.x) >> (__ffs(count) - 1); }
  __device__ static int threadWithin(int count) { return static_cast<int>(threadIdx.x) & (count - 1); }

  __host__ __device__ int perBlock() const { return kBlockThreads / sharers; }
  __device__ int team() const { return adjacent ? threadOver(sharers) : threadWithin(perBlock()); }
  __device__ int thread() const { return adjacent ? threadWithin(sharers) : threadOver(perBlock()); }

  /// Gives thread 0 of each team the team's total. Every thread of the block must call it.
  template <class Running>
  __device__ Running addUp(Running sum) const {
    __shared__ Running sums[kBlockThreads];
    const int spacing = adjacent ? 1 : perBlock();
    for (int half = sharers / 2; half > 0; half /= 2) {
      const int distance = half * spacing;
      if (distance < kWarpLanes) {
        sum.merge(ofLaneAbove(sum, distance));
      } else {
        sums[threadIdx.x] = sum;
        __syncthreads();
        if (thread() < half) sum.merge(sums[threadIdx.x + distance]);
        __syncthreads();
      }
    }
    return sum;
  }

  /// Gives every thread of a team of neighbours the team's total. Every thread of the block must call it.
  template <class Running>
  __device__ Running shareTotal(Running sum) const {
    const int inWarp = sharers < kWarpLanes ? sharers : kWarpLanes;
    for (int distance = inWarp / 2; distance > 0; distance /= 2) sum.merge(ofLaneAbove(sum, distance));
    if (sharers <= kWarpLanes) return ofLane(sum, laneInWarp() & -sharers);
    __shared__ Running ofWarps[kBlockThreads / kWarpLanes];
    if (laneInWarp() == 0) ofWarps[threadIdx.x / kWarpLanes] = sum;
    __syncthreads();
    const int first = (static_cast<int>(threadIdx.x) & -sharers) / kWarpLanes;
    sum = ofWarps[first];
    for (int warp = 1; warp < sharers / kWarpLanes; ++warp) sum.merge(ofWarps[first + warp]);
    __syncthreads();
    return sum;
  }
};

/// The largest power of two that is at most `count`, from 1 to `limit`.
inline int powerOfTwoUpTo(int64_t count, int64_t limit) {
  return static_cast<int>(std::bit_floor(static_cast<uint64_t>(std::clamp<int64_t>(count, 1, limit))));
}

}  // namespace tandem::internal::cuda
