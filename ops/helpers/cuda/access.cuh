// The two ways in which kernels read and write operands. Each reads in two steps, `fetch` and `decode`, so that a
// thread can have all of its loads in flight before it needs the first.
#pragma once

#include <cuda_runtime.h>
#include <tandem/array/selectors.h>

#include <cstdint>

#include "array/typeTable.h"
#include "ops/helpers/Helpers.h"

namespace tandem::internal::cuda {

struct Operand {
  /// Null for a weak scalar, whose bits are in `scalar`.
  std::byte* data;
  uint64_t scalar;
  DataType type;
  int size;
  /// It has one value along the innermost axis.
  bool repeats;
};

/// An operand of the plan. A weak scalar is converted to `type` here.
inline Operand operandOf(const LoopPlan& plan, int index, DataType type) {
  Operand operand{plan.data[index], 0, plan.type[index], 0, plan.axes[0].stride[index] == 0};
  if (plan.isOnHost(index)) {
    convertElement(operand.type, operand.data, type, &operand.scalar);
    operand.data = nullptr;
    operand.type = type;
  }
  operand.size = sizeOf(operand.type);
  return operand;
}

using detail::BitsOf;

/// Elements travel between the steps as bits, in the low end of a word.
template <class T>
TND_INLINE T fromWord(uint64_t word) {
  if constexpr (std::is_same_v<T, bool>) {
    return static_cast<uint8_t>(word) != 0;
  } else {
    return detail::bitCast<T>(static_cast<BitsOf<T>>(word));
  }
}

template <class T>
TND_INLINE uint64_t toWord(T value) {
  return detail::bitCast<BitsOf<T>>(value);
}

template <class From>
TND_INLINE uint64_t convertTo(DataType to, From value) {
#define TND_CASE(To, unused) \
  case dataTypeOf<To>:       \
    return toWord(convert<To>(value));
  switch (to) { TND_ALL_TYPES(TND_CASE, ) }
#undef TND_CASE
  return 0;
}

/// Any conversion, by way of a type that holds the value exactly. It is a function of its own, so that kernels which
/// meet any dtype stay small.
inline __device__ __noinline__ uint64_t convertWord(uint64_t word, DataType from, DataType to) {
  float single = 0;
  int64_t integer = 0;
  switch (from) {
    case DataType::FLOAT64:
      return convertTo(to, fromWord<double>(word));
    case DataType::UINT64:
      return convertTo(to, word);
    case DataType::FLOAT32:
      single = fromWord<float>(word);
      break;
    case DataType::FLOAT16:
      single = fromWord<float16>(word);
      break;
    case DataType::BFLOAT16:
      single = fromWord<bfloat16>(word);
      break;
    case DataType::BOOL:
      integer = word != 0 ? 1 : 0;
      break;
    case DataType::INT8:
      integer = fromWord<int8_t>(word);
      break;
    case DataType::INT16:
      integer = fromWord<int16_t>(word);
      break;
    case DataType::INT32:
      integer = fromWord<int32_t>(word);
      break;
    default:
      integer = fromWord<int64_t>(word);
  }
  const bool wasFloat = from == DataType::FLOAT32 || from == DataType::FLOAT16 || from == DataType::BFLOAT16;
  return wasFloat ? convertTo(to, single) : convertTo(to, integer);
}

/// One element at a time, of any dtype and at any stride. Kernels compute in T.
template <class T>
struct Converting {
  using Value = T;
  using Raw = uint64_t;
  static constexpr int kLanes = 1;

  __device__ static Raw fetch(const Operand& operand, int64_t offset) {
    if (operand.data == nullptr) return operand.scalar;
    const std::byte* at = operand.data + offset;
    if (operand.size == 4) return *reinterpret_cast<const uint32_t*>(at);
    if (operand.size == 8) return *reinterpret_cast<const uint64_t*>(at);
    return operand.size == 2 ? *reinterpret_cast<const uint16_t*>(at) : *reinterpret_cast<const uint8_t*>(at);
  }

