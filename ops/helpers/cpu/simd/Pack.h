// The vocabulary of ops/math/lane.h for Highway's vectors.
#pragma once

#include <hwy/highway.h>

#include <cstdint>

#include "ops/math/lane.h"

namespace tandem::internal::TND_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

// Defines a function that returns a `Result` whose part i is EXPRESSION.
#define TND_PARTWISE(Result, SIGNATURE, EXPRESSION)               \
  TND_INLINE friend Result SIGNATURE {                            \
    Result result;                                                \
    TND_UNROLL                                                    \
    for (int i = 0; i < kParts; ++i) result.part[i] = EXPRESSION; \
    return result;                                                \
  }

template <class T, int kParts>
struct PackMask {
  using Tag = hn::ScalableTag<T>;

  hn::Mask<Tag> part[kParts];

  TND_PARTWISE(PackMask, operator&&(PackMask a, PackMask b), hn::And(a.part[i], b.part[i]))
  TND_PARTWISE(PackMask, operator||(PackMask a, PackMask b), hn::Or(a.part[i], b.part[i]))
  TND_PARTWISE(PackMask, operator!(PackMask a), hn::Not(a.part[i]))

  TND_INLINE friend bool any(PackMask mask) {
    TND_UNROLL
    for (int i = 1; i < kParts; ++i) mask.part[0] = hn::Or(mask.part[0], mask.part[i]);
    return !hn::AllFalse(Tag(), mask.part[0]);
  }

  TND_INLINE friend bool all(PackMask mask) {
    TND_UNROLL
    for (int i = 1; i < kParts; ++i) mask.part[0] = hn::And(mask.part[0], mask.part[i]);
    return hn::AllTrue(Tag(), mask.part[0]);
  }
};

/// Several vectors that move in step. Their independent chains of operations hide each other's latency.
template <class T, int kParts>
struct Pack {
  using Tag = hn::ScalableTag<T>;
  using Mask = PackMask<T, kParts>;
  static constexpr int kPartLanes = hn::MaxLanes(Tag());

  hn::Vec<Tag> part[kParts];

  Pack() = default;
  TND_INLINE explicit Pack(T value) {
    TND_UNROLL
    for (int i = 0; i < kParts; ++i) part[i] = hn::Set(Tag(), value);
  }

  TND_INLINE static Pack load(const T* from) {
    Pack result;
    TND_UNROLL
    for (int i = 0; i < kParts; ++i) result.part[i] = hn::LoadU(Tag(), from + ptrdiff_t{i} * kPartLanes);
    return result;
  }

  TND_INLINE void store(T* to, bool stream) const {
    TND_UNROLL
    for (int i = 0; i < kParts; ++i) {
      T* at = to + ptrdiff_t{i} * kPartLanes;
      stream ? hn::Stream(part[i], Tag(), at) : hn::StoreU(part[i], Tag(), at);
    }
  }

