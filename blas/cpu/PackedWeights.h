#pragma once

#include <tandem/array/DataBuffer.h>

#include <memory>

#include "blas/cpu/Plan.h"
#include "ops/helpers/cpu/ThreadTeam.h"

namespace tandem::internal {

/// All of a product's b in panels, section by section, in the cache of weights.
class PackedWeights {
 public:
  /// Returns the copy of the plan's b, which lies in `buffer`, if the cache has one.
  static std::optional<PackedWeights> find(const Plan& plan, const std::shared_ptr<DataBuffer>& buffer,
                                           const ThreadTeam& team);

  /// Returns the panels from this element of b on, which starts a section and a panel.
  Panels from(int64_t row, int64_t col) const { return panelsIn(memory_.get(), row, col); }

 private:
  explicit PackedWeights(const Plan& plan);
  Panels panelsIn(std::byte* memory, int64_t row, int64_t col) const;

  int64_t depth_;
  int64_t panelCols_;
  int64_t panelCount_;
  int64_t rowBytes_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace tandem::internal
