// Each thread owns some of the target's rows and goes through all the indices, so updates land in their order.
#include "ops/helpers/Combine.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

// With shorter rows, skipping another thread's update costs more than applying it.
constexpr int64_t kWorthSharing = 16;

template <class C>
void scatterRows(const ScatterParams params, int64_t firstRow, int64_t endRow) {
  auto* target = reinterpret_cast<typename C::Target*>(params.target);
  const auto* updates = reinterpret_cast<const typename C::Update*>(params.updates);
  for (int64_t i = 0; i < params.count; ++i) {
    const int64_t row = positionOf(params.indices[i], params.rows);
    if (params.inner == 1) {
      target[row] = C::apply(target[row], updates[i * params.rowStride]);
    } else if (row >= firstRow && row < endRow) {
      auto* __restrict to = target + row * params.inner;
      const auto* from = updates + i * params.rowStride;
      for (int64_t k = 0; k < params.inner; ++k) to[k] = C::apply(to[k], from[k * params.colStride]);
    }
  }
}

void scatter(const LaunchContext& /*context*/, const ScatterParams& params) {
  const ThreadTeam team(params.inner >= kWorthSharing ? workOf(params.count * params.inner, 1) : 0);
  selectCombine(params, [&]<class C> {
    team.parallelForStatic(params.rows,
                           [&](int64_t begin, int64_t end, int /*thread*/) { scatterRows<C>(params, begin, end); });
  });
}

}  // namespace

TND_REGISTER_KERNEL(ScatterParams, scatter);

}  // namespace tandem::internal
