#pragma once

#include <tandem/array/DataBuffer.h>

#include <memory>

#include "array/hostMemory.h"
#include "blas/cpu/Plan.h"
#include "ops/helpers/cpu/ThreadTeam.h"

namespace tandem::internal {

/// All of a product's b in panels, section by section. Such copies are cached, as a network multiplies by the same
/// weights again and again. A buffer counts its writes, so a copy is never used after its source has changed.
class PackedWeights {
 public:
  static constexpr int64_t kMaxCacheBytes = int64_t{64} << 20;

  /// Returns the copy of the plan's b, which lies in `buffer`, or null. It is made when the same values come a second
  /// time, if the cache has room. Memory that others can write unseen is never cached.
  static std::shared_ptr<const PackedWeights> find(const Plan& plan, const std::shared_ptr<DataBuffer>& buffer,
                                                   const ThreadTeam& team);

  PackedWeights(const Plan& plan, const ThreadTeam& team);

  /// Returns the panels from this element of b on, which starts a section and a panel.
  Panels from(int64_t row, int64_t col) const;

 private:
  static int64_t bytesFor(const Plan& plan);

  int64_t depth_;
  int64_t panelCols_;
  int64_t panelCount_;
  int64_t rowBytes_;
  HostBlock memory_;
};

}  // namespace tandem::internal
