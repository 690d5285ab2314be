// The host's BLAS, for float32 and float64.
#pragma once

#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal::blas {

/// By GEMM, or by GEMV or a dot product where a side is a vector.
void multiply(const Gemm& product);

/// Overwrites each b with the solution of a x = b.
void solveTriangular(const MatrixBatch& a, Triangle triangle, const MatrixBatch& b);

}  // namespace tandem::internal::blas
