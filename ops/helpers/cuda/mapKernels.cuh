// The elementwise kernels, and their launches.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/math/Formula.h"

namespace tandem::internal::cuda {

template <class Formula>
inline constexpr int kOperandsOf = Formula::kInputs + Formula::kOutputs;

/// The formula's first input is usually a bool array, whatever the dtype of the others.
template <class Formula>
inline constexpr bool kTakesMask = requires { requires Formula::kFirstInputIsMask; };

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

/// Applies the formula to each of several elements. `inputAt(i, item)` returns input i.
template <class Formula, class T, int kItems, class Inputs>
__device__ __forceinline__ void applyToEach(const Inputs& inputAt, T (&results)[Formula::kOutputs][kItems]) {
  TND_UNROLL
  for (int item = 0; item < kItems; ++item) {
    const auto result = [&]<size_t... kInput>(std::index_sequence<kInput...>) {
      return apply<Formula>(inputAt(kInput, item)...);
    }(std::make_index_sequence<Formula::kInputs>());
    [&]<size_t... kOutput>(std::index_sequence<kOutput...>) {
      ((results[kOutput][item] = math::outputOf<Formula, kOutput>(result)), ...);
    }(std::make_index_sequence<Formula::kOutputs>());
  }
}

// A cheap formula is bound by memory, and wants about 32 bytes of each input in flight for each thread.
template <class Formula>
inline constexpr int kVectorsOf = Formula::kCost > 3 ? 1 : 2;
template <class Formula>
inline constexpr int kElementsOf = Formula::kCost > 3 || requires { Formula::kOnParts; } ? 1 : 4;

/// For operands that allow vector accesses.
template <class Formula, class In, class Out>
__global__ void __launch_bounds__(kBlockThreads, 2)
    denseMapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments) {
  constexpr int kItems = kVectorsOf<Formula>;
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
      typename In::Value results[Formula::kOutputs][In::kLanes];
      applyToEach<Formula>([&](int i, int lane) { return In::decode(arguments.operands[i], raw[item][i], lane); },
                           results);
      TND_UNROLL
      for (int i = Formula::kInputs; i < kOperandsOf<Formula>; ++i)
        Out::store(arguments.operands[i], offsets[item].of[i], results[i - Formula::kInputs], arguments.result);
    }
  }
}

/// Applies the formula to a thread's elements, and stores the first `count` results.
template <class Formula, class T, int kItems, int kOperands>
__device__ __forceinline__ void finishElements(const MapArguments<kOperands>& arguments,
                                               const T (&values)[Formula::kInputs][kItems],
                                               const Offsets<kOperands>& offsets, const Offsets<kOperands>& steps,
                                               int count) {
  T results[Formula::kOutputs][kItems];
  applyToEach<Formula>([&](int i, int item) { return values[i][item]; }, results);
  TND_UNROLL
  for (int i = Formula::kInputs; i < kOperands; ++i) {
    Converting<T>::storeEach(arguments.operands[i], offsets.of[i], steps.of[i], count, results[i - Formula::kInputs],
                             arguments.result);
  }
}

/// For any dtypes and strides. The slowest axis is cut into as many parts as a thread has elements, so one mapping of
/// an index serves them all. The indexer covers the first part, and `total` counts the elements of all.
template <class Formula, class T>
__global__ void __launch_bounds__(kBlockThreads, 2)
    stridedMapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments,
                     const __grid_constant__ Offsets<kOperandsOf<Formula>> steps, uint32_t total) {
  constexpr int kItems = kElementsOf<Formula>;
  const uint32_t length = arguments.indexer.length();
  for (uint32_t index = blockIdx.x * kBlockThreads + threadIdx.x; index < length; index += gridDim.x * kBlockThreads) {
    const Offsets<kOperandsOf<Formula>> offsets = arguments.indexer.offsetsAt(index);
    int count = 1;
    TND_UNROLL
    for (int item = 1; item < kItems; ++item) count += index + uint64_t{length} * item < total ? 1 : 0;
    uint64_t raw[Formula::kInputs][kItems];
    T values[Formula::kInputs][kItems];
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i)
      Converting<T>::fetchEach(arguments.operands[i], offsets.of[i], steps.of[i], count, raw[i]);
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i) Converting<T>::decodeEach(arguments.operands[i], raw[i], values[i]);
    finishElements<Formula>(arguments, values, offsets, steps, count);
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
  /// The bytes between the elements of neighbouring threads, and between those of neighbouring warps.
  int64_t fastStride[kOperands];
  int64_t slowStride[kOperands];
  /// The input lies in memory down the rows.
  bool transposed[kOperands];
};

