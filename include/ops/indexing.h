// Indexing. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the number of times that each integer from 0 up occurs in x, or in float64 the sum of its weights. Throws if
/// one is negative. Throws unless x holds integers or bools.
TND_API NDArray bincount(const NDArray& x, int64_t minLength = 0, Out out = {});
TND_API NDArray bincount(const NDArray& x, const NDArray& weights, int64_t minLength = 0, Out out = {});

/// Returns x[mask]: the elements or slices where a mask of x's first axes is true, in C order. It takes complex
/// numbers. Throws unless mask holds bools.
TND_API NDArray boolean_mask(const NDArray& x, const NDArray& mask, Out out = {});

/// Returns x after x[mask] = values. Give x as the output to change it in place. It takes complex numbers. Throws
/// unless mask holds bools.
TND_API NDArray boolean_mask_assign(const NDArray& x, const NDArray& mask, const NDArray& values, Out out = {});

/// Returns the slices of x at the indices of the axis, whose own axes replace it. Negative indices count from the end.
/// Throws if one is out of range. It takes complex numbers. Throws unless indices holds integers.
TND_API NDArray gather(const NDArray& x, const NDArray& indices, int64_t axis = 0, Out out = {});

/// Returns the elements or slices of x at the coordinates that lie along the last axis of the indices. Negative indices
/// count from the end. Throws if one is out of range. It takes complex numbers. Throws unless indices holds integers.
TND_API NDArray gather_nd(const NDArray& x, const NDArray& indices, Out out = {});

/// Returns x[:, ..., :, i, j], where the arrays of indices apply to the axes from `axis` on, and the shape that they
/// broadcast to replaces those. Negative indices count from the end. Throws if one is out of range. It takes complex
/// numbers. Throws unless indices holds integers.
TND_API NDArray index(const NDArray& x, List<NDArray> indices, int64_t axis = 0, Out out = {});

/// Returns x with the values put where `index` would read, or with `accumulate` added there, in their order. Give x as
/// the output to change it in place. Throws if an index is out of range, or a value does not fit x's dtype. It takes
/// complex numbers. Throws unless indices holds integers.
TND_API NDArray index_put(const NDArray& x, const NDArray& values, List<NDArray> indices, int64_t axis = 0,
    bool accumulate = false, Out out = {});

/// Returns the coordinates of the elements that are not zero, in C order, with a row for each axis. It takes complex
/// numbers.
TND_API NDArray nonzero(const NDArray& x, Out out = {});

/// Returns ref with the updates added to the rows that the indices name, in their order. The updates broadcast to the
/// indices' shape followed by a row's. Give ref as the output to change it in place. Negative indices count from the
/// end. Throws if one is out of range. It takes complex numbers. Throws unless indices holds integers.
TND_API NDArray scatter_add(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});

/// Returns ref with any greater updates put in the rows that the indices name, in their order. The updates broadcast to
/// the indices' shape followed by a row's. Give ref as the output to change it in place. Negative indices count from
/// the end. Throws if one is out of range. Throws unless indices holds integers.
TND_API NDArray scatter_max(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});

/// Returns ref with the updates put in the rows that the indices name, in their order. The updates broadcast to the
/// indices' shape followed by a row's. Give ref as the output to change it in place. Negative indices count from the
/// end. Throws if one is out of range. It takes complex numbers. Throws unless indices holds integers.
TND_API NDArray scatter_upd(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});

/// Returns the elements of each line along the axis that the same line of the indices names. Negative indices count
/// from the end. Throws if one is out of range. It takes complex numbers. Throws unless indices holds integers.
TND_API NDArray take_along_axis(const NDArray& x, const NDArray& indices, int64_t axis = -1, Out out = {});

/// Returns the sums of x's elements or slices by their segments. Bools and small integers widen to 64 bits. Throws if a
/// segment is not from 0 to count - 1. It takes complex numbers. Throws unless segments holds integers.
TND_API NDArray unsorted_segment_sum(const NDArray& x, const NDArray& segments, int64_t count, Out out = {});

}  // namespace tandem::ops
