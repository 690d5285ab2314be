#include "ops/helpers/cpu/loops/rows.h"
#include "ops/helpers/registry.h"

#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {
namespace {

void normalize(const LaunchContext& /*context*/, const RowParams& params) {
  const DataType type = params.type;
  const int64_t rows = params.rows;
  const auto kernel = simdLoopsFor<RowKernel>(type).run;
  const int64_t rowBytes = params.length * sizeOf(type);
  const int64_t workBytes =
      params.kind == OneRow::SOFTMAX || params.kind == OneRow::CROSS_ENTROPY ? roundUp(rowBytes, kCacheLine) : 0;
  const int64_t resultBytes = params.labels != nullptr && params.pass == RowParams::FORWARD ? sizeOf(type) : rowBytes;
  const ThreadTeam team(workOf(rows * params.length, 5));
  Scratch work(team.size() * workBytes);
  team.parallelFor(rows, [&](int64_t begin, int64_t end, int thread) {
    OneRow one{params};
    one.work = work.data() + thread * workBytes;
    one.stream = outgrowsCache(rows * resultBytes) && rowBytes % kCacheLine == 0 && params.from != params.to;
    for (int64_t row = begin; row < end; ++row) {
      one.from = params.from + row * rowBytes;
      one.to = params.to + row * resultBytes;
      if (params.labels != nullptr) one.labels = params.labels + row;
      if (params.dOut != nullptr) one.dOut = params.dOut + row * sizeOf(type);
      kernel(one);
    }
    if (one.stream) finishStreaming();
  });
}

}  // namespace

TND_REGISTER_KERNEL(RowParams, normalize);

}  // namespace tandem::internal
