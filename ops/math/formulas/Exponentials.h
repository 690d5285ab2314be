#pragma once

#include "ops/math/Formula.h"
#include "ops/math/elementary.h"

namespace tandem::math {

// clang-format off
struct Exp : Formula<1, 3> { TND_APPLY(V x) { return exp(x); } };
struct Exp2 : Formula<1, 4> { TND_APPLY(V x) { return exp2(x); } };
struct Expm1 : Formula<1, 4> { TND_APPLY(V x) { return expm1(x); } };
struct Log : Formula<1, 3> { TND_APPLY(V x) { return log(x); } };
struct Log2 : Formula<1, 4> { TND_APPLY(V x) { return log2(x); } };
struct Log10 : Formula<1, 4> { TND_APPLY(V x) { return log10(x); } };
struct Log1p : Formula<1, 4> { TND_APPLY(V x) { return log1p(x); } };
struct LogAddExp : Formula<2, 8> { TND_APPLY(V x, V y) { return logAddExp(x, y); } };
struct Sinh : Formula<1, 5> { TND_APPLY(V x) { return sinh(x); } };
struct Cosh : Formula<1, 5> { TND_APPLY(V x) { return cosh(x); } };
struct Tanh : Formula<1, 4> { TND_APPLY(V x) { return tanh(x); } };
struct Asinh : Formula<1, 8> { TND_APPLY(V x) { return asinh(x); } };
struct Acosh : Formula<1, 8> { TND_APPLY(V x) { return acosh(x); } };
struct Atanh : Formula<1, 8> { TND_APPLY(V x) { return atanh(x); } };
struct Hypot : Formula<2, 4> { TND_APPLY(V x, V y) { return hypot(x, y); } };
struct Cbrt : Formula<1, 8> { TND_APPLY(V x) { return cbrt(x); } };
struct Xlogy : Formula<2, 4> { TND_APPLY(V x, V y) { return select(x == V(0) && !isNan(y), V(0), x * log(y)); } };
struct Xlog1py : Formula<2, 5> { TND_APPLY(V x, V y) { return select(x == V(0) && !isNan(y), V(0), x * log1p(y)); } };
// clang-format on

}  // namespace tandem::math
