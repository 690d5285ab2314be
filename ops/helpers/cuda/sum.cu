#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "ops/helpers/cuda/reduce.h"
#include "ops/helpers/cuda/sumKernels.cuh"
#include "ops/helpers/params/sum.h"
#include "ops/helpers/registry.h"
#include "ops/math/formulas/Derivatives.h"
#include "ops/math/formulas/Libm.h"

namespace tandem::internal::cuda {
namespace {

// A thread should add at least this many accesses before its sum is shared.
constexpr int64_t kItemsPerThread = 8;

// Enough blocks to fill a large card. It is the same on every card, as the order of the additions depends on it.
constexpr int64_t kEnoughBlocks = 1024;

bool keeps(const LoopPlan::Axis& axis, SumOperand target) { return axis.stride[target] != 0; }

// A plan with its operands in the order of SumOperand. Those that it lacks are null, with zero strides.
struct SumPlan : LoopPlan {
  SumPlan(const LoopPlan& plan, SumTerm term, std::optional<SumTerm> other)
      : LoopPlan(plan), formula(term.formula), isOfY(term.isOfY()) {
    constexpr int kAbsent = SumTerm::kNoFactor;
    const int partner = formula == nullptr ? kAbsent : isOfY ? SumTerm::kY : SumTerm::kX;
    const int from[] = {0, term.factor, term.target, other ? other->factor : partner, other ? other->target : kAbsent};
    operandCount = static_cast<int>(std::size(from));
    onHost = 0;
    for (int i = 0; i < operandCount; ++i) {
      data[i] = from[i] == kAbsent ? nullptr : plan.data[from[i]];
      type[i] = plan.type[std::max(from[i], 0)];
      if (from[i] != kAbsent && plan.isOnHost(from[i])) onHost |= 1U << i;
      for (int axis = 0; axis < rank; ++axis)
        axes[axis].stride[i] = from[i] == kAbsent ? 0 : plan.axes[axis].stride[from[i]];
    }
  }

  bool has(SumOperand operand) const { return data[operand] != nullptr; }
  int64_t lengthOf(SumOperand target) const { return targetLength(*this, target); }

  const KernelId* formula;
  bool isOfY;
};

// The launches for operands that are accessed as Access, which they must allow.
template <class Access, class Formula = void>
class Summer {
 public:
  using T = typename Access::Value;

  Summer(const LaunchContext& context, const SumPlan& plan, DataType inputType, DataType result)
      : context_(context), plan_(plan), inputType_(inputType), result_(result) {}

  /// With `later`, the sums are left there as partial sums, and the target is not written until finishLater().
  template <bool kProducts>
  void oneSum(std::optional<Scratch>* later = nullptr) {
    SumArguments<T, kSumOperands<kProducts>> arguments{};
    for (int i = 0; i < kSumOperands<kProducts>; ++i) arguments.operands[i] = operandOf(plan_, i, inputType_);
    for (int axis = 0; axis < plan_.rank; ++axis) {
      arguments.indexer.add(plan_.axes[axis], axis == 0 ? Access::kLanes : 1,
                            keeps(plan_.axes[axis], TARGET) ? KEPT : SUMMED);
    }
    const bool lanesKept = keeps(plan_.axes[0], TARGET);
    const auto kept = static_cast<int64_t>(arguments.indexer.length(KEPT));
    const auto summed = static_cast<int64_t>(arguments.indexer.length(SUMMED));
    arguments.result = result_;
    arguments.isOfY = plan_.isOfY;
    arguments.laneStride = plan_.axes[0].stride[TARGET];
    arguments.teams = teamsFor(kept, summed, lanesKept);

    const int64_t blocks = ceilDiv(kept, arguments.teams.perBlock());
    parts_ =
        std::clamp<int64_t>(summed / (arguments.teams.sharers * kItemsPerThread), 1, ceilDiv(kEnoughBlocks, blocks));
    std::optional<Scratch> own;
    std::optional<Scratch>& partials = later != nullptr ? *later : own;
    if (parts_ > 1 || later != nullptr)
      arguments.partials = partials.emplace(context_, bytesFor(parts_, TARGET)).template as<Sum<T>>();
    using Used = std::conditional_t<kProducts, Formula, void>;
    // With one lane the two kernels would be the same.
    launch(context_,
           lanesKept ? sumKernel<Access, Used, kProducts, (Access::kLanes > 1)>
                     : sumKernel<Access, Used, kProducts, false>,
           dim3(blocksFor(context_, blocks), static_cast<unsigned>(parts_)), arguments);
    if (own) finishLater(*own);
  }

