// Fused loops: cutting them into tiles, and bringing each tile's operands to the code that FusedCode has written.
#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/helpers/cpu/FusedCode.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/registry.h"
#include "ops/math/Formula.h"

namespace tandem::internal {
namespace {

// Shorter rows are gathered, several to a tile.
constexpr int64_t kLeastOwnRow = 48;
// The tiles of a loop should fit the level 1 cache together.
constexpr int64_t kAllTilesBytes = 24 << 10;
constexpr int64_t kLeastTile = 128;
constexpr int64_t kMostTile = 1024;

template <class Word>
void fillWith(std::byte* to, const std::byte* value, int64_t count) {
  Word word;
  std::memcpy(&word, value, sizeof word);
  std::fill_n(reinterpret_cast<Word*>(to), count, word);
}

void repeat(std::byte* to, const std::byte* value, int size, int64_t count) {
  (size == 4   ? fillWith<uint32_t>
   : size == 8 ? fillWith<uint64_t>
   : size == 2 ? fillWith<uint16_t>
               : fillWith<uint8_t>)(to, value, count);
}

class CpuFusedKernel final : public FusedKernel {
 public:
  explicit CpuFusedKernel(const FusedLoop& loop)
      : extents_(loop.extents),
        length_(loop.length()),
        hasShortRows_(extents_.size() > 1 && extents_[0] < kLeastOwnRow),
        inputCount_(static_cast<int>(loop.inputs.size())),
        feedsReduction_(loop.feedsReduction),
        code_(loop, uniformInputsOf(loop)) {
    for (const FusedLoop::Operand& input : loop.inputs) addOperand(loop, input, isUniform(input));
    for (const FusedLoop::Operand& output : loop.outputs) {
      addOperand(loop, output, false);
      isInPlace_ |= output.sameAs >= 0;
      Operand& added = operands_.back();
      added.streams = output.sameAs < 0 && outgrowsCache(length_ * added.size);
    }
    if (feedsReduction_) operands_.back().streams = false;
    for (const int scalar : loop.scalars) scalarSizes_.push_back(sizeOf(loop.types[scalar]));
    int widest = 1;
    for (const DataType type : loop.types) widest = std::max(widest, sizeOf(type));
    const int64_t fitting = kAllTilesBytes / widest / (code_.placeCount - std::ssize(loop.scalars));
    const int64_t wanted = std::clamp(fitting / kLeastTile * kLeastTile, kLeastTile, kMostTile);
    // A granule of bytes in wide vectors is longer than the least tile.
    tile_ = roundUp(std::min(wanted, length_), code_.granule);
    // The extra line keeps the tiles out of each other's cache sets.
    tileBytes_ = std::max<int64_t>(roundUp(tile_ * widest, kCacheLine), Run::kMaxChunkBytes) + kCacheLine;
    threadBytes_ = code_.placeCount * tileBytes_ +
                   roundUp((code_.placeCount + std::ssize(operands_)) * int64_t{sizeof(void*)}, kCacheLine);
  }

  void run(const LaunchContext& /*context*/, Arguments arguments,
           const std::function<void(InputSource&)>& reduce) const override {
    if (feedsReduction_) {
      Source source(*this, arguments);
      return reduce(source);
    }
    // Instructions in a chain cost less than kernels do, as they need no memory.
    const ThreadTeam team(workOf(length_, (code_.cost + static_cast<int>(operands_.size())) / 3 + 1));
    Scratch memory(team.size() * threadBytes_);
    const int64_t piece = hasShortRows_ || extents_[0] < kMostTile ? roundUp(tile_, extents_[0]) : tile_;
    team.parallelFor(ceilDiv(length_, piece), [&](int64_t begin, int64_t end, int thread) {
      Worker worker(*this, arguments, memory.data() + thread * threadBytes_);
      worker.start();
      worker.run(begin * piece, std::min(end * piece, length_), nullptr);
    });
  }

 private:
  struct Operand {
    DataType type;
    int size;
    bool isUniform;
    bool streams;
    /// In bytes. There are at least two.
    std::vector<int64_t> strides;
    MoveKernel move;
  };

  // One thread's tiles, and its tables of addresses.
  class Worker {
   public:
    Worker(const CpuFusedKernel& kernel, Arguments arguments, std::byte* memory)
        : kernel_(kernel),
          arguments_(arguments),
          tiles_(memory),
          places_(reinterpret_cast<std::byte**>(memory + kernel.code_.placeCount * kernel.tileBytes_)),
          rowStarts_(places_ + kernel.code_.placeCount),
          operandCount_(static_cast<int>(kernel.operands_.size())) {}

