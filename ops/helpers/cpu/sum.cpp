// Sums of an array, or of its products with others, over some axes.
#include <algorithm>

#include "ops/helpers/cpu/Accumulators.h"
#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/SumLayout.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

// A block is read from memory once, and stays in the cache for its second term.
constexpr int64_t kBlockElements = 4096;
constexpr int64_t kBlockRows = 4;

class SumLoop {
 public:
  SumLoop(LoopPlan& plan, List<SumTerm> terms, DataType type)
      : plan_(plan),
        resultType_(type),
        computeType_(isFloat(type) ? computeTypeOf(type) : DataType::INT64),
        elementBytes_(rowOf(computeType_).size),
        kernels_(kernels().sum[computeType_ == DataType::FLOAT32   ? 0
                               : computeType_ == DataType::FLOAT64 ? 1
                                                                   : 2]),
        layout_(plan, terms) {
    if (layout_.product) {
      std::byte* target = plan.data[layout_.product->target];
      stream_ = outgrowsCache(plan.length * elementBytes_) &&
                std::count(plan.data, plan.data + plan.operandCount, target) == 1;
    }
    const SumTerm term = layout_.primary.term;
    const bool tiles = !isDirect(0, false) || (term.factor != SumTerm::kNoFactor && !isDirect(term.factor, false));
    const int64_t rows = layout_.boxes.step(1);
    const int64_t cols = layout_.boxes.step(0);
    blockSize_ = {rows, cols};
    fusesProduct_ = !tiles && canFuseProduct();
    if (tiles || (terms.size() > 1 && !fusesProduct_)) {
      // Sums down the columns are cheaper for several rows at a time.
      const bool down = layout_.primary.stride[0] != 0 || (layout_.secondary && layout_.secondary->stride[0] != 0);
      const int64_t fewestRows = std::min<int64_t>(rows, isTurned() ? 16 : down ? kBlockRows : 1);
      blockSize_.cols = std::min(cols, kBlockElements / fewestRows / 64 * 64);
      blockSize_.rows = std::min(rows, kBlockElements / blockSize_.cols);
    }
  }

  void run() {
    const Team team(layout_.groups > 1 ? plan_.length : 0);
    const int64_t primarySets = layout_.cutAxis >= 0 ? layout_.boxCount : team.size();
    const int64_t secondaryBytes = layout_.secondary ? layout_.groups * bytesOf(*layout_.secondary) : 0;
    Scratch sums(primarySets * bytesOf(layout_.primary) + secondaryBytes);
    primarySums_ = sums.data();
    secondarySums_ = primarySums_ + primarySets * bytesOf(layout_.primary);
    TileMemory memory(team.size(), plan_.operandCount, std::min(plan_.length, kBlockElements));

    team.share(layout_.groups,
               [&](int64_t begin, int64_t end, int member) {
                 TileSet tiles(memory, member);
                 if (!layout_.secondary) {
                   runBoxes(begin, end, 0, member, tiles);
                 } else {
                   for (int64_t group = begin; group < end; ++group) {
                     secondarySums(*layout_.secondary, group).clear();
                     runBoxes(firstBoxOf(group), firstBoxOf(group + 1), group, member, tiles);
                   }
                 }
                 if (stream_) kernels().finishStreaming();
               },
               {&plan_, this, &layout_, &layout_.primary, &memory});

    const TileSet tiles(memory, 0);
    if (layout_.cutAxis >= 0) addUpParts(tiles);
    if (layout_.secondary) addUpGroups(*layout_.secondary, tiles);
  }

