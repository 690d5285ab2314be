// Gradients in one pass. That of a binary op takes x, y and dOut, and returns dx and dy.
#pragma once

#include "ops/math/Formula.h"
#include "ops/math/activations.h"

namespace tandem::math {

// clang-format off
struct DivideBp : Formula<3, 2, 2> {
  TND_APPLY(V x, V y, V dOut) {
    const V dx = dOut / y;
    return Two<V>{dx, -dx * (x / y)};
  }
};

/// Equal operands get half each, and a NaN gets all.
template <bool kGreater>
struct ExtremeBp : Formula<3, 1, 2> {
  TND_APPLY(V x, V y, V dOut) {
    const auto wins = (kGreater ? x > y : x < y) || isNan(x);
    const V half = dOut * constant<V>(0.5);
    return Two<V>{select(x == y, half, select(wins, dOut, V(0))), select(x == y, half, select(wins, V(0), dOut))};
  }
};
struct MaximumBp : ExtremeBp<true> {};
struct MinimumBp : ExtremeBp<false> {};

/// The result of clip is one of its three inputs. On a bound it counts as x.
struct ClipBp : Formula<4, 2, 3> {
  TND_APPLY(V x, V low, V high, V dOut) {
    const auto isHigh = select(low > x || isNan(low), low, x) > high;
    const V rest = select(isHigh, V(0), dOut);
    return Three<V>{select(x < low, V(0), rest), select(x < low, rest, V(0)), select(isHigh, dOut, V(0))};
  }
};

// These three take the output.
struct TanhBp : Formula<2> { TND_APPLY(V z, V dOut) { return mulAdd(-z, z, V(1)) * dOut; } };
struct SigmoidBp : Formula<2> { TND_APPLY(V z, V dOut) { return mulAdd(-z, z, z) * dOut; } };
struct ReluBp : Formula<2> { TND_APPLY(V z, V dOut) { return select(z > V(0), dOut, V(0)); } };

struct SiluBp : Formula<2, 5> {
  TND_APPLY(V x, V dOut) {
    const V s = sigmoid(x);
    return mulAdd(mulAdd(-s, s, s), clamp(x, -800, 800), s) * dOut;
  }
};
struct GeluBp : Formula<2, 12> {
  TND_APPLY(V x, V dOut) {
    const V limited = clamp(x, -40, 40);
    return mulAdd(limited * constant<V>(0.3989422804014327), exp(limited * limited * constant<V>(-0.5)), ndtr(x)) * dOut;
  }
};
// clang-format on

}  // namespace tandem::math