    void start() const {
      for (int place = 0; place < kernel_.code_.placeCount; ++place) places_[place] = tile(place);
      for (int scalar = 0; const int size : kernel_.scalarSizes_) {
        spread(operandCount_ + scalar, reinterpret_cast<const std::byte*>(&arguments_.scalars[scalar]), size);
        ++scalar;
      }
      std::fill_n(rowStarts_, operandCount_, nullptr);
    }

    /// Runs the elements from `first` to `end`. `fed` takes the last output, if that feeds a reduction.
    void run(int64_t first, int64_t end, std::byte* fed) {
      const std::vector<int64_t>& extents = kernel_.extents_;
      int64_t coords[kMaxRank] = {first, 0};
      for (size_t axis = 0; axis + 1 < extents.size(); ++axis) {
        coords[axis + 1] = coords[axis] < extents[axis] ? 0 : coords[axis] / extents[axis];
        coords[axis] -= coords[axis + 1] * extents[axis];
      }
      for (int64_t at = first; at < end;) {
        startRow(coords);
        if (fed != nullptr) rowStarts_[operandCount_ - 1] = fed + (at - first) * kernel_.operands_.back().size;
        const BlockSize size = sizeAt(coords, end - at);
        size.rows > 1 ? runTile(0, size) : runRow(size.cols);
        at += size.rows * size.cols;
        coords[0] += size.cols;
        for (size_t axis = 0; axis + 1 < extents.size() && coords[axis] == extents[axis]; ++axis) {
          coords[axis] = 0;
          coords[axis + 1] += axis == 0 ? size.rows : 1;
        }
      }
      if (hasStreamed_) finishStreaming();
    }

   private:
    std::byte* tile(int place) const { return tiles_ + place * kernel_.tileBytes_; }

    void spread(int place, const std::byte* value, int size) const {
      repeat(tile(place), value, size, kernel_.code_.readsChunks ? Run::kMaxChunkBytes / size : 1);
    }

    void startRow(const int64_t* coords) {
      bool hasChanged = !hasConverted_;
      for (int i = 0; i < operandCount_ - (kernel_.feedsReduction_ ? 1 : 0); ++i) {
        const Operand& operand = kernel_.operands_[i];
        std::byte* start = arguments_.data[i];
        for (size_t axis = 0; axis < kernel_.extents_.size(); ++axis) start += coords[axis] * operand.strides[axis];
        if (std::exchange(rowStarts_[i], start) == start || !operand.isUniform) continue;
        spread(i, start, operand.size);
        hasChanged = true;
      }
      hasConverted_ = true;
      for (size_t i = 0; hasChanged && i < kernel_.code_.conversions.size(); ++i) {
        const auto& [from, to, fromType, toType] = kernel_.code_.conversions[i];
        uint64_t converted = 0;
        convertElement(fromType, tile(from), toType, &converted);
        spread(to, reinterpret_cast<const std::byte*>(&converted), rowOf(toType).size);
      }
    }

    BlockSize sizeAt(const int64_t* coords, int64_t left) const {
      const int64_t cols = kernel_.extents_[0];
      if (!kernel_.hasShortRows_ || coords[0] != 0 || left < cols) return {1, std::min(cols - coords[0], left)};
      const int64_t rows = std::min({kernel_.tile_ / cols, left / cols, kernel_.extents_[1] - coords[1]});
      // So many rows are whole granules, and can be worked on where they are.
      const int64_t step =
          kernel_.code_.granule >> std::min(__builtin_ctzll(cols), __builtin_ctz(kernel_.code_.granule));
      return {rows > step ? rows / step * step : rows, cols};
    }

    void runRow(int64_t count) {
      // A chain is fastest on blocks of 8 granules, so a long row ends in one of those.
      const int64_t block = 8 * kernel_.code_.granule;
      const bool isLong = !kernel_.isInPlace_ && kernel_.tile_ % block == 0 && count > 4 * block;
      const int64_t granule = isLong ? block : kernel_.code_.granule;
      const int64_t whole = count & -granule;
      for (int64_t col = 0; col < whole; col += kernel_.tile_) runTile(col, {1, std::min(kernel_.tile_, whole - col)});
      if (whole == count) return;
      // Doing some elements twice is cheaper than padding, and harmless unless an output is also an input.
      whole > 0 && !kernel_.isInPlace_ ? runTile(count - granule, {1, granule}) : runTile(whole, {1, count - whole});
    }

    Block blockOf(int index, int64_t col) const {
      const Operand& operand = kernel_.operands_[index];
      return {rowStarts_[index] + col * operand.strides[0], operand.type, operand.strides[1], operand.strides[0]};
    }

