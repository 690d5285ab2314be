// The reductions other than sums. A team of threads reduces each output. Where outputs are few, several blocks share
// one, and a second kernel merges their states in order, so the bits are the same every time.
#pragma once

#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/math/reducers.h"

namespace tandem::internal::cuda {

enum ReduceAxes : uint8_t { KEPT, FOLDED };
inline constexpr int kPositions = LoopPlan::kPositions;

struct ReduceArguments {
  Operand input;
  Operand output;
  DataType result;
  math::ReduceCounts counts;
  int64_t firstPosition;
  /// The lanes of an access lie along it.
  LoopPlan::Axis innermost;
  Teams teams;
  int parts;
  /// One for each output: what the first of two passes writes, and the second reads.
  double* centres;
  bool givesCentres;
  /// The states of [output][part].
  void* partials;
  Indexer<uint64_t, kPositions + 1, 2> indexer;
};

template <class R>
inline constexpr bool kFindsPlace = requires { typename R::Values; };

/// Adds the lanes of one access, the first of which is at `position`. Reducers whose step is dear first combine the
/// lanes in a cheaper way.
template <class R, class T, int kLanes>
__device__ __forceinline__ void addLanes(typename R::State& state, const T (&lanes)[kLanes], double centre,
                                         int64_t position, int64_t positionStep) {
  if constexpr (kFindsPlace<R>) {
    constexpr bool kGreatest = std::is_same_v<R, math::ArgGreatest<T>>;
    T best = lanes[0];
    int bestLane = 0;
    TND_UNROLL
    for (int lane = 1; lane < kLanes; ++lane) {
      const bool beats = !(kGreatest ? lanes[lane] <= best : lanes[lane] >= best) & !math::isNan(best);
      best = beats ? lanes[lane] : best;
      bestLane = beats ? lane : bestLane;
    }
    R::add(state, best, {centre, static_cast<typename R::Slot>(position + bestLane * positionStep)});
  } else if constexpr (std::is_same_v<R, math::Product<float>> && kLanes % 4 == 0) {
    // Four floats cannot leave the range of a double.
    TND_UNROLL
    for (int lane = 0; lane < kLanes; lane += 4)
      R::merge(state, {(double{lanes[lane]} * lanes[lane + 1]) * (double{lanes[lane + 2]} * lanes[lane + 3]), 0, 0});
  } else {
    TND_UNROLL
    for (const T value : lanes) R::add(state, value, {centre, {}});
  }
}

/// A thread's share of one output, or with several states, of as many neighbouring ones.
template <class R, class T, class Access, int kStates>
__device__ __forceinline__ void addElements(const ReduceArguments& arguments, int64_t base,
                                            const double (&centres)[kStates], Reduction<R> (&running)[kStates]) {
  using Slot = typename R::Slot;
  constexpr int kLanes = Access::kLanes;
  constexpr int kInFlight = R::kCost > 1 ? 2 : 4;
  const int64_t positionStep = arguments.innermost.stride[kPositions];
  const uint64_t length = arguments.indexer.length(FOLDED);
  const uint64_t step = uint64_t{gridDim.y} * arguments.teams.sharers;
  const uint64_t own = uint64_t{blockIdx.y} * arguments.teams.sharers + arguments.teams.thread();
  for (uint64_t first = own; first < length; first += kInFlight * step) {
    typename Access::Raw raw[kInFlight];
    int64_t positions[kInFlight];
    TND_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      const auto offsets = arguments.indexer.offsetsAt(first + i * step < length ? first + i * step : first, FOLDED);
      raw[i] = Access::fetchAnywhere(arguments.input, base + offsets.of[0]);
      positions[i] = arguments.firstPosition + offsets.of[kPositions];
    }
    TND_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      if (first + i * step >= length) break;
      T lanes[kLanes];
      TND_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = convert<T>(Access::decode(arguments.input, raw[i], lane));
      if constexpr (kStates == 1) {
        addLanes<R>(running[0].state, lanes, centres[0], positions[i], positionStep);
      } else {
        TND_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          R::add(running[lane].state, lanes[lane], {centres[lane], static_cast<Slot>(positions[i])});
      }
    }
  }
  if constexpr (kStates == 1 && kLanes > 1) {
    // The elements after the last whole vector.
    TND_KEEP_ROLLED
    for (int64_t at = arguments.innermost.extent / kLanes * kLanes + own; at < arguments.innermost.extent; at += step) {
      using S = typename Access::Stored;
      const S value = fromWord<S>(reinterpret_cast<const BitsOf<S>*>(arguments.input.data + base)[at]);
      R::add(running[0].state, convert<T>(value),
             {centres[0], static_cast<Slot>(arguments.firstPosition + at * positionStep)});
    }
  }
}

