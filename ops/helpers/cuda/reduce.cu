#include <algorithm>
#include <bit>

#include "ops/helpers/cuda/reduce.h"
#include "ops/helpers/cuda/reduceKernels.cuh"
#include "ops/helpers/registry.h"
#include "ops/helpers/selectReducer.h"

namespace tandem::internal::cuda {
namespace {

bool isReduced(const LoopPlan::Axis& axis) { return axis.stride[1] == 0; }

bool reducesOneLine(const LoopPlan& plan) {
  return isReduced(plan.axes[0]) && plan.axes[0].extent * targetLength(plan, 1) == plan.length;
}

// One pass over a plan. With `givesCentres` its results are the centres of the next.
struct Pass {
  const LaunchContext& context;
  LoopPlan plan;
  math::ReduceCounts counts;
  DataType result;
  double* centres;
  bool givesCentres;
};

// Neighbouring threads read neighbouring elements. The split depends on the shape alone, and not on the card.
void dealOut(ReduceArguments& arguments, bool reducesInnermost) {
  constexpr int64_t kEnoughThreads = 1 << 18;
  constexpr int64_t kLeastPerThread = 8;
  const auto outputs = static_cast<int64_t>(arguments.indexer.length(KEPT));
  const auto reduced = static_cast<int64_t>(arguments.indexer.length(FOLDED));
  const int64_t most = ceilDiv(reduced, kLeastPerThread);
  const int64_t wanted = std::min(most, ceilDiv(kEnoughThreads, outputs));
  const int64_t across = std::min<int64_t>(std::bit_ceil(static_cast<uint64_t>(outputs)), kWarpLanes);
  const int neighbours = std::max(powerOfTwoUpTo(most, kWarpLanes), powerOfTwoUpTo(reduced / 2, 4));
  arguments.teams = reducesInnermost ? Teams{std::max(powerOfTwoUpTo(wanted, kBlockThreads), neighbours), true}
                                     : Teams{powerOfTwoUpTo(wanted, kBlockThreads / across), false};
  arguments.parts = static_cast<int>(std::max<int64_t>(wanted / arguments.teams.sharers, 1));
}

ReduceArguments argumentsOf(const Pass& pass, int lanes) {
  const LoopPlan& plan = pass.plan;
  ReduceArguments arguments{};
  arguments.input = operandOf(plan, 0, plan.type[0]);
  arguments.output = operandOf(plan, 1, pass.result);
  arguments.result = pass.result;
  arguments.counts = pass.counts;
  arguments.firstPosition = plan.firstPosition;
  arguments.innermost = plan.axes[0];
  arguments.peels = reducesOneLine(plan);
  arguments.centres = pass.centres;
  arguments.givesCentres = pass.givesCentres;
  for (int axis = 0; axis < plan.rank; ++axis)
    arguments.indexer.add(plan.axes[axis], axis == 0 ? lanes : 1, isReduced(plan.axes[axis]) ? FOLDED : KEPT);
  return arguments;
}

template <class R, class T, class Access, bool kLanesKept>
void launchAs(const Pass& pass) {
  ReduceArguments arguments = argumentsOf(pass, Access::kLanes);
  dealOut(arguments, isReduced(pass.plan.axes[0]));
  const int64_t outputs = targetLength(pass.plan, 1);
  const int parts = arguments.parts;
  const Scratch partials(pass.context, parts > 1 ? outputs * parts * int64_t{sizeof(typename R::State)} : 0);
  arguments.partials = partials.as<void>();
  const int64_t blocks = ceilDiv(static_cast<int64_t>(arguments.indexer.length(KEPT)), arguments.teams.perBlock());
  launch(pass.context, reduceKernel<R, T, Access, kLanesKept>, dim3(blocksFor(pass.context, blocks), parts), arguments);
  if (parts == 1) return;
  arguments = argumentsOf(pass, 1);
  arguments.teams = {powerOfTwoUpTo(ceilDiv(parts, 4), kBlockThreads), true};
  arguments.parts = parts;
  arguments.partials = partials.as<void>();
  launchOver(pass.context, mergeKernel<R>, outputs * arguments.teams.sharers, arguments);
}

// Launches with vector loads of S, if the input allows them.
template <class R, class T, class S>
bool launchesPacked(const Pass& pass) {
  const LoopPlan& plan = pass.plan;
  const LoopPlan::Axis& innermost = plan.axes[0];
  if (plan.isOnHost(0) || plan.type[0] != dataTypeOf<S> || innermost.stride[0] != int64_t{sizeof(S)}) return false;
  if (isReduced(innermost)) {
    using Access = Packed<S>;
    if (innermost.extent < 2 * Access::kLanes || (innermost.extent % Access::kLanes != 0 && !reducesOneLine(plan)))
      return false;
    if (kFindsPlace<R> && innermost.stride[kPositions] < 0) return false;
    launchAs<R, T, Access, false>(pass);
    return true;
  }
  if constexpr (std::is_floating_point_v<T>) {
    // Each lane has a state of its own, and more of them would not fit in the registers.
    using Access = Packed<S, sizeof(S) == 8 ? 2 : 4>;
    if (innermost.extent % Access::kLanes != 0) return false;
    launchAs<R, T, Access, true>(pass);
    return true;
  }
  return false;
}

template <class R, class T>
void launchPass(const Pass& pass) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, bool>) {
    if (launchesPacked<R, T, float>(pass) || launchesPacked<R, T, bfloat16>(pass) ||
        launchesPacked<R, T, float16>(pass))
      return;
  }
  if (!launchesPacked<R, T, T>(pass)) launchAs<R, T, Converting<T>, false>(pass);
}

