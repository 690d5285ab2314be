// The partials of the binary ops that have an explicit gradient op.
#pragma once

#include "ops/gradients/elementwise.h"

namespace tandem::internal::gradients {

struct Pair {
  Partial ofX;
  Partial ofY;
};

inline constexpr Pair kAdd{TND_PARTIAL(p.g), TND_PARTIAL(p.g)};
inline constexpr Pair kSubtract{TND_PARTIAL(p.g), TND_PARTIAL(-p.g)};
inline constexpr Pair kMultiply{TND_PARTIAL(p.g * p.y()), TND_PARTIAL(p.g* p.x())};
inline constexpr Pair kDivide{TND_PARTIAL(p.g / p.y()), TND_PARTIAL(times(p.x() / -p.y(), p.g / p.y()))};

/// x^0 is constant in x, and so is 0^y in y unless it is infinite.
inline NDArray powerOfX(const Point& p) {
  const NDArray y = p.y();
  const NDArray base = ops::select(ops::logical_or(p.x(), y), p.x(), 1);
  return p.by(times(ops::pow(base, y - 1), y));
}
inline NDArray powerOfY(const Point& p) {
  const NDArray base = ops::select(ops::logical_or(p.x(), ops::less(p.y(), 0)), p.x(), 1);
  return p.by(times(ops::pow(base, p.y()), ops::log(base)));
}
inline constexpr Pair kPow{powerOfX, powerOfY};

/// Equal operands get half each, and a NaN gets all.
template <bool kGreater, bool kOfX>
NDArray shareOfExtreme(const Point& p) {
  const NDArray wins =
      ops::logical_or(kGreater ? ops::greater(p.x(), p.y()) : ops::less(p.x(), p.y()), ops::isnan(p.x()));
  return ops::select(ops::equals(p.x(), p.y()), p.g * 0.5,
                     kOfX ? ops::select(wins, p.g, 0) : ops::select(wins, 0, p.g));
}
inline constexpr Pair kMaximum{shareOfExtreme<true, true>, shareOfExtreme<true, false>};
inline constexpr Pair kMinimum{shareOfExtreme<false, true>, shareOfExtreme<false, false>};

}  // namespace tandem::internal::gradients
