// The reductions other than sums. A team of threads folds each output. Where outputs are few, several blocks share one,
// and a second kernel merges their states in order, so the bits are the same every time.
#include <algorithm>
#include <bit>

#include "ops/helpers/Fold.h"
#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"

namespace tandem::internal::cuda {
namespace {

enum Group : uint8_t { KEPT, FOLDED };
constexpr int kPositions = LoopPlan::kPositions;

struct FoldArguments {
  Operand input;
  Operand output;
  DataType result;
  math::FoldFacts facts;
  int64_t firstPosition;
  Teams teams;
  int parts;
  /// One for each output: what the first of two passes writes, and the second reads.
  double* centres;
  bool givesCentres;
  void* partials;
  Indexer<uint64_t, kPositions + 1, 2> indexer;
};

// A reducer's state, as Teams::addUp takes it.
template <class R>
struct Running {
  typename R::State state;

  __device__ void merge(const Running& other) { R::merge(state, other.state); }
  __device__ Running above(int distance) const {
    using Slot = typename R::Slot;
    const auto moved = [&](Slot slot) { return static_cast<Slot>(fromLaneAbove(+slot, distance)); };
    return {{moved(state.a), R::kSlots > 1 ? moved(state.b) : Slot{}, R::kSlots > 2 ? moved(state.c) : Slot{}}};
  }
};

template <class R, class T>
__device__ __forceinline__ void addElements(const FoldArguments& arguments, int64_t base, double centre,
                                            typename R::State& state) {
  constexpr int kInFlight = R::kCost > 1 ? 1 : 4;
  const uint64_t length = arguments.indexer.length(FOLDED);
  const uint64_t step = uint64_t{gridDim.y} * arguments.teams.sharers;
  for (uint64_t first = uint64_t{blockIdx.y} * arguments.teams.sharers + arguments.teams.member(); first < length;
       first += kInFlight * step) {
    uint64_t raw[kInFlight];
    int64_t positions[kInFlight];
    TND_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      const auto offsets = arguments.indexer.offsetsAt(first + i * step < length ? first + i * step : first, FOLDED);
      raw[i] = Converting<T>::fetch(arguments.input, base + offsets.of[0]);
      positions[i] = arguments.firstPosition + offsets.of[kPositions];
    }
    TND_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      if (first + i * step < length)
        R::add(state, Converting<T>::decode(arguments.input, raw[i], 0),
               {centre, static_cast<typename R::Slot>(positions[i])});
    }
  }
}

/// With kMerges it takes the states of the parts in place of elements.
template <class R, class T, bool kMerges>
__global__ void __launch_bounds__(kBlockThreads) foldKernel(const __grid_constant__ FoldArguments arguments) {
  const Teams teams = arguments.teams;
  const uint64_t outputs = arguments.indexer.length(KEPT);
  auto* partials = static_cast<typename R::State*>(arguments.partials);
  for (uint64_t first = uint64_t{blockIdx.x} * teams.perBlock(); first < outputs;
       first += uint64_t{gridDim.x} * teams.perBlock()) {
    const bool active = first + teams.team() < outputs;
    const uint64_t output = active ? first + teams.team() : first;
    const auto offsets = arguments.indexer.offsetsAt(output, KEPT);
    const double centre = std::is_void_v<typename R::Centre> ? 0 : arguments.centres[output];
    Running<R> running{R::start()};
    if constexpr (kMerges) {
      for (int part = teams.member(); part < arguments.parts; part += teams.sharers)
        running.merge({partials[output * arguments.parts + part]});
    } else if (active) {
      addElements<R, T>(arguments, offsets.of[0], centre, running.state);
    }
    running = teams.addUp(running);
    if (!active || teams.member() != 0) continue;
    if (gridDim.y > 1) {
      partials[output * arguments.parts + blockIdx.y] = running.state;
      continue;
    }
    const typename R::Result result = R::finish(running.state, centre, arguments.facts);
    if (arguments.givesCentres) {
      arguments.centres[output] = static_cast<double>(result);
    } else {
      Converting<typename R::Result>::store(arguments.output, offsets.of[1], {result}, arguments.result);
    }
  }
}

int sharersFor(int64_t elements, int64_t most) {
  return static_cast<int>(std::bit_floor(static_cast<uint64_t>(std::clamp<int64_t>(elements, 1, most))));
}

template <class R, class T>
void launchPass(const LaunchContext& context, FoldArguments arguments) {
  const auto outputs = static_cast<int64_t>(arguments.indexer.length(KEPT));
  const auto blocksOf = [&](Teams teams) { return blocksFor(context, ceilDiv(outputs, teams.perBlock())); };
  const Scratch partials(context,
                         arguments.parts > 1 ? outputs * arguments.parts * int64_t{sizeof(typename R::State)} : 0);
  arguments.partials = partials.as<void>();
  launch(context, foldKernel<R, T, false>, dim3(blocksOf(arguments.teams), arguments.parts), arguments);
  if (arguments.parts == 1) return;
  arguments.teams = {sharersFor(arguments.parts, kBlockThreads), true};
  launch(context, foldKernel<R, T, true>, blocksOf(arguments.teams), arguments);
}

// Neighbouring threads read neighbouring elements. The split depends on the shape alone, and not on the card.
void dealOut(FoldArguments& arguments, bool foldsInnermost) {
  constexpr int64_t kEnoughThreads = 1 << 18;
  constexpr int64_t kLeastPerThread = 8;
  const auto outputs = static_cast<int64_t>(arguments.indexer.length(KEPT));
  const int64_t most = ceilDiv(static_cast<int64_t>(arguments.indexer.length(FOLDED)), kLeastPerThread);
  const int64_t wanted = std::min(most, ceilDiv(kEnoughThreads, outputs));
  const int64_t across = std::min<int64_t>(std::bit_ceil(static_cast<uint64_t>(outputs)), kWarpLanes);
  arguments.teams = foldsInnermost ? Teams{sharersFor(most, kBlockThreads), true}
                                   : Teams{sharersFor(wanted, kBlockThreads / across), false};
  arguments.parts = static_cast<int>(std::max<int64_t>(wanted / arguments.teams.sharers, 1));
}

}  // namespace

void CudaHelpers::fold(const LaunchContext& context, Fold fold, const math::FoldFacts& facts, DataType type,
                       LoopPlan& plan) const {
  FoldArguments arguments{operandOf(plan, 0, plan.type[0]),
                          operandOf(plan, 1, type),
                          type,
                          facts,
                          plan.firstPosition,
                          {},
                          1,
                          nullptr,
                          false,
                          nullptr,
                          {}};
  for (int axis = 0; axis < plan.rank; ++axis)
    arguments.indexer.add(plan.axes[axis], 1, plan.axes[axis].stride[1] != 0 ? KEPT : FOLDED);
  dealOut(arguments, plan.axes[0].stride[1] == 0);
  selectReducer(fold, plan.type[0], [&]<class R, class T> {
    constexpr bool kHasCentre = !std::is_void_v<typename R::Centre>;
    const Scratch centres(context,
                          kHasCentre ? static_cast<int64_t>(arguments.indexer.length(KEPT) * sizeof(double)) : 0);
    arguments.centres = centres.as<double>();
    if constexpr (kHasCentre) {
      FoldArguments first = arguments;
      first.givesCentres = true;
      launchPass<typename R::Centre, T>(context, first);
    }
    launchPass<R, T>(context, arguments);
  });
}

}  // namespace tandem::internal::cuda
