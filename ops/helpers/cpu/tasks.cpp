#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/KernelTable.h"
#include "ops/helpers/cpu/Team.h"

namespace tandem::internal {

void CpuHelpers::run(const LaunchContext& /*context*/, int task, const void* arguments, TaskGrid grid) const {
  const TaskKernel& kernel = kernels().tasks[task];
  Team(workOf(grid.length(), kernel.cost)).share(grid.length(), [&](int64_t begin, int64_t end, int /*member*/) {
    kernel.run(arguments, grid, begin, end);
  });
}

}  // namespace tandem::internal
