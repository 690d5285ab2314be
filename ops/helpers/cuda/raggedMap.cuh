// The elementwise kernel for long contiguous rows that start anywhere, and whose inputs may be masks. It peels each
// row's head and tail, so that every other store is a whole aligned vector. An input that is aligned otherwise is read
// as two aligned vectors, the second of which the next thread reads too.
#pragma once

#include "ops/helpers/cuda/mapKernels.cuh"

namespace tandem::internal::cuda {

/// The addresses from an input's lowest element to the end of its highest.
struct AddressRange {
  uintptr_t begin;
  uintptr_t end;
};

template <int kCount>
struct AddressRanges {
  AddressRange of[kCount];
};

/// kCount elements of type S on their way from memory, at any alignment. They have 4, 8 or 16 bytes together.
template <class S, int kCount>
class Window {
 public:
  using Access = Packed<S, kCount>;
  static constexpr int kWords = Access::kBytes / 4;

  /// `first` is at `column` of a row of `length`. Lanes outside the row get any value, but nothing outside `range` is
  /// read.
  __device__ __forceinline__ static void fetch(const S* first, int column, int length, AddressRange range,
                                               uint32_t* words, int& shift) {
    shift = static_cast<int>(reinterpret_cast<uintptr_t>(first) % Access::kBytes);
    const uintptr_t aligned = reinterpret_cast<uintptr_t>(first) - shift;
    if (aligned >= range.begin && aligned + (shift != 0 ? 2 * Access::kBytes : Access::kBytes) <= range.end) {
      const auto* vectors =
          reinterpret_cast<const typename Access::Raw*>(reinterpret_cast<const std::byte*>(first) - shift);
      unpack(vectors[0], words);
      if (shift != 0) unpack(vectors[1], words + kWords);
      return;
    }
    shift = 0;
    TND_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      const bool isInRow = column + lane >= 0 && column + lane < length;
      const uint32_t bits = isInRow ? reinterpret_cast<const BitsOf<S>*>(first)[lane] : 0;
      words[lane / Access::kPerWord] |= bits << 8 * sizeof(S) * (lane % Access::kPerWord);
    }
  }

  /// Registers cannot be indexed, so the words move by one and by two places as the shift says.
  __device__ __forceinline__ static void decode(uint32_t* words, int shift, float (&values)[kCount]) {
    TND_UNROLL
    for (int step = kWords / 2; step > 0; step /= 2) {
      TND_UNROLL
      for (int i = 0; i < kWords + step; ++i) words[i] = (shift & 4 * step) != 0 ? words[i + step] : words[i];
    }
    typename Access::Raw raw;
    TND_UNROLL
    for (int i = 0; i < kWords; ++i)
      raw.word[i] = sizeof(S) == 4
                        ? words[i]
                        : static_cast<uint32_t>((uint64_t{words[i + 1]} << 32 | words[i]) >> 8 * (shift % 4));
    TND_UNROLL
    for (int lane = 0; lane < kCount; ++lane) values[lane] = Access::valueIn(raw, lane);
  }

 private:
  __device__ __forceinline__ static void unpack(const typename Access::Raw raw, uint32_t* words) {
    TND_UNROLL
    for (int i = 0; i < kWords; ++i) words[i] = raw.word[i];
  }
};

