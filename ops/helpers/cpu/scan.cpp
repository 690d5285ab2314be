// Threads share out a scan's lines. Where those are few they are cut into chunks, by the shape alone: one pass totals
// the chunks, and a second scans each from the total of those before it.
#include <algorithm>

#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

constexpr int64_t kEnoughBands = 8;
constexpr int64_t kChunkElements = 8192;
constexpr int64_t kMinChunkLength = 256;
// The chunks that take both passes before the next start, so that the second finds them in the cache.
constexpr int64_t kRoundElements = int64_t{1} << 18;

// Up to kMaxInner neighbouring lines.
Scan bandOf(const Scan& job, int64_t outer, int64_t band) {
  const int64_t first = band * ScanKernels::kMaxInner;
  const int64_t moved = (outer * job.outerStride + first) * sizeOf(job.type);
  return {job.type,
          job.product,
          job.from + moved,
          job.to + moved,
          1,
          job.length,
          std::min(job.inner - first, ScanKernels::kMaxInner),
          job.outerStride,
          job.step,
          outgrowsCache(job.outer * job.length * job.inner * sizeOf(job.type))};
}

void scanInChunks(const ScanKernels& kernel, const Scan& band, const Team& team) {
  const int64_t chunkLength = std::max(kChunkElements / band.inner, kMinChunkLength);
  const int64_t chunks = ceilDiv(band.length, chunkLength);
  const int64_t round = std::max<int64_t>(kRoundElements / (chunkLength * band.inner), 1) * team.size();
  // Entry c + 1 has the total of chunk c, and then of all up to it.
  const int64_t entryBytes = roundUp(2 * band.inner * 8, kCacheLine);
  Scratch entries((round + 2) * entryBytes);
  const auto entry = [&](int64_t c) { return entries.data() + c * entryBytes; };
  const auto chunkOf = [&](int64_t c) {
    Scan chunk = band;
    chunk.from += c * chunkLength * band.step * sizeOf(band.type);
    chunk.to += c * chunkLength * band.step * sizeOf(band.type);
    chunk.length = std::clamp<int64_t>(band.length - c * chunkLength, 0, chunkLength);
    return chunk;
  };
  Scan nothing = band;
  nothing.length = 0;
  kernel.total(nothing, entry(0));
  for (int64_t first = 0; first < chunks; first += round) {
    const int64_t count = std::min(round, chunks - first);
    team.shareEvenly(count, [&](int64_t begin, int64_t end, int /*member*/) {
      for (int64_t c = begin; c < end; ++c) kernel.total(chunkOf(first + c), entry(c + 1));
    });
    for (int64_t c = 0; c < count; ++c) kernel.merge(entry(c + 1), entry(c), band.inner);
    team.shareEvenly(count, [&](int64_t begin, int64_t end, int /*member*/) {
      for (int64_t c = begin; c < end; ++c) kernel.scan(chunkOf(first + c), entry(c));
      if (band.stream) kernels().finishStreaming();
    });
    std::copy_n(entry(count), entryBytes, entry(0));
  }
}

}  // namespace

void CpuHelpers::scan(const LaunchContext& /*context*/, const Scan& job) const {
  const ScanKernels& kernel = kernels().scan[job.product ? 1 : 0][job.type == DataType::FLOAT32   ? 0
                                                                  : job.type == DataType::FLOAT64 ? 1
                                                                                                  : 2];
  const int64_t bands = ceilDiv(job.inner, ScanKernels::kMaxInner);
  const Team team(workOf(job.outer * job.length * job.inner, 2));
  // The product of a chunk alone may overflow where the running one does not.
  const bool mayCut = !job.product || !isFloat(job.type);
  if (mayCut && job.outer * bands < kEnoughBands &&
      job.length >= 4 * std::max(kChunkElements / job.inner, kMinChunkLength)) {
    for (int64_t unit = 0; unit < job.outer * bands; ++unit)
      scanInChunks(kernel, bandOf(job, unit / bands, unit % bands), team);
    return;
  }
  team.share(job.outer * bands, [&](int64_t begin, int64_t end, int /*member*/) {
    for (int64_t unit = begin; unit < end; unit += bands == 1 ? end - begin : 1) {
      Scan part = bandOf(job, unit / bands, unit % bands);
      part.outer = bands == 1 ? end - begin : 1;
      kernel.scan(part, nullptr);
      if (part.stream) kernels().finishStreaming();
    }
  });
}

}  // namespace tandem::internal
