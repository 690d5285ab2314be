// Optimizers' steps. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the parameter and its state after a step of AdaGrad. To update in place, give the parameter and the states
/// as the outputs. The states start as zeros, and for a 16-bit parameter should be float32. Throws unless parameter,
/// gradient and sumOfSquares hold floats.
TND_API std::pair<NDArray, NDArray> adagrad_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& sumOfSquares, double learningRate = 0.01, double epsilon = 1e-10, double weightDecay = 0,
    Out newParameter = {}, Out newSumOfSquares = {});

/// Returns the parameter and its states after a step of Adam. Steps count from 1. To update in place, give the
/// parameter and the states as the outputs. The states start as zeros, and for a 16-bit parameter should be float32.
/// Throws unless parameter, gradient, mean and meanSquare hold floats.
TND_API std::tuple<NDArray, NDArray, NDArray> adam_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& mean, const NDArray& meanSquare, int64_t step, double learningRate = 0.001, double beta1 = 0.9,
    double beta2 = 0.999, double epsilon = 1e-08, double weightDecay = 0, Out newParameter = {}, Out newMean = {},
    Out newMeanSquare = {});

/// Returns the parameter and its states after a step of AdamW, whose weight decay shrinks the parameter, and is no part
/// of the gradient. Steps count from 1. To update in place, give the parameter and the states as the outputs. The
/// states start as zeros, and for a 16-bit parameter should be float32. Throws unless parameter, gradient, mean and
/// meanSquare hold floats.
TND_API std::tuple<NDArray, NDArray, NDArray> adamw_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& mean, const NDArray& meanSquare, int64_t step, double learningRate = 0.001, double beta1 = 0.9,
    double beta2 = 0.999, double epsilon = 1e-08, double weightDecay = 0.01, Out newParameter = {}, Out newMean = {},
    Out newMeanSquare = {});

/// Returns the arrays, scaled together so that the norm of all their elements is at most maxNorm, and then that norm as
/// it was. Throws unless arrays holds floats.
TND_API std::vector<NDArray> clip_by_global_norm(List<NDArray> arrays, double maxNorm);

/// Returns the parameter and its state after a step of RMSProp. To update in place, give the parameter and the states
/// as the outputs. The states start as zeros, and for a 16-bit parameter should be float32. Throws unless parameter,
/// gradient and meanSquare hold floats.
TND_API std::pair<NDArray, NDArray> rmsprop_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& meanSquare, double learningRate = 0.01, double alpha = 0.99, double epsilon = 1e-08,
    double weightDecay = 0, Out newParameter = {}, Out newMeanSquare = {});

/// Returns the parameter and its velocity after a step of gradient descent with momentum. To update in place, give the
/// parameter and the states as the outputs. The states start as zeros, and for a 16-bit parameter should be float32.
/// Throws unless parameter, gradient and velocity hold floats.
TND_API std::pair<NDArray, NDArray> sgd_update(const NDArray& parameter, const NDArray& gradient,
    const NDArray& velocity, double learningRate = 0.001, double momentum = 0, double weightDecay = 0,
    bool nesterov = false, Out newParameter = {}, Out newVelocity = {});

}  // namespace tandem::ops
