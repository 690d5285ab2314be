// Matrices. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the cross products of the vectors of 3 elements that lie along the axis. It takes complex numbers. Throws
/// unless x and y hold integers or floats, or complex numbers.
TND_API NDArray cross(const NDArray& x, const NDArray& y, int64_t axis = -1, Out out = {});

/// Returns a matrix with a vector on its diagonal k, or a read-only view of that diagonal of a matrix. A positive k is
/// above the main one. It takes complex numbers.
TND_API NDArray diag(const NDArray& x, int64_t k = 0, Out out = {});

/// Returns a view of each matrix's diagonal, `offset` above the main one. It takes complex numbers.
TND_API NDArray diagonal(const NDArray& x, int64_t offset = 0, Out out = {});

/// Returns the sums of products over a's last axis and b's last but one, or its only one. With a 0-d operand it is a
/// times b. It takes complex numbers.
TND_API NDArray dot(const NDArray& a, const NDArray& b, Out out = {});

/// Returns the sums of products that an equation in NumPy's notation describes, such as 'ij,jk->ik'. It may have an
/// implicit output, ellipses and repeated labels. Operands are contracted in pairs, in a cheap order. It takes complex
/// numbers.
TND_API NDArray einsum(const std::string& equation, List<NDArray> operands, Out out = {});

/// Returns the Kronecker product: a with each element replaced by its product with all of b. It takes complex numbers.
TND_API NDArray kron(const NDArray& a, const NDArray& b, Out out = {});

/// Returns activation(x weight^T + bias) + residual, where weight is [out, in] as in PyTorch. The activation is none,
/// relu, gelu, gelu_tanh or silu. A residual needs a bias, which may be 0. 16-bit floats are rounded once, at the end.
/// Throws unless x, weight, bias and residual hold integers or floats.
TND_API NDArray linear(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    const std::optional<NDArray>& residual = {}, const std::string& activation = "none", Out out = {});

/// Returns the exponential of each square matrix. One that is not finite gives NaN. It takes complex numbers. Integers
/// and bools are taken as float64.
TND_API NDArray matrix_exp(const NDArray& a, Out out = {});

/// Returns the nth power of each square matrix. A negative n takes powers of the inverse, and throws if a matrix is
/// singular. It takes complex numbers.
TND_API NDArray matrix_power(const NDArray& a, int64_t n, Out out = {});

/// Returns a view with the last two axes exchanged. It takes complex numbers.
TND_API NDArray matrix_transpose(const NDArray& x, Out out = {});

/// Returns the matrix of the products x[i] * y[j] of two vectors. It takes complex numbers.
TND_API NDArray outer(const NDArray& x, const NDArray& y, Out out = {});

/// Returns the sum of each matrix's diagonal, `offset` above the main one. It widens as reduce_sum does. It takes
/// complex numbers.
TND_API NDArray trace(const NDArray& x, int64_t offset = 0, Out out = {});

/// Returns the sums of conj(x) * y along the axis. The other axes broadcast. It takes complex numbers. Throws unless x
/// and y hold integers or floats, or complex numbers.
TND_API NDArray vecdot(const NDArray& x, const NDArray& y, int64_t axis = -1, Out out = {});

}  // namespace tandem::ops
