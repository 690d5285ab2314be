// Statistics. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the distance in the norm p from each row of a to each row of b. Other axes broadcast. It subtracts the rows,
/// so near ones keep their digits, and its gradient keeps all those differences. Integers and bools are taken as
/// float64.
TND_API NDArray cdist(const NDArray& a, const NDArray& b, double p = 2, Out out = {});

/// Returns the coefficients of Pearson's correlation, in double precision. Each row of x is a variable, or without
/// `rowvar` each column. One variable gives a 0-d array. It takes complex numbers.
TND_API NDArray corrcoef(const NDArray& x, bool rowvar = true, Out out = {});

/// Returns the covariances, with the count less the correction as divisor, in double precision. Each row of x is a
/// variable, or without `rowvar` each column. One variable gives a 0-d array. It takes complex numbers.
TND_API NDArray cov(const NDArray& x, bool rowvar = true, double correction = 1, Out out = {});

/// Returns the number of x's elements in each bin, or the sum of their weights. A bin has its left edge, and the last
/// also its right one. NaNs are in none. With `density` the result has an integral of 1. Throws if the edges decrease.
/// Throws unless edges holds integers or floats.
TND_API NDArray histogram(const NDArray& x, const NDArray& edges, const std::optional<NDArray>& weights = {},
    bool density = false, Out out = {});

/// Returns the edges of so many equal bins, from low to high, or from x's least element to its greatest. They are
/// NumPy's, bit for bit. Throws if the range is not finite.
TND_API NDArray histogram_bin_edges(const NDArray& x, int64_t bins = 10, std::optional<double> low = {},
    std::optional<double> high = {}, Out out = {});

/// Returns the values at x, in float64, of the straight lines through the points (xp, fp). Outside them it is left and
/// right, or the nearest fp. Throws if xp decreases.
TND_API NDArray interp(const NDArray& x, const NDArray& xp, const NDArray& fp, std::optional<double> left = {},
    std::optional<double> right = {}, Out out = {});

/// Returns x with numbers in place of its NaNs and infinities. The infinities' are by default the dtype's greatest and
/// least. It takes complex numbers.
TND_API NDArray nan_to_num(const NDArray& x, double nan = 0, std::optional<double> posinf = {},
    std::optional<double> neginf = {}, Out out = {});

/// Returns the index of the first greatest element that is not NaN. Throws if all are. It is over the axes, or without
/// any over all, and works on a copy of x.
TND_API NDArray nanargmax(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the index of the first least element that is not NaN. Throws if all are. It is over the axes, or without any
/// over all, and works on a copy of x.
TND_API NDArray nanargmin(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the greatest element that is not NaN, or NaN if all are. It is over the axes, or without any over all.
TND_API NDArray nanmax(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the mean of the elements that are not NaN, or NaN if all are. It is over the axes, or without any over all,
/// and works on a copy of x. It takes complex numbers.
TND_API NDArray nanmean(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the least element that is not NaN, or NaN if all are. It is over the axes, or without any over all.
TND_API NDArray nanmin(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the product of the elements that are not NaN. It is over the axes, or without any over all, and works on a
/// copy of x. It takes complex numbers.
TND_API NDArray nanprod(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the square root of nanvar. It is over the axes, or without any over all, and works on a copy of x. It takes
/// complex numbers.
TND_API NDArray nanstd(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, double correction = 0,
    Out out = {});

/// Returns the sum of the elements that are not NaN. It is over the axes, or without any over all. It takes complex
/// numbers.
TND_API NDArray nansum(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the variance of the elements that are not NaN, with their count less the correction as divisor. It is over
/// the axes, or without any over all, and works on a copy of x. It takes complex numbers.
TND_API NDArray nanvar(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, double correction = 0,
    Out out = {});

}  // namespace tandem::ops
