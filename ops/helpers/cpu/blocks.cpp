#include "ops/helpers/cpu/blocks.h"
#include "ops/math/lane.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace tandem::internal {
namespace {

void move(const Block& to, const Block& from, BlockSize size) {
  simdLoopsFor<MoveKernel>(bitsTypeOf(to.type)).run(to, from, size);
}

// Runs a kernel row by row. It takes whole chunks, so the ends of a row go through padded copies.
class RowRunner {
 public:
  RowRunner(const MapKernel& kernel, const Block* operands) : kernel_(kernel), operands_(operands) {
    for (int i = 0; i < kernel.inputs; ++i) run_.step[i] = operands[i].colStride == 0 ? 0 : kernel.chunkBytes;
    for (int i = 0; i < kernel.inputs + kernel.outputs; ++i) run_.rowStride[i] = operands[i].rowStride;
  }

  // Whether runWhole can do such rows. Doing some elements twice is harmless unless an output is also an input.
  bool takesWhole(int64_t bytes) const {
    const auto isAnInput = [&](const Block& output) {
      return std::ranges::count(operands_, operands_ + kernel_.inputs, output.data, &Block::data) > 0;
    };
    const Block* outputs = operands_ + kernel_.inputs;
    return (bytes & (kernel_.chunkBytes - 1)) == 0 ||
           (bytes > kernel_.chunkBytes && std::none_of(outputs, outputs + kernel_.outputs, isAnInput));
  }

  // Rows in whole chunks, of which the last may overlap the one before. They need none of the care that run() takes.
  void runWhole(int64_t rows, int64_t bytes) {
    run_.stream = false;
    // A repeated value has to be spread out again for each row.
    run_.rows = std::count(run_.step, run_.step + kernel_.inputs, 0) == 0 ? rows : 1;
    for (int64_t row = 0; row < rows; row += run_.rows) {
      pointAt(row);
      run_.chunks = bytes >> std::countr_zero(static_cast<unsigned>(kernel_.chunkBytes));
      kernel_.run(run_);
      if ((bytes & (kernel_.chunkBytes - 1)) == 0) continue;
      advance(bytes - kernel_.chunkBytes);
      run_.chunks = 1;
      kernel_.run(run_);
    }
  }

  void run(int64_t row, int64_t bytes, bool stream) {
    pointAt(row);
    run_.stream = stream && canStream(bytes);
    while (run_.stream && reinterpret_cast<uintptr_t>(run_.out[0]) % kCacheLine != 0) {
      const auto head = std::min<int64_t>(-reinterpret_cast<uintptr_t>(run_.out[0]) % kCacheLine, kernel_.chunkBytes);
      runPart(head);
      advance(head);
      bytes -= head;
    }
    run_.chunks = bytes >> std::countr_zero(static_cast<unsigned>(kernel_.chunkBytes));
    if (run_.chunks > 0) kernel_.run(run_);
    if (const int64_t tail = bytes & (kernel_.chunkBytes - 1); tail > 0) {
      advance(bytes - tail);
      runPart(tail);
    }
  }

 private:
  [[gnu::always_inline]] void pointAt(int64_t row) {
    const int inputs = kernel_.inputs;
    TND_UNROLL
    for (int i = 0; i < Run::kMaxInputs; ++i) {
      if (i == inputs) break;
      run_.in[i] = operands_[i].data + row * operands_[i].rowStride;
      if (run_.step[i] == 0) repeat(i);
    }
    run_.out[0] = operands_[inputs].data + row * operands_[inputs].rowStride;
    for (int i = 1; i < kernel_.outputs; ++i)
      run_.out[i] = operands_[inputs + i].data + row * operands_[inputs + i].rowStride;
  }

  bool canStream(int64_t bytes) const {
    const auto isAlignedAlike = [&](const std::byte* out) { return (out - run_.out[0]) % kCacheLine == 0; };
    return bytes >= kCacheLine && std::all_of(run_.out + 1, run_.out + kernel_.outputs, isAlignedAlike);
  }

  void advance(int64_t bytes) {
    for (int i = 0; i < kernel_.inputs; ++i) run_.in[i] += run_.step[i] == 0 ? 0 : bytes;
    for (int i = 0; i < kernel_.outputs; ++i) run_.out[i] += bytes;
  }

  template <class T>
  uint64_t patternOf(int input) const {
    T value;
    std::memcpy(&value, run_.in[input], sizeof value);
    return value * (~uint64_t{0} / static_cast<T>(~T{0}));
  }

  void repeat(int input) {
    const int size = kernel_.elementBytes;
    run_.in[input] = filledChunk(input, size == 4   ? patternOf<uint32_t>(input)
                                        : size == 8 ? patternOf<uint64_t>(input)
                                        : size == 2 ? patternOf<uint16_t>(input)
                                                    : patternOf<uint8_t>(input));
  }

  std::byte* filledChunk(int operand, uint64_t pattern) {
    constexpr int kWords = Run::kMaxChunkBytes / 2 / sizeof pattern;
    std::fill_n(chunk_[operand], kWords, pattern);
    if (kernel_.chunkBytes == Run::kMaxChunkBytes) std::fill_n(chunk_[operand] + kWords, kWords, pattern);
    return reinterpret_cast<std::byte*>(chunk_[operand]);
  }

