// What gradients are written with, beside the ops. All of it has gradients in turn.
#pragma once

#include <tandem/ops/all.h>

#include "ops/building/axes.h"
#include "ops/building/compute.h"

namespace tandem::internal {

/// Unlike the factory's, these are made where ops run.
inline NDArray zeros(const Shape& extents, DataType type) { return ops::fill(extents, 0, type); }
/// An array that has a shape and a dtype, and no values to speak of.
NDArray standIn(DataType type, const Shape& extents);

/// x, with 16-bit floats as float32, whose range holds the sums and products on the way to a gradient.
inline NDArray widened(const NDArray& x) { return inType(x, computeTypeOf(x.dataType())); }

/// Whether the array is all of a buffer that nothing else refers to.
bool isOwned(const NDArray& array);
/// Whether it may also be overwritten, as no tape will want its old values.
bool isSpare(const NDArray& array);
/// slope times g, in slope's own memory if that is spare.
NDArray times(NDArray slope, const NDArray& g);

/// The gradient of broadcasting an array of these extents, to which g may itself need broadcasting.
NDArray summedTo(const NDArray& g, const Shape& extents);

/// x, with 1 in place of 0: a divisor for where the dividend is 0 too.
inline NDArray orOne(const NDArray& x) { return ops::select(ops::equals(x, 0), 1, x); }
/// Where x is the extreme z, as a NaN always is.
inline NDArray reaches(const NDArray& x, const NDArray& z) { return ops::logical_or(ops::equals(x, z), ops::isnan(x)); }
/// For each element, the product of the others along the last axis. It divides by nothing, so zeros are no special
/// case.
inline NDArray productOfOthers(const NDArray& x) { return ops::cumprod(x, -1, true) * ops::cumprod(x, -1, true, true); }

}  // namespace tandem::internal
