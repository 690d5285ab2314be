// For index kernels that the CPU runs in vectors, and a device one element at a time. Their V is a lane type, as a
// formula's is.
//
// Such a kernel has `writePixels<Many, Few>(i, first, last)`, which runs every k of the points from j = first to last.
// `Many` has its `kVectors` hardware vectors, and `Few` has one. The CPU gets 16-bit floats widened.
#pragma once

#include "ops/helpers/params/index.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal {

template <class V>
inline constexpr int64_t kLanesOf = sizeof(V) / sizeof(math::ScalarOf<V>);  // NOLINT(bugprone-sizeof-expression): or 1

template <class V, class S>
TND_INLINE V loadLanes(const S* from) {
  if constexpr (std::is_arithmetic_v<V>) {
    return *from;
  } else {
    return V::load(from);
  }
}

template <class V, class S>
TND_INLINE void storeLanes(S* to, V value) {
  if constexpr (std::is_arithmetic_v<V>) {
    *to = static_cast<S>(value);
  } else {
    value.store(to, false);
  }
}

/// Calls `visit.operator()<V>(first)` for the lanes of each V that [0, count) is cut into.
template <class Many, class Few, class Visitor>
[[gnu::always_inline]] inline void inVectors(int64_t count, const Visitor& visit) {
  int64_t at = 0;
  for (; at + kLanesOf<Many> <= count; at += kLanesOf<Many>) visit.template operator()<Many>(at);
  if constexpr (kLanesOf<Few> > 1) {
    for (; at + kLanesOf<Few> <= count; at += kLanesOf<Few>) visit.template operator()<Few>(at);
    for (; at < count; ++at) visit.template operator()<math::ScalarOf<Few>>(at);
  }
}

}  // namespace tandem::internal
