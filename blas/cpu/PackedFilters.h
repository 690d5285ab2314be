#pragma once

#include <memory>

#include "blas/cpu/Correlation.h"
#include "ops/helpers/cpu/ThreadTeam.h"

namespace tandem::internal {

/// The weights of a correlation as panels, with a row for each element of a patch. Those of a depthwise one are a
/// single panel, with a column for each group.
class PackedFilters {
 public:
  /// `buffer` is the one that the weights lie in, for the cache.
  PackedFilters(const Correlation& c, const TileKernel& tiles, const std::shared_ptr<DataBuffer>& buffer,
                const ThreadTeam& team);

  /// Returns a group's panels from this row on, and from a column that starts a panel.
  Panels from(int64_t group, int64_t row, int64_t col) const {
    return {memory_.get() + (group * panelsPerGroup_ + col / panelCols_) * panelBytes_ + row * rowBytes_, rowBytes_,
            panelBytes_};
  }

 private:
  template <class T>
  void packPanel(const Correlation& c, int64_t panel, std::byte* memory) const;

  int64_t cols_;
  int64_t panelCols_;
  int64_t panelsPerGroup_;
  int64_t rowBytes_;
  int64_t panelBytes_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace tandem::internal
