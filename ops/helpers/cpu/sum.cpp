// Sums of an array, or of its products with others, over some axes.
#include <algorithm>

#include "ops/helpers/cpu/Accumulators.h"
#include "ops/helpers/cpu/PartitionLoop.h"
#include "ops/helpers/cpu/loops/sum.h"
#include "ops/helpers/registry.h"
#include "ops/math/formulas/Arithmetic.h"

namespace tandem::internal {
namespace {

// Rows are summed a cache line at a time.
constexpr int64_t kNarrow = 16;

class SumLoop : PartitionLoop {
 public:
  SumLoop(LoopPlan& plan, List<SumTerm> terms, DataType type)
      : PartitionLoop(plan, terms, type, kNarrow),
        computeType_(isFloat(type) ? computeTypeOf(type) : DataType::INT64),
        elementBytes_(rowOf(computeType_).size),
        kernels_(simdLoopsFor<SumKernels>(accumulatedTypeOf(type))) {
    if (layout_.product) {
      std::byte* target = plan.data[layout_.product->target];
      stream_ = outgrowsCache(plan.length * elementBytes_) &&
                std::count(plan.data, plan.data + plan.operandCount, target) == 1;
    }
    const SumTerm term = layout_.primary.term;
    const bool tiles = term.formula != nullptr || !isDirect(0, false) ||
                       (term.factor != SumTerm::kNoFactor && !isDirect(term.factor, false));
    fusesProduct_ = !tiles && canFuseProduct();
    const bool down = layout_.primary.stride[0] != 0 || (layout_.secondary && layout_.secondary->stride[0] != 0);
    blockSize_ = tiles || (terms.size() > 1 && !fusesProduct_) ? tileSize(down) : partitionSize();
  }

  void run(InputSource* source) {
    const ThreadTeam team(source != nullptr    ? workOf(plan_.length, source->cost())
                          : layout_.groups > 1 ? plan_.length
                                               : 0);
    if (source != nullptr) sourced_.emplace(*source, plan_, blockSize_, team, layout_.groups >= team.size());
    const int64_t primarySets = layout_.cutAxis >= 0 ? layout_.partitionCount : team.size();
    const int64_t secondaryBytes = layout_.secondary ? layout_.groups * bytesOf(*layout_.secondary) : 0;
    Scratch sums(primarySets * bytesOf(layout_.primary) + secondaryBytes);
    primarySums_ = sums.data();
    secondarySums_ = primarySums_ + primarySets * bytesOf(layout_.primary);
    TileMemory memory(team.size(), plan_.operandCount, std::min(plan_.length, kBlockElements));

    team.parallelFor(layout_.groups, [&](int64_t begin, int64_t end, int thread) {
      TileSet tiles(memory, thread);
      if (!layout_.secondary) {
        runPartitions(begin, end, 0, thread, tiles);
      } else {
        for (int64_t group = begin; group < end; ++group) {
          secondarySums(*layout_.secondary, group).clear();
          runPartitions(firstPartitionOf(group), firstPartitionOf(group + 1), group, thread, tiles);
        }
      }
      if (stream_) finishStreaming();
    });

    const TileSet tiles(memory, 0);
    if (layout_.cutAxis >= 0) addUpParts(tiles);
    if (layout_.secondary) addUpGroups(*layout_.secondary, tiles);
  }

 private:
  int64_t bytesOf(const Reduction& reduction) const { return Accumulators::bytesFor(computeType_, reduction.count); }
  int64_t firstPartitionOf(int64_t group) const { return layout_.partitionCount * group / layout_.groups; }

  Accumulators primarySums(int64_t set) const {
    return {primarySums_ + set * bytesOf(layout_.primary), computeType_, layout_.primary.count};
  }
  Accumulators secondarySums(const Reduction& secondary, int64_t group) const {
    return {secondarySums_ + group * bytesOf(secondary), computeType_, secondary.count};
  }

