#include "ops/helpers/cpu/loops/index.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/simdRegistry.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

void runIndexKernel(const LaunchContext& /*context*/, const IndexParams& params) {
  const auto loop = simdLoops<IndexLoop>(params.kernel);
  const int64_t points = params.grid.length();
  ThreadTeam(workOf(points, loop.cost * static_cast<int>(params.steps)))
      .parallelFor(points, [&](int64_t begin, int64_t end, int /*thread*/) {
        loop.run(params.arguments, params.grid, begin, end);
      });
}

}  // namespace

TND_REGISTER_KERNEL(IndexParams, runIndexKernel);

}  // namespace tandem::internal
