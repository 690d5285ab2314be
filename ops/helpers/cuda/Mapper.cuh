// Chooses the kernels of a formula for a plan. The build registers them for each formula, in a file for each family.
#pragma once

#include "ops/helpers/cuda/pairedMap.cuh"
#include "ops/helpers/cuda/raggedMap.cuh"
#include "ops/helpers/params/map.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {

template <class Formula>
struct Mapper {
  // Transposing in shared memory is worth its code unless the formula takes far longer than any access. A result takes
  // the layout of a single input, so that is seldom transposed.
  static constexpr bool kTiles = Formula::kInputs > 1 && Formula::kCost <= 32;
  // The general kernel keeps up with the memory for any formula that is not among the cheapest.
  static constexpr bool kPeels = Formula::kCost == 1 && Formula::kOutputs == 1 && !Formula::kIsPredicate;

  static bool mapsRagged(const LaunchContext& context, DataType type, const LoopPlan& plan) {
    if constexpr (kPeels) {
      if (type == DataType::FLOAT32) return mapsRaggedRows<Formula, float>(context, plan);
      if (type == DataType::BFLOAT16) return mapsRaggedRows<Formula, bfloat16>(context, plan);
      if (type == DataType::FLOAT16) return mapsRaggedRows<Formula, float16>(context, plan);
    }
    return false;
  }

  template <class S>
  static void dense(const LaunchContext& context, LoopPlan& plan) {
    // The dearest formulas gain nothing from vector accesses, and would be compiled once for each lane.
    if constexpr (Formula::kCost < 16 && (std::is_integral_v<S> ? Formula::kHasIntegers : Formula::kHasFloats)) {
      mapDensePart<Formula, S, std::conditional_t<Formula::kIsPredicate, bool, S>>(context, plan);
    }
  }

  static void runPart(const LaunchContext& context, DataType type, LoopPlan& plan) {
    TND_BUILD_SINGLE_SELECTOR(type, dense, (context, plan), TND_ALL_TYPES);
    if (plan.length == 0) return;
    if constexpr (Formula::kHasFloats) {
      if (mapsRagged(context, type, plan)) return;
      if (type == DataType::FLOAT64) return mapAnyLayout<Formula, double, kTiles>(context, plan, type);
      if (isFloat(type)) return mapAnyLayout<Formula, float, kTiles>(context, plan, type);
    }
    if constexpr (Formula::kHasIntegers) {
      // Narrower integers wrap when they are stored.
      if (type == DataType::UINT64) return mapAnyLayout<Formula, uint64_t, false>(context, plan, type);
      mapAnyLayout<Formula, int64_t, kTiles>(context, plan, type);
    }
  }

  // The parts of complex numbers are never dense. A kernel that loads both at once is worth its code for a formula that
  // is cheap, or that programs spend their time in.
  template <class T>
  static void runOnParts(const LaunchContext& context, const LoopPlan& plan) {
    if constexpr (Formula::kOutputs == 2 && (Formula::kCost < 16 || requires { Formula::kIsCommon; })) {
      if (mapsPairs<Formula, T>(context, plan)) return;
    }
    mapAnyLayout<Formula, T, false>(context, plan, dataTypeOf<T>);
  }

  static void run(const LaunchContext& context, const MapParams& params) {
    inShortParts(params.plan, [&](LoopPlan& part) {
      if constexpr (requires { Formula::kOnParts; }) {
        TND_BUILD_SINGLE_SELECTOR(params.type, runOnParts, (context, part), TND_COMPUTE_FLOAT_TYPES);
      } else {
        runPart(context, params.type, part);
      }
    });
  }
};

/// What is registered under a formula's name.
template <class Formula>
inline constexpr auto kLauncherOf = &Mapper<Formula>::run;

}  // namespace tandem::internal::cuda
