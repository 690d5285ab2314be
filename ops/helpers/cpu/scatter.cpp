// Each thread owns a part of the target and goes through all the indices, so updates land in their order.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ops/helpers/Combine.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

// With shorter rows, skipping another thread's update costs more than applying it.
constexpr int64_t kWorthSharing = 16;
// How many updates ahead a target is fetched, as each may lie anywhere in memory.
constexpr int64_t kAhead = 16;

template <class C>
void combineRow(typename C::Target* __restrict to, int64_t toStep, const typename C::Update* from, int64_t fromStep,
                int64_t length) {
  if (toStep == 1 && fromStep == 1) {
    for (int64_t k = 0; k < length; ++k) to[k] = C::apply(to[k], from[k]);
  } else if (toStep == 1 && fromStep == 0) {
    for (int64_t k = 0; k < length; ++k) to[k] = C::apply(to[k], *from);
  } else {
    for (int64_t k = 0; k < length; ++k) to[k * toStep] = C::apply(to[k * toStep], from[k * fromStep]);
  }
}

// Applies the updates at one i. Of rows, it takes only those that land from `first` to before `end`.
template <class C>
void scatterPlane(const ScatterParams params, int64_t i, int64_t first, int64_t end) {
  const auto [to, from] = std::pair(params.targetStrides, params.updateStrides);
  auto* target = reinterpret_cast<typename C::Target*>(params.target) + i * to.i;
  const auto* updates = reinterpret_cast<const typename C::Update*>(params.updates) + i * from.i;
  const auto rowAt = [&](int64_t j) { return positionOf(params.indices[j], params.extent); };
  const bool isFar = params.extent * std::abs(to.j) > 1 << 16;
  if (params.grid.k == 1) {
    for (int64_t j = 0; j < params.grid.j; ++j) {
      auto& element = target[rowAt(j) * to.j];
      element = C::apply(element, updates[j * from.j]);
    }
    return;
  }
  for (int64_t j = 0; j < params.grid.j; ++j) {
    if (const int64_t next = rowAt(std::min(j + kAhead, params.grid.j - 1)); isFar && next >= first && next < end)
      __builtin_prefetch(target + next * to.j, 1);
    const int64_t row = rowAt(j);
    if (row >= first && row < end)
      combineRow<C>(target + row * to.j, to.k, updates + j * from.j, from.k, params.grid.k);
  }
}

void scatter(const LaunchContext& /*context*/, const ScatterParams& params) {
  const bool byPlanes = params.grid.i > 1;
  const ThreadTeam team(byPlanes || params.grid.k >= kWorthSharing ? workOf(params.grid.length(), 2) : 0);
  selectCombine(params, [&]<class C> {
    team.parallelForStatic(byPlanes ? params.grid.i : params.extent, [&](int64_t begin, int64_t end, int /*thread*/) {
      if (!byPlanes) return scatterPlane<C>(params, 0, begin, end);
      for (int64_t i = begin; i < end; ++i) scatterPlane<C>(params, i, 0, params.extent);
    });
  });
}

}  // namespace

TND_REGISTER_KERNEL(ScatterParams, scatter);

}  // namespace tandem::internal
