// Threads divide a scan's lines. Where those are few they are cut into chunks, by the shape alone: one pass totals
// the chunks, and a second scans each from the total of those before it.
#include <algorithm>

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/cpu/loops/scan.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

constexpr int64_t kEnoughBands = 8;
constexpr int64_t kChunkElements = 8192;
constexpr int64_t kMinChunkLength = 256;
// The chunks that take both passes before the next start, so that the second finds them in the cache.
constexpr int64_t kRoundElements = int64_t{1} << 18;

// Up to kMaxInner neighbouring lines.
ScanParams bandOf(const ScanParams& params, int64_t outer, int64_t band) {
  const int64_t first = band * ScanKernels::kMaxInner;
  const int64_t moved = (outer * params.outerStride + first) * sizeOf(params.type);
  return {params.type,
          params.op,
          params.from + moved,
          params.to + moved,
          1,
          params.length,
          std::min(params.inner - first, ScanKernels::kMaxInner),
          params.outerStride,
          params.step,
          outgrowsCache(params.outer * params.length * params.inner * sizeOf(params.type))};
}

void scanInChunks(const ScanKernels& kernel, const ScanParams& band, const ThreadTeam& team) {
  const int64_t chunkLength = std::max(kChunkElements / band.inner, kMinChunkLength);
  const int64_t chunks = ceilDiv(band.length, chunkLength);
  const int64_t round = std::max<int64_t>(kRoundElements / (chunkLength * band.inner), 1) * team.size();
  // Entry c + 1 has the total of chunk c, and then of all up to it.
  const int64_t entryBytes = roundUp(2 * band.inner * 8, kCacheLine);
  Scratch entries((round + 2) * entryBytes);
  const auto entry = [&](int64_t c) { return entries.data() + c * entryBytes; };
  const auto chunkOf = [&](int64_t c) {
    ScanParams chunk = band;
    chunk.from += c * chunkLength * band.step * sizeOf(band.type);
    chunk.to += c * chunkLength * band.step * sizeOf(band.type);
    chunk.length = std::clamp<int64_t>(band.length - c * chunkLength, 0, chunkLength);
    return chunk;
  };
  ScanParams nothing = band;
  nothing.length = 0;
  kernel.total(nothing, entry(0));
  for (int64_t first = 0; first < chunks; first += round) {
    const int64_t count = std::min(round, chunks - first);
    team.parallelForStatic(count, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t c = begin; c < end; ++c) kernel.total(chunkOf(first + c), entry(c + 1));
    });
    for (int64_t c = 0; c < count; ++c) kernel.merge(entry(c + 1), entry(c), band.inner);
    team.parallelForStatic(count, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t c = begin; c < end; ++c) kernel.scan(chunkOf(first + c), entry(c));
      if (band.stream) finishStreaming();
    });
    std::copy_n(entry(count), entryBytes, entry(0));
  }
}

void scan(const LaunchContext& /*context*/, const ScanParams& params) {
  const auto kernel = simdLoopsFor<ScanKernels>(accumulatedTypeOf(params.type), params.op);
  const int64_t bands = ceilDiv(params.inner, ScanKernels::kMaxInner);
  const ThreadTeam team(workOf(params.outer * params.length * params.inner, 2));
  // The product of a chunk alone may overflow where the running one does not.
  const bool mayCut = params.op != ScanOp::PRODUCT || !isFloat(params.type);
  if (mayCut && params.outer * bands < kEnoughBands &&
      params.length >= 4 * std::max(kChunkElements / params.inner, kMinChunkLength)) {
    for (int64_t unit = 0; unit < params.outer * bands; ++unit)
      scanInChunks(kernel, bandOf(params, unit / bands, unit % bands), team);
    return;
  }
  team.parallelFor(params.outer * bands, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t unit = begin; unit < end; unit += bands == 1 ? end - begin : 1) {
      ScanParams part = bandOf(params, unit / bands, unit % bands);
      part.outer = bands == 1 ? end - begin : 1;
      kernel.scan(part, nullptr);
      if (part.stream) finishStreaming();
    }
  });
}

}  // namespace

TND_REGISTER_KERNEL(ScanParams, scan);

}  // namespace tandem::internal