  bool isDirect(int operand, bool mayRepeat) const {
    const int64_t stride = plan_.axes[0].stride[operand];
    return plan_.type[operand] == computeType_ && (stride == elementBytes_ || (mayRepeat && stride == 0));
  }

  bool canFuseProduct() const {
    if (!layout_.product || resultType_ != computeType_ || !isFloat(computeType_)) return false;
    const auto [factor, target, formula] = *layout_.product;
    const bool repeats = plan_.axes[0].stride[factor] == 0;
    auto misalignment = reinterpret_cast<uintptr_t>(plan_.data[target]) | layout_.partitions.step(0) * elementBytes_;
    for (int axis = 1; axis < plan_.rank; ++axis) misalignment |= plan_.axes[axis].stride[target];
    return isDirect(target, false) && isDirect(factor, true) && repeats == (layout_.primary.stride[0] == 0) &&
           (!stream_ || misalignment % kCacheLine == 0);
  }

  Block read(int operand, const int64_t* coords, BlockSize size, bool mayRepeat, TileSet& tiles) const {
    const Block block = blockAt(operand, coords);
    return isDirect(operand, mayRepeat) ? block : tiles.load(operand, block, computeType_, size, mayRepeat);
  }

  void runPartitions(int64_t begin, int64_t end, int64_t group, int thread, TileSet& tiles) const {
    int64_t number = begin;
    layout_.partitions.walk(begin, end, [&](const Grid::Partition& partition) {
      const Accumulators sums = primarySums(layout_.cutAxis >= 0 ? number++ : thread);
      sums.clear();
      forEachBlock(partition, blockSize_, [&](const int64_t* inPartition, const int64_t* coords, BlockSize size) {
        const Block given = valuesAt(coords, size, thread, tiles);
        const Block values = isDirect(0, false) ? given : tiles.load(0, given, computeType_, size, false);
        if (layout_.primary.term.formula != nullptr) applyFormula(values, coords, size, tiles);
        accumulate(layout_.primary, sums, inPartition, values, coords, size, tiles);
        if (layout_.secondary)
          accumulate(*layout_.secondary, secondarySums(*layout_.secondary, group), coords, values, coords, size, tiles);
        // This comes last, as its target may be one of the inputs.
        if (layout_.product && !fusesProduct_) multiply(*layout_.product, values, coords, size, tiles);
      });
      if (layout_.cutAxis < 0) writeSums(layout_.primary, sums, partition, tiles);
    });
  }

  // It leaves each term in its target's tile.
  void applyFormula(const Block& values, const int64_t* coords, BlockSize size, TileSet& tiles) const {
    const auto input = [&](int operand) { return read(operand, coords, size, size.cols >= kShortRow, tiles); };
    const Block operands[] = {input(SumTerm::kX), input(SumTerm::kY), values,
                              tiles.tile(SumTerm::kY + 1, computeType_, size),
                              tiles.tile(SumTerm::kX + 1, computeType_, size)};
    runMapKernel(simdLoops<MapKernel>(*layout_.primary.term.formula, computeType_), operands, size, false);
  }

  void accumulate(const Reduction& reduction, const Accumulators& sums, const int64_t* inSums, const Block& values,
                  const int64_t* coords, BlockSize size, TileSet& tiles) const {
    const bool down = reduction.stride[0] != 0;
    const auto [factor, target, formula] = reduction.term;
    const bool isProduct = formula == nullptr;
    const Block factors =
        factor == SumTerm::kNoFactor || !isProduct ? Block{} : read(factor, coords, size, down, tiles);
    SumBlock block{isProduct ? values : tiles.tile(target, computeType_, size),
                   factors,
                   size,
                   sums.at(indexAt(reduction, inSums)),
                   reduction.stride[1],
                   sums.lowPlane()};
    block.prefetch = !sourced_ && outgrowsCache(plan_.length * elementBytes_);
    if (layout_.product && fusesProduct_) {
      block.productFactors = blockAt(layout_.product->factor, coords);
      block.products = blockAt(layout_.product->target, coords);
      block.stream = stream_;
    }
    (down ? kernels_.downColumns : kernels_.alongRows)(block);
  }

