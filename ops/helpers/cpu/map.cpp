// Elementwise loops: formulas and copies.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <exception>

#include "array/fail.h"
#include "ops/helpers/cpu/Grid.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/pairs.h"
#include "ops/helpers/cpu/mapShortCuts.h"
#include "ops/helpers/params/map.h"
#include "ops/helpers/registry.h"
#include "ops/math/formulas/Bitwise.h"

namespace tandem::internal {
namespace {

// The elements of a tile, chosen so that the tiles of all operands stay in L1.
constexpr int64_t kTileElements = 1024;
constexpr int64_t kFlatTileBytes = 4096;
// Threads share a flat conversion in pieces of this many elements.
constexpr int64_t kPiece = 256;
// A square that fits L1 transposes fastest, but another input that comes from memory needs longer rows.
constexpr BlockSize kTransposeWide{64, 256};
constexpr BlockSize kTransposeSquare{64, 64};
// One thread's tiles of this many elements need no heap memory.
constexpr int64_t kStackTile = 64;

class MapLoop {
 public:
  /// The kernel computes in `computeType`, and its results are rounded to `resultType`.
  MapLoop(const MapKernel& kernel, DataType computeType, DataType resultType, LoopPlan& plan)
      : kernel_(kernel), computeType_(computeType), resultType_(resultType), plan_(plan) {}

  void run(bool onlyCopies) {
    convertConstants();
    const ThreadTeam team(workOfLanes(plan_.length, kernel_.cost, widestElement()));
    transposes_ = plan_.rank > 1 && arrangeAxes();
    shortRows_ = plan_.rank > 1 && cols().extent < kShortRow;
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      if (!isDirect(operand)) tiled_ |= 1U << operand;
    }
    if (tiled_ != 0) findPairs();
    stream_ = shouldStream();
    if (tiled_ == 0 && plan_.rank <= 1) return runFlat(team);
    // Conversions and gathers can write the output themselves, unless it has to be streamed or transposed.
    copiesInOneStep_ = onlyCopies && !stream_ && !transposes_;
    if (copiesInOneStep_ && plan_.rank == 1 && isFlat(blockAt(0, 0), {1, 1}) && isFlat(blockAt(1, 0), {1, 1}) &&
        resultType_ == plan_.type[1]) {
      return convertFlat(team);
    }
    if (!onlyCopies && !stream_ && needsOnlyConversions()) return runFlatConverting(team);
    // Only the allocation of tiles throws. Ops that write in steps count on these loops never to run out of memory.
    try {
      runBlocks(team, blockSize(team.size()));
    } catch (const std::exception&) {
      runBlocks(ThreadTeam(0), {1, std::min(cols().extent, kStackTile)});
    }
  }

 private:
  void runBlocks(const ThreadTeam& team, BlockSize size) const {
    Grid grid(blockRank(plan_));
    for (int axis = 0; axis < blockRank(plan_); ++axis) {
      grid.setAxis(axis, plan_.axes[axis].extent, axis == 0 ? size.cols : axis == 1 ? size.rows : 1);
    }
    TileMemory memory(team.size(), plan_.operandCount, tiled_ != 0 ? size.rows * size.cols : 0);
    team.parallelFor(grid.partitionCount(), [&](int64_t begin, int64_t end, int thread) {
      TileSet tiles(memory, thread, stream_);
      grid.walk(begin, end, [&](const Grid::Partition& partition) { runBlock(partition, tiles); });
      if (stream_) finishStreaming();
    });
  }

  void runFlat(const ThreadTeam& team) const {
    Block blocks[LoopPlan::kMaxOperands];
    for (int operand = 0; operand < plan_.operandCount; ++operand) blocks[operand] = blockAt(operand, 0);
    runFlatMap(team, kernel_, blocks, plan_.length, stream_);
  }

