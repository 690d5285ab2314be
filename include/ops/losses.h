// Losses. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the cross entropy of sigmoid(x) and target, times weight. posWeight multiplies the term of the positive
/// class, and needs a weight, which may be 1. The reduction is none, mean or sum, as in PyTorch. Integers and bools are
/// taken as float64.
TND_API NDArray binary_cross_entropy_with_logits(const NDArray& x, const NDArray& target,
    const std::optional<NDArray>& weight = {}, const std::optional<NDArray>& posWeight = {},
    const std::string& reduction = "mean", Out out = {});

/// Returns the cosine of the angle between x and y along the axis. Neither length counts as less than epsilon. Integers
/// and bools are taken as float64.
TND_API NDArray cosine_similarity(const NDArray& x, const NDArray& y, int64_t axis = 1, double epsilon = 1e-08,
    Out out = {});

/// Returns the cross entropy of softmax(x) and target, as in PyTorch. x is [batch, classes, ...] or [classes]. A target
/// of floats holds probabilities, and one of integers holds the number of each class, or ignoreIndex. weight has a
/// value for each class. The reduction is none, mean or sum. Throws if a class is out of range. Throws unless x and
/// weight hold floats. Throws unless target holds integers or floats.
TND_API NDArray cross_entropy(const NDArray& x, const NDArray& target, const std::optional<NDArray>& weight = {},
    const std::string& reduction = "mean", int64_t ignoreIndex = -100, double labelSmoothing = 0, Out out = {});

/// Returns the squared error over 2 where the error is below delta, and linear from there on. The reduction is none,
/// mean or sum, as in PyTorch. Integers and bools are taken as float64.
TND_API NDArray huber_loss(const NDArray& x, const NDArray& target, const std::string& reduction = "mean",
    double delta = 1, Out out = {});

/// Returns the divergence target (log(target) - x), where x holds logarithms, and with logTarget so does the target.
/// The reduction batchmean divides the sum by the length of the first axis. The reduction is none, mean or sum, as in
/// PyTorch. Integers and bools are taken as float64.
TND_API NDArray kl_div(const NDArray& x, const NDArray& target, const std::string& reduction = "mean",
    bool logTarget = false, Out out = {});

/// Returns the absolute error |x - target|. The reduction is none, mean or sum, as in PyTorch. Integers and bools are
/// taken as float64.
TND_API NDArray l1_loss(const NDArray& x, const NDArray& target, const std::string& reduction = "mean", Out out = {});

/// Returns the squared error (x - target)^2. The reduction is none, mean or sum, as in PyTorch. Integers and bools are
/// taken as float64.
TND_API NDArray mse_loss(const NDArray& x, const NDArray& target, const std::string& reduction = "mean", Out out = {});

/// Returns the negative of x at each class in target, where x holds the logarithms of probabilities. It is otherwise as
/// cross_entropy. Throws unless x and weight hold floats. Throws unless target holds integers.
TND_API NDArray nll_loss(const NDArray& x, const NDArray& target, const std::optional<NDArray>& weight = {},
    const std::string& reduction = "mean", int64_t ignoreIndex = -100, Out out = {});

}  // namespace tandem::ops
