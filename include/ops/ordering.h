// Ordering. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the indices that put x in order along the axis. Equal elements keep their order, and NaN is above every
/// number.
TND_API NDArray argsort(const NDArray& x, int64_t axis = -1, bool descending = false, Out out = {});

/// Returns whether each element of x is among the values, or with `invert`, is not. It takes complex numbers.
TND_API NDArray isin(const NDArray& x, const NDArray& values, bool invert = false, Out out = {});

/// Returns the median over the axes, or over all, with linear interpolation. It sorts a copy of x. Integers and bools
/// are taken as float64.
TND_API NDArray median(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the median over the axes, or over all, with linear interpolation, and without the NaNs. It sorts a copy of
/// x. Integers and bools are taken as float64.
TND_API NDArray nanmedian(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// Returns the percentiles q over the axes, or over all, with linear interpolation, and without the NaNs. It sorts a
/// copy of x. q's axes come first. Throws if a q is not from 0 to 100. Integers and bools are taken as float64.
TND_API NDArray nanpercentile(const NDArray& x, const NDArray& q, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the quantiles q over the axes, or over all, with linear interpolation, and without the NaNs. It sorts a copy
/// of x. q's axes come first. Throws if a q is not from 0 to 1. Integers and bools are taken as float64.
TND_API NDArray nanquantile(const NDArray& x, const NDArray& q, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the percentiles q over the axes, or over all, with linear interpolation. It sorts a copy of x. q's axes come
/// first. Throws if a q is not from 0 to 100. Integers and bools are taken as float64.
TND_API NDArray percentile(const NDArray& x, const NDArray& q, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the quantiles q over the axes, or over all, with linear interpolation. It sorts a copy of x. q's axes come
/// first. Throws if a q is not from 0 to 1. Integers and bools are taken as float64.
TND_API NDArray quantile(const NDArray& x, const NDArray& q, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the index at which each value belongs in a sorted vector: before its equals, or with `right` after them.
TND_API NDArray searchsorted(const NDArray& sorted, const NDArray& values, bool right = false, Out out = {});

/// Returns x in order along the axis. NaN is above every number, and -0 below +0.
TND_API NDArray sort(const NDArray& x, int64_t axis = -1, bool descending = false, Out out = {});

/// Returns the k greatest elements along the axis, or the least, with the best first, and their indices. Equal ones
/// keep their order, and NaN is above every number.
TND_API std::pair<NDArray, NDArray> top_k(const NDArray& x, int64_t k, int64_t axis = -1, bool largest = true,
    Out values = {}, Out indices = {});

/// Returns the distinct values in order, and how often each occurs. It is faster than unique, and gives -0 if x has
/// both zeros. It takes complex numbers.
TND_API std::pair<NDArray, NDArray> unique_counts(const NDArray& x, bool equalNan = true, Out values = {},
    Out counts = {});

/// Returns the distinct values in order. It is faster than unique, and gives -0 if x has both zeros. It takes complex
/// numbers.
TND_API NDArray unique_values(const NDArray& x, bool equalNan = true, Out out = {});

}  // namespace tandem::ops
