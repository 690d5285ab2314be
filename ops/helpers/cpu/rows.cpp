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
  const int64_t workBytes = params.kind == OneRow::SOFTMAX ? roundUp(rowBytes, kCacheLine) : 0;
  const ThreadTeam team(workOf(rows * params.length, 5));
  Scratch work(team.size() * workBytes);
  team.parallelFor(rows, [&](int64_t begin, int64_t end, int thread) {
    OneRow one{params};
    one.work = work.data() + thread * workBytes;
    one.stream = outgrowsCache(rows * rowBytes) && rowBytes % kCacheLine == 0 && params.from != params.to;
    for (int64_t row = begin; row < end; ++row) {
      one.from = params.from + row * rowBytes;
      one.to = params.to + row * rowBytes;
      kernel(one);
    }
    if (one.stream) finishStreaming();
  });
}

}  // namespace

TND_REGISTER_KERNEL(RowParams, normalize);

}  // namespace tandem::internal
