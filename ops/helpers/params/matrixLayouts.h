// Matrices as BLAS and LAPACK take them: column-major, in the memory of one back end. Strides count elements.
#pragma once

#include <tandem/array/DataType.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tandem::internal::blas {

/// The libraries count in 32 bits.
inline constexpr int64_t kMaxExtent = INT32_MAX;
/// The limit on a matrix's shorter side in an SVD or an eigendecomposition, whose workspace is counted in 32 bits too.
inline constexpr int64_t kMaxSpectrum = 23000;

struct Operand {
  std::byte* data;
  /// From one stored column to the next.
  int64_t ld;
  /// What is stored is the operand's transpose.
  bool transposed;

  int64_t rowStride() const { return transposed ? ld : 1; }
  int64_t colStride() const { return transposed ? 1 : ld; }
};

/// c = alpha a b + beta c, where c is m by n and not transposed, and k is at least 1. With beta 0, c is not read.
struct Gemm {
  /// Those of a and b, and of c. They differ only on a device, where 16-bit floats may have a float32 result.
  DataType type, resultType;
  int64_t m, n, k;
  Operand a, b, c;
  double alpha, beta;
  bool allowTf32;
};

/// `count` products, whose operands are these strides apart.
struct Repeat {
  int64_t count, a, b, c;
};

/// `count` dense matrices of float32, float64 or a complex type that have elements, `stride` apart.
struct MatrixBatch {
  DataType type;
  std::byte* data;
  int64_t count, rows, cols, stride;

  template <class T>
  T* at(int64_t index) const {
    return reinterpret_cast<T*>(data) + index * stride;
  }
  MatrixBatch part(int64_t begin, int64_t end) const {
    return {type, data == nullptr ? nullptr : data + begin * stride * sizeOf(type), end - begin, rows, cols, stride};
  }
  int64_t shorter() const { return rows < cols ? rows : cols; }

  /// Libraries multiply by a pivot's reciprocal, which for a subnormal one may overflow.
  template <class T>
  bool hasSubnormalPivot(int64_t index) const {
    using std::abs;
    for (int64_t i = 0; i < shorter(); ++i) {
      if (std::fpclassify(abs(at<T>(index)[i * (rows + 1)])) == FP_SUBNORMAL) return true;
    }
    return false;
  }
};

/// Which part of a square matrix is used, and how.
struct Triangle {
  bool lower;
  bool transposed;
  bool unitDiagonal;
};

}  // namespace tandem::internal::blas
