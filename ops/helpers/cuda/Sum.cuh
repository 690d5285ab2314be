// Running sums, and how the threads of a block add theirs up. There are no atomics, so a sum has the same bits every
// time.
#pragma once

#include "array/cuda/runtime.h"
#include "ops/math/Pair.h"

namespace tandem::internal::cuda {

template <class T>
__device__ T fromLaneAbove(T value, int distance) {
  return __shfl_down_sync(0xffffffffU, value, distance);
}

/// A sum of values of type T: in a double for floats, in a Pair for doubles, and wrapping for integers.
template <class T>
struct Sum {
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;

  Total value;

  __device__ void add(T term) { value += term; }
  __device__ void merge(const Sum& other) { value += other.value; }
  __device__ Total total() const { return value; }
  __device__ Sum above(int distance) const { return {fromLaneAbove(value, distance)}; }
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
  __device__ Sum above(int distance) const { return {fromLaneAbove(high, distance), fromLaneAbove(low, distance)}; }
};

/// How a block's threads are dealt out: `sharers` of them, a power of two, work on each sum. They are neighbours, or
/// else neighbours work on neighbouring sums.
struct Teams {
  int sharers;
  bool adjacent;

  __host__ __device__ int perBlock() const { return kBlockThreads / sharers; }
  __device__ int team() const { return static_cast<int>(adjacent ? threadIdx.x / sharers : threadIdx.x % perBlock()); }
  __device__ int member() const {
    return static_cast<int>(adjacent ? threadIdx.x % sharers : threadIdx.x / perBlock());
  }

  /// Gives member 0 of each team the team's total. Every thread of the block must call it.
  template <class Running>
  __device__ Running addUp(Running sum) const {
    __shared__ Running sums[kBlockThreads];
    const int spacing = adjacent ? 1 : perBlock();
    for (int half = sharers / 2; half > 0; half /= 2) {
      const int distance = half * spacing;
      if (distance < kWarpLanes) {
        sum.merge(sum.above(distance));
      } else {
        sums[threadIdx.x] = sum;
        __syncthreads();
        if (member() < half) sum.merge(sums[threadIdx.x + distance]);
        __syncthreads();
      }
    }
    return sum;
  }
};

}  // namespace tandem::internal::cuda
