// The reductions, other than the sums that sumKernels.cuh suits. A team of threads reduces each output. Where outputs
// are few, several blocks share one, and a second kernel merges their states in order, so the bits are the same every
// time.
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
  /// Each output reduces just one line along that axis, whose elements before and after its aligned vectors are peeled.
  bool peels;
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

/// It wraps, so it serves for signed results too.
template <class T>
using IntegerSum = math::Plain<T, uint64_t, false>;

/// ArgExtreme for float32, which compares integers that have the floats' order, where that one compares doubles.
template <bool kGreatest>
struct ArgExtremeByKey : math::ArgExtreme<int32_t, kGreatest> {
  using Base = math::ArgExtreme<int32_t, kGreatest>;

  TND_INLINE static void add(typename Base::State& s, float x, typename Base::Step step) {
    const auto bits = detail::bitCast<int32_t>(x);
    const int32_t size = bits & INT32_MAX;
    Base::add(s, math::isNan(x) ? (kGreatest ? INT32_MAX : INT32_MIN) : bits < 0 ? -size : size, step);
  }
};

/// Adds the lanes of one access, the first of which is at `position`. Reducers whose step is dear first combine the
/// lanes in a cheaper way.
template <class R, class T, int kLanes>
__device__ __forceinline__ void addLanes(typename R::State& state, const T (&lanes)[kLanes], double centre,
                                         int64_t position, int64_t positionStep) {
  if constexpr (kFindsPlace<R>) {
    constexpr bool kGreatest = R::kSeeksGreatest;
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
  } else if constexpr (std::is_same_v<R, IntegerSum<T>> && sizeof(T) == 1) {
    uint32_t few = 0;
    TND_UNROLL
    for (const T value : lanes) few += value;
    state.a += few;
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
  const uint64_t step = uint64_t{gridDim.y} * arguments.teams.sharers;
  const uint64_t own = uint64_t{blockIdx.y} * arguments.teams.sharers + arguments.teams.thread();
  uint64_t length = arguments.indexer.length(FOLDED);
  int64_t firstPosition = arguments.firstPosition;
  if constexpr (kStates == 1 && kLanes > 1) {
    if (arguments.peels) {
      using S = typename Access::Stored;
      const auto* line = reinterpret_cast<const BitsOf<S>*>(arguments.input.data + base);
      const auto head = static_cast<int>((0 - reinterpret_cast<uintptr_t>(line) / sizeof(S)) % kLanes);
      length = (arguments.innermost.extent - head) / kLanes;
      TND_KEEP_ROLLED
      for (uint64_t odd = own; odd < arguments.innermost.extent - length * kLanes; odd += step) {
        const auto at = static_cast<int64_t>(odd < static_cast<uint64_t>(head) ? odd : odd + length * kLanes);
        R::add(running[0].state, convert<T>(fromWord<S>(line[at])),
               {centres[0], static_cast<Slot>(firstPosition + at * positionStep)});
      }
      base += head * int64_t{sizeof(S)};
      firstPosition += head * positionStep;
    }
  }
  for (uint64_t first = own; first < length; first += kInFlight * step) {
    typename Access::Raw raw[kInFlight];
    int64_t places[kInFlight];
    int64_t positions[kInFlight];
    TND_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      const auto offsets = arguments.indexer.offsetsAt(first + i * step < length ? first + i * step : first, FOLDED);
      places[i] = base + offsets.of[0];
      positions[i] = firstPosition + offsets.of[kPositions];
    }
    Access::fetchAll(arguments.input, places, raw);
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
