// The kernel of a cheap complex formula on dense arrays. A thread moves both parts of a number in one access.
#pragma once

#include "ops/helpers/cuda/mapKernels.cuh"

namespace tandem::internal::cuda {

template <class T>
struct alignas(2 * sizeof(T)) BothParts {
  T of[2];
};

template <class T, int kInputs>
struct PairedArguments {
  /// Null for a plain number, which is in `numbers`.
  const BothParts<T>* inputs[kInputs];
  BothParts<T> numbers[kInputs];
  BothParts<T>* output;
  int64_t length;
};

template <class Formula, class T>
__global__ void __launch_bounds__(kBlockThreads, 2)
    pairedMapKernel(const __grid_constant__ PairedArguments<T, Formula::kInputs / 2> arguments) {
  for (int64_t index = firstOfThread(); index < arguments.length; index += threadsInGrid()) {
    BothParts<T> values[Formula::kInputs / 2];
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs / 2; ++i) {
      values[i] = arguments.numbers[i];
      if (arguments.inputs[i] != nullptr) values[i] = arguments.inputs[i][index];
    }
    T results[2][1];
    applyToEach<Formula>([&](int i, int /*item*/) { return values[i / 2].of[i % 2]; }, results);
    arguments.output[index] = BothParts<T>{{results[0][0], results[1][0]}};
  }
}

/// Returns false, having launched nothing, unless each pair of operands is a dense complex vector or a plain number.
template <class Formula, class T>
bool mapsPairs(const LaunchContext& context, const LoopPlan& plan) {
  const auto isDense = [&](int first) {
    const auto fits = [&](int i) { return plan.type[i] == dataTypeOf<T> && plan.axes[0].stride[i] == 2 * sizeof(T); };
    return fits(first) && fits(first + 1) && plan.data[first + 1] == plan.data[first] + sizeof(T) &&
           reinterpret_cast<uintptr_t>(plan.data[first]) % (2 * sizeof(T)) == 0;
  };
  if (plan.rank != 1 || !isDense(Formula::kInputs)) return false;
  PairedArguments<T, Formula::kInputs / 2> arguments{};
  for (int i = 0; i < Formula::kInputs; i += 2) {
    if (plan.isOnHost(i) && plan.isOnHost(i + 1)) {
      for (const int part : {0, 1})
        convertElement(plan.type[i + part], plan.data[i + part], dataTypeOf<T>, &arguments.numbers[i / 2].of[part]);
    } else if (isDense(i)) {
      arguments.inputs[i / 2] = reinterpret_cast<const BothParts<T>*>(plan.data[i]);
    } else {
      return false;
    }
  }
  arguments.output = reinterpret_cast<BothParts<T>*>(plan.data[Formula::kInputs]);
  arguments.length = plan.length;
  launchOver(context, pairedMapKernel<Formula, T>, plan.length, arguments);
  return true;
}

}  // namespace tandem::internal::cuda
