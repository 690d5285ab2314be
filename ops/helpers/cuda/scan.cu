// A thread scans one chunk of a line, from the total of the chunks before it; and those totals are a scan again. The
// order is fixed, where that of CUB's float scans varies from run to run.
#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/cub.h"
#include "ops/math/reducers.h"

namespace tandem::internal::cuda {
namespace {

/// T is the element type, or the reducer's state. `totals` is [outer, chunks, inner].
template <class R, class T, bool kOnlyTotals>
__global__ void __launch_bounds__(kBlockThreads, 2)
    scanKernel(const __grid_constant__ Scan job, int64_t chunkLength, int64_t chunks, typename R::State* totals) {
  for (int64_t unit = firstOfThread(); unit < job.outer * chunks * job.inner; unit += threadsInGrid()) {
    const int64_t row = unit / job.inner;
    const int64_t outer = row / chunks;
    const int64_t first = (row - outer * chunks) * chunkLength;
    typename R::State state = kOnlyTotals || first == 0 ? R::start() : totals[unit - job.inner];
    for (int64_t i = first; i < first + chunkLength && i < job.length; ++i) {
      const int64_t at = outer * job.outerStride + i * job.step + (unit - row * job.inner);
      if constexpr (std::is_arithmetic_v<T>) {
        R::add(state, reinterpret_cast<const T*>(job.from)[at], {});
        if constexpr (!kOnlyTotals) reinterpret_cast<T*>(job.to)[at] = static_cast<T>(R::finish(state, 0, {}));
      } else {
        R::merge(state, reinterpret_cast<const T*>(job.from)[at]);
        if constexpr (!kOnlyTotals) reinterpret_cast<T*>(job.to)[at] = state;
      }
    }
    if constexpr (kOnlyTotals) totals[unit] = state;
  }
}

template <class R, class T>
void scanWith(const LaunchContext& context, const Scan& job) {
  using State = typename R::State;
  constexpr int64_t kChunkLength = 32;
  constexpr int64_t kEnoughLines = 1 << 16;
  // Many neighbouring lines are coalesced, and keep the device busy, as they are.
  const int64_t chunkLength =
      job.inner >= kWarpLanes && job.outer * job.inner >= kEnoughLines ? job.length : kChunkLength;
  const int64_t chunks = ceilDiv(job.length, chunkLength);
  const int64_t units = job.outer * chunks * job.inner;
  const Scratch totals(context, chunks > 1 ? units * int64_t{sizeof(State)} : 0);
  if (chunks > 1) {
    launchOver(context, scanKernel<R, T, true>, units, job, chunkLength, chunks, totals.as<State>());
    scanWith<R, State>(context, {job.type, job.product, totals.as<std::byte>(), totals.as<std::byte>(), job.outer,
                                 chunks, job.inner, chunks * job.inner, job.inner});
  }
  launchOver(context, scanKernel<R, T, false>, units, job, chunkLength, chunks, totals.as<State>());
}

template <class T>
void scanFloats(const LaunchContext& context, const Scan& job) {
  job.product ? scanWith<math::Product<T>, T>(context, job) : scanWith<math::Mean<T>, T>(context, job);
}

}  // namespace

void CudaHelpers::scan(const LaunchContext& context, const Scan& job) const {
  if (job.type == DataType::FLOAT32) return scanFloats<float>(context, job);
  if (job.type == DataType::FLOAT64) return scanFloats<double>(context, job);
  if (job.product) return scanWith<math::Plain<uint64_t, uint64_t, true>, uint64_t>(context, job);
  if (job.outer > 1 || job.step != 1) return scanWith<math::Plain<uint64_t, uint64_t, false>, uint64_t>(context, job);
  inclusiveSum(context, reinterpret_cast<const uint64_t*>(job.from), reinterpret_cast<uint64_t*>(job.to), job.length);
}

}  // namespace tandem::internal::cuda
