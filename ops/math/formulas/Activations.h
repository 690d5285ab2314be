#pragma once

#include "ops/math/Formula.h"
#include "ops/math/activations.h"

namespace tandem::math {

// clang-format off
struct Sigmoid : Formula<1, 4> { TND_APPLY(V x) { return sigmoid(x); } };
struct Silu : Formula<1, 5> { TND_APPLY(V x) { return silu(x); } };
struct Softplus : Formula<1, 8> { TND_APPLY(V x) { return softplus(x); } };
struct LogSigmoid : Formula<1, 8> { TND_APPLY(V x) { return -softplus(-x); } };
struct Gelu : Formula<1, 8> { TND_APPLY(V x) { return gelu(x); } };
struct GeluByTanh : Formula<1, 8> { TND_APPLY(V x) { return geluByTanh(x); } };

// The steps of softmax, log_softmax and layer_norm.
struct ExpBelow : Formula<2, 4> { TND_APPLY(V x, V top) { return expBelow(x, top); } };
struct SubtractBoth : Formula<3> { TND_APPLY(V x, V first, V second) { return (x - first) - second; } };
struct Standardize : Formula<3> { TND_APPLY(V x, V mean, V scale) { return (x - mean) * scale; } };
// clang-format on

}  // namespace tandem::math