  __device__ static T decode(const Operand& operand, Raw raw, int /*lane*/) {
    return fromWord<T>(operand.type == dataTypeOf<T> ? raw : convertWord(raw, operand.type, dataTypeOf<T>));
  }

  /// Rounds to `result` on the way to the operand's dtype.
  __device__ static void store(const Operand& operand, int64_t offset, const T (&values)[1], DataType result) {
    uint64_t word = toWord(values[0]);
    if (result != dataTypeOf<T>) word = convertWord(word, dataTypeOf<T>, result);
    if (result != operand.type) word = convertWord(word, result, operand.type);
    std::byte* at = operand.data + offset;
    if (operand.size == 4) {
      *reinterpret_cast<uint32_t*>(at) = static_cast<uint32_t>(word);
    } else if (operand.size == 8) {
      *reinterpret_cast<uint64_t*>(at) = word;
    } else if (operand.size == 2) {
      *reinterpret_cast<uint16_t*>(at) = static_cast<uint16_t>(word);
    } else {
      *reinterpret_cast<uint8_t*>(at) = static_cast<uint8_t>(word);
    }
  }
};

inline constexpr int kVectorBytes = 16;

/// Several neighbouring elements of type S in one aligned access.
template <class S, int kCount = kVectorBytes / sizeof(S)>
struct Packed {
  using Value = std::conditional_t<std::is_arithmetic_v<S>, S, float>;
  static constexpr int kLanes = kCount;
  static constexpr int kBytes = kCount * sizeof(S);

  // Whole words, which the compiler moves with one instruction and keeps in registers.
  using Word = std::conditional_t<sizeof(S) == 8, uint64_t, std::conditional_t<kBytes == 2, uint16_t, uint32_t>>;
  static constexpr int kPerWord = sizeof(Word) / sizeof(S);  // NOLINT(bugprone-sizeof-expression): it may be 1
  static constexpr auto kAllOnes = static_cast<Word>(~uint64_t{0});
  static constexpr Word kOnes = kAllOnes >> (8 * (sizeof(Word) - sizeof(S)));
  struct alignas(kBytes) Raw {
    Word word[kCount / kPerWord];
  };

  /// Whether an operand can be accessed in this way, given that the innermost extent is a multiple of kLanes.
  static bool fits(const LoopPlan& plan, int index, bool mayRepeat) {
    if (plan.isOnHost(index)) return true;
    if (plan.type[index] != dataTypeOf<S>) return false;
    if (plan.axes[0].stride[index] == 0) return mayRepeat;
    uintptr_t misalignment = reinterpret_cast<uintptr_t>(plan.data[index]);
    for (int axis = 1; axis < plan.rank; ++axis) misalignment |= static_cast<uintptr_t>(plan.axes[axis].stride[index]);
    return plan.axes[0].stride[index] == int64_t{sizeof(S)} && misalignment % kBytes == 0;
  }

  __device__ static Raw fetch(const Operand& operand, int64_t offset) {
    if (!operand.repeats) return *reinterpret_cast<const Raw*>(operand.data + offset);
    const auto one = static_cast<Word>(
        operand.data == nullptr ? operand.scalar : *reinterpret_cast<const BitsOf<S>*>(operand.data + offset));
    Raw raw;
    TND_UNROLL
    for (Word& word : raw.word) word = one * (kAllOnes / kOnes);
    return raw;
  }

  __device__ static Value decode(const Operand& /*operand*/, const Raw& raw, int lane) {
    return fromWord<S>(raw.word[lane / kPerWord] >> (8 * sizeof(S) * (lane % kPerWord)));
  }

  template <class T>
  __device__ static void store(const Operand& operand, int64_t offset, const T (&values)[kCount], DataType /*result*/) {
    Raw raw{};
    TND_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      raw.word[lane / kPerWord] |= static_cast<Word>(toWord(convert<S>(values[lane])))
                                   << (8 * sizeof(S) * (lane % kPerWord));
    }
    *reinterpret_cast<Raw*>(operand.data + offset) = raw;
  }
};

}  // namespace tandem::internal::cuda
