#pragma once

#include <cstdint>

#include "Out.h"

namespace tandem::ops {

TND_API NDArray sigmoid(const NDArray& x);
TND_API void sigmoid(const NDArray& x, const NDArray& out);
TND_API NDArray relu(const NDArray& x);
TND_API void relu(const NDArray& x, const NDArray& out);
TND_API NDArray silu(const NDArray& x);
TND_API void silu(const NDArray& x, const NDArray& out);
TND_API NDArray softplus(const NDArray& x);
TND_API void softplus(const NDArray& x, const NDArray& out);
TND_API NDArray gelu(const NDArray& x, bool tanhForm = false, Out out = {});

TND_API NDArray softmax(const NDArray& x, int64_t axis = -1, Out out = {});
TND_API NDArray log_softmax(const NDArray& x, int64_t axis = -1, Out out = {});
/// Over `axes`, or the last. gain and bias broadcast as usual.
TND_API NDArray layer_norm(const NDArray& x, const NDArray& gain, const NDArray& bias = 0, List<int64_t> axes = {},
                           double epsilon = 1e-5, Out out = {});

}  // namespace tandem::ops
