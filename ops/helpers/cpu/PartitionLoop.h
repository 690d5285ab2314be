#pragma once

#include <algorithm>
#include <optional>

#include "ops/helpers/cpu/SourcedInput.h"
#include "ops/helpers/cpu/SumLayout.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {

/// What all reductions do with the partitions of a SumLayout: cutting them into blocks, joining parts and writing
/// results.
class PartitionLoop {
 protected:
  /// A block is read from memory once, and stays in the cache for its second term.
  static constexpr int64_t kBlockElements = 4096;

  PartitionLoop(LoopPlan& plan, List<SumTerm> terms, DataType resultType, int64_t narrow)
      : plan_(plan), resultType_(resultType), layout_(plan, terms, narrow) {}

  BlockSize partitionSize() const { return {layout_.partitions.step(1), layout_.partitions.step(0)}; }

  /// A block that fits a tile. Going `down` the columns is cheaper for several rows at a time.
  BlockSize tileSize(bool down) const {
    const bool isTransposed = plan_.axes[1].stride[0] != 0 && plan_.axes[1].stride[0] < plan_.axes[0].stride[0];
    const auto [rows, cols] = partitionSize();
    const int64_t fewestRows = std::min<int64_t>(rows, isTransposed ? 16 : down ? 4 : 1);
    const int64_t width = std::min(cols, kBlockElements / fewestRows / 64 * 64);
    return {std::min(rows, kBlockElements / width), width};
  }

  Block blockAt(int operand, const int64_t* coords) const {
    return {plan_.data[operand] + offsetAt(plan_, operand, coords), plan_.type[operand], plan_.axes[1].stride[operand],
            plan_.axes[0].stride[operand]};
  }

  /// Returns a block of operand 0, which it computes if that has a source.
  Block valuesAt(const int64_t* coords, BlockSize size, int thread, TileSet& tiles) const {
    if (!sourced_) return blockAt(0, coords);
    tiles.forget(0);
    return sourced_->computed(blockAt(0, coords), size, thread);
  }

  /// Calls `visit(coordinates within the partition, coordinates within the loop, size)` for each block of a partition.
  template <class Visitor>
  void forEachBlock(const Grid::Partition& partition, BlockSize size, const Visitor& visit) const {
    Grid blocks(blockRank(plan_));
    for (int axis = 0; axis < blockRank(plan_); ++axis) {
      blocks.setAxis(axis, partition.extent[axis], axis == 0 ? size.cols : axis == 1 ? size.rows : 1);
    }
    blocks.walk(0, blocks.partitionCount(), [&](const Grid::Partition& block) {
      int64_t coords[kMaxRank];
      for (int axis = 0; axis < blockRank(plan_); ++axis) coords[axis] = partition.start[axis] + block.start[axis];
      visit(block.start, coords, BlockSize{block.extent[1], block.extent[0]});
    });
  }

  int64_t indexAt(const Reduction& reduction, const int64_t* coords) const {
    return shape::coords2index(blockRank(plan_), reduction.stride, coords);
  }

  /// Writes a partition's results, which are laid out as its accumulators are.
  void write(const Reduction& reduction, std::byte* results, DataType type, const Grid::Partition& partition,
             const TileSet& tiles) const {
    // The kept axes alone make a smaller loop, in which the accumulators are dense.
    int kept[kMaxRank];
    int rank = 0;
    for (int axis = 0; axis < plan_.rank; ++axis) {
      if (reduction.stride[axis] != 0) kept[rank++] = axis;
    }
    const auto extent = [&](int i) { return i < rank ? partition.extent[kept[i]] : 1; };
    const auto sumStride = [&](int i) { return i < rank ? reduction.stride[kept[i]] * sizeOf(type) : 0; };
    const auto outStride = [&](int i) { return i < rank ? plan_.axes[kept[i]].stride[reduction.term.target] : 0; };
    const int64_t cols = std::min(extent(0), kBlockElements);
    Grid blocks(std::max(rank, 2));
    for (int i = 0; i < std::max(rank, 2); ++i)
      blocks.setAxis(i, extent(i), i == 0 ? cols : i == 1 ? kBlockElements / cols : 1);

    const Block first = blockAt(reduction.term.target, partition.start);
    blocks.walk(0, blocks.partitionCount(), [&](const Grid::Partition& block) {
      Block from{results, type, sumStride(1), sizeOf(type)};
      Block to{first.data, first.type, outStride(1), rank > 0 ? outStride(0) : rowOf(first.type).size};
      for (int i = 0; i < rank; ++i) {
        from.data += block.start[i] * sumStride(i);
        to.data += block.start[i] * outStride(i);
      }
      tiles.copy(to, resultType_, from, {block.extent[1], block.extent[0]});
    });
  }

  /// Where an axis is cut: the number of the partition that has the first part of the same results.
  int64_t firstPartOf(const Grid::Partition& partition, int64_t number) const {
    return number - partition.start[layout_.cutAxis] / layout_.partitions.step(layout_.cutAxis) * betweenParts();
  }

  /// Calls `join(first, part)` with the numbers of each later part in turn, and then `done(partition, first)`.
  template <class Join, class Done>
  void joinParts(const Join& join, const Done& done) const {
    int64_t number = -1;
    layout_.partitions.walk(0, layout_.partitionCount, [&](const Grid::Partition& partition) {
      ++number;
      if (partition.start[layout_.cutAxis] != 0) return;
      for (int64_t part = 1; part < piecesOf(layout_.cutAxis); ++part) join(number, number + part * betweenParts());
      done(partition, number);
    });
  }

  LoopPlan& plan_;
  DataType resultType_;
  const SumLayout layout_;
  std::optional<SourcedInput> sourced_;

 private:
  int64_t piecesOf(int axis) const { return ceilDiv(plan_.axes[axis].extent, layout_.partitions.step(axis)); }

  int64_t betweenParts() const {
    int64_t partitions = 1;
    for (int axis = 0; axis < layout_.cutAxis; ++axis) partitions *= piecesOf(axis);
    return partitions;
  }
};

}  // namespace tandem::internal
