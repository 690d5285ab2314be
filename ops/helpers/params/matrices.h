#pragma once

#include <tandem/array/shape.h>

#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal {

/// A batch of matrix products for BLAS, in float32 or float64. A device also takes 16-bit floats, and 32-bit and 64-bit
/// integers, which wrap.
struct MatmulParams {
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
    product.c.data += moved[2] * sizeOf(first.resultType);
    return product;
  }
};

/// The kernels below overwrite their matrices as blas/factorings.h and blas/products.h describe.
struct TriangularSolveParams {
  blas::MatrixBatch a;
  blas::Triangle triangle;
  blas::MatrixBatch b;
};

struct CholeskyParams {
  blas::MatrixBatch a;
  int32_t* statuses;
};

struct LuParams {
  blas::MatrixBatch a;
  int32_t* pivots;
  int32_t* statuses;
};

struct QrParams {
  blas::MatrixBatch a, q;
};

struct SvdParams {
  blas::MatrixBatch a, u, values, vh;
  int32_t* statuses;
};

struct EighParams {
  blas::MatrixBatch a, values;
  bool withVectors;
  int32_t* statuses;
};

/// Only the CPU has this.
struct EigParams {
  blas::MatrixBatch a, values, vectors;
  int32_t* statuses;
};

}  // namespace tandem::internal
