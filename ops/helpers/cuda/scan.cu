// A line is cut into chunks. Each is scanned from the total of the chunks before it, and those totals are a scan again.
// The order is fixed, where that of CUB's float scans varies from run to run.
#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/cuda/cub.h"
#include "ops/helpers/params/scan.h"
#include "ops/helpers/registry.h"
#include "ops/math/reducers.h"

namespace tandem::internal::cuda {
namespace {

template <class R>
struct LineChunks {
  int64_t length;
  int64_t count;
  /// [outer, count, inner]
  typename R::State* totals;
};

/// A thread takes a chunk, so the reads are coalesced where lines lie side by side. S is the element type, or the
/// reducer's state.
template <class R, class S, bool kOnlyTotals>
__global__ void __launch_bounds__(kBlockThreads, 2)
    scanByThreadsKernel(const __grid_constant__ ScanParams params, LineChunks<R> chunks) {
  constexpr int kInFlight = sizeof(S) > 8 ? 2 : 8;
  for (int64_t unit = firstOfThread(); unit < params.outer * chunks.count * params.inner; unit += threadsInGrid()) {
    const int64_t row = unit / params.inner;
    const int64_t outer = row / chunks.count;
    const int64_t first = (row - outer * chunks.count) * chunks.length;
    typename R::State state = kOnlyTotals || first == 0 ? R::start() : chunks.totals[unit - params.inner];
    int64_t at = outer * params.outerStride + first * params.step + (unit - row * params.inner);
    for (int64_t left = params.length - first < chunks.length ? params.length - first : chunks.length; left > 0;
         left -= kInFlight) {
      S values[kInFlight];
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i)
        values[i] = reinterpret_cast<const S*>(params.from)[at + (i < left ? i : 0) * params.step];
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i, at += params.step) {
        if (i >= left) break;
        if constexpr (Element<S>) {
          using T = typename Packed<S>::Value;
          R::add(state, values[i], {});
          if constexpr (!kOnlyTotals)
            reinterpret_cast<S*>(params.to)[at] = convert<S>(static_cast<T>(R::finish(state, 0, {})));
        } else {
          R::merge(state, values[i]);
          if constexpr (!kOnlyTotals) reinterpret_cast<S*>(params.to)[at] = state;
        }
      }
    }
    if constexpr (kOnlyTotals) chunks.totals[unit] = state;
  }
}

/// Gives each lane the total of the lanes before it and of `carry`, which then takes in the whole warp's.
template <class R>
__device__ __forceinline__ Reduction<R> scanWarp(Reduction<R> own, Reduction<R>& carry) {
  TND_UNROLL
  for (int distance = 1; distance < kWarpLanes; distance *= 2) {
    const Reduction<R> earlier = ofLaneBelow(own, distance);
    if (laneInWarp() >= distance) own.merge(earlier);
  }
  Reduction<R> before = carry;
  const Reduction<R> earlier = ofLaneBelow(own, 1);
  if (laneInWarp() > 0) before.merge(earlier);
  carry.merge(ofLane(own, kWarpLanes - 1));
  return before;
}

/// A warp takes a chunk of a contiguous line, a vector for each lane at a time.
template <class R, class S, bool kOnlyTotals>
__global__ void __launch_bounds__(kBlockThreads, 2)
    scanByWarpsKernel(const __grid_constant__ ScanParams params, LineChunks<R> chunks) {
  using Access = Packed<S>;
  using T = typename Access::Value;
  // With more than eight elements in flight, the float sums spill registers on Blackwell.
  constexpr int kInFlight = R::kCost > 1 ? 1 : 8 / Access::kLanes;
  constexpr int kTile = kWarpLanes * Access::kLanes;
  const auto step = static_cast<int>(params.step);
  // The result for no elements changes nothing.
  const S neutral = convert<S>(R::start().a);
  for (int64_t unit = firstOfWarp(); unit < params.outer * chunks.count; unit += warpsInGrid()) {
    const int64_t outer = unit / chunks.count;
    const int64_t first = (unit - outer * chunks.count) * chunks.length;
    const int64_t length = params.length - first < chunks.length ? params.length - first : chunks.length;
    const S* from = reinterpret_cast<const S*>(params.from) + outer * params.outerStride + first * step;
    Reduction<R> carry{kOnlyTotals || first == 0 ? R::start() : chunks.totals[unit - 1]};
    for (int64_t done = 0; done < length; done += kInFlight * kTile) {
      const auto startOf = [&](int i) { return done + i * kTile + laneInWarp() * Access::kLanes; };
      typename Access::Raw raw[kInFlight];
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i)
        raw[i] = Access::load(from + startOf(i) * step, length - startOf(i), neutral, step);
      TND_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (done + i * kTile >= length) break;
        Reduction<R> own{kOnlyTotals ? carry.state : R::start()};
        TND_UNROLL
        for (int lane = 0; lane < Access::kLanes; ++lane) R::add(own.state, Access::valueIn(raw[i], lane), {});
        if constexpr (kOnlyTotals) {
          carry = own;
        } else {
          own = scanWarp(own, carry);
          T results[Access::kLanes];
          TND_UNROLL
          for (int lane = 0; lane < Access::kLanes; ++lane) {
            R::add(own.state, Access::valueIn(raw[i], lane), {});
            results[lane] = static_cast<T>(R::finish(own.state, 0, {}));
          }
          S* to = reinterpret_cast<S*>(params.to) + outer * params.outerStride + (first + startOf(i)) * step;
          Access::save(to, length - startOf(i), results, step);
        }
      }
    }
    if constexpr (kOnlyTotals) {
      carry = Teams{kWarpLanes, true}.shareTotal(carry);
      if (laneInWarp() == 0) chunks.totals[unit] = carry.state;
    }
  }
}

