#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "ops/helpers/LoopPlan.h"
#include "ops/math/lane.h"

namespace tandem::internal::cuda {

/// Division by a constant as a multiplication and a shift, after Granlund and Montgomery. It is exact for dividends
/// below half of Index's range.
template <class Index>
class Divider {
 public:
  Divider() = default;
  explicit Divider(int64_t divisor) : divisor_(static_cast<Index>(divisor)), shift_(0) {
    __extension__ using Wide = unsigned __int128;
    while ((int64_t{1} << shift_) < divisor) ++shift_;
    multiplier_ = static_cast<Index>((((Wide{1} << shift_) - divisor) << (8 * sizeof(Index))) / divisor + 1);
  }

  __host__ __device__ Index divisor() const { return divisor_; }

  __device__ Index divide(Index n) const {
    if constexpr (sizeof(Index) == 4) {
      return (__umulhi(n, multiplier_) + n) >> shift_;
    } else {
      return (__umul64hi(n, multiplier_) + n) >> shift_;
    }
  }

 private:
  Index divisor_;
  Index multiplier_;
  uint32_t shift_;
};

/// A byte offset into each operand.
template <int kOperands>
struct Offsets {
  int64_t of[kOperands];

  __device__ friend Offsets operator+(Offsets a, const Offsets& b) {
    TND_UNROLL
    for (int i = 0; i < kOperands; ++i) a.of[i] += b.of[i];
    return a;
  }
};

/// Maps a linear index over some axes of a plan, the first fastest, to offsets. The last axis needs no division, so a
/// dense loop has none. The axes may be dealt into groups that each have an index of their own; they share one table,
/// as a kernel's arguments are limited to 4 KiB.
template <class Index, int kOperands, int kGroups = 1>
class Indexer {
 public:
  Indexer() { std::fill_n(length_, kGroups, 1); }

  /// Adds the group's next slower axis. One index covers `lanes` of its elements.
  void add(const LoopPlan::Axis& axis, int lanes = 1, int group = 0) {
    if (axis.extent / lanes == 1) return;
    Axis* added = axes_ + start_[group + 1];
    std::shift_right(added, axes_ + start_[kGroups] + 1, 1);
    for (int later = group + 1; later <= kGroups; ++later) ++start_[later];
    added->extent = Divider<Index>(axis.extent / lanes);
    for (int i = 0; i < kOperands; ++i) added->stride[i] = axis.stride[i] * lanes;
    length_[group] *= added->extent.divisor();
  }

  __host__ __device__ Index length(int group = 0) const { return length_[group]; }

  __device__ Offsets<kOperands> offsetsAt(Index index, int group = 0) const {
    Offsets<kOperands> offsets{};
    const auto step = [&](const Axis& axis, Index coordinate) {
      TND_UNROLL
      for (int i = 0; i < kOperands; ++i) offsets.of[i] += static_cast<int64_t>(coordinate) * axis.stride[i];
    };
    int axis = kGroups == 1 ? 0 : start_[group];
    TND_KEEP_ROLLED
    for (; axis + 1 < start_[group + 1]; ++axis) {
      const Index rest = axes_[axis].extent.divide(index);
      step(axes_[axis], index - rest * axes_[axis].extent.divisor());
      index = rest;
    }
    // In a group with no axes the index is 0, so any strides will do.
    step(axes_[axis], index);
    return offsets;
  }

 private:
  struct Axis {
    int64_t stride[kOperands];
    Divider<Index> extent;
  };

  int start_[kGroups + 1]{};
  Index length_[kGroups];
  Axis axes_[kMaxRank + 1]{};
};

}  // namespace tandem::internal::cuda