/// Transposed inputs are read along their own rows and transposed in shared memory, so that every access is coalesced.
template <class Formula, class T>
__global__ void __launch_bounds__(kBlockThreads, 2)
    tiledMapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments,
                   const __grid_constant__ TileShape<kOperandsOf<Formula>> shape) {
  constexpr int kSpacing = kBlockThreads / kTileSide;
  constexpr int kItems = kTileSide / kSpacing;
  // Any other formula takes all its inputs from the tiles in a loop, so that its code is there only once.
  constexpr bool kIsCheap = Formula::kCost == 1;
  // The extra column puts the words of a column in different banks.
  __shared__ T tiles[Formula::kInputs][kTileSide][kTileSide + 1];
  const int fast = static_cast<int>(threadIdx.x) % kTileSide;
  const int slow = static_cast<int>(threadIdx.x) / kTileSide;
  const auto countWithin = [&](int fastLeft, int slowLeft) {
    return fast < fastLeft ? (slowLeft - slow + kSpacing - 1) / kSpacing : 0;
  };

  for (uint32_t tile = blockIdx.x; tile < arguments.indexer.length(); tile += gridDim.x) {
    Offsets<kOperandsOf<Formula>> offsets = arguments.indexer.offsetsAt(tile);
    Offsets<kOperandsOf<Formula>> steps;
    TND_UNROLL
    for (int i = 0; i < kOperandsOf<Formula>; ++i) {
      offsets.of[i] += fast * shape.fastStride[i] + slow * shape.slowStride[i];
      steps.of[i] = kSpacing * shape.slowStride[i];
    }
    const uint32_t band = shape.colTiles.divide(tile);
    const auto colsLeft = static_cast<int>(shape.cols - (tile - band * shape.colTiles.divisor()) * kTileSide);
    const auto rowsLeft =
        static_cast<int>(shape.rows - (band - shape.rowTiles.divide(band) * shape.rowTiles.divisor()) * kTileSide);
    const int count = countWithin(colsLeft, rowsLeft);

    uint64_t raw[Formula::kInputs][kItems];
    T values[Formula::kInputs][kItems];
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i) {
      Converting<T>::fetchEach(arguments.operands[i], offsets.of[i], steps.of[i],
                               shape.transposed[i] ? countWithin(rowsLeft, colsLeft) : count, raw[i]);
    }
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i) {
      Converting<T>::decodeEach(arguments.operands[i], raw[i], values[i]);
      if (kIsCheap && !shape.transposed[i]) continue;
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) {
        const int line = slow + item * kSpacing;
        (shape.transposed[i] ? tiles[i][fast][line] : tiles[i][line][fast]) = values[i][item];
      }
    }
    __syncthreads();
    if constexpr (kIsCheap) {
      TND_UNROLL
      for (int i = 0; i < Formula::kInputs; ++i) {
        if (!shape.transposed[i]) continue;
        TND_UNROLL
        for (int item = 0; item < kItems; ++item) values[i][item] = tiles[i][slow + item * kSpacing][fast];
      }
      __syncthreads();
      finishElements<Formula>(arguments, values, offsets, steps, count);
    } else {
      TND_KEEP_ROLLED
      for (int item = 0; item < kItems && item < count; ++item, offsets = offsets + steps) {
        T one[Formula::kInputs][1];
        TND_UNROLL
        for (int i = 0; i < Formula::kInputs; ++i) one[i][0] = tiles[i][slow + item * kSpacing][fast];
        finishElements<Formula>(arguments, one, offsets, steps, 1);
      }
      __syncthreads();
    }
  }
}

