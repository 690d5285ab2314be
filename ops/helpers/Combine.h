// The step of a scatter, and which one a job needs.
#pragma once

#include <tandem/array/selectors.h>

#include "ops/helpers/jobs.h"
#include "ops/math/formulas.h"

namespace tandem::internal {

template <Scatter::Mode kMode, class TargetType, class UpdateType = TargetType>
struct Combine {
  using Target = TargetType;
  using Update = UpdateType;

  TND_INLINE static Target apply(Target old, Target update) {
    if constexpr (kMode == Scatter::REPLACE) {
      return update;
    } else if constexpr (kMode == Scatter::ADD) {
      return static_cast<Target>(old + update);
    } else {
      return old > update || math::isNan(old) ? old : update;
    }
  }
};

/// Calls `visit.template operator()<Combine<...>>()`. Integers are replaced and added as unsigned ones, which wrap.
template <class Visitor>
void selectCombine(const Scatter& job, const Visitor& visit) {
  if (job.widens) return visit.template operator()<Combine<Scatter::ADD, double, float>>();
  using Types =
      detail::TypeList<void, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double>;
  detail::selectType(Types(), job.type, [&]<class T>(std::type_identity<T>) {
    using Bits = detail::BitsOf<T>;
    if (job.mode == Scatter::REPLACE) return visit.template operator()<Combine<Scatter::REPLACE, Bits>>();
    if (job.mode == Scatter::MAX) return visit.template operator()<Combine<Scatter::MAX, T>>();
    visit.template operator()<Combine<Scatter::ADD, std::conditional_t<std::is_integral_v<T>, Bits, T>>>();
  });
}

}  // namespace tandem::internal
