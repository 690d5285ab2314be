#pragma once

#include "ops/helpers/params/fourier.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

struct FourierTransform {
  FourierKind kind;
  /// Distinct, and at least one. The last is the one along which an array is real.
  Shape axes;
  /// The length of the transform along each. The input is cut, or padded with zeros, to fit.
  Shape lengths;
  double scale = 1;

  /// Each returns that shape, for an array that has these extents on its other axes.
  Shape inputShape(const Shape& extents) const;
  Shape outputShape(const Shape& extents) const;
};

/// Writes the transform of x, computed in the precision of `out`, which does not overlap it. x is not changed.
void transformInto(const FourierTransform& transform, const NDArray& x, const NDArray& out);

/// Returns x, cut or padded with zeros at the end of each axis.
NDArray resized(const NDArray& x, const Shape& extents);

/// Returns whether transformInto cannot run out of memory once it has begun to write.
bool allocatesBeforeWriting(const FourierTransform& how);

}  // namespace tandem::internal