  // An input that is one value throughout then needs no tile.
  void convertConstants() {
    for (int input = 0; input < kernel_.inputs; ++input) {
      const auto isBroadcast = [&](const LoopPlan::Axis& axis) { return axis.stride[input] == 0; };
      if (plan_.type[input] == computeType_ || !std::all_of(plan_.axes, plan_.axes + plan_.rank, isBroadcast)) continue;
      convertElement(plan_.type[input], plan_.data[input], computeType_, &constants_[input]);
      plan_.data[input] = reinterpret_cast<std::byte*>(&constants_[input]);
      plan_.type[input] = computeType_;
    }
  }

  // The two parts of complex numbers are parted and joined in one pass.
  void findPairs() {
    const int size = kernel_.elementBytes;
    for (int first = 0; first + 1 < plan_.operandCount && isFloat(computeType_); ++first) {
      const auto movesAlike = [&](const LoopPlan::Axis& axis) { return axis.stride[first] == axis.stride[first + 1]; };
      if (plan_.data[first + 1] != plan_.data[first] + size || cols().stride[first] != int64_t{2} * size ||
          plan_.type[first] != computeType_ || plan_.type[first + 1] != computeType_ || resultType_ != computeType_ ||
          first + 1 == kernel_.inputs || !std::all_of(plan_.axes, plan_.axes + plan_.rank, movesAlike))
        continue;
      paired_ |= 1U << first++;
      pairKernel_ = simdLoopsFor<PairKernel>(computeType_);
    }
  }

  int widestElement() const {
    int widest = kernel_.elementBytes;
    for (int operand = 0; operand < plan_.operandCount; ++operand)
      widest = std::max<int>(widest, rowOf(plan_.type[operand]).size);
    return widest;
  }

  // Whether each tile is one conversion away from a contiguous operand.
  bool needsOnlyConversions() const {
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      const bool roundsTwice = !isInput(operand) && resultType_ != computeType_ && resultType_ != plan_.type[operand];
      if (isTiled(operand) && (roundsTwice || !isFlat(blockAt(operand, 0), {1, 1}))) return false;
    }
    return plan_.rank <= 1;
  }

