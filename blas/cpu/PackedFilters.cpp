#include "blas/cpu/PackedFilters.h"

#include "blas/cpu/weightCache.h"
#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {

PackedFilters::PackedFilters(const Correlation& c, const TileKernel& tiles, const std::shared_ptr<DataBuffer>& buffer,
                             const ThreadTeam& team)
    : cols_(c.isDepthwise() ? c.groups : c.outputChannels),
      panelCols_(std::min<int64_t>(roundUp(cols_, tiles.lanes), c.isDepthwise() ? INT64_MAX : tiles.panelCols)),
      panelsPerGroup_(ceilDiv(cols_, panelCols_)),
      rowBytes_(panelCols_ * c.elementBytes),
      panelBytes_(c.patchLength() * rowBytes_) {
  const int64_t panels = c.isDepthwise() ? 1 : c.groups * panelsPerGroup_;
  const int64_t bytes = panels * panelBytes_;
  const auto pack = [&](std::byte* memory) {
    team.parallelFor(panels, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t panel = begin; panel < end; ++panel)
        c.elementBytes == 4 ? packPanel<float>(c, panel, memory) : packPanel<double>(c, panel, memory);
    });
  };
  // Fewer weights are packed in a few microseconds.
  if (bytes >= 16 << 10) {
    const auto& [depth, height, width] = c.axes;
    memory_ = findPackedWeights({c.weight,
                                 {c.elementBytes, panelCols_, c.groups, c.inputChannels, c.outputChannels, c.byGroup,
                                  c.byInput, c.byOutput, depth.window.taps, height.window.taps, width.window.taps,
                                  depth.weightStride, height.weightStride, width.weightStride}},
                                buffer, bytes, pack);
  }
  if (memory_ != nullptr) return;
  memory_ = newPackedWeights(std::max<int64_t>(bytes, kCacheLine));
  pack(memory_.get());
}

// It reads each filter in the order of PyTorch's layout, where the taps of a channel are neighbours.
template <class T>
void PackedFilters::packPanel(const Correlation& c, int64_t panel, std::byte* memory) const {
  const int64_t first = panel % panelsPerGroup_ * panelCols_;
  const int64_t count = std::min(cols_ - first, panelCols_);
  const int64_t byColumn = c.isDepthwise() ? c.byGroup : c.byOutput;
  const std::byte* filters = c.weight + panel / panelsPerGroup_ * c.byGroup + first * byColumn;
  const auto& [depth, height, width] = c.axes;
  for (int64_t channel = 0; channel < c.inputChannels; ++channel) {
    T* row = reinterpret_cast<T*>(memory + panel * panelBytes_) + channel * panelCols_;
    for (int64_t d = 0; d < depth.window.taps; ++d) {
      for (int64_t h = 0; h < height.window.taps; ++h) {
        const std::byte* taps = filters + channel * c.byInput + d * depth.weightStride + h * height.weightStride;
        for (int64_t w = 0; w < width.window.taps; ++w, row += c.inputChannels * panelCols_) {
          const std::byte* tap = taps + w * width.weightStride;
          for (int64_t col = 0; col < count; ++col) row[col] = *reinterpret_cast<const T*>(tap + col * byColumn);
          std::fill(row + count, row + panelCols_, T{0});
        }
      }
    }
  }
}

}  // namespace tandem::internal
