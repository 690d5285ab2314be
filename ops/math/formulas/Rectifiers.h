// The relatives of relu, and their gradients, which take dOut last.
#pragma once

#include "ops/math/Formula.h"
#include "ops/math/derivatives.h"
#include "ops/math/elementary.h"

namespace tandem::math {

// clang-format off
struct Leaky : Formula<2, 2> { TND_APPLY(V x, V slope) { return select(x > V(0), x, x * slope); } };
struct LeakyBp : Formula<3, 2> { TND_APPLY(V x, V slope, V dOut) { return select(x > V(0), dOut, dOut * slope); } };

/// elu and selu, with a factor for each side.
struct Elu : Formula<3, 6> { TND_APPLY(V x, V below, V above) { return select(x > V(0), x * above, below * expm1(atMost(x, 0))); } };
struct EluBp : Formula<4, 6> {
  TND_APPLY(V x, V below, V above, V dOut) {
    return select(x > V(0), dOut * above, steps::Decay<V>({atMost(x, 0), V(0)}).times(dOut * below));
  }
};

/// The gradient of a clip that is 0 on the bounds too.
struct BetweenBp : Formula<4, 2> { TND_APPLY(V x, V low, V high, V dOut) { return select(x <= low || x >= high, V(0), dOut); } };

struct HardSigmoid : Formula<1, 2> { TND_APPLY(V x) { return clamp(x + V(3), 0, 6) / V(6); } };
struct HardSwish : Formula<1, 2> { TND_APPLY(V x) { return steps::atLeast(x, -3) * HardSigmoid::apply(x); } };
struct HardSwishBp : Formula<2, 2> {
  TND_APPLY(V x, V dOut) { return select(x <= V(-3), V(0), select(x >= V(3), dOut, dOut * ((x + constant<V>(1.5)) / V(3)))); }
};

// With e = exp(-|x|), tanh(softplus(x)) is e (e + 2) / (e^2 + 2e + 2) below 0, and (1 + 2e) / (1 + 2e + 2e^2) above.
struct Mish : Formula<1, 8> {
  TND_APPLY(V x) {
    const steps::Decay<V> decay({-abs(x), V(0)});
    const V e = decay.besideOne();
    const auto negative = x < V(0);
    const V top = select(negative, e + V(2), mulAdd(e, V(2), V(1)));
    const V product = steps::atLeast(x, -2000) * (top / select(negative, mulAdd(e, top, V(2)), mulAdd(e + e, e, top)));
    return select(negative, decay.times(product), product);
  }
};
struct MishBp : Formula<2, 10> {
  TND_APPLY(V x, V dOut) {
    const steps::Decay<V> decay({-abs(x), V(0)});
    const V e = decay.besideOne();
    const auto negative = x < V(0);
    const V top = select(negative, e + V(2), mulAdd(e, V(2), V(1)));
    const V bottom = select(negative, mulAdd(e, top, V(2)), mulAdd(e + e, e, top));
    const V growth = clamp(x, -2000, 2000) * mulAdd(e, V(4), V(4)) * select(negative, V(1), e * e);
    const V product = dOut * ((top + growth / bottom) / bottom);
    return select(negative, decay.times(product), product);
  }
};

struct Softsign : Formula<1, 2> {
  TND_APPLY(V x) {
    const V finite = clamp(x, -0x1p100, 0x1p100);
    return finite / (V(1) + abs(finite));
  }
};
struct SoftsignBp : Formula<2, 3> { TND_APPLY(V x, V dOut) { return dOut / (V(1) + abs(x)) / (V(1) + abs(x)); } };

/// x sigmoid(gate).
struct Gated : Formula<2, 5> {
  TND_APPLY(V x, V gate) {
    const steps::Decay<V> decay({-abs(gate), V(0)});
    const V upper = x / (V(1) + decay.besideOne());
    return select(gate < V(0), decay.times(upper), upper);
  }
};
// clang-format on

}  // namespace tandem::math