  // What runBlocks would do, without its work for each block.
  void runFlatConverting(const ThreadTeam& team) const {
    ConvertKernel converters[LoopPlan::kMaxOperands]{};
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      if (!isTiled(operand)) continue;
      converters[operand] = isInput(operand) ? simdLoopsFor<ConvertKernel>(plan_.type[operand], computeType_)
                                             : simdLoopsFor<ConvertKernel>(computeType_, plan_.type[operand]);
    }
    const int64_t piece = kFlatTileBytes / kernel_.elementBytes;
    team.parallelFor(ceilDiv(plan_.length, piece), [&](int64_t begin, int64_t end, int /*thread*/) {
      alignas(kCacheLine) std::byte tiles[LoopPlan::kMaxOperands][kFlatTileBytes];
      Block blocks[LoopPlan::kMaxOperands];
      for (int operand = 0; operand < plan_.operandCount; ++operand)
        blocks[operand] =
            isTiled(operand) ? Block{tiles[operand], computeType_, 0, kernel_.elementBytes} : blockAt(operand, 0);
      for (int64_t first = begin * piece; first < std::min(end * piece, plan_.length); first += piece) {
        const int64_t count = std::min(piece, plan_.length - first);
        const auto addressOf = [&](int operand) { return plan_.data[operand] + first * cols().stride[operand]; };
        for (int operand = 0; operand < plan_.operandCount; ++operand) {
          if (!isTiled(operand)) {
            blocks[operand].data = addressOf(operand);
          } else if (isInput(operand)) {
            converters[operand].run(tiles[operand], addressOf(operand), count, false);
          }
        }
        runMapKernel(kernel_, blocks, {1, count}, false);
        for (int operand = kernel_.inputs; operand < plan_.operandCount; ++operand) {
          if (isTiled(operand)) converters[operand].run(addressOf(operand), tiles[operand], count, false);
        }
      }
    });
  }

  void convertFlat(const ThreadTeam& team) const {
    team.parallelFor(ceilDiv(plan_.length, kPiece),
                     [convert = simdLoopsFor<ConvertKernel>(plan_.type[0], plan_.type[1]).run, from = blockAt(0, 0),
                      to = blockAt(1, 0), length = plan_.length](int64_t begin, int64_t end, int /*thread*/) {
                       const int64_t first = begin * kPiece;
                       convert(to.data + first * to.colStride, from.data + first * from.colStride,
                               std::min(end * kPiece, length) - first, false);
                     });
  }

  const LoopPlan::Axis& cols() const { return plan_.axes[0]; }
  const LoopPlan::Axis& rows() const { return plan_.axes[1]; }
  bool isInput(int operand) const { return operand < kernel_.inputs; }
  bool isTiled(int operand) const { return (tiled_ >> operand & 1U) != 0; }
  bool startsPair(int operand) const { return (paired_ >> operand & 1U) != 0; }

  Block blockAt(int operand, int64_t offset) const {
    // A lone element has no stride of its own.
    const int64_t colStride = plan_.length == 1 ? kernel_.elementBytes : cols().stride[operand];
    return {plan_.data[operand] + offset, plan_.type[operand], rows().stride[operand], colStride};
  }

  // Chooses the axis of a block's rows. Returns true if it is the one along which some operand lies in memory.
  bool arrangeAxes() {
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      const int nearest = nearestAxis(plan_, operand);
      if (nearest != 0 && cols().extent * plan_.axes[nearest].extent >= kShortRow) {
        moveAxis(plan_, nearest, 1);
        return true;
      }
    }
    if (cols().extent * rows().extent < kShortRow) moveAxis(plan_, findLongAxis(plan_, 1, kShortRow), 1);
    return false;
  }

  // Whether the kernel can work on the operand where it is.
  bool isDirect(int operand) const {
    if (plan_.type[operand] != computeType_ || (!isInput(operand) && resultType_ != computeType_)) return false;
    const Block block = blockAt(operand, 0);
    if (block.colStride == 0) return !shortRows_ || block.rowStride == 0;
    return block.colStride == kernel_.elementBytes &&
           (!shortRows_ || block.rowStride == cols().extent * kernel_.elementBytes);
  }

  // An output that is also an input is in the cache by the time it is written.
  bool shouldStream() const {
    const auto isAnInput = [&](std::byte* output) {
      return std::count(plan_.data, plan_.data + kernel_.inputs, output) > 0;
    };
    // The short rows of a transposition would start and end inside cache lines, which streaming makes slow.
    for (int operand = kernel_.inputs; transposes_ && operand < plan_.operandCount; ++operand) {
      if ((reinterpret_cast<uintptr_t>(plan_.data[operand]) | rows().stride[operand]) % kCacheLine != 0) return false;
    }
    return (tiled_ >> kernel_.inputs) == 0 && outgrowsCache(plan_.length * kernel_.elementBytes) &&
           outgrowsCache(bytesTouched() / 2) &&
           std::none_of(plan_.data + kernel_.inputs, plan_.data + plan_.operandCount, isAnInput);
  }

  // Inputs that broadcast leave the output more of the cache.
  int64_t bytesTouched() const {
    int64_t bytes = 0;
    for (int operand = 0; operand < plan_.operandCount; ++operand)
      bytes += targetLength(plan_, operand) * rowOf(plan_.type[operand]).size;
    return bytes;
  }

  BlockSize blockSize(int threadCount) const {
    const auto filling = [&](int64_t maxCols, int64_t elements) {
      const int64_t width = std::min(cols().extent, maxCols);
      // A multiple of 16 rows keeps the runs in whole chunks.
      const int64_t height = elements / width >= 16 ? elements / width / 16 * 16 : elements / width;
      return BlockSize{std::clamp<int64_t>(height, 1, rows().extent), width};
    };
    if (transposes_) {
      const BlockSize best = kernel_.inputs > 1 && outgrowsCache(4 * plan_.length * kernel_.elementBytes)
                                 ? kTransposeWide
                                 : kTransposeSquare;
      const int64_t elements = best.rows * best.cols;
      return filling(shortRows_ ? kShortRow : std::max(best.cols, elements / rows().extent / 64 * 64), elements);
    }
    if (tiled_ != 0) return filling(kTileElements, kTileElements);
    // With nothing in tiles, blocks serve only to share the work out evenly.
    const int64_t blocks = roundUp(ceilDiv(plan_.length, 32 * kTileElements), threadCount);
    const int64_t share = roundUp(ceilDiv(plan_.length, blocks), Run::kMaxChunkBytes);
    const int64_t width = std::min(cols().extent, share);
    return {std::min(ceilDiv(share, width), rows().extent), width};
  }

  void runBlock(const Grid::Partition& partition, TileSet& tiles) const {
    const BlockSize size{partition.extent[1], partition.extent[0]};
    Block arrays[LoopPlan::kMaxOperands];
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      arrays[operand] = blockAt(operand, offsetAt(plan_, operand, partition.start));
    }
    if (copiesInOneStep_) {
      tiles.copy(arrays[1], resultType_, arrays[0], size);
      return;
    }
    Block operands[LoopPlan::kMaxOperands];
    for (int operand = 0; operand < plan_.operandCount; ++operand) {
      const Block& array = arrays[operand];
      if (startsPair(operand)) {
        for (const int part : {operand, operand + 1}) operands[part] = tiles.tile(part, computeType_, size);
        if (isInput(operand)) pairKernel_.split(array, operands[operand].data, operands[operand + 1].data, size);
        ++operand;
        continue;
      }
      operands[operand] = !isTiled(operand) ? array
                          : isInput(operand)
                              ? tiles.load(operand, array, computeType_, size, !shortRows_ || array.rowStride == 0)
                              : tiles.tile(operand, computeType_, size);
    }
    runMapKernel(kernel_, operands, size, stream_);
    for (int operand = kernel_.inputs; operand < plan_.operandCount; ++operand) {
      if (startsPair(operand)) {
        pairKernel_.join(arrays[operand], operands[operand].data, operands[operand + 1].data, size);
        ++operand;
      } else if (isTiled(operand)) {
        tiles.copy(arrays[operand], resultType_, operands[operand], size);
      }
    }
  }

  const MapKernel& kernel_;
  DataType computeType_;
  DataType resultType_;
  LoopPlan& plan_;
  bool transposes_ = false;
  bool shortRows_ = false;
  bool stream_ = false;
  bool copiesInOneStep_ = false;
  unsigned tiled_ = 0;   // A bit for each operand that goes through a tile.
  unsigned paired_ = 0;  // And for each that is a real part, and is followed by its imaginary part.
  PairKernel pairKernel_{};
  uint64_t constants_[Run::kMaxInputs]{};
};

void runFormula(const KernelId& formula, DataType type, LoopPlan& plan) {
  const auto kernel = simdLoops<MapKernel>(formula, computeTypeOf(type));
  if (kernel.run == nullptr) fail(Status::BAD_DATA_TYPE, "its formula does not take ", type);
  MapLoop(kernel, computeTypeOf(type), type, plan).run(false);
}

void map(const LaunchContext& /*context*/, const MapParams& params) {
  if (auto bits = planToClearSigns(params)) return runFormula(kernelId<math::BitwiseAnd>, DataType::UINT16, *bits);
  const int64_t done = mapDirectly(params);
  if (done == 0) return runFormula(params.formula, params.type, params.plan);
  if (done == params.plan.length) return;
  LoopPlan rest = partOf(params.plan, 0, done, params.plan.length - done);
  runFormula(params.formula, params.type, rest);
}

void copy(const LaunchContext& /*context*/, const CopyParams& params) {
  MapLoop(simdLoops<MapKernel>(kernelId<math::Copy>, params.type), params.type, params.type, params.plan).run(true);
}

}  // namespace

TND_REGISTER_KERNEL(MapParams, map);
TND_REGISTER_KERNEL(CopyParams, copy);

}  // namespace tandem::internal
