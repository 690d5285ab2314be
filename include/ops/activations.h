// Activations. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns x times the normal distribution function of x. With tanhForm it is the usual approximation by tanh. Integers
/// and bools are taken as float64.
TND_API NDArray gelu(const NDArray& x, bool tanhForm = false, Out out = {});

/// Returns (x - mean) / sqrt(variance + epsilon) * gain + bias. The mean and the variance are over the axes, or over
/// the last. Integers and bools are taken as float64.
TND_API NDArray layer_norm(const NDArray& x, const NDArray& gain, const std::optional<NDArray>& bias = {},
    List<int64_t> axes = {}, double epsilon = 1e-05, Out out = {});

/// Returns the logarithm of sigmoid(x), which stays accurate far from 0. Integers and bools are taken as float64.
TND_API NDArray log_sigmoid(const NDArray& x);
TND_API void log_sigmoid(const NDArray& x, const NDArray& out);

/// Returns the logarithm of softmax. Integers and bools are taken as float64.
TND_API NDArray log_softmax(const NDArray& x, int64_t axis = -1, Out out = {});

/// Returns x where it is not negative, and otherwise 0. Throws unless x holds integers or floats.
TND_API NDArray relu(const NDArray& x);
TND_API void relu(const NDArray& x, const NDArray& out);

/// Returns 1 / (1 + exp(-x)). Integers and bools are taken as float64.
TND_API NDArray sigmoid(const NDArray& x);
TND_API void sigmoid(const NDArray& x, const NDArray& out);

/// Returns x times sigmoid(x). Integers and bools are taken as float64.
TND_API NDArray silu(const NDArray& x);
TND_API void silu(const NDArray& x, const NDArray& out);

/// Returns exp(x) divided by its sum along the axis. It does not overflow. Integers and bools are taken as float64.
TND_API NDArray softmax(const NDArray& x, int64_t axis = -1, Out out = {});

/// Returns log(1 + exp(x)). Integers and bools are taken as float64.
TND_API NDArray softplus(const NDArray& x);
TND_API void softplus(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
