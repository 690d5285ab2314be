// The kernels of Helpers::sum. A sum that several blocks share is left as partial sums, which finishKernel adds up.
#pragma once

#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/Sum.cuh"
#include "ops/helpers/cuda/access.cuh"
#include "ops/math/formulas/Arithmetic.h"

namespace tandem::internal::cuda {

/// The places of the operands in these kernels' plans. The other term is a second sum or a plain product.
enum SumOperand : uint8_t { VALUES, FACTORS, TARGET, OTHER_FACTORS, OTHER_TARGET };

/// The kernels are compiled for a plain sum, which has no use for FACTORS, and for the terms of a gradient.
template <bool kProducts>
inline constexpr int kSumOperands = kProducts ? 5 : 3;

/// The terms of TARGET and of OTHER_TARGET. A Formula is void for plain products. Otherwise the factors are its x and
/// y, and `isOfY` says that TARGET is dy.
template <class Formula, class T>
__device__ math::Two<T> termsOf(T value, T factor, T otherFactor, bool isOfY) {
  if constexpr (!std::is_void_v<Formula>) {
    const math::Two<T> terms = Formula::apply(isOfY ? factor : otherFactor, isOfY ? otherFactor : factor, value);
    return {isOfY ? terms.second : terms.first, isOfY ? terms.first : terms.second};
  } else if constexpr (std::is_integral_v<T>) {
    return math::MultiplyBp::applyInteger(otherFactor, factor, value);
  } else {
    return math::MultiplyBp::apply(otherFactor, factor, value);
  }
}

template <class T>
__device__ void storeTotal(const Operand& target, int64_t offset, const Sum<T>& sum, DataType result) {
  Converting<typename Sum<T>::Total>::store(target, offset, {sum.total()}, result);
}

enum SumAxes : uint8_t { KEPT, SUMMED };

template <class T, int kOperands>
struct SumArguments {
  Operand operands[kOperands];
  DataType result;
  bool isOfY;
  Teams teams;
  /// Null if each sum is whole when its block is done. Otherwise [part][sum], with a part for each blockIdx.y.
  Sum<T>* partials;
  /// The bytes between the targets of neighbouring lanes.
  int64_t laneStride;
  Indexer<uint64_t, kOperands, 2> indexer;
};

/// One sum, and with OTHER_TARGET a product beside it. The lanes of an access lie along the summed axes or, with
/// kLanesKept, along the kept ones.
template <class Access, class Formula, bool kProducts, bool kLanesKept>
__global__ void __launch_bounds__(kBlockThreads, 2)
    sumKernel(const __grid_constant__ SumArguments<typename Access::Value, kSumOperands<kProducts>> arguments) {
  using T = typename Access::Value;
  using Raw = typename Access::Raw;
  constexpr int kSums = kLanesKept ? Access::kLanes : 1;
  constexpr int kItems = !std::is_void_v<Formula> ? 1 : kProducts ? 2 : 4;
  const auto& operands = arguments.operands;
  const Teams teams = arguments.teams;
  const uint64_t keptLength = arguments.indexer.length(KEPT);
  const uint64_t step = uint64_t{gridDim.y} * teams.sharers;

  for (uint64_t firstKept = uint64_t{blockIdx.x} * teams.perBlock(); firstKept < keptLength;
       firstKept += uint64_t{gridDim.x} * teams.perBlock()) {
    const uint64_t kept = firstKept + teams.team();
    const uint64_t length = kept < keptLength ? arguments.indexer.length(SUMMED) : 0;
    const auto base = arguments.indexer.offsetsAt(kept < keptLength ? kept : 0, KEPT);
    Sum<T> sums[kSums] = {};

    for (uint64_t first = uint64_t{blockIdx.y} * teams.sharers + teams.thread(); first < length;
         first += kItems * step) {
      Raw values[kItems];
      [[maybe_unused]] Raw factors[kItems];
      [[maybe_unused]] Raw otherFactors[kItems] = {};
      [[maybe_unused]] int64_t otherOffsets[kItems];
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) {
        const uint64_t index = first + item * step;
        const auto offsets = base + arguments.indexer.offsetsAt(index < length ? index : first, SUMMED);
        values[item] = Access::fetch(operands[VALUES], offsets.of[VALUES]);
        if constexpr (kProducts) {
          factors[item] = Access::fetch(operands[FACTORS], offsets.of[FACTORS]);
          if (!std::is_void_v<Formula> || operands[OTHER_TARGET].data != nullptr)
            otherFactors[item] = Access::fetch(operands[OTHER_FACTORS], offsets.of[OTHER_FACTORS]);
          otherOffsets[item] = offsets.of[OTHER_TARGET];
        }
      }
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) {
        if (first + item * step >= length) break;
        [[maybe_unused]] T lanes[Access::kLanes];
        TND_UNROLL
        for (int lane = 0; lane < Access::kLanes; ++lane) {
          T term = Access::decode(operands[VALUES], values[item], lane);
          if constexpr (kProducts) {
            const auto terms =
                termsOf<Formula>(term, Access::decode(operands[FACTORS], factors[item], lane),
                                 Access::decode(operands[OTHER_FACTORS], otherFactors[item], lane), arguments.isOfY);
            term = terms.first;
            lanes[lane] = terms.second;
          }
          sums[lane % kSums].add(term);
        }
        if constexpr (kProducts) {
          if (operands[OTHER_TARGET].data != nullptr)
            Access::store(operands[OTHER_TARGET], otherOffsets[item], lanes, arguments.result);
        }
      }
    }

