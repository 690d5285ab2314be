#include "blas/cpu/PackedWeights.h"

#include <algorithm>

#include "blas/cpu/weightCache.h"
#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {
namespace {

// Smaller matrices are packed from the cache in no time.
constexpr int64_t kMinBytes = 128 << 10;
// With more rows than this, packing is under a hundredth of the work.
constexpr int64_t kMaxRows = 2048;
// Transposing a square may write a few rows too many.
constexpr int64_t kRowMultiple = 16;

}  // namespace

std::optional<PackedWeights> PackedWeights::find(const Plan& plan, const std::shared_ptr<DataBuffer>& buffer,
                                                 const ThreadTeam& team) {
  const Product& p = plan.first;
  // A copy of narrow weights would be wider than they are.
  if (plan.method != Method::TILED || !plan.holdsComputeType(p.b) || plan.packB.run == nullptr || p.b.colStride == 0 ||
      p.m <= kTileRows || p.m > kMaxRows || p.k * p.n * plan.elementBytes < kMinBytes)
    return {};
  PackedWeights packed(plan);
  // The first number is 0, where that of a convolution's key never is.
  const WeightKey key{
      p.b.data, {0, p.b.rowStride, p.b.colStride, p.k, p.n, plan.tiles.panelCols, static_cast<int64_t>(p.b.type)}};
  const auto pack = [&](std::byte* memory) {
    team.parallelForStatic(packed.panelCount_, [&](int64_t begin, int64_t end, int /*thread*/) {
      const int64_t col = begin * packed.panelCols_;
      for (int64_t row = 0; row < p.k; row += kSection) {
        plan.packB.run(packed.panelsIn(memory, row, col), startingAt(p.b, row, col),
                       {std::min(p.k - row, kSection), std::min(end * packed.panelCols_, p.n) - col});
      }
    });
  };
  packed.memory_ =
      findPackedWeights(key, buffer, packed.depth_ * packed.panelCount_ * packed.rowBytes_, std::cref(pack));
  return packed.memory_ != nullptr ? std::optional(std::move(packed)) : std::nullopt;
}

PackedWeights::PackedWeights(const Plan& plan)
    : depth_(roundUp(plan.first.k, kRowMultiple)),
      panelCols_(plan.tiles.panelCols),
      panelCount_(ceilDiv(plan.first.n, panelCols_)),
      rowBytes_(panelCols_ * plan.elementBytes) {}

Panels PackedWeights::panelsIn(std::byte* memory, int64_t row, int64_t col) const {
  const int64_t panelBytes = std::min(depth_ - row, kSection) * rowBytes_;
  return {memory + row * panelCount_ * rowBytes_ + col / panelCols_ * panelBytes, rowBytes_, panelBytes};
}

}  // namespace tandem::internal