template <class Formula, class T>
void launchStrided(const LaunchContext& context, const LoopPlan& plan, DataType result) {
  MapArguments<kOperandsOf<Formula>> arguments(plan, dataTypeOf<T>, result);
  int last = std::max(plan.rank - 1, 0);
  while (last > 0 && plan.axes[last].extent == 1) --last;
  for (int axis = 0; axis < last; ++axis) arguments.indexer.add(plan.axes[axis]);
  LoopPlan::Axis part = plan.axes[last];
  // Whole warps keep each part of a vector as well aligned as the first.
  part.extent = std::min(part.extent, roundUp(ceilDiv(part.extent, kElementsOf<Formula>), last == 0 ? kWarpLanes : 1));
  arguments.indexer.add(part);
  Offsets<kOperandsOf<Formula>> steps{};
  for (int i = 0; i < kOperandsOf<Formula>; ++i) steps.of[i] = part.extent * part.stride[i];
  launchOver(context, stridedMapKernel<Formula, T>, arguments.indexer.length(), arguments, steps,
             static_cast<uint32_t>(plan.length));
}

/// The axis along which an input lies in memory, if that is not axis 0 and both fill much of a tile; or else 0.
inline int transposedAxis(const LoopPlan& plan, int input) {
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
    shape.transposed[i] = i < Formula::kInputs && transposedAxis(plan, i) == rowAxis;
    shape.fastStride[i] = (shape.transposed[i] ? rows : cols).stride[i];
    shape.slowStride[i] = (shape.transposed[i] ? cols : rows).stride[i];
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
  // 0 and 1 need no rounding.
  if (Formula::kIsPredicate) result = plan.type[Formula::kInputs];
  if constexpr (kTiles) {
    for (int input = 0; input < Formula::kInputs; ++input) {
      if (const int axis = transposedAxis(plan, input); axis != 0)
        return launchTiled<Formula, T>(context, plan, axis, result);
    }
  }
  launchStrided<Formula, T>(context, plan, result);
}

/// Runs what it can of a plan with vector accesses, and leaves the rest in the plan.
template <class Formula, class From, class To = From>
void mapDensePart(const LaunchContext& context, LoopPlan& plan) {
  constexpr int kLanes = kVectorBytes / std::max(sizeof(From), sizeof(To));
  using In = std::conditional_t<kTakesMask<Formula> && (sizeof(From) > 1), PackedWithMask<From>, Packed<From, kLanes>>;
  using Out = Packed<To, kLanes>;
  for (int i = 0; i < kOperandsOf<Formula>; ++i) {
    if (i < Formula::kInputs ? !In::fits(plan, i, true) : !Out::fits(plan, i, false)) return;
  }
  // A second launch for the last few elements pays only in a long loop.
  constexpr int64_t kLong = 1 << 14;
  const int64_t left = plan.axes[0].extent % kLanes;
  if (left != 0 && (plan.rank > 1 || plan.length < kLong)) return;
  const int64_t whole = plan.axes[0].extent - left;
  MapArguments<kOperandsOf<Formula>> arguments(plan, dataTypeOf<From>, dataTypeOf<To>);
  for (int axis = 0; axis < plan.rank; ++axis) arguments.indexer.add(plan.axes[axis], axis == 0 ? kLanes : 1);
  const int64_t blocks = ceilDiv(arguments.indexer.length(), kBlockThreads * kVectorsOf<Formula>);
  launch(context, denseMapKernel<Formula, In, Out>, blocksFor(context, blocks), arguments);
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
