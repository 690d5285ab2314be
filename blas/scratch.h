// OpenBLAS's AVX-512 kernel for small products copies the last few rows of an operand into memory from malloc, and
// crashes if there is none. So Tandem checks for that room before the call.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "array/fail.h"
#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal::blas {

/// The kernel takes products of up to this many multiplications, and copies up to half a vector from each column.
inline constexpr int64_t kMaxSmallProduct = 1'000'000;
inline constexpr int64_t kHalfVectorBytes = 32;

/// Returns the bytes of scratch memory that one product may take.
inline int64_t scratchBytesOf(const Gemm& p) {
  const double work = static_cast<double>(p.m) * static_cast<double>(p.n) * static_cast<double>(p.k);
  if (p.m == 1 || p.n == 1 || p.a.transposed || p.b.transposed || work > kMaxSmallProduct) return 0;
  const int64_t remainder = p.m * sizeOf(p.type) % (2 * kHalfVectorBytes);
  return remainder <= kHalfVectorBytes ? remainder * p.k : 0;
}

/// Returns a bound on the scratch memory of the products that LAPACK makes while it factors one matrix of the stack.
inline int64_t scratchBytesOf(const MatrixBatch& a) {
  return kHalfVectorBytes * std::min(std::max(a.rows, a.cols), kMaxSmallProduct / 4);
}

/// Throws OUT_OF_MEMORY unless malloc can supply this many bytes now.
inline void requireScratch(int64_t bytes) {
  if (bytes == 0) return;
  void* volatile room = std::malloc(bytes);
  if (room == nullptr) fail(Status::OUT_OF_MEMORY, "BLAS needs ", bytes, " bytes of scratch memory");
  std::free(room);
}

}  // namespace tandem::internal::blas
