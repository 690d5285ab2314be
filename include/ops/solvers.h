// Solvers. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns L with a = L L^H, from a's lower triangle; or with `upper`, U with a = U^H U, from its upper one. Throws if
/// a matrix is not positive definite. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray cholesky(const NDArray& a, bool upper = false, Out out = {});

/// Returns L and U in one matrix, without L's unit diagonal, and the order of a's rows that L U has. It uses partial
/// pivoting, and a may be singular. It takes complex numbers. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> lu(const NDArray& a, Out factors = {}, Out order = {});

/// Returns the determinant of a. It overflows only if the result does. It takes complex numbers. Integers and bools are
/// taken as float64.
TND_API NDArray matrix_determinant(const NDArray& a, Out out = {});

/// Returns the inverse of a. Throws if a matrix is singular. It takes complex numbers. Integers and bools are taken as
/// float64.
TND_API NDArray matrix_inverse(const NDArray& a, Out out = {});

/// Returns the sign of the determinant, and the logarithm of its absolute value. They are 0 and -inf if a is singular.
/// It takes complex numbers. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> slogdet(const NDArray& a, Out sign = {}, Out logarithm = {});

/// Returns x with a x = b, or with `adjoint` a^H x = b. A b with one axis is a vector. Throws if a matrix is singular.
/// It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray solve(const NDArray& a, const NDArray& b, bool adjoint = false, Out out = {});

/// Returns the same as solve, from one triangle of a. With unitDiagonal its diagonal is taken as ones. Throws if a
/// matrix is singular. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray triangular_solve(const NDArray& a, const NDArray& b, bool lower = true, bool adjoint = false,
    bool unitDiagonal = false, Out out = {});

}  // namespace tandem::ops
