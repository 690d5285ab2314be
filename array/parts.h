// Views of complex arrays as real ones. Kernels see complex numbers only through these. A tape does not follow them, so
// composites and gradient rules use the ops `real` and `imag`.
#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// Each returns a view of one part. A real array is its own real part, and its imaginary part is the plain number 0.
NDArray realPartOf(const NDArray& z);
NDArray imagPartOf(const NDArray& z);

/// Returns the view of a complex array that has both parts along a new last axis.
NDArray pairsOf(const NDArray& z);

/// Returns the view of an array's elements as another dtype of the same size.
NDArray reinterpreted(const NDArray& x, DataType type);

}  // namespace tandem::internal