  TND_PARTWISE(Pack, operator+(Pack a, Pack b), hn::Add(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator-(Pack a, Pack b), hn::Sub(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator*(Pack a, Pack b), hn::Mul(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator/(Pack a, Pack b), hn::Div(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator&(Pack a, Pack b), hn::And(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator|(Pack a, Pack b), hn::Or(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, operator^(Pack a, Pack b), hn::Xor(a.part[i], b.part[i]))
  // The compiler folds its own negation into a fused multiply-add, and not Highway's.
  TND_PARTWISE(Pack, operator-(Pack a), hn::Vec<Tag>{-a.part[i].raw})
  TND_PARTWISE(Mask, operator==(Pack a, Pack b), hn::Eq(a.part[i], b.part[i]))
  TND_PARTWISE(Mask, operator!=(Pack a, Pack b), hn::Not(hn::Eq(a.part[i], b.part[i])))
  TND_PARTWISE(Mask, operator<(Pack a, Pack b), hn::Lt(a.part[i], b.part[i]))
  TND_PARTWISE(Mask, operator<=(Pack a, Pack b), hn::Le(a.part[i], b.part[i]))
  TND_PARTWISE(Mask, operator>(Pack a, Pack b), hn::Gt(a.part[i], b.part[i]))
  TND_PARTWISE(Mask, operator>=(Pack a, Pack b), hn::Ge(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, mulAdd(Pack a, Pack b, Pack c), hn::MulAdd(a.part[i], b.part[i], c.part[i]))
  TND_PARTWISE(Pack, larger(Pack a, Pack b), hn::Max(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, smaller(Pack a, Pack b), hn::Min(a.part[i], b.part[i]))
  TND_PARTWISE(Pack, abs(Pack a), hn::Abs(a.part[i]))
  TND_PARTWISE(Pack, sqrt(Pack a), hn::Sqrt(a.part[i]))
  TND_PARTWISE(Pack, floor(Pack a), hn::Floor(a.part[i]))
  TND_PARTWISE(Pack, ceil(Pack a), hn::Ceil(a.part[i]))
  TND_PARTWISE(Pack, trunc(Pack a), hn::Trunc(a.part[i]))
  TND_PARTWISE(Pack, rint(Pack a), hn::Round(a.part[i]))
  TND_PARTWISE(Pack, copySign(Pack magnitude, Pack sign), hn::CopySign(magnitude.part[i], sign.part[i]))
  TND_PARTWISE(Pack, select(Mask mask, Pack yes, Pack no), hn::IfThenElse(mask.part[i], yes.part[i], no.part[i]))

  template <int kCount>
  TND_PARTWISE(Pack, shiftLeft(Pack a), hn::ShiftLeft<kCount>(a.part[i]))
  template <int kCount>
  TND_PARTWISE(Pack, shiftRight(Pack a), hn::ShiftRight<kCount>(a.part[i]))
};

#undef TND_PARTWISE

template <class To, class From, int kParts>
TND_INLINE Pack<To, kParts> reinterpret(Pack<From, kParts> from) {
  Pack<To, kParts> to;
  TND_UNROLL
  for (int i = 0; i < kParts; ++i) to.part[i] = hn::BitCast(hn::ScalableTag<To>(), from.part[i]);
  return to;
}

template <class T, int kParts>
TND_INLINE auto toBits(Pack<T, kParts> x) {
  return reinterpret<hwy::MakeUnsigned<T>>(x);
}

template <class T, int kParts>
TND_INLINE auto fromBits(Pack<T, kParts> bits) {
  return reinterpret<hwy::MakeFloat<T>>(bits);
}

template <int kParts>
TND_INLINE Pack<float, kParts> fromSigned(Pack<uint32_t, kParts> bits) {
  const Pack<int32_t, kParts> integers = reinterpret<int32_t>(bits);
  Pack<float, kParts> x;
  TND_UNROLL
  for (int i = 0; i < kParts; ++i) x.part[i] = hn::ConvertTo(hn::ScalableTag<float>(), integers.part[i]);
  return x;
}

template <class Function, class T, int kParts, class... Rest>
TND_RARE Pack<T, kParts> eachLane(const Function& function, Pack<T, kParts> first, Rest... rest) {
  const auto lane = [](const Pack<T, kParts>& pack, int i) { return reinterpret_cast<const T*>(&pack)[i]; };
  T results[kParts * Pack<T, kParts>::kPartLanes];
  for (int i = 0; i < kParts * Pack<T, kParts>::kPartLanes; ++i)
    results[i] = function(lane(first, i), lane(rest, i)...);
  return Pack<T, kParts>::load(results);
}

/// Returns a bit for each lane, from the lowest up.
template <int kParts>
TND_INLINE uint64_t bitsOf(PackMask<float, kParts> mask) {
  uint64_t bits = 0;
  TND_UNROLL
  for (int i = 0; i < kParts; ++i) {
    uint64_t part = 0;
    hn::StoreMaskBits(hn::ScalableTag<float>(), mask.part[i], reinterpret_cast<uint8_t*>(&part));
    bits |= part << i * Pack<float, kParts>::kPartLanes;
  }
  return bits;
}

using HalfOfFloats = hn::Half<hn::ScalableTag<float>>;

template <int kParts>
TND_INLINE Pack<double, 2 * kParts> widen(Pack<float, kParts> x) {
  Pack<double, 2 * kParts> wide;
  TND_UNROLL
  for (int i = 0; i < kParts; ++i) {
    wide.part[2 * i] = hn::PromoteTo(hn::ScalableTag<double>(), hn::LowerHalf(HalfOfFloats(), x.part[i]));
    wide.part[2 * i + 1] = hn::PromoteTo(hn::ScalableTag<double>(), hn::UpperHalf(HalfOfFloats(), x.part[i]));
  }
  return wide;
}

template <int kParts>
TND_INLINE Pack<float, kParts / 2> narrow(Pack<double, kParts> wide) {
  Pack<float, kParts / 2> x;
  TND_UNROLL
  for (int i = 0; i < kParts / 2; ++i) {
    x.part[i] = hn::Combine(hn::ScalableTag<float>(), hn::DemoteTo(HalfOfFloats(), wide.part[2 * i + 1]),
                            hn::DemoteTo(HalfOfFloats(), wide.part[2 * i]));
  }
  return x;
}

}  // namespace tandem::internal::TND_TARGET

template <class T, int kParts>
struct tandem::math::LaneTraits<tandem::internal::TND_TARGET::Pack<T, kParts>> {
  using Scalar = T;
};
