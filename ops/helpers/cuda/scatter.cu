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
  /// An update has a column for each i and k.
  Divider<uint64_t> columns;
  Divider<uint64_t> ks;
  /// Sorted rows, and the update that each came with.
  const uint64_t* rows;
  const int64_t* sources;
  /// For each chunk that starts inside a run, what it has of that run.
  void* partials;
};

__global__ void __launch_bounds__(kBlockThreads)
    rowsKernel(const __grid_constant__ ScatterParams params, uint64_t* rows, int64_t* sources) {
  for (int64_t i = firstOfThread(); i < params.grid.j; i += threadsInGrid()) {
    rows[i] = positionOf(params.indices[i], params.extent);
    sources[i] = i;
  }
}

/// With kPartials, a unit is a column of a chunk. Otherwise it is a column of an update.
template <class C, bool kPartials>
__global__ void __launch_bounds__(kBlockThreads) combineKernel(const __grid_constant__ Runs runs, int64_t units) {
  using Target = typename C::Target;
  const ScatterParams& params = runs.params;
  const auto columns = static_cast<int64_t>(runs.columns.divisor());
  const Strides& from = params.updateStrides;
  const Strides& to = params.targetStrides;
  auto* partials = static_cast<Target*>(runs.partials);
  for (int64_t unit = firstOfThread(); unit < units; unit += threadsInGrid()) {
    const auto line = static_cast<int64_t>(runs.columns.divide(unit));
    const int64_t column = unit - line * columns;
    const auto i = static_cast<int64_t>(runs.ks.divide(column));
    const int64_t k = column - i * params.grid.k;
    int64_t at = kPartials ? line * kChunk : line;
    const uint64_t row = runs.rows[at];
    if ((at > 0 && runs.rows[at - 1] == row) != kPartials) continue;
    const auto continues = [&] { return at < params.grid.j && runs.rows[at] == row; };
    const auto update = [&]() -> Target {
      return reinterpret_cast<const typename C::Update*>(
          params.updates)[i * from.i + runs.sources[at] * from.j + k * from.k];
    };
    Target& target =
        kPartials ? partials[unit]
                  : reinterpret_cast<Target*>(params.target)[i * to.i + static_cast<int64_t>(row) * to.j + k * to.k];
    Target value = kPartials ? update() : C::apply(target, update());
    for (++at; at % kChunk != 0 && continues(); ++at) value = C::apply(value, update());
    for (; !kPartials && continues(); at += kChunk) value = C::apply(value, partials[at / kChunk * columns + column]);
    target = value;
  }
}

void scatter(const LaunchContext& context, const ScatterParams& params) {
  const int64_t columns = params.grid.i * params.grid.k;
  const int64_t chunkUnits = ceilDiv(params.grid.j, kChunk) * columns;
  const Scratch rows(context, 2 * params.grid.j * int64_t{sizeof(uint64_t)});
  const Scratch sources(context, 2 * params.grid.j * int64_t{sizeof(int64_t)});
  const Scratch partials(context, chunkUnits * int64_t{sizeof(double)});
  uint64_t* sortedRows = rows.as<uint64_t>() + params.grid.j;
  int64_t* sortedSources = sources.as<int64_t>() + params.grid.j;
  launchOver(context, rowsKernel, params.grid.j, params, rows.as<uint64_t>(), sources.as<int64_t>());
  sortRows(context, rows.as<uint64_t>(), sortedRows, sources.as<int64_t>(), sortedSources, 1, params.grid.j, 0,
           std::bit_width(static_cast<uint64_t>(params.extent)));
  const Runs runs{params,        Divider<uint64_t>(columns), Divider<uint64_t>(params.grid.k), sortedRows,
                  sortedSources, partials.as<void>()};
  selectCombine(params, [&]<class C> {
    launchOver(context, combineKernel<C, true>, chunkUnits, runs, chunkUnits);
    launchOver(context, combineKernel<C, false>, params.grid.j * columns, runs, params.grid.j * columns);
  });
}

}  // namespace

TND_REGISTER_KERNEL(ScatterParams, scatter);

}  // namespace tandem::internal::cuda
