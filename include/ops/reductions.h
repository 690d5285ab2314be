// Reductions. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns whether no element over the axes is zero. Without axes it is over all of them. It takes complex numbers.
TND_API NDArray all(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns whether some element over the axes is not zero. Without axes it is over all of them. It takes complex
/// numbers.
TND_API NDArray any(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the index of the first greatest element or NaN, counted in C order over the axes. Throws if there is no
/// element. Without axes it is over all of them.
TND_API NDArray argmax(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the index of the first least element or NaN, counted in C order over the axes. Throws if there is no
/// element. Without axes it is over all of them.
TND_API NDArray argmin(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the number of elements over the axes that are not zero. Without axes it is over all of them. It takes
/// complex numbers.
TND_API NDArray count_nonzero(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns log(sum(exp(x))) over the axes. It overflows only if the result does. Without axes it is over all of them.
TND_API NDArray reduce_logsumexp(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the greatest element over the axes, or NaN if one is NaN. Throws if there is none. Without axes it is over
/// all of them.
TND_API NDArray reduce_max(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the mean over the axes, which for integers is in float64. Without axes it is over all of them. With a dtype,
/// the elements are taken as that, and so is the result. It takes complex numbers.
TND_API NDArray reduce_mean(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the least element over the axes, or NaN if one is NaN. Throws if there is none. Without axes it is over all
/// of them.
TND_API NDArray reduce_min(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the sum of absolute values over the axes, which for integers is in float64. Without axes it is over all of
/// them. It takes complex numbers.
TND_API NDArray reduce_norm1(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the square root of the sum of squares over the axes. It overflows only if the result does. Without axes it
/// is over all of them. It takes complex numbers.
TND_API NDArray reduce_norm2(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the product over the axes, widened as a sum is. It overflows only if the result does. Without axes it is
/// over all of them. It takes complex numbers.
TND_API NDArray reduce_prod(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the square root of reduce_variance over the axes. Without axes it is over all of them. It takes complex
/// numbers.
TND_API NDArray reduce_stdev(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false,
    std::optional<double> correction = {}, Out out = {});

/// Returns the sum over the axes. Bools and small integers widen to 64 bits. Without axes it is over all of them. With
/// a dtype, the elements are taken as that, and so is the result. It takes complex numbers.
TND_API NDArray reduce_sum(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the sum of squared deviations from the mean over the axes, divided by the count less the correction. That is
/// 0 by default, and 1 with biasCorrected. Without axes it is over all of them. It takes complex numbers.
TND_API NDArray reduce_variance(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false,
    std::optional<double> correction = {}, Out out = {});

}  // namespace tandem::ops
