// The elementwise kernels, and their launches.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/math/formulas.h"

namespace tandem::internal::cuda {

template <class Formula>
inline constexpr int kOperandsOf = Formula::kInputs + Formula::kOutputs;

template <int kOperands>
struct MapArguments {
  Operand operands[kOperands];
  DataType result;
  Indexer<uint32_t, kOperands> indexer;

  MapArguments(const LoopPlan& plan, DataType inputType, DataType resultType) : result(resultType) {
    for (int i = 0; i < kOperands; ++i) operands[i] = operandOf(plan, i, inputType);
  }
};

template <class Formula, class T, class... Rest>
__device__ __forceinline__ auto apply(T first, Rest... rest) {
  if constexpr (std::is_integral_v<T>) {
    return Formula::applyInteger(first, rest...);
  } else {
    return Formula::apply(first, rest...);
  }
}

template <class Formula, class In, class Out, int kOperands, size_t... kInput>
__device__ __forceinline__ void computeAndStore(const MapArguments<kOperands>& arguments,
                                                const typename In::Raw (&raw)[Formula::kInputs],
                                                const Offsets<kOperands>& offsets,
                                                std::index_sequence<kInput...> /*inputs*/) {
  typename In::Value results[Formula::kOutputs][In::kLanes];
  TND_UNROLL
  for (int lane = 0; lane < In::kLanes; ++lane) {
    const auto result = apply<Formula>(In::decode(arguments.operands[kInput], raw[kInput], lane)...);
    if constexpr (Formula::kOutputs == 2) {
      results[0][lane] = result.first;
      results[1][lane] = result.second;
    } else {
      results[0][lane] = result;
    }
  }
  TND_UNROLL
  for (int i = Formula::kInputs; i < kOperands; ++i) {
    Out::store(arguments.operands[i], offsets.of[i], results[i - Formula::kInputs], arguments.result);
  }
}

// A cheap formula is bound by memory, and wants about 32 bytes of each input in flight for each thread.
template <class Formula, class In>
inline constexpr int kItemsOf = Formula::kCost > 3 ? 1
                                : In::kLanes > 1   ? 2
                                                   : 4;

template <class Formula, class In, class Out>
__global__ void __launch_bounds__(kBlockThreads, 2)
    mapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments) {
  constexpr int kItems = kItemsOf<Formula, In>;
  constexpr uint32_t kBlockItems = kBlockThreads * kItems;
  const uint32_t length = arguments.indexer.length();
  for (uint32_t first = blockIdx.x * kBlockItems + threadIdx.x; first < length; first += gridDim.x * kBlockItems) {
    Offsets<kOperandsOf<Formula>> offsets[kItems];
    typename In::Raw raw[kItems][Formula::kInputs];
    // An item past the end reads the thread's first again, which is cheaper than a branch around each load.
    TND_UNROLL
    for (int item = 0; item < kItems; ++item) {
      const uint32_t index = first + item * kBlockThreads;
      offsets[item] = arguments.indexer.offsetsAt(index < length ? index : first);
      TND_UNROLL
      for (int i = 0; i < Formula::kInputs; ++i) raw[item][i] = In::fetch(arguments.operands[i], offsets[item].of[i]);
    }
    TND_UNROLL
    for (int item = 0; item < kItems; ++item) {
      if (first + item * kBlockThreads >= length) break;
      computeAndStore<Formula, In, Out>(arguments, raw[item], offsets[item],
                                        std::make_index_sequence<Formula::kInputs>());
    }
  }
}

inline constexpr int kTileSide = 32;

/// The indexer counts tiles: across the columns, down the rows, and then over the other axes.
template <int kOperands>
struct TileShape {
  uint32_t rows;
  uint32_t cols;
  Divider<uint32_t> rowTiles;
  Divider<uint32_t> colTiles;
  int64_t rowStride[kOperands];
  int64_t colStride[kOperands];
  /// The input lies in memory down the rows.
  bool turned[kOperands];
};

