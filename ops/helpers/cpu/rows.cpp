#include "ops/helpers/cpu/rows.h"

#include "ops/helpers/cpu/Team.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {

void normalizeRows(const RowJob& job, DataType type, int64_t rows) {
  const auto kernel = kernels().normalizeRow[type == DataType::FLOAT32 ? 0 : 1];
  const int64_t rowBytes = job.length * sizeOf(type);
  const int64_t workBytes = job.kind == RowJob::SOFTMAX ? roundUp(rowBytes, kCacheLine) : 0;
  const Team team(workOf(rows * job.length, 5));
  Scratch work(team.size() * workBytes);
  team.share(rows, [&](int64_t begin, int64_t end, int member) {
    RowJob one = job;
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