// The variance corrects for any centre. The mean of a thousandth of the elements lies so near the true one that this
// cancels at most 10 bits, which double can spare for float32, and the input is then read only once.
void keepOnlyASample(Pass& pass) {
  LoopPlan& plan = pass.plan;
  int axis = plan.rank - 1;
  while (axis >= 0 && !isReduced(plan.axes[axis])) --axis;
  if (axis < 0) return;
  plan = partOf(plan, axis, 0, ceilDiv(plan.axes[axis].extent, 1024));
  const int64_t count = plan.length / targetLength(plan, 1);
  pass.counts.count = static_cast<double>(count);
}

void reduce(const LaunchContext& context, const ReduceParams& params) {
  LoopPlan& plan = params.plan;
  selectReducer<false>(params.op, plan.type[0], [&]<class R, class T> {
    constexpr bool kHasCentre = !std::is_void_v<typename R::Centre>;
    const Scratch centres(context, kHasCentre ? targetLength(plan, 1) * int64_t{sizeof(double)} : 0);
    if constexpr (kHasCentre) {
      Pass first{context, plan, params.counts, params.type, centres.as<double>(), true};
      if (std::is_same_v<R, math::Variance<float>>) keepOnlyASample(first);
      launchPass<typename R::Centre, T>(first);
    }
    const Pass last{context, plan, params.counts, params.type, centres.as<double>(), false};
    if constexpr (kFindsPlace<R> && std::is_same_v<T, float>) {
      launchPass<ArgExtremeByKey<R::kSeeksGreatest>, T>(last);
    } else {
      launchPass<R, T>(last);
    }
  });
}

}  // namespace

bool sumsAsReduction(const LaunchContext& context, const LoopPlan& plan, DataType type) {
  using enum DataType;
  const DataType input = plan.type[0];
  if (plan.isOnHost(0) || (isFloat(input) ? input != type : isFloat(type))) return false;
  // A sum is the mean of a count of 1.
  Pass pass{context, plan, {1, 1, false}, type, nullptr, false};
  for (LoopPlan::Axis& axis : pass.plan.axes) axis.stride[kPositions] = 0;
  (input == FLOAT64 ? launchPass<math::Mean<double>, double>
   : isFloat(input) ? launchPass<math::Mean<float>, float>
   : input == BOOL  ? launchPass<math::CountNonzero<uint8_t>, bool>
   : input == UINT8 ? launchPass<IntegerSum<uint8_t>, uint8_t>
   : input == INT32 ? launchPass<IntegerSum<int32_t>, int32_t>
                    : launchPass<IntegerSum<int64_t>, int64_t>)(pass);
  return true;
}

TND_REGISTER_KERNEL(ReduceParams, reduce);

}  // namespace tandem::internal::cuda
