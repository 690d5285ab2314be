#include "ops/helpers/cpu/blocks.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "ops/helpers/cpu/Team.h"

namespace tandem::internal {
namespace {

int log2Size(DataType type) { return std::countr_zero(static_cast<unsigned>(rowOf(type).size)); }

// One row of a kernel's operands. The kernel takes whole chunks, so the ends of a row go through padded copies.
class RowRunner {
 public:
  RowRunner(const MapKernel& kernel, const Block* operands) : kernel_(kernel), operands_(operands) {}

  void run(int64_t row, int64_t bytes, bool stream) {
    for (int i = 0; i < kernel_.inputs + kernel_.outputs; ++i) {
      start_[i] = operands_[i].data + row * operands_[i].rowStride;
      if (i < kernel_.inputs && operands_[i].colStride == 0) repeat(i);
    }
    int64_t done = 0;
    stream = stream && canStream(bytes);
    if (stream) {
      done = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(start_[kernel_.inputs]) % kCacheLine);
      for (int64_t at = 0; at < done; at += kernel_.chunkBytes) runPart(at, std::min<int64_t>(done - at, kernel_.chunkBytes));
    }
    const int64_t whole = (bytes - done) & -int64_t{kernel_.chunkBytes};
    if (whole > 0) runChunks(done, whole, stream);
    done += whole;
    if (done < bytes) runPart(done, bytes - done);
  }

 private:
  bool canStream(int64_t bytes) const {
    const bool alike = kernel_.outputs == 1 || (start_[kernel_.inputs] - start_[kernel_.inputs + 1]) % kCacheLine == 0;
    return alike && bytes >= kCacheLine;
  }

  void repeat(int input) {
    uint64_t pattern = 0;
    switch (kernel_.elementBytes) {
      case 1: pattern = read<uint8_t>(input) * 0x0101010101010101U; break;
      case 2: pattern = read<uint16_t>(input) * 0x0001000100010001U; break;
      case 4: pattern = read<uint32_t>(input) * 0x0000000100000001U; break;
      default: pattern = read<uint64_t>(input);
    }
    std::ranges::fill(chunk_[input], pattern);
  }

  template <class T>
  uint64_t read(int input) const {
    T value;
    std::memcpy(&value, start_[input], sizeof value);
    return value;
  }

  std::byte* chunk(int operand) { return reinterpret_cast<std::byte*>(chunk_[operand]); }

  void runChunks(int64_t at, int64_t bytes, bool stream) {
    Run run;
    for (int i = 0; i < kernel_.inputs; ++i) {
      const bool repeats = operands_[i].colStride == 0;
      run.in[i] = repeats ? chunk(i) : start_[i] + at;
      run.step[i] = repeats ? 0 : kernel_.chunkBytes;
    }
    for (int i = 0; i < kernel_.outputs; ++i) run.out[i] = start_[kernel_.inputs + i] + at;
    run.chunks = bytes >> std::countr_zero(static_cast<unsigned>(kernel_.chunkBytes));
    run.stream = stream;
    kernel_.run(run);
  }

  void runPart(int64_t at, int64_t bytes) {
    // As a float this padding is about 12, and as a double 2e6: no formula takes a slow path for it.
    constexpr uint64_t kPadding = 0x4141414141414141U;
    Run run;
    for (int i = 0; i < kernel_.inputs; ++i) {
      if (operands_[i].colStride != 0) {
        std::ranges::fill(chunk_[i], kPadding);
        std::memcpy(chunk(i), start_[i] + at, bytes);
      }
      run.in[i] = chunk(i);
      run.step[i] = 0;
    }
    for (int i = 0; i < kernel_.outputs; ++i) run.out[i] = chunk(kernel_.inputs + i);
    run.chunks = 1;
    run.stream = false;
    kernel_.run(run);
    for (int i = 0; i < kernel_.outputs; ++i) std::memcpy(start_[kernel_.inputs + i] + at, run.out[i], bytes);
  }

  static constexpr int kOperands = Run::kMaxInputs + Run::kMaxOutputs;

  const MapKernel& kernel_;
  const Block* operands_;
  std::byte* start_[kOperands];
  alignas(kCacheLine) uint64_t chunk_[kOperands][Run::kMaxChunkBytes / sizeof(uint64_t)];
};

}  // namespace

bool outgrowsCache(int64_t bytes) {
  // The inputs need as much again, and a core has only part of a server's last-level cache.
  static const int64_t threshold = std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 2, 4 << 20, 16 << 20);
  return bytes >= threshold;
}

void runKernel(const MapKernel& kernel, const Block* operands, BlockSize size, bool stream) {
  const int64_t rowBytes = size.cols * kernel.elementBytes;
  const auto continuesAcrossRows = [&](const Block& block) { return block.rowStride == (block.colStride == 0 ? 0 : rowBytes); };
  RowRunner runner(kernel, operands);
  if (size.rows == 1 || std::all_of(operands, operands + kernel.inputs + kernel.outputs, continuesAcrossRows)) {
    runner.run(0, size.rows * rowBytes, stream);
  } else {
    for (int64_t row = 0; row < size.rows; ++row) runner.run(row, rowBytes, stream);
  }
}

TileMemory::TileMemory(int members, int tiles, int64_t elements)
    : tileBytes_(roundUp(elements * int64_t{sizeof(double)}, kCacheLine)), memberBytes_((kWorkTiles + tiles) * tileBytes_), scratch_(members * memberBytes_) {}

TileSet::TileSet(TileMemory& memory, int member)
    : memory_(memory.scratch_.data() + member * memory.memberBytes_), tileBytes_(memory.tileBytes_) {}

Block TileSet::tile(int index, DataType type, BlockSize size) const {
  const int bytes = rowOf(type).size;
  return {memory_ + (TileMemory::kWorkTiles + index) * tileBytes_, type, size.cols * bytes, bytes};
}

Block TileSet::load(int index, const Block& source, DataType type, BlockSize size, bool keepRepeats) {
  const bool repeats = keepRepeats && source.colStride == 0;
  if (repeats) size = {source.rowStride == 0 ? 1 : size.rows, 1};
  Block loaded = tile(index, type, size);
  if (loaded_[index].source != source.data || loaded_[index].size != size) {
    convert(loaded, source, size);
    loaded_[index] = {source.data, size};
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
  const KernelTable& table = kernels();
  if (to.type == from.type) {
    table.move[log2Size(to.type)](to, from, size);
    return;
  }
  const auto hasLongRuns = [&](const Block& block) {
    return isFlat(block, size) || (block.colStride == rowOf(block.type).size && size.cols >= kShortRow / 4);
  };
  const Block source = hasLongRuns(from) ? from : tile(-1, from.type, size);
  const Block target = hasLongRuns(to) ? to : tile(-2, to.type, size);
  if (source.data != from.data) table.move[log2Size(from.type)](source, from, size);
  const BlockSize runs = isFlat(source, size) && isFlat(target, size) ? BlockSize{1, size.rows * size.cols} : size;
  const auto kernel = table.convert[typeIndex(from.type)][typeIndex(to.type)];
  for (int64_t row = 0; row < runs.rows; ++row) {
    kernel(target.data + row * target.rowStride, source.data + row * source.rowStride, runs.cols);
  }
  if (target.data != to.data) table.move[log2Size(to.type)](to, target, size);
}

}  // namespace tandem::internal
