// The reductions other than sums. They share the sums' boxes, and so their independence of the thread count.
#include <algorithm>

#include "ops/helpers/cpu/BoxLoop.h"
#include "ops/helpers/cpu/CpuHelpers.h"

namespace tandem::internal {
namespace {

// A row of fewer elements would spend its time merging its states.
constexpr int64_t kNarrow = 48;
constexpr SumTerm kTerm[] = {{SumTerm::kNoFactor, 1}};

class FoldLoop : BoxLoop {
 public:
  FoldLoop(LoopPlan& plan, const FoldKernels& kernels, math::FoldFacts facts, DataType type)
      : BoxLoop(plan, kTerm, type, kNarrow),
        last_(kernels),
        facts_(facts),
        planeBytes_(roundUp(layout_.primary.count * 8, kCacheLine) + kCacheLine),
        direct_(plan.type[0] == kernels.input && plan.axes[0].stride[0] == sizeOf(kernels.input)),
        blockSize_(direct_ ? boxSize() : tileSize(layout_.primary.stride[0] != 0)) {}

  void run() {
    const Team team(layout_.boxCount > 1 ? workOf(plan_.length, last_.cost) : 0);
    const bool isCut = layout_.cutAxis >= 0;
    Scratch sets((isCut ? layout_.boxCount : team.size()) * kPlanes * planeBytes_);
    sets_ = sets.data();
    TileMemory memory(team.size(), 1, std::min(plan_.length, kBlockElements));
    const auto forEachBox = [&](const auto& visit) {
      team.share(layout_.boxCount, [&](int64_t begin, int64_t end, int member) {
        TileSet tiles(memory, member);
        layout_.boxes.walk(begin, end, [&](const Grid::Box& box) { visit(box, isCut ? begin++ : member, tiles); });
      });
    };

    // A whole box takes both of its passes while it is in the cache.
    if (!isCut) {
      return forEachBox([&](const Grid::Box& box, int64_t set, TileSet& tiles) {
        for (const FoldKernels* pass : {last_.centre, &last_}) {
          if (pass == nullptr) continue;
          accumulate(*pass, box, set, set, tiles);
          finish(*pass, box, set, tiles);
        }
      });
    }
    const TileSet ownTiles(memory, 0);
    for (const FoldKernels* pass : {last_.centre, &last_}) {
      if (pass == nullptr) continue;
      forEachBox([&](const Grid::Box& box, int64_t set, TileSet& tiles) {
        accumulate(*pass, box, set, firstPartOf(box, set), tiles);
      });
      joinParts([&](int64_t first,
                    int64_t part) { pass->merge(plane(first, 0), plane(part, 0), planeBytes_, layout_.primary.count); },
                [&](const Grid::Box& box, int64_t first) { finish(*pass, box, first, ownTiles); });
    }
  }

 private:
  // A set has the slots of its states, and then these.
  static constexpr int kCentres = 3;
  static constexpr int kResults = 4;
  static constexpr int kPlanes = 5;

  std::byte* plane(int64_t set, int index) const { return sets_ + (set * kPlanes + index) * planeBytes_; }
  const double* centres(int64_t set) const { return reinterpret_cast<const double*>(plane(set, kCentres)); }

  void accumulate(const FoldKernels& pass, const Grid::Box& box, int64_t set, int64_t centreSet, TileSet& tiles) const {
    pass.start(plane(set, 0), planeBytes_, layout_.primary.count);
    forEachBlock(box, blockSize_, [&](const int64_t* inBox, const int64_t* coords, BlockSize size) {
      const int64_t first = indexAt(layout_.primary, inBox);
      const Block values = blockAt(0, coords);
      (layout_.primary.stride[0] != 0 ? pass.downColumns : pass.alongRows)(
          {direct_ ? values : tiles.load(0, values, pass.input, size, false), size,
           plane(set, 0) + first * pass.slotBytes, planeBytes_, layout_.primary.stride[1], centres(centreSet) + first,
           plan_.firstPosition + offsetAt(plan_, LoopPlan::kPositions, coords),
           plan_.axes[1].stride[LoopPlan::kPositions], plan_.axes[0].stride[LoopPlan::kPositions],
           direct_ && outgrowsCache(plan_.length * sizeOf(pass.input))});
    });
  }

  void finish(const FoldKernels& pass, const Grid::Box& box, int64_t set, const TileSet& tiles) const {
    std::byte* results = plane(set, &pass == &last_ ? kResults : kCentres);
    pass.finish(plane(set, 0), planeBytes_, layout_.primary.count, centres(set), facts_, results);
    if (&pass == &last_) write(layout_.primary, results, pass.result, box, tiles);
  }

  const FoldKernels& last_;
  math::FoldFacts facts_;
  int64_t planeBytes_;
  bool direct_;
  BlockSize blockSize_;
  std::byte* sets_ = nullptr;
};

}  // namespace

void CpuHelpers::fold(const LaunchContext& /*context*/, Fold fold, const math::FoldFacts& facts, DataType type,
                      LoopPlan& plan) const {
  FoldLoop(plan, *kernels().fold(fold, plan.type[0]), facts, type).run();
}

}  // namespace tandem::internal
