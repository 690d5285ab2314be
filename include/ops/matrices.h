#pragma once

#include <cstdint>
#include <string>

#include "../array/NDArray.h"
#include "Out.h"

/// An array's last two axes are its matrices, and the others are a batch that broadcasts.
namespace tandem::ops {

struct MatmulOptions {
  bool transA = false;
  bool transB = false;
  /// The result is alpha a b + beta out.
  double alpha = 1;
  double beta = 0;
  /// Lets a device round float32 operands to 10 bits, for speed.
  bool allowTf32 = false;
};

/// Either side may be a vector.
TND_API NDArray matmul(const NDArray& a, const NDArray& b, Out out = {});
TND_API NDArray matmul(const NDArray& a, const NDArray& b, const MatmulOptions& options, Out out = {});

/// Sums the products over pairs of axes; or over the last `count` of a and the first of b.
TND_API NDArray tensordot(const NDArray& a, const NDArray& b, List<int64_t> axesOfA, List<int64_t> axesOfB,
                          Out out = {});
TND_API NDArray tensordot(const NDArray& a, const NDArray& b, int64_t count = 2);

/// NumPy's notation: `einsum("ij,jk->ik", {a, b})`.
TND_API NDArray einsum(const std::string& equation, List<NDArray> operands, Out out = {});

TND_API NDArray vecdot(const NDArray& x, const NDArray& y, int64_t axis = -1, Out out = {});
TND_API NDArray cross(const NDArray& x, const NDArray& y, int64_t axis = -1, Out out = {});

/// `offset` counts diagonals above the main one.
TND_API NDArray trace(const NDArray& x, int64_t offset = 0, Out out = {});
/// These two give views.
TND_API NDArray diagonal(const NDArray& x, int64_t offset = 0, Out out = {});
TND_API NDArray matrix_transpose(const NDArray& x, Out out = {});

}  // namespace tandem::ops
