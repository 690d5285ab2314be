// A scatter without atomics, and so with the same result every time. The updates are sorted stably by their row, and
// the first of each row applies them all. A long run is cut into chunks, which are combined beforehand by threads of
// their own.
#include <bit>

#include "ops/helpers/Combine.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/cub.h"
#include "ops/helpers/params/scatter.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

constexpr int64_t kChunk = 256;

struct Runs {
  ScatterParams params;
  Divider<uint64_t> inner;
  /// Sorted rows, and the update that each came with.
  const uint64_t* rows;
  const int64_t* sources;
  /// For each chunk that starts inside a run, what it has of that run.
  void* partials;
};

__global__ void __launch_bounds__(kBlockThreads)
    rowsKernel(const __grid_constant__ ScatterParams params, uint64_t* rows, int64_t* sources) {
  for (int64_t i = firstOfThread(); i < params.count; i += threadsInGrid()) {
    rows[i] = positionOf(params.indices[i], params.rows);
    sources[i] = i;
  }
}

/// With kPartials, a unit is a column of a chunk. Otherwise it is a column of an update.
template <class C, bool kPartials>
__global__ void __launch_bounds__(kBlockThreads) combineKernel(const __grid_constant__ Runs runs, int64_t units) {
  using Target = typename C::Target;
  const ScatterParams& params = runs.params;
  auto* partials = static_cast<Target*>(runs.partials);
  for (int64_t unit = firstOfThread(); unit < units; unit += threadsInGrid()) {
    const auto line = static_cast<int64_t>(runs.inner.divide(unit));
    const int64_t k = unit - line * params.inner;
    int64_t at = kPartials ? line * kChunk : line;
    const uint64_t row = runs.rows[at];
    if ((at > 0 && runs.rows[at - 1] == row) != kPartials) continue;
    const auto continues = [&] { return at < params.count && runs.rows[at] == row; };
    const auto update = [&]() -> Target {
      return reinterpret_cast<const typename C::Update*>(
          params.updates)[runs.sources[at] * params.rowStride + k * params.colStride];
    };
    Target& target = kPartials ? partials[unit] : reinterpret_cast<Target*>(params.target)[row * params.inner + k];
    Target value = kPartials ? update() : C::apply(target, update());
    for (++at; at % kChunk != 0 && continues(); ++at) value = C::apply(value, update());
    for (; !kPartials && continues(); at += kChunk) value = C::apply(value, partials[at / kChunk * params.inner + k]);
    target = value;
  }
}

void scatter(const LaunchContext& context, const ScatterParams& params) {
  const int64_t chunkUnits = ceilDiv(params.count, kChunk) * params.inner;
  const Scratch rows(context, 2 * params.count * int64_t{sizeof(uint64_t)});
  const Scratch sources(context, 2 * params.count * int64_t{sizeof(int64_t)});
  const Scratch partials(context, chunkUnits * int64_t{sizeof(double)});
  uint64_t* sortedRows = rows.as<uint64_t>() + params.count;
  int64_t* sortedSources = sources.as<int64_t>() + params.count;
  launchOver(context, rowsKernel, params.count, params, rows.as<uint64_t>(), sources.as<int64_t>());
  sortRows(context, rows.as<uint64_t>(), sortedRows, sources.as<int64_t>(), sortedSources, 1, params.count, 0,
           std::bit_width(static_cast<uint64_t>(params.rows)));
  const Runs runs{params, Divider<uint64_t>(params.inner), sortedRows, sortedSources, partials.as<void>()};
  selectCombine(params, [&]<class C> {
    launchOver(context, combineKernel<C, true>, chunkUnits, runs, chunkUnits);
    launchOver(context, combineKernel<C, false>, params.count * params.inner, runs, params.count * params.inner);
  });
}

}  // namespace

TND_REGISTER_KERNEL(ScatterParams, scatter);

}  // namespace tandem::internal::cuda
