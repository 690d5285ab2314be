// cuBLAS and cuSOLVER, with the meanings of blas/products.h and blas/factorings.h. They queue work on the context's
// stream.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal::cuda {

/// For any float dtype. 16-bit products accumulate in float32.
void multiplyFloats(const LaunchContext& context, const blas::Gemm& product, blas::Repeat repeat);
void solveTriangular(const LaunchContext& context, const blas::MatrixBatch& a, blas::Triangle triangle,
                     const blas::MatrixBatch& b);
void cholesky(const LaunchContext& context, const blas::MatrixBatch& a, int32_t* statuses);
void lu(const LaunchContext& context, const blas::MatrixBatch& a, int32_t* pivots, int32_t* statuses);

}  // namespace tandem::internal::cuda