    static void copy(const Operand& operand, const Block& to, const Block& from, BlockSize size) {
      if (size.rows == 1 && to.colStride == from.colStride) {
        std::memcpy(to.data, from.data, size.cols * operand.size);
      } else {
        operand.move.run(to, from, size);
      }
    }

    void runTile(int64_t col, BlockSize size) {
      const int64_t count = size.rows * size.cols;
      const int64_t padded = (count + kernel_.code_.granule - 1) & -int64_t{kernel_.code_.granule};
      const auto tileOf = [&](int i, const Operand& operand) {
        return Block{tile(i), operand.type, size.cols * operand.size, operand.size};
      };
      for (int i = 0; i < operandCount_; ++i) {
        const Operand& operand = kernel_.operands_[i];
        if (operand.isUniform) continue;
        const Block block = blockOf(i, col);
        const bool isDirect = padded == count && !operand.streams && block.colStride == operand.size &&
                              (size.rows == 1 || block.rowStride == size.cols * operand.size);
        places_[i] = isDirect ? block.data : tile(i);
        if (isDirect || i >= kernel_.inputCount_) continue;
        copy(operand, tileOf(i, operand), block, size);
        // The padding repeats an element, so that no formula meets a value that it was not meant to.
        if (padded > count) repeat(tile(i) + count * operand.size, tile(i), operand.size, padded - count);
      }
      kernel_.code_.run(places_, padded);
      for (int i = kernel_.inputCount_; i < operandCount_; ++i) {
        if (places_[i] != tile(i)) continue;
        const Operand& operand = kernel_.operands_[i];
        const Block blocks[] = {tileOf(i, operand), blockOf(i, col)};
        if (operand.streams && isFlat(blocks[1], size)) {
          runMapKernel(simdLoops<MapKernel>(kernelId<math::Copy>, bitsTypeOf(operand.type)), blocks, {1, count}, true);
          hasStreamed_ = true;
        } else {
          copy(operand, blocks[1], blocks[0], size);
        }
      }
    }

    const CpuFusedKernel& kernel_;
    Arguments arguments_;
    std::byte* tiles_;
    std::byte** places_;
    std::byte** rowStarts_;
    int operandCount_;
    bool hasConverted_ = false;
    bool hasStreamed_ = false;
  };

  class Source final : public InputSource {
   public:
    Source(const CpuFusedKernel& kernel, Arguments arguments) : kernel_(kernel), arguments_(arguments) {}

    int cost() const override { return kernel_.code_.cost / 3 + 1; }

    void start(int threads) override {
      memory_ = makeHostBlock(threads * kernel_.threadBytes_);
      for (int thread = 0; thread < threads; ++thread) workerOf(thread).start();
    }

    void produce(int thread, int64_t first, int64_t count, std::byte* to) override {
      workerOf(thread).run(first, first + count, to);
    }

   private:
    Worker workerOf(int thread) const { return {kernel_, arguments_, memory_.get() + thread * kernel_.threadBytes_}; }

    const CpuFusedKernel& kernel_;
    Arguments arguments_;
    HostBlock memory_;
  };

  bool isUniform(const FusedLoop::Operand& input) const {
    return input.strides[0] == 0 && (!hasShortRows_ || input.strides[1] == 0);
  }

  std::vector<bool> uniformInputsOf(const FusedLoop& loop) const {
    std::vector<bool> uniform;
    uniform.reserve(loop.inputs.size());
    for (const FusedLoop::Operand& input : loop.inputs) uniform.push_back(isUniform(input));
    return uniform;
  }

  void addOperand(const FusedLoop& loop, const FusedLoop::Operand& given, bool isUniform) {
    const DataType type = loop.types[given.value];
    Operand operand{type, sizeOf(type), isUniform, false, given.strides, simdLoopsFor<MoveKernel>(bitsTypeOf(type))};
    for (int64_t& stride : operand.strides) stride *= operand.size;
    if (length_ == 1 && !isUniform) operand.strides[0] = operand.size;
    operand.strides.push_back(0);
    operands_.push_back(std::move(operand));
  }

  std::vector<int64_t> extents_;
  int64_t length_;
  bool hasShortRows_;
  int inputCount_;
  bool feedsReduction_;
  FusedCode code_;
  bool isInPlace_ = false;
  std::vector<Operand> operands_;
  std::vector<int> scalarSizes_;
  int64_t tile_;
  int64_t tileBytes_;
  int64_t threadBytes_;
};

void fuse(const LaunchContext& /*context*/, const FuseParams& params) {
  params.kernel = std::make_unique<CpuFusedKernel>(params.loop);
}

}  // namespace

TND_REGISTER_KERNEL(FuseParams, fuse);

}  // namespace tandem::internal