  void runPart(int64_t bytes) {
    // As a float this padding is about 12, and as a double 2e6: no formula takes a slow path for it.
    constexpr uint64_t kPadding = 0x4141414141414141U;
    Run part = run_;
    for (int i = 0; i < kernel_.inputs; ++i) {
      if (run_.step[i] != 0)
        part.in[i] = static_cast<std::byte*>(std::memcpy(filledChunk(i, kPadding), run_.in[i], bytes));
    }
    for (int i = 0; i < kernel_.outputs; ++i) part.out[i] = reinterpret_cast<std::byte*>(chunk_[kernel_.inputs + i]);
    part.chunks = 1;
    part.stream = false;
    kernel_.run(part);
    for (int i = 0; i < kernel_.outputs; ++i) std::memcpy(run_.out[i], part.out[i], bytes);
  }

  const MapKernel& kernel_;
  const Block* operands_;
  Run run_;
  alignas(kCacheLine) uint64_t chunk_[Run::kMaxInputs + Run::kMaxOutputs][Run::kMaxChunkBytes / sizeof(uint64_t)];
};

}  // namespace

bool outgrowsCache(int64_t bytes) {
  // The inputs need as much again, and a core has only part of a server's last-level cache.
  static const int64_t threshold = std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 2, 4 << 20, 16 << 20);
  return bytes >= threshold;
}

void runMapKernel(const MapKernel& kernel, const Block* operands, BlockSize size, bool stream) {
  const int64_t rowBytes = size.cols * kernel.elementBytes;
  const auto continuesAcrossRows = [&](const Block& block) {
    return block.rowStride == (block.colStride == 0 ? 0 : rowBytes);
  };
  RowRunner runner(kernel, operands);
  if (size.rows == 1 || std::all_of(operands, operands + kernel.inputs + kernel.outputs, continuesAcrossRows)) {
    runner.run(0, size.rows * rowBytes, stream);
  } else if (!stream && runner.takesWhole(rowBytes)) {
    runner.runWhole(size.rows, rowBytes);
  } else {
    for (int64_t row = 0; row < size.rows; ++row) runner.run(row, rowBytes, stream);
  }
}

void runFlatMap(const ThreadTeam& team, const MapKernel& kernel, const Block* operands, int64_t length, bool stream) {
  // Pieces of this many elements are whole chunks of any kernel.
  constexpr int64_t kPiece = Run::kMaxChunkBytes;
  const auto runPieces = [kernel, operands, length, stream](int64_t begin, int64_t end, int /*thread*/) {
    Block blocks[LoopPlan::kMaxOperands]{};
    for (int i = 0; i < kernel.inputs + kernel.outputs; ++i) {
      blocks[i] = operands[i];
      blocks[i].data += begin * kPiece * blocks[i].colStride;
    }
    RowRunner(kernel, blocks).run(0, (std::min(end * kPiece, length) - begin * kPiece) * kernel.elementBytes, stream);
    if (stream) finishStreaming();
  };
  team.parallelFor(ceilDiv(length, kPiece), runPieces);
}

TileMemory::TileMemory(int threadCount, int tiles, int64_t elements)
    : tileBytes_(roundUp(elements * int64_t{sizeof(double)}, kCacheLine)),
      threadBytes_((kWorkTiles + tiles) * tileBytes_),
      scratch_(threadCount * threadBytes_) {}

TileSet::TileSet(TileMemory& memory, int thread, bool prefetch)
    : memory_(memory.scratch_.data() + thread * memory.threadBytes_),
      tileBytes_(memory.tileBytes_),
      prefetch_(prefetch) {}

Block TileSet::tile(int index, DataType type, BlockSize size) const {
  const int bytes = rowOf(type).size;
  return {memory_ + (TileMemory::kWorkTiles + index) * tileBytes_, type, size.cols * bytes, bytes};
}

Block TileSet::load(int index, const Block& source, DataType type, BlockSize size, bool keepRepeats) {
  const bool repeats = keepRepeats && source.colStride == 0;
  if (repeats) size = {source.rowStride == 0 ? 1 : size.rows, 1};
  Block loaded = tile(index, type, size);
  if ((isLoaded_ >> index & 1U) == 0 || loaded_[index].source != source.data || loaded_[index].size != size) {
    convert(loaded, source, size);
    loaded_[index] = {source.data, size};
    isLoaded_ |= 1U << index;
  }
  if (repeats) loaded = {loaded.data, type, size.rows == 1 ? 0 : loaded.rowStride, 0};
  return loaded;
}

void TileSet::copy(const Block& to, DataType via, const Block& from, BlockSize size) const {
  if (via == to.type || via == from.type) {
    convert(to, from, size);
  } else {
    const Block between = tile(-3, via, size);
    convert(between, from, size);
    convert(to, between, size);
  }
}

void TileSet::convert(const Block& to, const Block& from, BlockSize size) const {
  if (to.type == from.type) return move(to, from, size);
  const auto hasLongRuns = [&](const Block& block) {
    return isFlat(block, size) || (block.colStride == rowOf(block.type).size && size.cols >= kShortRow / 4);
  };
  const Block source = hasLongRuns(from) ? from : tile(-1, from.type, size);
  const Block target = hasLongRuns(to) ? to : tile(-2, to.type, size);
  if (source.data != from.data) move(source, from, size);
  const BlockSize runs = isFlat(source, size) && isFlat(target, size) ? BlockSize{1, size.rows * size.cols} : size;
  const auto kernel = simdLoopsFor<ConvertKernel>(from.type, to.type).run;
  for (int64_t row = 0; row < runs.rows; ++row) {
    kernel(target.data + row * target.rowStride, source.data + row * source.rowStride, runs.cols, prefetch_);
  }
  if (target.data != to.data) move(to, target, size);
}

}  // namespace tandem::internal
