#include <algorithm>
#include <cstring>

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/logspace.h"
#include "ops/helpers/params/logspace.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

using math::Logspace;

constexpr int kRowsAtOnce = 64;
// A power costs about this many additions.
constexpr int kPowerCost = 64;

template <int kCount>
struct Powers {
  static_assert(kCount % LogspaceKernels::kPadding == 0);
  alignas(kCacheLine) double high[kCount];
  alignas(kCacheLine) double low[kCount];
};

// Writes rows of a series on one thread.
class RowWriter {
 public:
  RowWriter(const Logspace& series, DataType type, const Block& out, const TileSet& tiles)
      : series_(series), type_(type), out_(out), tiles_(tiles), stream_(outgrowsCache(length() * out.colStride)) {}

  static bool usesRatios(const Logspace& series, DataType type) { return isFloat(type) && series.hasRows(); }

  void write(int64_t beginRow, int64_t endRow) {
    const int rowLength = series_.rowLength();
    const bool scales = usesRatios(series_, type_);
    if (scales) kernels_.powers(series_, true, 0, 1, rowLength, ratios_.high, ratios_.low);
    Powers<kRowsAtOnce> firsts;
    for (int64_t row = beginRow; row < endRow; ++row) {
      const int64_t start = row * rowLength;
      const int64_t count = std::min<int64_t>(rowLength, length() - start);
      const int64_t at = (row - beginRow) % kRowsAtOnce;
      if (scales && at == 0) {
        kernels_.powers(series_, false, start, rowLength, std::min<int64_t>(kRowsAtOnce, endRow - row), firsts.high,
                        firsts.low);
      }
      if (!scales || !Logspace::canScaleRow(firsts.high[at])) {
        writePowers(start, count);
      } else if (start + count < length()) {
        writeScaled(start, count, {firsts.high[at], firsts.low[at]});
      } else {
        writeScaled(start, count - 1, {firsts.high[at], firsts.low[at]});
        writePowers(length() - 1, 1);
      }
    }
    if (stream_) finishStreaming();
  }

 private:
  int64_t length() const { return series_.length(); }
  Block outAt(int64_t start) const { return {out_.data + start * out_.colStride, out_.type, 0, out_.colStride}; }

  void store(int64_t start, int64_t count, DataType from) {
    tiles_.copy(outAt(start), type_, {reinterpret_cast<std::byte*>(row_.high), from, 0, sizeof(double)}, {1, count});
  }

  void writePowers(int64_t start, int64_t count) {
    kernels_.powers(series_, false, start, 1, count, row_.high, row_.low);
    for (int64_t i = 0; i < count && !isFloat(type_); ++i) {
      const int64_t value = Logspace::truncated({row_.high[i], row_.low[i]});
      std::memcpy(&row_.high[i], &value, sizeof value);
    }
    store(start, count, isFloat(type_) ? DataType::FLOAT64 : DataType::INT64);
  }

  void writeScaled(int64_t start, int64_t count, math::Pair<double> first) {
    const int rowLength = series_.rowLength();
    const auto kernel = kernels_.scaleRow;
    const DataType computed = type_ == DataType::FLOAT32 ? type_ : DataType::FLOAT64;
    const Block target = outAt(start);
    if (count == rowLength && type_ == computed && target.type == computed && isFlat(target, {1, count})) {
      const bool aligned = reinterpret_cast<uintptr_t>(target.data) % kCacheLine == 0;
      kernel(first, ratios_.high, ratios_.low, rowLength, target.data, stream_ && aligned);
    } else {
      auto* row = reinterpret_cast<std::byte*>(row_.high);
      kernel(first, ratios_.high, ratios_.low, rowLength, row, false);
      tiles_.copy(target, type_, {row, computed, 0, rowOf(computed).size}, {1, count});
    }
  }

  const Logspace& series_;
  DataType type_;
  LogspaceKernels kernels_ = simdLoopsFor<LogspaceKernels>(type_ == DataType::FLOAT32 ? type_ : DataType::FLOAT64);
  Block out_;
  const TileSet& tiles_;
  bool stream_;
  Powers<Logspace::kLongestRow> ratios_;
  Powers<Logspace::kLongestRow> row_;
};

void logspace(const LaunchContext& /*context*/, const LogspaceParams& params) {
  const auto& [series, type, out, outType, stride] = params;
  currentSimdTarget();  // It may throw, which it must not do on a worker.
  const int64_t length = series.length();
  const ThreadTeam team(length * (RowWriter::usesRatios(series, type) ? 1 : kPowerCost));
  TileMemory memory(team.size(), 0, std::min<int64_t>(length, series.rowLength()));
  team.parallelFor(ceilDiv(length, series.rowLength()), [&](int64_t begin, int64_t end, int thread) {
    const TileSet tiles(memory, thread);
    RowWriter(series, type, {out, outType, 0, stride}, tiles).write(begin, end);
  });
}

}  // namespace

TND_REGISTER_KERNEL(LogspaceParams, logspace);

}  // namespace tandem::internal