/// The indexer counts rows, each of which has `vectors` threads.
template <class Formula, class S>
__global__ void __launch_bounds__(kBlockThreads, 2)
    raggedMapKernel(const __grid_constant__ MapArguments<kOperandsOf<Formula>> arguments,
                    const AddressRanges<Formula::kInputs> ranges, Divider<uint32_t> vectors, int length) {
  constexpr int kLanes = Packed<S>::kLanes;
  constexpr int kOutput = Formula::kInputs;
  const uint32_t total = arguments.indexer.length() * vectors.divisor();
  for (uint32_t index = blockIdx.x * kBlockThreads + threadIdx.x; index < total; index += gridDim.x * kBlockThreads) {
    const uint32_t row = vectors.divide(index);
    const auto offsets = arguments.indexer.offsetsAt(row);
    S* out = reinterpret_cast<S*>(arguments.operands[kOutput].data + offsets.of[kOutput]);
    const int column = static_cast<int>(index - row * vectors.divisor()) * kLanes -
                       static_cast<int>(reinterpret_cast<uintptr_t>(out) / sizeof(S) % kLanes);
    uint32_t words[Formula::kInputs][8] = {};
    int shifts[Formula::kInputs] = {};
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i) {
      const Operand& input = arguments.operands[i];
      if (input.repeats) {
        words[i][0] = static_cast<uint32_t>(input.data == nullptr ? input.scalar
                                                                  : loadWord<BitsOf<S>>(input.data + offsets.of[i]));
      } else if (input.type == DataType::BOOL) {
        Window<bool, kLanes>::fetch(reinterpret_cast<const bool*>(input.data + offsets.of[i]) + column, column, length,
                                    ranges.of[i], words[i], shifts[i]);
      } else {
        Window<S, kLanes>::fetch(reinterpret_cast<const S*>(input.data + offsets.of[i]) + column, column, length,
                                 ranges.of[i], words[i], shifts[i]);
      }
    }
    float values[Formula::kInputs][kLanes];
    TND_UNROLL
    for (int i = 0; i < Formula::kInputs; ++i) {
      const Operand& input = arguments.operands[i];
      if (input.repeats) {
        const float value = input.data == nullptr ? fromWord<float>(words[i][0]) : float{fromWord<S>(words[i][0])};
        TND_UNROLL
        for (float& lane : values[i]) lane = value;
      } else if (input.type == DataType::BOOL) {
        Window<bool, kLanes>::decode(words[i], shifts[i], values[i]);
      } else {
        Window<S, kLanes>::decode(words[i], shifts[i], values[i]);
      }
    }
    float results[1][kLanes];
    applyToEach<Formula>([&](int i, int lane) { return values[i][lane]; }, results);
    Packed<S>::savePart(out + column, -column, length - column, results[0]);
  }
}

/// Launches that kernel and returns true, if it suits the plan. S is float32 or a 16-bit float.
template <class Formula, class S>
bool mapsRaggedRows(const LaunchContext& context, const LoopPlan& plan) {
  constexpr int kLanes = Packed<S>::kLanes;
  const LoopPlan::Axis& cols = plan.axes[0];
  // In a shorter row, too many threads are at an end.
  if (cols.extent < 32 * kLanes || cols.extent > INT32_MAX - 4 * kLanes) return false;
  for (int i = 0; i < kOperandsOf<Formula>; ++i) {
    const bool isInput = i < Formula::kInputs;
    const bool isMask = isInput && plan.type[i] == DataType::BOOL && cols.stride[i] == 1;
    const bool isPlain =
        plan.type[i] == dataTypeOf<S> && (cols.stride[i] == sizeof(S) || (isInput && cols.stride[i] == 0));
    if (!plan.isOnHost(i) && !isMask && !isPlain) return false;
  }
  MapArguments<kOperandsOf<Formula>> arguments(plan, DataType::FLOAT32, dataTypeOf<S>);
  for (int axis = 1; axis < plan.rank; ++axis) arguments.indexer.add(plan.axes[axis]);
  AddressRanges<Formula::kInputs> ranges;
  for (int i = 0; i < Formula::kInputs; ++i) {
    AddressRange& range = ranges.of[i];
    range.begin = reinterpret_cast<uintptr_t>(arguments.operands[i].data);
    range.end = range.begin + cols.stride[i];
    for (int axis = 0; axis < plan.rank; ++axis) {
      const int64_t reach = (plan.axes[axis].extent - 1) * plan.axes[axis].stride[i];
      (reach < 0 ? range.begin : range.end) += reach;
    }
  }
  const int64_t vectors = ceilDiv(cols.extent + kLanes - 1, kLanes);
  launchOver(context, raggedMapKernel<Formula, S>, arguments.indexer.length() * vectors, arguments, ranges,
             Divider<uint32_t>(vectors), static_cast<int>(cols.extent));
  return true;
}

}  // namespace tandem::internal::cuda
