// The kernel around a row formula. A short row goes to one thread, and a long one to a warp.
#pragma once

#include <utility>

#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/helpers/params/rowFormula.h"
#include "ops/math/RowFormula.h"

namespace tandem::internal::cuda {

static_assert(math::rows::kPartials == kWarpLanes);

template <int kOperands>
struct RowArguments {
  Operand operands[kOperands];
  int64_t columnStrides[kOperands];
  int64_t length;
  DataType result;
  Indexer<uint64_t, kOperands> indexer;
};

/// A row of one input, which kThreads neighbouring threads share.
template <class T, int kThreads, int kOperands>
struct ThreadsRow {
  using Lanes = T;
  static constexpr int kOutput = kOperands - 1;

  const RowArguments<kOperands>& arguments;
  int input;
  int64_t offset;
  int64_t outputOffset;

  __device__ __forceinline__ static int firstColumn() { return kThreads == 1 ? 0 : laneInWarp(); }
  __device__ __forceinline__ int64_t length() const { return arguments.length; }

  __device__ __forceinline__ T at(int64_t column) const {
    const Operand& operand = arguments.operands[input];
    return Converting<T>::decode(operand,
                                 Converting<T>::fetch(operand, offset + column * arguments.columnStrides[input]), 0);
  }

  __device__ __forceinline__ void store(int64_t column, T value) const {
    Converting<T>::store(arguments.operands[kOutput], outputOffset + column * arguments.columnStrides[kOutput], {value},
                         arguments.result);
  }

  template <class Fold, class Term, class... Others>
  __device__ __forceinline__ T fold(const Term& term, const Others&... others) const {
    math::Pair<double> state = math::rows::startOf<Fold, double>();
    TND_KEEP_ROLLED
    for (int64_t c = firstColumn(); c < length(); c += kThreads)
      Fold::add(state, math::rows::inDouble<T>(term(at(c), others.at(c)...)));
    for (int half = kThreads / 2; half > 0; half /= 2)
      Fold::merge(state,
                  {__shfl_down_sync(kWholeWarp, state.high, half), __shfl_down_sync(kWholeWarp, state.low, half)});
    const T result = math::rows::roundedTo<T>(Fold::result(state));
    return kThreads == 1 ? result : __shfl_sync(kWholeWarp, result, 0);
  }

  template <class Value, class... Others>
  __device__ __forceinline__ void write(const Value& value, const Others&... others) const {
    TND_KEEP_ROLLED
    for (int64_t c = firstColumn(); c < length(); c += kThreads) store(c, value(at(c), others.at(c)...));
  }
};

template <class Formula, class Row, int kOperands, size_t... kInput>
__device__ __forceinline__ void applyToRow(const RowArguments<kOperands>& arguments, const Offsets<kOperands>& offsets,
                                           std::index_sequence<kInput...> /*inputs*/) {
  const Row rows[] = {{arguments, kInput, offsets.of[kInput], offsets.of[Row::kOutput]}...};
  [[maybe_unused]] const auto result = Formula::apply(rows[kInput]...);
  if constexpr (!std::is_same_v<decltype(result), const math::rows::Written>) {
    if (Row::firstColumn() == 0) rows[0].store(0, result);
  }
}

template <class Formula, class T, int kThreads>
__global__ void __launch_bounds__(kBlockThreads)
    rowFormulaKernel(const __grid_constant__ RowArguments<Formula::kInputs + 1> arguments) {
  const auto rows = static_cast<int64_t>(arguments.indexer.length());
  for (int64_t row = firstOfThread() / kThreads; row < rows; row += threadsInGrid() / kThreads) {
    applyToRow<Formula, ThreadsRow<T, kThreads, Formula::kInputs + 1>>(arguments, arguments.indexer.offsetsAt(row),
                                                                       std::make_index_sequence<Formula::kInputs>());
  }
}

template <class Formula, class T>
void launchRowsAs(const LaunchContext& context, const RowFormulaParams& params) {
  const LoopPlan& plan = params.plan;
  RowArguments<Formula::kInputs + 1> arguments{{}, {}, params.length, params.type, {}};
  for (int i = 0; i < plan.operandCount; ++i) {
    arguments.operands[i] = operandOf(plan, i, dataTypeOf<T>);
    arguments.columnStrides[i] = params.columnStrides[i];
  }
  for (int axis = 0; axis < plan.rank; ++axis) arguments.indexer.add(plan.axes[axis]);
  if (params.length < kWarpLanes) return launchOver(context, rowFormulaKernel<Formula, T, 1>, plan.length, arguments);
  launchOver(context, rowFormulaKernel<Formula, T, kWarpLanes>, plan.length * kWarpLanes, arguments);
}

template <class Formula>
void launchRowFormula(const LaunchContext& context, const RowFormulaParams& params) {
  (params.type == DataType::FLOAT64 ? launchRowsAs<Formula, double> : launchRowsAs<Formula, float>)(context, params);
}

}  // namespace tandem::internal::cuda
