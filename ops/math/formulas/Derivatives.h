// The gradients of arithmetic, in one pass. Each takes the op's inputs and then dOut. One whose name ends in Bp returns
// the gradients of all the inputs.
#pragma once

#include "ops/math/Formula.h"
#include "ops/math/derivatives.h"

namespace tandem::math {

// clang-format off
struct DivideByY : Formula<3, 4> { TND_APPLY(V x, V y, V dOut) { return timesDivisorSlope(dOut, x, y); } };
struct DivideBp : Formula<3, 4, 2> {
  TND_APPLY(V x, V y, V dOut) { return Two<V>{dOut / y, timesDivisorSlope(dOut, x, y)}; }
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

struct Exp2Bp : Formula<2, 4> {
  TND_APPLY(V x, V dOut) {
    const V limited = clamp(x, -kExpReach<V> * fitted::kLog2E, kExpReach<V> * fitted::kLog2E);
    const V k = rint(limited);
    const V fraction = steps::expOfSmall((limited - k) * constant<V>(fitted::kLn2)) * constant<V>(fitted::kLn2);
    return timesPowerOfTwo(dOut * select(x < limited, V(0), fraction), k);
  }
};
struct AtanBp : Formula<2, 4> {
  TND_APPLY(V x, V dOut) {
    const auto large = abs(x) > constant<V>(0x1p30);
    return dOut / select(large, x, mulAdd(x, x, V(1))) / select(large, x, V(1));
  }
};
struct Atan2ByY : Formula<3, 16> { TND_APPLY(V y, V x, V dOut) { return timesOverSquaredRadius(dOut, x, y); } };
struct HypotByX : Formula<3, 6> { TND_APPLY(V x, V y, V dOut) { return timesHypotSlope(dOut, x, y); } };
struct LogAddExpByX : Formula<3, 8> { TND_APPLY(V x, V y, V dOut) { return timesShareOfSum(dOut, x, y); } };
/// The terms of logsumexp's gradient. An infinite maximum shares it equally.
struct ExpOfGap : Formula<2, 4> { TND_APPLY(V x, V top) { return select(x == top, V(1), expBelow(x, top)); } };

/// The two steps of softmax's gradient.
struct SoftmaxBpOfOthers : Formula<3> { TND_APPLY(V z, V dOut, V total) { return softmaxSlopeOfOthers<false>(z, dOut, total); } };
struct LogSoftmaxBpOfOthers : Formula<3, 4> { TND_APPLY(V z, V dOut, V total) { return softmaxSlopeOfOthers<true>(z, dOut, total); } };
struct NegatedWhereAbove : Formula<4, 4> { TND_APPLY(V z, V bound, V sum, V rest) { return select(z > bound, V(0) - sum, rest); } };
// clang-format on

}  // namespace tandem::math
