// cuBLAS and cuSOLVER, with the meanings of blas/products.h and blas/factorings.h. They queue work on the context's
// stream.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/params/matrices.h"

namespace tandem::internal::cuda {

/// For any float dtype. 16-bit products accumulate in float32.
void multiplyFloats(const LaunchContext& context, const MatmulParams& params);
void solveTriangular(const LaunchContext& context, const blas::MatrixBatch& a, blas::Triangle triangle,
                     const blas::MatrixBatch& b);
void cholesky(const LaunchContext& context, const blas::MatrixBatch& a, int32_t* statuses);
void lu(const LaunchContext& context, const blas::MatrixBatch& a, int32_t* pivots, int32_t* statuses);
void qr(const LaunchContext& context, const QrParams& params);
void svd(const LaunchContext& context, const SvdParams& params);
void eigh(const LaunchContext& context, const EighParams& params);

}  // namespace tandem::internal::cuda
