// What gradient rules are written with, beside the ops. All of it can be differentiated in turn.
#pragma once

#include <tandem/ops/complexNumbers.h>
#include <tandem/ops/logic.h>

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Returns zeros on the current device, where the factory's are on the host.
NDArray zeros(const Shape& extents, DataType type);
/// Returns what a rule sees of an array that was not kept: its shape and dtype, with NaN for every element.
NDArray nanPlaceholder(DataType type, const Shape& extents);

/// Returns x, with 16-bit floats as float32, whose range holds the sums and products on the way to a gradient.
inline NDArray widened(const NDArray& x) { return asType(x, computeTypeOf(x.dataType())); }

/// Returns the conjugate of a complex x, and a real one as it is.
inline NDArray conjugated(const NDArray& x) { return isComplex(x.dataType()) ? ops::conj(x) : x; }

/// Returns whether the array is all of a buffer that nothing else refers to.
bool isOwned(const NDArray& array);
/// Returns whether it may also be overwritten, as no tape will want its old values.
bool isSpare(const NDArray& array);
/// Returns derivative * dOut, in the derivative's own memory if that is spare.
NDArray multiplyReusing(NDArray derivative, const NDArray& dOut);

/// Returns g summed over the axes along which an array of these extents is broadcast to it.
NDArray summedTo(const NDArray& g, const Shape& extents);

/// Returns x with 1 in place of 0: a divisor for where the dividend is 0 too.
inline NDArray oneIfZero(const NDArray& x) { return ops::select(ops::equals(x, 0), 1, x); }
/// Returns x / y, with 0 for 0 / 0.
inline NDArray quotientOrZero(const NDArray& x, const NDArray& y) {
  return x / ops::select(isComplex(x.dataType()) ? x != 0 || y != 0 : ops::logical_or(x, y), y, 1);
}
/// Returns where x is the maximum or minimum z. A NaN always is.
inline NDArray isExtreme(const NDArray& x, const NDArray& z) {
  return ops::logical_or(ops::equals(x, z), ops::isnan(x));
}
/// Returns for each element the product of the others along the last axis. It does not divide, so zeros are no special
/// case.
NDArray productOfOthers(const NDArray& x);
/// Returns zeros of this shape, with g added at the indices of the axes from `axis` on: the gradient of a gather.
NDArray addedIntoZeros(const Shape& extents, int axis, List<NDArray> indices, const NDArray& g);
/// Returns the gradient of take_along_axis, for an input whose axis has this extent.
NDArray scatteredAlong(const NDArray& g, const NDArray& indices, int axis, int64_t extent);

/// Throws BAD_ARGUMENTS, saying that the op has no gradient for `what`, unless `isDefined`.
void requireGradient(bool isDefined, const char* what);

}  // namespace tandem::internal
