#pragma once

#include "ops/math/Formula.h"
#include "ops/math/lgamma.h"
#include "ops/math/polygamma.h"

namespace tandem::math {

// clang-format off
struct Digamma : Formula<1, 10> { TND_APPLY(V x) { return digamma(x); } };
struct Lgamma : Formula<1, 10> { TND_APPLY(V x) { return lgamma(x); } };
struct DigammaBp : Formula<2, 8> { TND_APPLY(V x, V dOut) { return timesTrigamma(dOut, x); } };
struct Polygamma : Formula<2, 64> { TND_APPLY(V n, V x) { return polygamma(n, x); } };
// clang-format on

}  // namespace tandem::math
