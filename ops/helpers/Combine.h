// The step of a scatter, and which one a call needs.
#pragma once

#include <tandem/array/selectors.h>

#include "ops/helpers/params/scatter.h"
#include "ops/helpers/positionOf.h"
#include "ops/math/Formula.h"

namespace tandem::internal {

template <ScatterParams::Mode kMode, class TargetType, class UpdateType = TargetType>
struct Combine {
  using Target = TargetType;
  using Update = UpdateType;

  TND_INLINE static Target apply(Target old, Target update) {
    if constexpr (kMode == ScatterParams::REPLACE) {
      return update;
    } else if constexpr (kMode == ScatterParams::ADD) {
      return static_cast<Target>(old + update);
    } else {
      return old > update || math::isNan(old) ? old : update;
    }
  }
};

/// Calls `visit.template operator()<Combine<...>>()`. Integers are replaced and added as unsigned ones, which wrap.
template <class Visitor>
void selectCombine(const ScatterParams& params, const Visitor& visit) {
  if (params.widens) return visit.template operator()<Combine<ScatterParams::ADD, double, float>>();
  using Types =
      detail::TypeList<void, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double>;
  detail::selectType(Types(), params.type, [&]<class T>(std::type_identity<T>) {
    using Bits = detail::BitsOf<T>;
    if (params.mode == ScatterParams::REPLACE)
      return visit.template operator()<Combine<ScatterParams::REPLACE, Bits>>();
    if (params.mode == ScatterParams::MAX) return visit.template operator()<Combine<ScatterParams::MAX, T>>();
    visit.template operator()<Combine<ScatterParams::ADD, std::conditional_t<std::is_integral_v<T>, Bits, T>>>();
  });
}

}  // namespace tandem::internal
