// Random numbers. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Generator.h"
#include "Out.h"

namespace tandem::ops {

/// Returns x with each element made 0 with probability p, and the others divided by 1 - p. The draws depend on the
/// elements' positions, and not on the layout or the dtype. Throws unless x holds floats.
TND_API NDArray dropout(Draw draw, const NDArray& x, double p = 0.5, Out out = {});

/// Returns an array of bools that are true with probability p. Throws if p is not from 0 to 1.
TND_API NDArray random_bernoulli(Draw draw, const NDArray& p, List<int64_t> shape = {}, Out out = {});

/// Returns the draws of indices on the last axis of the logits, with their softmax as the probabilities. `shape` is
/// that of each row's draws, and replaces that axis. Throws if the greatest of a row is not finite.
TND_API NDArray random_categorical(Draw draw, const NDArray& logits, List<int64_t> shape = {}, Out out = {});

/// Returns the draws from a gamma distribution, whose mean is alpha times scale. Where either is negative they are NaN.
TND_API NDArray random_gamma(Draw draw, const NDArray& alpha, const NDArray& scale, List<int64_t> shape = {},
    DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns an array of integers, drawn uniformly from low to high - 1. Throws if that range is empty, or beyond the
/// dtype's. Throws unless low and high hold integers.
TND_API NDArray random_integers(Draw draw, const NDArray& low, const NDArray& high, List<int64_t> shape = {},
    DataType dtype = DataType::INT64, Out out = {});

/// Returns the draws from a normal distribution. Where the deviation is negative they are NaN.
TND_API NDArray random_normal(Draw draw, const NDArray& mean, const NDArray& deviation, List<int64_t> shape = {},
    DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the numbers from 0 to n - 1 in a random order.
TND_API NDArray random_permutation(Draw draw, int64_t n, Out out = {});

/// Returns the draws from a Poisson distribution, in int64. Throws if a rate is not from 0 to 2^52.
TND_API NDArray random_poisson(Draw draw, const NDArray& rate, List<int64_t> shape = {}, Out out = {});

/// Returns the draws from the uniform distribution on [low, high). Where high is below low, or either is not finite,
/// they are NaN.
TND_API NDArray random_uniform(Draw draw, const NDArray& low, const NDArray& high, List<int64_t> shape = {},
    DataType dtype = DataType::FLOAT32, Out out = {});

}  // namespace tandem::ops