  void finishLater(const Scratch& partials) const {
    finish(TARGET, partials, parts_, [](const LoopPlan::Axis& /*axis*/) { return false; });
  }

  void twoSums() const {
    CrossArguments<T> arguments{};
    arguments.isOfY = plan_.isOfY;
    for (const int i : {VALUES, FACTORS, OTHER_FACTORS}) arguments.operands[i] = operandOf(plan_, i, inputType_);
    const auto isBatch = [](const LoopPlan::Axis& axis) { return keeps(axis, TARGET) && keeps(axis, OTHER_TARGET); };
    for (int i = 0; i < plan_.rank; ++i) {
      const LoopPlan::Axis& axis = plan_.axes[i];
      arguments.indexer.add(axis, i == 0 ? Access::kLanes : 1,
                            isBatch(axis)         ? BATCHES
                            : keeps(axis, TARGET) ? COLS
                                                  : ROWS);
    }
    // The partial sums are the targets times the blocks across them, so the grid is as square as the work allows.
    const auto blocksOver = [](uint64_t length, int64_t each, int64_t limit) {
      return static_cast<unsigned>(std::clamp<int64_t>(limit, 1, ceilDiv(static_cast<int64_t>(length), each)));
    };
    constexpr int64_t kBlockRows = kItemsPerThread * kBlockThreads / kWarpLanes;
    dim3 blocks;
    blocks.z = blocksOver(arguments.indexer.length(BATCHES), 1, kEnoughBlocks);
    blocks.y = blocksOver(arguments.indexer.length(ROWS), kBlockRows, std::min<int64_t>(kEnoughBlocks / blocks.z, 32));
    blocks.x = blocksOver(arguments.indexer.length(COLS), kWarpLanes, kEnoughBlocks / (blocks.z * blocks.y));
    blocks.y = blocksOver(arguments.indexer.length(ROWS), kBlockRows, kEnoughBlocks / (blocks.z * blocks.x));

    const Scratch colSums(context_, bytesFor(blocks.y, TARGET));
    const Scratch rowSums(context_, bytesFor(blocks.x, OTHER_TARGET));
    arguments.colSums = colSums.as<Sum<T>>();
    arguments.rowSums = rowSums.as<Sum<T>>();
    launch(context_, crossSumKernel<Access, Formula>, blocks, arguments);
    finish(TARGET, colSums, blocks.y, isBatch);
    finish(OTHER_TARGET, rowSums, blocks.x, isBatch);
  }

 private:
  int64_t bytesFor(int64_t parts, SumOperand target) const {
    return parts * plan_.lengthOf(target) * int64_t{sizeof(Sum<T>)};
  }

  // Neighbouring threads read neighbouring memory, and a sum has no more sharers than it can keep busy.
  static Teams teamsFor(int64_t kept, int64_t summed, bool lanesKept) {
    const int busy = powerOfTwoUpTo(summed / kItemsPerThread, kBlockThreads);
    if (!lanesKept) return {std::max(busy, powerOfTwoUpTo(summed, kWarpLanes / 4)), true};
    return {std::min(busy, kBlockThreads / powerOfTwoUpTo(2 * kept - 1, kWarpLanes)), false};
  }

  // The partial sums of a part are dense over the target's axes, with those that are `slow` last.
  template <class Predicate>
  void finish(SumOperand target, const Scratch& partials, int64_t parts, const Predicate& slow) const {
    FinishArguments<T> arguments{};
    arguments.target = operandOf(plan_, target, inputType_);
    arguments.result = result_;
    arguments.partials = partials.as<Sum<T>>();
    arguments.parts = static_cast<uint32_t>(parts);
    for (const bool last : {false, true}) {
      for (const LoopPlan::Axis& axis : std::span(plan_.axes, plan_.rank)) {
        if (keeps(axis, target) && slow(axis) == last) arguments.kept.add({axis.extent, {axis.stride[target]}});
      }
    }
    const auto kept = static_cast<int64_t>(arguments.kept.length());
    arguments.teams = teamsFor(kept, 2 * parts, true);
    launch(context_, finishKernel<T>, blocksFor(context_, ceilDiv(kept, arguments.teams.perBlock())), arguments);
  }

