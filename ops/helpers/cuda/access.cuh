// The two ways in which kernels read and write operands. Each reads in two steps, `fetch` and `decode`, so that a
// thread can have all of its loads in flight before it needs the first.
#pragma once

#include <cuda_runtime.h>
#include <tandem/array/selectors.h>

#include <cstdint>

#include "array/typeTable.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/typeLists.h"
#include "ops/math/lane.h"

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
  switch (to) {
    TND_ALL_TYPES(TND_CASE, )
    default:
      return 0;
  }
#undef TND_CASE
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

/// Loads an element into the low end of a word. nvcc itself widens 8 and 16 bits with an instruction that waits for the
/// load, and the thread's next loads would start only after that.
template <class Bits>
__device__ __forceinline__ uint64_t loadWord(const std::byte* address) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Bits) < 4) {
    uint32_t word;
    if constexpr (sizeof(Bits) == 2) {
      asm volatile("ld.global.u16 %0, [%1];" : "=r"(word) : "l"(__cvta_generic_to_global(address)));
    } else {
      asm volatile("ld.global.u8 %0, [%1];" : "=r"(word) : "l"(__cvta_generic_to_global(address)));
    }
    return word;
  } else
#endif
    return *reinterpret_cast<const Bits*>(address);
}

/// Elements of any dtype and at any stride. Kernels compute in T. The forms for several elements, which lie `step`
/// bytes apart, choose by dtype once for all of them.
template <class T>
struct Converting {
  using Value = T;
  using Raw = uint64_t;
  static constexpr int kLanes = 1;

  /// Only the first `count` are read.
  template <int kItems>
  __device__ __forceinline__ static void fetchEach(const Operand& operand, int64_t offset, int64_t step, int count,
                                                   Raw (&raw)[kItems]) {
    const auto fetchAs = [&]<class Bits>(Bits) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item)
        raw[item] = item < count ? loadWord<Bits>(operand.data + offset + item * step) : 0;
    };
    if (operand.data != nullptr) return withBitsOfSize(operand.size, fetchAs);
    TND_UNROLL
    for (Raw& word : raw) word = operand.scalar;
  }

  template <int kItems>
  __device__ __forceinline__ static void decodeEach(const Operand& operand, const Raw (&raw)[kItems],
                                                    T (&values)[kItems]) {
    const auto decodeAs = [&]<class S>(S) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) values[item] = convert<T>(fromWord<S>(raw[item]));
    };
    if (withCommonType(operand.type, decodeAs)) return;
    TND_UNROLL
    for (int item = 0; item < kItems; ++item)
      values[item] = fromWord<T>(convertWord(raw[item], operand.type, dataTypeOf<T>));
  }

  /// Rounds to `result` on the way to the operand's dtype.
  template <int kItems>
  __device__ __forceinline__ static void storeEach(const Operand& operand, int64_t offset, int64_t step, int count,
                                                   const T (&values)[kItems], DataType result) {
    Raw raw[kItems];
    const auto encodeAs = [&]<class S>(S) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) raw[item] = toWord(convert<S>(values[item]));
    };
    if (!withCommonType(result, encodeAs)) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) raw[item] = convertWord(toWord(values[item]), dataTypeOf<T>, result);
    }
    if (result != operand.type) {
      TND_UNROLL
      for (Raw& word : raw) word = convertWord(word, result, operand.type);
    }
    withBitsOfSize(operand.size, [&]<class Bits>(Bits) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) {
        if (item < count) *reinterpret_cast<Bits*>(operand.data + offset + item * step) = static_cast<Bits>(raw[item]);
      }
    });
  }

  __device__ static Raw fetch(const Operand& operand, int64_t offset) {
    Raw raw[1];
    fetchEach(operand, offset, 0, 1, raw);
    return raw[0];
  }

  template <int kItems>
  __device__ __forceinline__ static void fetchAll(const Operand& operand, const int64_t (&offsets)[kItems],
                                                  Raw (&raw)[kItems]) {
    const auto fetchAs = [&]<class Bits>(Bits) {
      TND_UNROLL
      for (int item = 0; item < kItems; ++item) raw[item] = loadWord<Bits>(operand.data + offsets[item]);
    };
    if (operand.data != nullptr) return withBitsOfSize(operand.size, fetchAs);
    TND_UNROLL
    for (Raw& word : raw) word = operand.scalar;
  }

  __device__ static T decode(const Operand& operand, Raw raw, int /*lane*/) {
    T values[1];
    decodeEach<1>(operand, {raw}, values);
    return values[0];
  }

  __device__ static void store(const Operand& operand, int64_t offset, const T (&values)[1], DataType result) {
    storeEach(operand, offset, 0, 1, values, result);
  }

 private:
  template <class Visitor>
  __device__ __forceinline__ static void withBitsOfSize(int size, const Visitor& visit) {
    if (size == 4) return visit(uint32_t{});
    if (size == 2) return visit(uint16_t{});
    size == 8 ? visit(uint64_t{}) : visit(uint8_t{});
  }

  // The dtypes that usually meet T are converted in line. For the others this returns false.
  template <class Visitor>
  __device__ __forceinline__ static bool withCommonType(DataType type, const Visitor& visit) {
    const auto tries = [&]<class... Types>(Types... zeros) {
      return ((type == dataTypeOf<Types> && (visit(zeros), true)) || ...);
    };
    if constexpr (std::is_same_v<T, float>) {
      return tries(T{}, bfloat16{}, float16{}, bool{});
    } else if constexpr (std::is_same_v<T, double>) {
      return tries(T{}, float{});
    } else if constexpr (sizeof(T) == 8) {
      return tries(T{}, int32_t{}, bool{});
    } else {
      return tries(T{});
    }
  }
};

