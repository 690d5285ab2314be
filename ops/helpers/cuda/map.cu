#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/mapKernels.cuh"

namespace tandem::internal::cuda {
namespace {

template <class Formula>
struct Mapper {
  template <class S>
  static void dense(const LaunchContext& context, LoopPlan& plan) {
    // The dearest formulas gain nothing from vector accesses, and would be compiled once for each lane.
    if constexpr (Formula::kCost <= 16 && (Formula::kHasIntegers || !std::is_integral_v<S>))
      mapDensePart<Formula, S>(context, plan);
  }

  static void run(const LaunchContext& context, DataType type, LoopPlan& plan) {
    if (type != DataType::BOOL) TND_BUILD_SINGLE_SELECTOR(type, dense, (context, plan), TND_NUMERIC_TYPES);
    if (plan.length == 0) return;
    if (type == DataType::FLOAT64) {
      mapAnyLayout<Formula, double>(context, plan, type);
    } else if (isFloat(type)) {
      mapAnyLayout<Formula, float>(context, plan, type);
    } else if constexpr (Formula::kHasIntegers) {
      // Narrower integers wrap when they are stored.
      (type == DataType::UINT64 ? mapAnyLayout<Formula, uint64_t> : mapAnyLayout<Formula, int64_t>)(context, plan,
                                                                                                    type);
    }
  }
};

template <class... Formulas>
auto mapperOf(int formula, math::FormulaList<Formulas...> /*list*/) {
  constexpr void (*kMappers[])(const LaunchContext&, DataType, LoopPlan&) = {Mapper<Formulas>::run...};
  return kMappers[formula];
}

}  // namespace

void CudaHelpers::map(const LaunchContext& context, int formula, DataType type, LoopPlan& plan) const {
  inShortParts(plan, [&](LoopPlan& part) { mapperOf(formula, math::AllFormulas())(context, type, part); });
}

}  // namespace tandem::internal::cuda

const tandem::internal::Helpers* tnd_device_helpers() {
  static constexpr tandem::internal::cuda::CudaHelpers kHelpers;
  return &kHelpers;
}