    TND_UNROLL
    for (int lane = 0; lane < kSums; ++lane) {
      const Sum<T> sum = teams.addUp(sums[lane]);
      if (teams.thread() != 0 || kept >= keptLength) continue;
      if (arguments.partials != nullptr) {
        arguments.partials[(blockIdx.y * keptLength + kept) * kSums + lane] = sum;
      } else {
        storeTotal(operands[TARGET], base.of[TARGET] + lane * arguments.laneStride, sum, arguments.result);
      }
    }
  }
}

/// The axes that only TARGET keeps, that only OTHER_TARGET keeps, and that both keep.
enum CrossAxes : uint8_t { COLS, ROWS, BATCHES };

template <class T>
struct CrossArguments {
  Operand operands[4];
  bool isOfY;
  /// [blockIdx.y][batch][col] for TARGET, and [blockIdx.x][batch][row] for OTHER_TARGET.
  Sum<T>* colSums;
  Sum<T>* rowSums;
  Indexer<uint64_t, 4, 3> indexer;
};

/// Two sums in one pass, as in the gradient of an outer product. A warp reads a piece of a row: each lane adds to its
/// own columns' sums, and the warp adds up to the row's.
template <class Access, class Formula>
__global__ void __launch_bounds__(kBlockThreads, 2)
    crossSumKernel(const __grid_constant__ CrossArguments<typename Access::Value> arguments) {
  using T = typename Access::Value;
  const auto& operands = arguments.operands;
  const Teams alongRow{kWarpLanes, true};
  const Teams downColumn{kBlockThreads / kWarpLanes, false};
  const uint64_t cols = arguments.indexer.length(COLS);
  const uint64_t rows = arguments.indexer.length(ROWS);
  const uint64_t batches = arguments.indexer.length(BATCHES);
  const uint64_t firstOwnCol = uint64_t{blockIdx.x} * kWarpLanes;

  for (uint64_t batch = blockIdx.z; batch < batches; batch += gridDim.z) {
    for (uint64_t firstCol = firstOwnCol; firstCol < cols; firstCol += uint64_t{gridDim.x} * kWarpLanes) {
      const uint64_t col = firstCol + alongRow.thread();
      const auto base =
          arguments.indexer.offsetsAt(batch, BATCHES) + arguments.indexer.offsetsAt(col < cols ? col : 0, COLS);
      Sum<T> colSums[Access::kLanes] = {};
      for (uint64_t row = uint64_t{blockIdx.y} * downColumn.sharers + downColumn.thread(); row < rows;
           row += uint64_t{gridDim.y} * downColumn.sharers) {
        Sum<T> rowSum{};
        if (col < cols) {
          const auto offsets = base + arguments.indexer.offsetsAt(row, ROWS);
          const auto values = Access::fetch(operands[VALUES], offsets.of[VALUES]);
          const auto factors = Access::fetch(operands[FACTORS], offsets.of[FACTORS]);
          const auto otherFactors = Access::fetch(operands[OTHER_FACTORS], offsets.of[OTHER_FACTORS]);
          TND_UNROLL
          for (int lane = 0; lane < Access::kLanes; ++lane) {
            const auto terms = termsOf<Formula>(
                Access::decode(operands[VALUES], values, lane), Access::decode(operands[FACTORS], factors, lane),
                Access::decode(operands[OTHER_FACTORS], otherFactors, lane), arguments.isOfY);
            colSums[lane].add(terms.first);
            rowSum.add(terms.second);
          }
        }
        TND_UNROLL
        for (int distance = kWarpLanes / 2; distance > 0; distance /= 2) rowSum.merge(ofLaneAbove(rowSum, distance));
        if (alongRow.thread() != 0) continue;
        Sum<T>& kept = arguments.rowSums[(blockIdx.x * batches + batch) * rows + row];
        if (firstCol != firstOwnCol) rowSum.merge(kept);
        kept = rowSum;
      }
      TND_UNROLL
      for (int lane = 0; lane < Access::kLanes; ++lane) {
        const Sum<T> sum = downColumn.addUp(colSums[lane]);
        if (downColumn.thread() == 0 && col < cols)
          arguments.colSums[((blockIdx.y * batches + batch) * cols + col) * Access::kLanes + lane] = sum;
      }
    }
  }
}

template <class T>
struct FinishArguments {
  Operand target;
  DataType result;
  Teams teams;
  const Sum<T>* partials;
  uint32_t parts;
  Indexer<uint64_t, 1> kept;
};

template <class T>
__global__ void __launch_bounds__(kBlockThreads) finishKernel(const __grid_constant__ FinishArguments<T> arguments) {
  const Teams teams = arguments.teams;
  const uint64_t length = arguments.kept.length();
  for (uint64_t first = uint64_t{blockIdx.x} * teams.perBlock(); first < length;
       first += uint64_t{gridDim.x} * teams.perBlock()) {
    const uint64_t kept = first + teams.team();
    Sum<T> sum{};
    for (uint32_t part = teams.thread(); part < arguments.parts && kept < length; part += teams.sharers) {
      sum.merge(arguments.partials[part * length + kept]);
    }
    sum = teams.addUp(sum);
    if (teams.thread() == 0 && kept < length)
      storeTotal(arguments.target, arguments.kept.offsetsAt(kept).of[0], sum, arguments.result);
  }
}

}  // namespace tandem::internal::cuda