/// Two floats as 16-bit ones, the first in the low half.
template <class S>
__device__ __forceinline__ uint32_t narrowPair(float low, float high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  uint32_t pair;
  if constexpr (std::is_same_v<S, bfloat16>) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  // These instructions drop a NaN's sign.
  return pair | (__byte_perm(__float_as_uint(low), __float_as_uint(high), 0x7632) & 0x80008000U);
#else
  return S(low).bits | uint32_t{S(high).bits} << 16;
#endif
}

inline constexpr int kVectorBytes = 16;

/// Several neighbouring elements of type S in one aligned access.
template <class S, int kCount = kVectorBytes / sizeof(S)>
struct Packed {
  using Stored = S;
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
    if (plan.isOnHost(index)) return std::is_arithmetic_v<S> || holdsExactly(plan.type[index], plan.data[index]);
    if (plan.type[index] != dataTypeOf<S>) return false;
    if (plan.axes[0].stride[index] == 0) return mayRepeat;
    uintptr_t misalignment = reinterpret_cast<uintptr_t>(plan.data[index]);
    for (int axis = 1; axis < plan.rank; ++axis) misalignment |= static_cast<uintptr_t>(plan.axes[axis].stride[index]);
    return plan.axes[0].stride[index] == int64_t{sizeof(S)} && misalignment % kBytes == 0;
  }

  __device__ static Raw fetch(const Operand& operand, int64_t offset) {
    if (!operand.repeats) return loadWhole(operand.data + offset);
    return filledWith(operand.data == nullptr ? operand.scalar
                                              : *reinterpret_cast<const BitsOf<S>*>(operand.data + offset));
  }

  /// For contiguous elements in device memory, which need not be aligned.
  template <int kItems>
  __device__ __forceinline__ static void fetchAll(const Operand& operand, const int64_t (&offsets)[kItems],
                                                  Raw (&raw)[kItems]) {
    TND_UNROLL
    for (int item = 0; item < kItems; ++item)
      raw[item] = load(reinterpret_cast<const S*>(operand.data + offsets[item]), kCount);
  }

  __device__ static Value decode(const Operand& /*operand*/, const Raw& raw, int lane) { return valueIn(raw, lane); }

  template <class T>
  __device__ static void store(const Operand& operand, int64_t offset, const T (&values)[kCount], DataType /*result*/) {
    storeWhole(operand.data + offset, encode(values));
  }

  /// The elements from `first` on, `step` apart, of which there are `count` or more; other lanes get `filler`. They
  /// move at once if they make a whole aligned vector, so a kernel need not know of odd lengths and offsets.
  __device__ __forceinline__ static Raw load(const S* first, int64_t count, S filler = {}, int step = 1) {
    if (isWholeVector(first, count, step)) return loadWhole(first);
    Raw raw{};
    TND_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      const Word bits = lane < count ? reinterpret_cast<const BitsOf<S>*>(first)[lane * step] : toWord(filler);
      raw.word[lane / kPerWord] |= bits << shiftOf(lane);
    }
    return raw;
  }

  template <class T>
  __device__ __forceinline__ static void save(S* first, int64_t count, const T (&values)[kCount], int step = 1) {
    savePart(first, 0, count, values, step);
  }

  /// The same for the lanes from `skipped` on.
  template <class T>
  __device__ __forceinline__ static void savePart(S* first, int skipped, int64_t count, const T (&values)[kCount],
                                                  int step = 1) {
    const Raw raw = encode(values);
    if (skipped <= 0 && isWholeVector(first, count, step)) return storeWhole(first, raw);
    TND_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      if (lane >= skipped && lane < count) first[lane * step] = fromWord<S>(raw.word[lane / kPerWord] >> shiftOf(lane));
    }
  }

  __device__ __forceinline__ static Value valueIn(const Raw& raw, int lane) {
    return fromWord<S>(raw.word[lane / kPerWord] >> shiftOf(lane));
  }

 private:
#ifdef __NVCC__
  __device__ __forceinline__ static Raw loadWhole(const void* from) { return *static_cast<const Raw*>(from); }
  __device__ __forceinline__ static void storeWhole(void* to, const Raw& raw) { *static_cast<Raw*>(to) = raw; }
#else
  // The host's compiler would split these into words, and the emulator's meter must see one access.
  using Whole [[gnu::vector_size(kBytes)]] = Word;
  static Raw loadWhole(const void* from) {
    const Whole whole = *static_cast<const volatile Whole*>(from);
    return __builtin_bit_cast(Raw, whole);
  }
  static void storeWhole(void* to, const Raw& raw) {
    *static_cast<volatile Whole*>(to) = __builtin_bit_cast(Whole, raw);
  }
#endif

  static bool holdsExactly(DataType type, const void* scalar) {
    float value = 0;
    convertElement(type, scalar, DataType::FLOAT32, &value);
    return convert<float>(convert<S>(value)) == value;
  }

  __device__ static constexpr int shiftOf(int lane) { return 8 * sizeof(S) * (lane % kPerWord); }

  __device__ static bool isWholeVector(const S* first, int64_t count, int step) {
    return count >= kCount && step == 1 && reinterpret_cast<uintptr_t>(first) % kBytes == 0;
  }

  __device__ static Raw filledWith(uint64_t element) {
    Raw raw;
    TND_UNROLL
    for (Word& word : raw.word) word = static_cast<Word>(element) * (kAllOnes / kOnes);
    return raw;
  }

  template <class T>
  __device__ __forceinline__ static Raw encode(const T (&values)[kCount]) {
    Raw raw{};
    if constexpr (!std::is_arithmetic_v<S> && std::is_same_v<T, float>) {
      TND_UNROLL
      for (int lane = 0; lane < kCount; lane += 2) raw.word[lane / 2] = narrowPair<S>(values[lane], values[lane + 1]);
    } else {
      TND_UNROLL
      for (int lane = 0; lane < kCount; ++lane)
        raw.word[lane / kPerWord] |= static_cast<Word>(toWord(convert<S>(values[lane]))) << shiftOf(lane);
    }
    return raw;
  }
};

/// As Packed, where the first input is a mask of bools.
template <class S>
struct PackedWithMask : Packed<S> {
  using Mask = Packed<bool, Packed<S>::kLanes>;
  using typename Packed<S>::Raw;
  using typename Packed<S>::Value;

  static bool fits(const LoopPlan& plan, int index, bool mayRepeat) {
    return index == 0 ? Mask::fits(plan, index, mayRepeat) : Packed<S>::fits(plan, index, mayRepeat);
  }

  __device__ static Raw fetch(const Operand& operand, int64_t offset) {
    if (operand.type != DataType::BOOL) return Packed<S>::fetch(operand, offset);
    const typename Mask::Raw mask = Mask::fetch(operand, offset);
    Raw raw{};
    TND_UNROLL
    for (int i = 0; i < Mask::kLanes / Mask::kPerWord; ++i) raw.word[i] = mask.word[i];
    return raw;
  }

  __device__ static Value decode(const Operand& operand, const Raw& raw, int lane) {
    const bool isSet = fromWord<bool>(raw.word[lane / Mask::kPerWord] >> 8 * (lane % Mask::kPerWord));
    return operand.type == DataType::BOOL ? static_cast<Value>(isSet) : Packed<S>::valueIn(raw, lane);
  }
};

}  // namespace tandem::internal::cuda