  void multiply(SumTerm term, const Block& values, const int64_t* coords, BlockSize size, TileSet& tiles) const {
    if (term.formula != nullptr)
      return tiles.copy(blockAt(term.target, coords), resultType_, tiles.tile(term.target, computeType_, size), size);
    const auto kernel = simdLoops<MapKernel>(kernelId<math::Multiply>, computeType_);
    const bool longRows = size.cols >= kShortRow;
    const Block target = blockAt(term.target, coords);
    const bool direct = isDirect(term.target, false) && resultType_ == computeType_;
    const Block factors = blockAt(term.factor, coords);
    const Block operands[] = {values,
                              longRows && isDirect(term.factor, true)
                                  ? factors
                                  : tiles.load(term.factor, factors, computeType_, size, longRows),
                              direct ? target : tiles.tile(term.target, computeType_, size)};
    runMapKernel(kernel, operands, size, stream_ && direct);
    if (!direct) tiles.copy(target, resultType_, operands[2], size);
  }

  void writeSums(const Reduction& reduction, const Accumulators& sums, const Grid::Partition& partition,
                 const TileSet& tiles) const {
    sums.finish();
    write(reduction, sums.at(0), sums.type(), partition, tiles);
  }

  void addUpParts(const TileSet& tiles) const {
    joinParts([&](int64_t first, int64_t part) { primarySums(first).add(primarySums(part)); },
              [&](const Grid::Partition& partition, int64_t first) {
                writeSums(layout_.primary, primarySums(first), partition, tiles);
              });
  }

  void addUpGroups(const Reduction& secondary, const TileSet& tiles) const {
    const Accumulators total = secondarySums(secondary, 0);
    for (int64_t group = 1; group < layout_.groups; ++group) total.add(secondarySums(secondary, group));
    Grid::Partition whole{};
    for (int axis = 0; axis < plan_.rank; ++axis) whole.extent[axis] = plan_.axes[axis].extent;
    writeSums(secondary, total, whole, tiles);
  }

  DataType computeType_;
  int elementBytes_;
  SumKernels kernels_;
  BlockSize blockSize_{};
  bool stream_ = false;
  bool fusesProduct_ = false;
  std::byte* primarySums_ = nullptr;
  std::byte* secondarySums_ = nullptr;
};

// When both targets are large sums, the longest axis that both keep, or -1. Its halves are independent problems.
int axisToHalve(const LoopPlan& plan, List<SumTerm> terms) {
  const auto isLargeSum = [&](SumTerm term) {
    return targetLength(plan, term.target) > SumLayout::kMaxSecondary && targetLength(plan, term.target) < plan.length;
  };
  int best = -1;
  if (terms.size() < 2 || !std::ranges::all_of(terms, isLargeSum)) return best;
  for (int axis = 0; axis < plan.rank; ++axis) {
    const auto& [extent, stride] = plan.axes[axis];
    if (stride[terms[0].target] != 0 && stride[terms[1].target] != 0 &&
        extent > (best < 0 ? 1 : plan.axes[best].extent))
      best = axis;
  }
  return best;
}

void sum(const LaunchContext& context, const SumParams& params) {
  const auto& [terms, type, plan, source] = params;
  const int axis = axisToHalve(plan, terms);
  if (axis < 0) {
    SumLoop(plan, terms, type).run(source);
    return;
  }
  const int64_t extent = plan.axes[axis].extent;
  for (LoopPlan half : {partOf(plan, axis, 0, extent / 2), partOf(plan, axis, extent / 2, extent - extent / 2)})
    sum(context, {terms, type, half});
}

}  // namespace

TND_REGISTER_KERNEL(SumParams, sum);

}  // namespace tandem::internal