  const LaunchContext& context_;
  const SumPlan& plan_;
  DataType inputType_;
  DataType result_;
  int64_t parts_ = 1;
};

// Calls `use` with the Summer of the widest access that the plan allows.
template <class Use>
void withSummer(const LaunchContext& context, const SumPlan& plan, DataType type, const Use& use) {
  const auto triesPacked = [&]<class S>(std::type_identity<S>) {
    using Access = Packed<S>;
    const auto fits = [&](SumOperand operand, bool mayRepeat) {
      return !plan.has(operand) || Access::fits(plan, operand, mayRepeat);
    };
    const bool writesProducts = plan.lengthOf(OTHER_TARGET) == plan.length;
    const bool allowed = type == dataTypeOf<S> && plan.axes[0].extent % Access::kLanes == 0 && fits(VALUES, true) &&
                         fits(FACTORS, true) && fits(OTHER_FACTORS, true) &&
                         (!writesProducts || fits(OTHER_TARGET, false));
    if (allowed) use(Summer<Access>(context, plan, type, type));
    return allowed;
  };
  const auto triesFormula = [&]<class Formula>(std::type_identity<Formula>) {
    if (plan.formula == nullptr || plan.formula->name() != typeid(Formula)) return false;
    type == DataType::FLOAT64 ? use(Summer<Converting<double>, Formula>(context, plan, type, type))
                              : use(Summer<Converting<float>, Formula>(context, plan, DataType::FLOAT32, type));
    return true;
  };
  if (triesFormula(std::type_identity<math::DivideBp>()) || triesFormula(std::type_identity<math::PowBp>()) ||
      triesFormula(std::type_identity<math::MaximumBp>()) || triesFormula(std::type_identity<math::MinimumBp>()))
    return;
  if (!isFloat(type)) {
    // A signed result wraps in the same way, and takes its sign when it is stored.
    use(Summer<Converting<uint64_t>>(context, plan, DataType::UINT64, type));
  } else if (type == DataType::FLOAT64) {
    if (!triesPacked(std::type_identity<double>())) use(Summer<Converting<double>>(context, plan, type, type));
  } else if (!triesPacked(std::type_identity<float>()) && !triesPacked(std::type_identity<float16>()) &&
             !triesPacked(std::type_identity<bfloat16>())) {
    use(Summer<Converting<float>>(context, plan, DataType::FLOAT32, type));
  }
}

void sum(const LaunchContext& context, const SumParams& params) {
  const List<SumTerm> terms = params.terms;
  const DataType type = params.type;
  LoopPlan& plan = params.plan;
  const auto sums = [&](SumTerm term) { return targetLength(plan, term.target) < plan.length; };
  const auto keepsInnermost = [&](SumTerm term) { return plan.axes[0].stride[term.target] != 0; };
  SumTerm first = terms.front();
  SumTerm second = terms.back();
  if (!sums(first) || (sums(second) && !keepsInnermost(first))) std::swap(first, second);
  const SumPlan both(plan, first, terms.size() == 2 ? std::optional(second) : std::nullopt);

  if (first.factor == SumTerm::kNoFactor) {
    withSummer(context, both, type, [&]<class Access, class Formula>(Summer<Access, Formula> summer) {
      if (Access::kLanes > 1 || !sumsAsReduction(context, plan, type)) summer.template oneSum<false>();
    });
  } else if (terms.size() == 1 || !sums(second)) {
    withSummer(context, both, type, [](auto summer) { summer.template oneSum<true>(); });
  } else if (!keepsInnermost(second) && plan.axes[0].extent >= kWarpLanes) {
    withSummer(context, both, type, [](const auto& summer) { summer.twoSums(); });
  } else {
    // No warp could read a row here, so each sum takes a pass. The first target may be a factor of the second, and
    // waits.
    const SumPlan firstAlone(plan, first, std::nullopt);
    withSummer(context, firstAlone, type, [&](auto summer) {
      std::optional<Scratch> partials;
      summer.template oneSum<true>(&partials);
      sum(context, {{second}, type, plan});
      summer.finishLater(partials.value());
    });
  }
}

}  // namespace

TND_REGISTER_KERNEL(SumParams, sum);

}  // namespace tandem::internal::cuda
