#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {
namespace {

// Converts as many leading elements as the hardware's float16 instructions can, and returns their count.
template <class To, class From>
int64_t convertInHardware([[maybe_unused]] To* to, [[maybe_unused]] const From* from, [[maybe_unused]] int64_t count,
                          [[maybe_unused]] bool prefetch) {
  int64_t done = 0;
#ifndef TND_SCALAR_TARGET
  constexpr hn::ScalableTag<float> kFloats;
  constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
  constexpr hn::Rebind<uint16_t, decltype(kFloats)> kBits;
  constexpr int64_t kStep = hn::MaxLanes(kFloats);
  [[maybe_unused]] const auto storeHalves = [&](auto floats) {
    if (prefetch) prefetchAhead(from + done);
    hn::StoreU(hn::BitCast(kBits, hn::DemoteTo(kHalves, floats)), kBits, reinterpret_cast<uint16_t*>(to + done));
  };
  if constexpr (std::is_same_v<To, float> && std::is_same_v<From, float16>) {
    for (; done + kStep <= count; done += kStep) {
      hn::StoreU(hn::PromoteTo(kFloats, hn::BitCast(kHalves, hn::LoadU(kBits, &from[done].bits))), kFloats, to + done);
    }
  } else if constexpr (std::is_same_v<To, float16> && std::is_same_v<From, float>) {
    for (; done + kStep <= count; done += kStep) {
      storeHalves(hn::LoadU(kFloats, from + done));
    }
  } else if constexpr (std::is_same_v<To, float16> && std::is_same_v<From, double>) {
    for (; done + kStep <= count; done += kStep) {
      // As detail::toFloatOdd does.
      using Bits = Vector<uint64_t, 2>;
      constexpr uint64_t kDropped = detail::kBitsBelowOdd;
      const Bits bits = toBits(load<Vector<double, 2>>(from + done));
      storeHalves(narrow(fromBits((bits | ((bits & Bits(kDropped)) + Bits(kDropped))) & Bits(~kDropped))).part[0]);
    }
  }
#endif
  return done;
}

// The same between bools and wide numbers, through AVX-512's masks. Compilers pack and unpack the bytes step by step.
template <class To, class From>
int64_t convertByMasks([[maybe_unused]] To* to, [[maybe_unused]] const From* from, [[maybe_unused]] int64_t count) {
  int64_t done = 0;
#ifdef __AVX512F__
  constexpr bool kToBools = std::is_same_v<To, bool>;
  using Wide = std::conditional_t<kToBools, From, To>;
  if constexpr (sizeof(Wide) >= 4 && (kToBools || std::is_same_v<From, bool>)) {
    constexpr hn::ScalableTag<Wide> kWide;
    constexpr hn::Rebind<uint8_t, decltype(kWide)> kBytes;
    using Bits = decltype(hn::FirstN(kWide, 0).raw);
    for (constexpr int64_t kStep = hn::MaxLanes(kWide); done + kStep <= count; done += kStep) {
      if constexpr (kToBools) {
        const Bits zeros = hn::Eq(hn::LoadU(kWide, from + done), hn::Zero(kWide)).raw;
        hn::StoreU(hn::IfThenZeroElse(hn::Mask<decltype(kBytes)>{zeros}, hn::Set(kBytes, 1)), kBytes,
                   reinterpret_cast<uint8_t*>(to + done));
      } else {
        const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(from + done));
        const auto zeros = static_cast<Bits>(hn::Eq(bytes, hn::Zero(kBytes)).raw);
        hn::StoreU(hn::IfThenZeroElse(hn::Mask<decltype(kWide)>{zeros}, hn::Set(kWide, 1)), kWide, to + done);
      }
    }
  }
#endif
  return done;
}

// The source and target may be the very same elements.
template <class To, class From>
void convertRun(std::byte* toBytes, const std::byte* fromBytes, int64_t count, bool prefetch) {
  // A bool array may hold any bytes.
  using Stored = std::conditional_t<std::is_same_v<From, bool>, uint8_t, From>;
  auto* to = reinterpret_cast<To*>(toBytes);
  const auto* from = reinterpret_cast<const Stored*>(fromBytes);
  const int64_t done = std::is_same_v<To, bool> || std::is_same_v<From, bool>
                           ? convertByMasks(to, reinterpret_cast<const From*>(fromBytes), count)
                           : convertInHardware(to, from, count, prefetch);
#pragma omp simd
  for (int64_t i = done; i < count; ++i) {
    if constexpr (std::is_arithmetic_v<To>) {
      to[i] = convert<To>(static_cast<From>(from[i]));
    } else {
      to[i].bits = convert<To>(static_cast<From>(from[i])).bits;
    }
  }
}

template <class From, class To>
ConvertKernel kernelOf() {
  return {convertRun<To, From>};
}

ConvertKernel selectKernel(DataType from, DataType to) {
  return TND_BUILD_DOUBLE_SELECTOR(from, to, kernelOf, (), TND_ALL_TYPES, TND_ALL_TYPES);
}

}  // namespace

TND_SIMD_TABLE(convertKernels, simdEntry<ConvertKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