/// Transposed inputs are read along their own rows and turned in shared memory, so that every access is coalesced.
template <class Formula, class T>
__global__ void __launch_bounds__(kBlockThreads)
    tiledMapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments,
                   const __grid_constant__ TileShape<kOperandsOf<Formula>> shape) {
  using Access = Converting<T>;
  constexpr int kItems = kTileSide * kTileSide / kBlockThreads;
  // The extra column puts the words of a column in different banks.
  __shared__ uint64_t tiles[Formula::kInputs][kTileSide][kTileSide + 1];
  const uint32_t fast = threadIdx.x % kTileSide;
  const auto slowOf = [](int item) { return threadIdx.x / kTileSide + item * (kBlockThreads / kTileSide); };

  for (uint32_t tile = blockIdx.x; tile < arguments.indexer.length(); tile += gridDim.x) {
    const Offsets<kOperandsOf<Formula>> corner = arguments.indexer.offsetsAt(tile);
    const uint32_t band = shape.colTiles.divide(tile);
    const uint32_t colsLeft = shape.cols - (tile - band * shape.colTiles.divisor()) * kTileSide;
    const uint32_t rowsLeft = shape.rows - (band - shape.rowTiles.divide(band) * shape.rowTiles.divisor()) * kTileSide;
    const auto offsetOf = [&](int i, uint32_t row, uint32_t col) {
      return corner.of[i] + row * shape.rowStride[i] + col * shape.colStride[i];
    };

    uint64_t raw[kItems][Formula::kInputs];
    TND_UNROLL
    for (int item = 0; item < kItems; ++item) {
      TND_UNROLL
      for (int i = 0; i < Formula::kInputs; ++i) {
        const uint32_t row = shape.turned[i] ? fast : slowOf(item);
        const uint32_t col = shape.turned[i] ? slowOf(item) : fast;
        raw[item][i] =
            row < rowsLeft && col < colsLeft ? Access::fetch(arguments.operands[i], offsetOf(i, row, col)) : 0;
      }
    }
    TND_UNROLL
    for (int item = 0; item < kItems; ++item) {
      TND_UNROLL
      for (int i = 0; i < Formula::kInputs; ++i) {
        if (shape.turned[i]) tiles[i][fast][slowOf(item)] = raw[item][i];
      }
    }
    __syncthreads();
    TND_UNROLL
    for (int item = 0; item < kItems; ++item) {
      if (slowOf(item) >= rowsLeft || fast >= colsLeft) break;
      Offsets<kOperandsOf<Formula>> offsets;
      TND_UNROLL
      for (int i = 0; i < kOperandsOf<Formula>; ++i) offsets.of[i] = offsetOf(i, slowOf(item), fast);
      TND_UNROLL
      for (int i = 0; i < Formula::kInputs; ++i) {
        if (shape.turned[i]) raw[item][i] = tiles[i][slowOf(item)][fast];
      }
      computeAndStore<Formula, Access, Access>(arguments, raw[item], offsets,
                                               std::make_index_sequence<Formula::kInputs>());
    }
    __syncthreads();
  }
}

template <class Formula, class In, class Out>
void launchMap(const LaunchContext& context, const LoopPlan& plan, DataType inputType, DataType result) {
  MapArguments<kOperandsOf<Formula>> arguments(plan, inputType, result);
  for (int axis = 0; axis < plan.rank; ++axis) arguments.indexer.add(plan.axes[axis], axis == 0 ? In::kLanes : 1);
  const int64_t blocks = ceilDiv(arguments.indexer.length(), kBlockThreads * kItemsOf<Formula, In>);
  launch(context, mapKernel<Formula, In, Out>, blocksFor(context, blocks), arguments);
}

/// The axis along which an input lies in memory, if that is not axis 0 and both fill much of a tile; or else 0.
inline int turnedAxis(const LoopPlan& plan, int input) {
  const int axis = nearestAxis(plan, input);
  return std::min(plan.axes[0].extent, plan.axes[axis].extent) >= kTileSide / 2 ? axis : 0;
}