 private:
  int64_t bytesOf(const Reduction& reduction) const { return Accumulators::bytesFor(computeType_, reduction.count); }
  int64_t firstBoxOf(int64_t group) const { return layout_.boxCount * group / layout_.groups; }
  bool isTurned() const { return plan_.axes[1].stride[0] != 0 && plan_.axes[1].stride[0] < plan_.axes[0].stride[0]; }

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
    const auto [factor, target] = *layout_.product;
    const bool repeats = plan_.axes[0].stride[factor] == 0;
    auto misalignment = reinterpret_cast<uintptr_t>(plan_.data[target]) | layout_.boxes.step(0) * elementBytes_;
    for (int axis = 1; axis < plan_.rank; ++axis) misalignment |= plan_.axes[axis].stride[target];
    return isDirect(target, false) && isDirect(factor, true) && repeats == (layout_.primary.stride[0] == 0) &&
           (!stream_ || misalignment % kCacheLine == 0);
  }

  Block blockAt(int operand, const int64_t* coords) const {
    return {plan_.data[operand] + offsetAt(plan_, operand, coords), plan_.type[operand], plan_.axes[1].stride[operand],
            plan_.axes[0].stride[operand]};
  }

  Block read(int operand, const int64_t* coords, BlockSize size, bool mayRepeat, TileSet& tiles) const {
    const Block block = blockAt(operand, coords);
    return isDirect(operand, mayRepeat) ? block : tiles.load(operand, block, computeType_, size, mayRepeat);
  }

  // Calls `visit(coordinates within the box, coordinates within the loop, size)` for each block of a box.
  template <class Visitor>
  void forEachBlock(const Grid::Box& box, BlockSize size, const Visitor& visit) const {
    Grid blocks(blockRank(plan_));
    for (int axis = 0; axis < blockRank(plan_); ++axis) {
      blocks.setAxis(axis, box.extent[axis], axis == 0 ? size.cols : axis == 1 ? size.rows : 1);
    }
    blocks.walk(0, blocks.boxCount(), [&](const Grid::Box& block) {
      int64_t coords[kMaxRank];
      for (int axis = 0; axis < blockRank(plan_); ++axis) coords[axis] = box.start[axis] + block.start[axis];
      visit(block.start, coords, BlockSize{block.extent[1], block.extent[0]});
    });
  }

  int64_t indexAt(const Reduction& reduction, const int64_t* coords) const {
    return shape::coords2index(blockRank(plan_), reduction.stride, coords);
  }

  void runBoxes(int64_t begin, int64_t end, int64_t group, int member, TileSet& tiles) const {
    int64_t number = begin;
    layout_.boxes.walk(begin, end, [&](const Grid::Box& box) {
      const Accumulators sums = primarySums(layout_.cutAxis >= 0 ? number++ : member);
      sums.clear();
      forEachBlock(box, blockSize_, [&](const int64_t* inBox, const int64_t* coords, BlockSize size) {
        const Block values = read(0, coords, size, false, tiles);
        accumulate(layout_.primary, sums, inBox, values, coords, size, tiles);
        if (layout_.secondary)
          accumulate(*layout_.secondary, secondarySums(*layout_.secondary, group), coords, values, coords, size, tiles);
        // This comes last, as its target may be one of the inputs.
        if (layout_.product && !fusesProduct_) multiply(*layout_.product, values, coords, size, tiles);
      });
      if (layout_.cutAxis < 0) write(layout_.primary, sums, box, tiles);
    });
  }

  void accumulate(const Reduction& reduction, const Accumulators& sums, const int64_t* inSums, const Block& values,
                  const int64_t* coords, BlockSize size, TileSet& tiles) const {
    const bool down = reduction.stride[0] != 0;
    const int factor = reduction.term.factor;
    const Block factors = factor == SumTerm::kNoFactor ? Block{} : read(factor, coords, size, down, tiles);
    SumBlock block{values, factors, size, sums.at(indexAt(reduction, inSums)), reduction.stride[1], sums.lowPlane()};
    block.prefetch = outgrowsCache(plan_.length * elementBytes_);
    if (layout_.product && fusesProduct_) {
      block.productFactors = blockAt(layout_.product->factor, coords);
      block.products = blockAt(layout_.product->target, coords);
      block.stream = stream_;
    }
    (down ? kernels_.downColumns : kernels_.alongRows)(block);
  }

  void multiply(SumTerm term, const Block& values, const int64_t* coords, BlockSize size, TileSet& tiles) const {
    const MapKernel& kernel = kernels().map[math::AllFormulas::indexOf<math::Multiply>()][typeIndex(computeType_)];
    const bool longRows = size.cols >= kShortRow;
    const Block target = blockAt(term.target, coords);
    const bool direct = isDirect(term.target, false) && resultType_ == computeType_;
    const Block factors = blockAt(term.factor, coords);
    const Block operands[] = {values,
                              longRows && isDirect(term.factor, true)
                                  ? factors
                                  : tiles.load(term.factor, factors, computeType_, size, longRows),
                              direct ? target : tiles.tile(term.target, computeType_, size)};
    runKernel(kernel, operands, size, stream_ && direct);
    if (!direct) tiles.copy(target, resultType_, operands[2], size);
  }

  // Writes the sums for the kept axes of a box.
  void write(const Reduction& reduction, const Accumulators& sums, const Grid::Box& box, const TileSet& tiles) const {
    sums.finish();
    // The kept axes alone make a smaller loop, in which the accumulators are dense.
    int kept[kMaxRank];
    int rank = 0;
    for (int axis = 0; axis < plan_.rank; ++axis) {
      if (reduction.stride[axis] != 0) kept[rank++] = axis;
    }
    const auto extent = [&](int i) { return i < rank ? box.extent[kept[i]] : 1; };
    const auto sumStride = [&](int i) { return i < rank ? reduction.stride[kept[i]] * Accumulators::kBytes : 0; };
    const auto outStride = [&](int i) { return i < rank ? plan_.axes[kept[i]].stride[reduction.term.target] : 0; };
    const int64_t cols = std::min(extent(0), kBlockElements);
    Grid blocks(std::max(rank, 2));
    for (int i = 0; i < std::max(rank, 2); ++i)
      blocks.setAxis(i, extent(i), i == 0 ? cols : i == 1 ? kBlockElements / cols : 1);

    const Block first = blockAt(reduction.term.target, box.start);
    blocks.walk(0, blocks.boxCount(), [&](const Grid::Box& block) {
      Block from{sums.at(0), sums.type(), sumStride(1), Accumulators::kBytes};
      Block to{first.data, first.type, outStride(1), rank > 0 ? outStride(0) : rowOf(first.type).size};
      for (int i = 0; i < rank; ++i) {
        from.data += block.start[i] * sumStride(i);
        to.data += block.start[i] * outStride(i);
      }
      tiles.copy(to, resultType_, from, {block.extent[1], block.extent[0]});
    });
  }

  void addUpParts(const TileSet& tiles) const {
    const auto piecesOf = [&](int axis) { return ceilDiv(plan_.axes[axis].extent, layout_.boxes.step(axis)); };
    int64_t betweenParts = 1;
    for (int axis = 0; axis < layout_.cutAxis; ++axis) betweenParts *= piecesOf(axis);
    int64_t number = -1;
    layout_.boxes.walk(0, layout_.boxCount, [&](const Grid::Box& box) {
      const Accumulators total = primarySums(++number);
      if (box.start[layout_.cutAxis] != 0) return;
      for (int64_t part = 1; part < piecesOf(layout_.cutAxis); ++part)
        total.add(primarySums(number + part * betweenParts));
      write(layout_.primary, total, box, tiles);
    });
  }

  void addUpGroups(const Reduction& secondary, const TileSet& tiles) const {
    const Accumulators total = secondarySums(secondary, 0);
    for (int64_t group = 1; group < layout_.groups; ++group) total.add(secondarySums(secondary, group));
    Grid::Box whole{};
    for (int axis = 0; axis < plan_.rank; ++axis) whole.extent[axis] = plan_.axes[axis].extent;
    write(secondary, total, whole, tiles);
  }

  LoopPlan& plan_;
  DataType resultType_;
  DataType computeType_;
  int elementBytes_;
  const SumKernels& kernels_;
  BlockSize blockSize_{};
  bool stream_ = false;
  bool fusesProduct_ = false;
  std::byte* primarySums_ = nullptr;
  std::byte* secondarySums_ = nullptr;
  const SumLayout layout_;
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

}  // namespace

void CpuHelpers::sum(const LaunchContext& context, List<SumTerm> terms, DataType type, LoopPlan& plan) const {
  const int axis = axisToHalve(plan, terms);
  if (axis < 0) {
    SumLoop(plan, terms, type).run();
    return;
  }
  const int64_t extent = plan.axes[axis].extent;
  for (LoopPlan half : {partOf(plan, axis, 0, extent / 2), partOf(plan, axis, extent / 2, extent - extent / 2)})
    sum(context, terms, type, half);
}

}  // namespace tandem::internal
