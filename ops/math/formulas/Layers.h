// The steps of networks' layers and losses.
#pragma once

#include "ops/math/Formula.h"
#include "ops/math/activations.h"
#include "ops/math/elementary.h"

namespace tandem::math {

// clang-format off
/// (x - centre) scale + shift, from twice the scale. The halves keep the difference in range.
struct Rescale : Formula<4> {
  TND_APPLY(V x, V centre, V twiceScale, V shift) {
    return mulAdd(mulAdd(x, constant<V>(0.5), centre * constant<V>(-0.5)), twiceScale, shift);
  }
};
/// That scale of a batch norm.
struct TwiceScale : Formula<3, 16> { TND_APPLY(V weight, V variance, V epsilon) { return (weight + weight) / sqrt(variance + epsilon); } };

struct Rotate : Formula<4, 2, 2> {
  TND_APPLY(V x, V y, V cos, V sin) { return Two<V>{mulAdd(x, cos, -(y * sin)), mulAdd(y, cos, x * sin)}; }
};

/// `draw` is uniform on [0, 1).
struct Dropout : Formula<4, 2> { TND_APPLY(V x, V draw, V p, V scale) { return x * select(draw < p, V(0), scale); } };

struct SquaredError : Formula<2, 2> { TND_APPLY(V x, V y) { return (x - y) * (x - y); } };
struct AbsoluteError : Formula<2, 2> { TND_APPLY(V x, V y) { return abs(x - y); } };
struct HuberError : Formula<3, 2> {
  TND_APPLY(V x, V y, V delta) {
    const V size = abs(x - y);
    const V near = select(size < delta, size, delta);
    return near * mulAdd(near, constant<V>(-0.5), size);
  }
};
/// Binary cross entropy from a logit. A term whose weight is 0 is left out, even if it is infinite.
struct LogisticError : Formula<3, 8> {
  TND_APPLY(V x, V y, V positiveWeight) {
    const V rest = steps::log1pDoubled(exp(-abs(x)), V(0));
    const V ofNegative = V(1) - y;
    const V ofPositive = positiveWeight * y;
    const V ofSize = select(x > V(0), ofNegative, ofPositive);
    return mulAdd(ofNegative + ofPositive, rest, select(ofSize == V(0), V(0), ofSize * abs(x)));
  }
};
/// y (log(y) - x), which is 0 where y is.
struct RelativeEntropy : Formula<2, 8> {
  TND_APPLY(V x, V y) { return select(y == V(0) && !isNan(x), V(0), y * (log(y) - x)); }
};
// clang-format on

}  // namespace tandem::math