template <class Formula, class T>
void launchTiled(const LaunchContext& context, const LoopPlan& plan, int rowAxis, DataType result) {
  MapArguments<kOperandsOf<Formula>> arguments(plan, dataTypeOf<T>, result);
  const LoopPlan::Axis& cols = plan.axes[0];
  const LoopPlan::Axis& rows = plan.axes[rowAxis];
  TileShape<kOperandsOf<Formula>> shape{};
  shape.rows = static_cast<uint32_t>(rows.extent);
  shape.cols = static_cast<uint32_t>(cols.extent);
  shape.rowTiles = Divider<uint32_t>(ceilDiv(rows.extent, kTileSide));
  shape.colTiles = Divider<uint32_t>(ceilDiv(cols.extent, kTileSide));
  for (int i = 0; i < kOperandsOf<Formula>; ++i) {
    shape.rowStride[i] = rows.stride[i];
    shape.colStride[i] = cols.stride[i];
    shape.turned[i] = turnedAxis(plan, i) == rowAxis;
  }
  for (LoopPlan::Axis tiled : {cols, rows}) {
    tiled.extent = roundUp(tiled.extent, kTileSide);
    arguments.indexer.add(tiled, kTileSide);
  }
  for (int axis = 1; axis < plan.rank; ++axis) {
    if (axis != rowAxis) arguments.indexer.add(plan.axes[axis]);
  }
  launch(context, tiledMapKernel<Formula, T>, blocksFor(context, arguments.indexer.length()), arguments, shape);
}

/// Runs any plan, computing in T.
template <class Formula, class T, bool kTiles = true>
void mapAnyLayout(const LaunchContext& context, const LoopPlan& plan, DataType result) {
  if constexpr (kTiles) {
    for (int input = 0; input < Formula::kInputs; ++input) {
      if (const int axis = turnedAxis(plan, input); axis != 0)
        return launchTiled<Formula, T>(context, plan, axis, result);
    }
  }
  launchMap<Formula, Converting<T>, Converting<T>>(context, plan, dataTypeOf<T>, result);
}

/// Runs what it can of a plan with vector accesses, and leaves the rest in the plan.
template <class Formula, class From, class To = From>
void mapDensePart(const LaunchContext& context, LoopPlan& plan) {
  constexpr int kLanes = kVectorBytes / std::max(sizeof(From), sizeof(To));
  using In = Packed<From, kLanes>;
  using Out = Packed<To, kLanes>;
  for (int i = 0; i < kOperandsOf<Formula>; ++i) {
    if (i < Formula::kInputs ? !In::fits(plan, i, true) : !Out::fits(plan, i, false)) return;
  }
  // A second launch for the last few elements pays only in a long loop.
  constexpr int64_t kLong = 1 << 14;
  const int64_t left = plan.axes[0].extent % kLanes;
  if (left != 0 && (plan.rank > 1 || plan.length < kLong)) return;
  const int64_t whole = plan.axes[0].extent - left;
  launchMap<Formula, In, Out>(context, partOf(plan, 0, 0, whole), dataTypeOf<From>, dataTypeOf<To>);
  plan = partOf(plan, 0, whole, left);
}

/// Calls `run` on parts of the plan whose indices fit in 31 bits. Offsets stay 64-bit.
template <class Run>
void inShortParts(LoopPlan plan, const Run& run) {
  if (plan.length < int64_t{1} << 31) return run(plan);
  int axis = plan.rank - 1;
  while (plan.axes[axis].extent == 1) --axis;
  const int64_t extent = plan.axes[axis].extent;
  const int64_t half = extent >= 64 ? extent / 64 * 32 : extent / 2;
  inShortParts(partOf(plan, axis, 0, half), run);
  inShortParts(partOf(plan, axis, half, extent - half), run);
}

}  // namespace tandem::internal::cuda
