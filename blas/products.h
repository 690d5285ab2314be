// The host's BLAS, for float32 and float64.
#pragma once

#include "blas/matrices.h"

namespace tandem::internal::blas {

/// By GEMM, or by GEMV or a dot product where a side is a vector.
void multiply(const Gemm& product);

/// Overwrites each b with the solution of a x = b.
void solveTriangular(const Stack& a, Triangle triangle, const Stack& b);

}  // namespace tandem::internal::blas
