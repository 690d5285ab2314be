// Activations. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns x where it is positive, and otherwise alpha (exp(x) - 1). Integers and bools are taken as float64.
TND_API NDArray elu(const NDArray& x, double alpha = 1, Out out = {});

/// Returns x times the normal distribution function of x. With tanhForm it is the usual approximation by tanh. Integers
/// and bools are taken as float64.
TND_API NDArray gelu(const NDArray& x, bool tanhForm = false, Out out = {});

/// Returns the first half of x along the axis, times the sigmoid of the second half. Integers and bools are taken as
/// float64.
TND_API NDArray glu(const NDArray& x, int64_t axis = -1, Out out = {});

/// Returns x / 6 + 1 / 2, limited to [0, 1], as in PyTorch. libnd4j's has a slope of 0.2. Integers and bools are taken
/// as float64.
TND_API NDArray hardsigmoid(const NDArray& x);
TND_API void hardsigmoid(const NDArray& x, const NDArray& out);

/// Returns x times hardsigmoid(x). Integers and bools are taken as float64.
TND_API NDArray hardswish(const NDArray& x);
TND_API void hardswish(const NDArray& x, const NDArray& out);

/// Returns x limited to [min, max]. Its gradient is 0 on the bounds. Throws if that range is empty. Integers and bools
/// are taken as float64.
TND_API NDArray hardtanh(const NDArray& x, double min = -1, double max = 1, Out out = {});

/// Returns (x - mean) / sqrt(variance + epsilon) * gain + bias. The mean and the variance are over the axes, or over
/// the last. Integers and bools are taken as float64.
TND_API NDArray layer_norm(const NDArray& x, const NDArray& gain, const std::optional<NDArray>& bias = {},
    List<int64_t> axes = {}, double epsilon = 1e-05, Out out = {});

/// Returns x where it is positive, and otherwise x times negativeSlope. Integers and bools are taken as float64.
TND_API NDArray leaky_relu(const NDArray& x, double negativeSlope = 0.01, Out out = {});

/// Returns the logarithm of sigmoid(x), which stays accurate far from 0. Integers and bools are taken as float64.
TND_API NDArray log_sigmoid(const NDArray& x);
TND_API void log_sigmoid(const NDArray& x, const NDArray& out);

/// Returns the logarithm of softmax. Integers and bools are taken as float64.
TND_API NDArray log_softmax(const NDArray& x, int64_t axis = -1, Out out = {});

/// Returns x times tanh(softplus(x)). Integers and bools are taken as float64.
TND_API NDArray mish(const NDArray& x);
TND_API void mish(const NDArray& x, const NDArray& out);

/// Returns x where it is positive, and otherwise x times weight, which is one slope or one for each channel on axis 1.
/// Integers and bools are taken as float64.
TND_API NDArray prelu(const NDArray& x, const NDArray& weight, Out out = {});

/// Returns x where it is not negative, and otherwise 0. Throws unless x holds integers or floats.
TND_API NDArray relu(const NDArray& x);
TND_API void relu(const NDArray& x, const NDArray& out);

/// Returns x limited to [0, 6]. Integers and bools are taken as float64.
TND_API NDArray relu6(const NDArray& x, Out out = {});

/// Returns x / sqrt(mean(x^2) + epsilon) * gain. The mean is over the axes, or over the last. Integers and bools are
/// taken as float64.
TND_API NDArray rms_norm(const NDArray& x, const NDArray& gain, List<int64_t> axes = {}, double epsilon = 1e-05,
    Out out = {});

/// Returns 1.0507... times elu(x) with an alpha of 1.6732..., which keeps activations normalised. Integers and bools
/// are taken as float64.
TND_API NDArray selu(const NDArray& x, Out out = {});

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

/// Returns x / (1 + |x|). Integers and bools are taken as float64.
TND_API NDArray softsign(const NDArray& x);
TND_API void softsign(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
