// The gradients of the activations and the error functions. Each takes the op's input and then dOut.
#pragma once

#include "ops/math/Formula.h"
#include "ops/math/derivatives.h"

namespace tandem::math {

// clang-format off
/// This one takes the output.
struct ReluBp : Formula<2> { TND_APPLY(V z, V dOut) { return select(z > V(0), dOut, V(0)); } };
struct SigmoidBp : Formula<2, 5> { TND_APPLY(V x, V dOut) { return timesSigmoidSlope<1>(dOut, x); } };
struct TanhBp : Formula<2, 5> { TND_APPLY(V x, V dOut) { return timesSigmoidSlope<4>(dOut, x + x); } };
struct SiluBp : Formula<2, 6> {
  TND_APPLY(V x, V dOut) { return steps::timesGatedSlope(dOut, {x, V(0)}, clamp(x, -2000, 2000)); }
};
struct GeluBp : Formula<2, 10> { TND_APPLY(V x, V dOut) { return timesGeluSlope(dOut, x); } };
struct GeluByTanhBp : Formula<2, 10> { TND_APPLY(V x, V dOut) { return timesGeluByTanhSlope(dOut, x); } };

template <int kSign>
struct ErrorFunctionBp : Formula<2, 4> {
  TND_APPLY(V x, V dOut) { return steps::Decay<V>(exactProduct(x, -x)).times(dOut * constant<V>(kSign * 2 / fitted::kSqrtPi)); }
};
struct ErfBp : ErrorFunctionBp<1> {};
struct ErfcBp : ErrorFunctionBp<-1> {};
struct ErfcxBp : Formula<2, 16> { TND_APPLY(V x, V dOut) { return timesErfcxSlope(dOut, x); } };
struct NdtrBp : Formula<2, 4> {
  TND_APPLY(V x, V dOut) { return steps::gaussian(x).times(dOut * constant<V>(steps::kNormalPeak)); }
};
struct LogNdtrBp : Formula<2, 16> { TND_APPLY(V x, V dOut) { return timesLogNdtrSlope(dOut, x); } };
struct LogNdtrBpByX : Formula<2, 20> { TND_APPLY(V x, V dOut) { return timesLogNdtrBend(dOut, x); } };
struct ErfinvBp : Formula<2, 16> {
  TND_APPLY(V x, V dOut) { return timesErfinvGrowth(dOut * constant<V>(fitted::kSqrtPi / 2), x, V(1) - abs(x)); }
};
struct NdtriBp : Formula<2, 16> {
  TND_APPLY(V p, V dOut) {
    const V twice = p + p;
    return timesErfinvGrowth(dOut * constant<V>(1 / steps::kNormalPeak), twice - V(1), select(twice < V(1), twice, V(2) - twice));
  }
};
// clang-format on

}  // namespace tandem::math
