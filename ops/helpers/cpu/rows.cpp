#include "ops/helpers/cpu/rows.h"

#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {

// A shorter row is mostly overhead, and a longer one does not stay in the cache.
bool CpuHelpers::takesRows(const Rows& job) const {
  return !job.isGradient && job.length >= 16 && job.length <= 1 << 17;
}

void CpuHelpers::normalize(const LaunchContext& /*context*/, const Rows& job) const {
  const DataType type = job.type;
  const int64_t rows = job.rows;
  const auto kernel = kernels().normalizeRow[type == DataType::FLOAT32 ? 0 : 1];
  const int64_t rowBytes = job.length * sizeOf(type);
  const int64_t workBytes = job.kind == RowJob::SOFTMAX ? roundUp(rowBytes, kCacheLine) : 0;
  const Team team(workOf(rows * job.length, 5));
  Scratch work(team.size() * workBytes);
  team.share(rows, [&](int64_t begin, int64_t end, int member) {
    RowJob one{job};
    one.work = work.data() + member * workBytes;
    one.stream = outgrowsCache(rows * rowBytes) && rowBytes % kCacheLine == 0 && job.from != job.to;
    for (int64_t row = begin; row < end; ++row) {
      one.from = job.from + row * rowBytes;
      one.to = job.to + row * rowBytes;
      kernel(one);
    }
    if (one.stream) kernels().finishStreaming();
  });
}

}  // namespace tandem::internal
