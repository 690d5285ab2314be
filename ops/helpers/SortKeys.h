#pragma once

#include "ops/helpers/params/sort.h"

namespace tandem::internal {

/// Maps the bits of elements to unsigned keys in the same order, with NaN above every number. Vector sorts of floats
/// lose NaNs, infinities and signs of zero, and radix sorts need such keys anyway.
template <class Bits>
class SortKeys {
 public:
  explicit SortKeys(const SortParams& params)
      : floats_(isFloat(params.type) ? ~Bits{0} : 0),
        flip_((params.type == DataType::UINT32 || params.type == DataType::UINT64 ? 0 : kSign) ^
              (params.descending ? ~Bits{0} : 0)) {}

  /// It can be undone, but for a NaN's sign.
  TND_INLINE Bits encode(Bits bits) const { return ordered(isNan(bits) ? bits & ~kSign : bits) ^ flip_; }
  TND_INLINE Bits decode(Bits key) const { return ordered(key ^ flip_); }

  /// For a stable sort: both zeros have one key, and so have all NaNs.
  TND_INLINE Bits encodeTied(Bits bits) const {
    return ordered(isNan(bits) ? ~kSign : (bits == kSign) & (floats_ != 0) ? 0 : bits) ^ flip_;
  }

 private:
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr auto kInfinity = static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000U : 0x7ff0000000000000U);

  TND_INLINE bool isNan(Bits bits) const { return (bits & ~kSign & floats_) > kInfinity; }
  // A float's bits in the order of a signed integer's, and back.
  TND_INLINE Bits ordered(Bits bits) const { return bits ^ ((0 - bits / kSign) & floats_ & ~kSign); }

  Bits floats_;
  Bits flip_;
};

}  // namespace tandem::internal
