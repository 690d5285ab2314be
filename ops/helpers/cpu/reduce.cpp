// The reductions other than sums. They share the sums' partitions, and so their independence of the thread count.
#include <algorithm>

#include "ops/helpers/cpu/PartitionLoop.h"
#include "ops/helpers/cpu/loops/reduce.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

constexpr SumTerm kTerm[] = {{SumTerm::kNoFactor, 1}};

// A row of fewer elements would spend its time merging its states. The search for a float's place has only one.
int64_t shortestRowOf(const ReduceParams& params) {
  const bool findsPlaces = params.op == ReduceOp::ARGMAX || params.op == ReduceOp::ARGMIN;
  return findsPlaces && isFloat(params.plan.type[0]) ? 16 : 48;
}

class ReduceLoop : PartitionLoop {
 public:
  ReduceLoop(const ReduceParams& params, const ReduceKernels& kernels)
      : PartitionLoop(params.plan, kTerm, params.type, shortestRowOf(params)),
        last_(kernels),
        seldomScales_(params.op == ReduceOp::NORM2 && kernels.centre != nullptr),
        counts_(params.counts),
        planeBytes_(roundUp(layout_.primary.count * 8, kCacheLine) + kCacheLine),
        direct_(plan_.type[0] == kernels.input && plan_.axes[0].stride[0] == sizeOf(kernels.input)),
        blockSize_(direct_ ? partitionSize() : tileSize(layout_.primary.stride[0] != 0)) {}

  void run(InputSource* source) {
    const int cost = last_.cost + (source != nullptr ? source->cost() : 0);
    const bool isShared = layout_.partitionCount > 1 || source != nullptr;
    const int64_t work = workOfLanes(plan_.length, cost, direct_ ? sizeOf(plan_.type[0]) : 4);
    // Reading integers of up to 4 bytes where they lie takes half the time of an addition, which also writes.
    const bool isLight = cost == 1 && direct_ && sizeOf(last_.input) <= 4 && !isFloat(last_.input);
    const ThreadTeam team(!isShared ? 0 : isLight ? work / 2 : work);
    if (source != nullptr)
      sourced_.emplace(*source, plan_, blockSize_, team,
                       last_.centre == nullptr && layout_.partitionCount >= team.size());
    const bool isCut = layout_.cutAxis >= 0;
    Scratch sets((isCut ? layout_.partitionCount : team.size()) * kPlanes * planeBytes_);
    sets_ = sets.data();
    TileMemory memory(team.size(), 1, std::min(plan_.length, kBlockElements));
    const auto forEachPartition = [&](const auto& visit) {
      team.parallelFor(layout_.partitionCount, [&](int64_t begin, int64_t end, int thread) {
        TileSet tiles(memory, thread);
        layout_.partitions.walk(begin, end, [&](const Grid::Partition& partition) {
          visit(partition, isCut ? begin++ : thread, thread, tiles);
        });
      });
    };

    // A whole partition takes both of its passes while it is in the cache.
    if (!isCut) {
      return forEachPartition([&](const Grid::Partition& partition, int64_t set, int thread, TileSet& tiles) {
        takePasses(set, set + 1, [&](const ReduceKernels& pass) {
          accumulate(pass, partition, set, set, thread, tiles);
          return finish(pass, partition, set, tiles);
        });
      });
    }
    const TileSet ownTiles(memory, 0);
    takePasses(0, layout_.partitionCount, [&](const ReduceKernels& pass) {
      forEachPartition([&](const Grid::Partition& partition, int64_t set, int thread, TileSet& tiles) {
        accumulate(pass, partition, set, firstPartOf(partition, set), thread, tiles);
      });
      bool isInRange = true;
      joinParts([&](int64_t first,
                    int64_t part) { pass.merge(plane(first, 0), plane(part, 0), planeBytes_, layout_.primary.count); },
                [&](const Grid::Partition& partition, int64_t first) {
                  isInRange = finish(pass, partition, first, ownTiles) && isInRange;
                });
      return isInRange;
    });
  }

 private:
  // A set has the slots of its states, and then these.
  static constexpr int kCentres = 3;
  static constexpr int kResults = 4;
  static constexpr int kPlanes = 5;

  std::byte* plane(int64_t set, int index) const { return sets_ + (set * kPlanes + index) * planeBytes_; }
  const double* centres(int64_t set) const { return reinterpret_cast<const double*>(plane(set, kCentres)); }

  // Calls `take(pass)` for each pass over these sets. A norm's first pass finds a scale, which is 1 unless the result
  // is extreme. So the second is tried alone.
  template <class Taker>
  void takePasses(int64_t firstSet, int64_t endSet, const Taker& take) const {
    if (seldomScales_ && !sourced_) {
      for (int64_t set = firstSet; set < endSet; ++set)
        std::fill_n(reinterpret_cast<double*>(plane(set, kCentres)), layout_.primary.count, 1.0);
      if (take(last_)) return;
    }
    if (last_.centre != nullptr) take(*last_.centre);
    take(last_);
  }

  void accumulate(const ReduceKernels& pass, const Grid::Partition& partition, int64_t set, int64_t centreSet,
                  int thread, TileSet& tiles) const {
    pass.start(plane(set, 0), planeBytes_, layout_.primary.count);
    forEachBlock(partition, blockSize_, [&](const int64_t* inPartition, const int64_t* coords, BlockSize size) {
      const int64_t first = indexAt(layout_.primary, inPartition);
      const Block values = valuesAt(coords, size, thread, tiles);
      (layout_.primary.stride[0] != 0 ? pass.downColumns : pass.alongRows)(
          {direct_ ? values : tiles.load(0, values, pass.input, size, false), size,
           plane(set, 0) + first * pass.slotBytes, planeBytes_, layout_.primary.stride[1], centres(centreSet) + first,
           plan_.firstPosition + offsetAt(plan_, LoopPlan::kPositions, coords),
           plan_.axes[1].stride[LoopPlan::kPositions], plan_.axes[0].stride[LoopPlan::kPositions],
           direct_ && !sourced_ && outgrowsCache(plan_.length * sizeOf(pass.input))});
    });
  }

  // Returns whether the results are norms that would have had a scale of 1.
  bool finish(const ReduceKernels& pass, const Grid::Partition& partition, int64_t set, const TileSet& tiles) const {
    std::byte* results = plane(set, &pass == &last_ ? kResults : kCentres);
    pass.finish(plane(set, 0), planeBytes_, layout_.primary.count, centres(set), counts_, results);
    if (&pass == &last_) write(layout_.primary, results, pass.result, partition, tiles);
    const auto* norms = reinterpret_cast<const double*>(results);
    return seldomScales_ && std::all_of(norms, norms + layout_.primary.count,
                                        [](double norm) { return norm > 0x1p-360 && norm < 0x1p400; });
  }

  const ReduceKernels& last_;
  bool seldomScales_;
  math::ReduceCounts counts_;
  int64_t planeBytes_;
  bool direct_;
  BlockSize blockSize_;
  std::byte* sets_ = nullptr;
};

void reduce(const LaunchContext& /*context*/, const ReduceParams& params) {
  // A bool may be any byte.
  if (params.op == ReduceOp::COUNT && sizeOf(params.plan.type[0]) == 1) params.plan.type[0] = DataType::BOOL;
  ReduceLoop(params, simdLoopsFor<ReduceKernels>(params.op, params.plan.type[0])).run(params.source);
}

}  // namespace

TND_REGISTER_KERNEL(ReduceParams, reduce);

}  // namespace tandem::internal
