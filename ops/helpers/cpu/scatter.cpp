// Each thread owns some of the target's rows and goes through all the indices, so updates land in their order.
#include "ops/helpers/Combine.h"
#include "ops/helpers/cpu/CpuHelpers.h"
#include "ops/helpers/cpu/Team.h"

namespace tandem::internal {
namespace {

// With shorter rows, skipping another thread's update costs more than applying it.
constexpr int64_t kWorthSharing = 16;

template <class C>
void scatterRows(const Scatter job, int64_t firstRow, int64_t endRow) {
  auto* target = reinterpret_cast<typename C::Target*>(job.target);
  const auto* updates = reinterpret_cast<const typename C::Update*>(job.updates);
  for (int64_t i = 0; i < job.count; ++i) {
    const int64_t row = positionOf(job.indices[i], job.rows);
    if (job.inner == 1) {
      target[row] = C::apply(target[row], updates[i * job.rowStride]);
    } else if (row >= firstRow && row < endRow) {
      auto* __restrict to = target + row * job.inner;
      const auto* from = updates + i * job.rowStride;
      for (int64_t k = 0; k < job.inner; ++k) to[k] = C::apply(to[k], from[k * job.colStride]);
    }
  }
}

}  // namespace

void CpuHelpers::scatter(const LaunchContext& /*context*/, const Scatter& job) const {
  const Team team(job.inner >= kWorthSharing ? workOf(job.count * job.inner, 1) : 0);
  selectCombine(job, [&]<class C> {
    team.shareEvenly(job.rows, [&](int64_t begin, int64_t end, int /*member*/) { scatterRows<C>(job, begin, end); });
  });
}

}  // namespace tandem::internal