template <class R>
__device__ double centreOf(const ReduceArguments& arguments, uint64_t output) {
  return std::is_void_v<typename R::Centre> ? 0 : arguments.centres[output];
}

/// Out of line, as it runs once for each output, and every kernel of a reducer has it.
template <class R>
__device__ __noinline__ void finishOutput(const ReduceArguments& arguments, typename R::State state, uint64_t output,
                                          int64_t offset) {
  const typename R::Result result = R::finish(state, centreOf<R>(arguments, output), arguments.counts);
  if (arguments.givesCentres) {
    arguments.centres[output] = static_cast<double>(result);
  } else {
    Converting<typename R::Result>::store(arguments.output, offset, {result}, arguments.result);
  }
}

/// The lanes of an access lie along the reduced axes or, with kLanesKept, along the kept ones.
template <class R, class T, class Access, bool kLanesKept>
__global__ void __launch_bounds__(kBlockThreads, 2) reduceKernel(const __grid_constant__ ReduceArguments arguments) {
  constexpr int kStates = kLanesKept ? Access::kLanes : 1;
  const Teams teams = arguments.teams;
  const uint64_t groups = arguments.indexer.length(KEPT);
  for (uint64_t first = uint64_t{blockIdx.x} * teams.perBlock(); first < groups;
       first += uint64_t{gridDim.x} * teams.perBlock()) {
    const bool active = first + teams.team() < groups;
    const uint64_t group = active ? first + teams.team() : first;
    const auto offsets = arguments.indexer.offsetsAt(group, KEPT);
    double centres[kStates];
    Reduction<R> running[kStates];
    TND_UNROLL
    for (int i = 0; i < kStates; ++i) {
      centres[i] = centreOf<R>(arguments, group * kStates + i);
      running[i] = {R::start()};
    }
    if (active) addElements<R, T, Access>(arguments, offsets.of[0], centres, running);
    TND_UNROLL
    for (int i = 0; i < kStates; ++i) {
      const typename R::State state = teams.addUp(running[i]).state;
      const uint64_t output = group * kStates + i;
      if (!active || teams.thread() != 0) continue;
      if (gridDim.y > 1) {
        static_cast<typename R::State*>(arguments.partials)[output * arguments.parts + blockIdx.y] = state;
      } else {
        finishOutput<R>(arguments, state, output, offsets.of[1] + i * arguments.innermost.stride[1]);
      }
    }
  }
}

template <class R>
__global__ void __launch_bounds__(kBlockThreads, 2) mergeKernel(const __grid_constant__ ReduceArguments arguments) {
  const Teams teams = arguments.teams;
  const uint64_t outputs = arguments.indexer.length(KEPT);
  for (uint64_t first = uint64_t{blockIdx.x} * teams.perBlock(); first < outputs;
       first += uint64_t{gridDim.x} * teams.perBlock()) {
    const uint64_t output = first + teams.team();
    Reduction<R> running{R::start()};
    for (int part = teams.thread(); part < arguments.parts && output < outputs; part += teams.sharers)
      running.merge({static_cast<const typename R::State*>(arguments.partials)[output * arguments.parts + part]});
    running = teams.addUp(running);
    if (output < outputs && teams.thread() == 0)
      finishOutput<R>(arguments, running.state, output, arguments.indexer.offsetsAt(output, KEPT).of[1]);
  }
}

}  // namespace tandem::internal::cuda
