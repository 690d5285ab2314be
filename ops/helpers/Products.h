#pragma once

#include <tandem/array/shape.h>

#include "blas/matrices.h"

namespace tandem::internal {

/// A batch of matrix products, of floats or of 32-bit or 64-bit integers, which wrap. On the CPU the floats are not
/// 16-bit.
struct Products {
  blas::Gemm first;
  /// The batch's longest axis, along which the strides are not negative.
  blas::Repeat inner;
  /// Its other axes, and the strides of a, b and c along them.
  Shape extents;
  Shape strides[3];

  int64_t count() const {
    int64_t total = inner.count;
    for (const int64_t extent : extents) total *= extent;
    return total;
  }

  /// The inner axis counts fastest.
  blas::Gemm at(int64_t index) const {
    const int64_t step = index % inner.count;
    int64_t moved[] = {step * inner.a, step * inner.b, step * inner.c};
    index /= inner.count;
    for (size_t axis = 0; axis < extents.size(); index /= extents[axis++]) {
      for (int i = 0; i < 3; ++i) moved[i] += index % extents[axis] * strides[i][axis];
    }
    blas::Gemm product = first;
    const int size = sizeOf(first.type);
    product.a.data += moved[0] * size;
    product.b.data += moved[1] * size;
    product.c.data += moved[2] * size;
    return product;
  }
};

}  // namespace tandem::internal