// Lines are cut only as far as it takes to fill a large card, as their chunks are read twice.
int64_t chunkLengthOf(const ScanParams& params, bool byWarps) {
  constexpr int64_t kEnoughThreads = 1 << 17;
  const int64_t threads = params.outer * params.inner * (byWarps ? kWarpLanes : 1);
  if (threads >= kEnoughThreads && (byWarps || params.inner >= kWarpLanes)) return params.length;
  if (!byWarps && params.inner < kWarpLanes) return 32;
  return roundUp(ceilDiv(params.length, ceilDiv(2 * kEnoughThreads, threads)), byWarps ? 2048 : 32);
}

template <class R, class S>
void scanWith(const LaunchContext& context, const ScanParams& params) {
  using State = typename R::State;
  const bool byWarps = Element<S> && params.inner == 1 && params.length > 32;
  const int64_t length = chunkLengthOf(params, byWarps);
  const int64_t count = ceilDiv(params.length, length);
  const int64_t units = params.outer * count * params.inner;
  const Scratch totals(context, count > 1 ? units * int64_t{sizeof(State)} : 0);
  const LineChunks<R> chunks{length, count, totals.as<State>()};
  const auto launchScan = [&]<bool kOnlyTotals>(std::bool_constant<kOnlyTotals>) {
    if constexpr (Element<S>) {
      if (byWarps) return launchOver(context, scanByWarpsKernel<R, S, kOnlyTotals>, units * kWarpLanes, params, chunks);
    }
    launchOver(context, scanByThreadsKernel<R, S, kOnlyTotals>, units, params, chunks);
  };
  if (count > 1) {
    launchScan(std::true_type());
    scanWith<R, State>(context, {params.type, params.op, totals.as<std::byte>(), totals.as<std::byte>(), params.outer,
                                 count, params.inner, count * params.inner, params.inner});
  }
  launchScan(std::false_type());
}

template <class S>
void scanFloats(const LaunchContext& context, const ScanParams& params) {
  using T = typename Packed<S>::Value;
  params.op == ScanOp::PRODUCT ? scanWith<math::Product<T>, S>(context, params)
                               : scanWith<math::Mean<T>, S>(context, params);
}

void scan(const LaunchContext& context, const ScanParams& params) {
  if (params.op == ScanOp::MAX) {
    return (params.type == DataType::FLOAT32   ? scanWith<math::Greatest<float>, float>
            : params.type == DataType::FLOAT64 ? scanWith<math::Greatest<double>, double>
                                               : scanWith<math::Greatest<int64_t>, int64_t>)(context, params);
  }
  if (isFloat(params.type))
    return TND_BUILD_SINGLE_SELECTOR(params.type, scanFloats, (context, params), TND_FLOAT_TYPES);
  if (params.op == ScanOp::PRODUCT) return scanWith<math::Plain<uint64_t, uint64_t, true>, uint64_t>(context, params);
  if (params.outer > 1 || params.step != 1)
    return scanWith<math::Plain<uint64_t, uint64_t, false>, uint64_t>(context, params);
  inclusiveSum(context, reinterpret_cast<const uint64_t*>(params.from), reinterpret_cast<uint64_t*>(params.to),
               params.length);
}

}  // namespace

TND_REGISTER_KERNEL(ScanParams, scan);

}  // namespace tandem::internal::cuda
