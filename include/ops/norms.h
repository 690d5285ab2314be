// Norms. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the norm of each matrix. ord is 'fro' (Frobenius) or 'nuc' (the sum of the singular values); or 1, inf or 2
/// for the greatest column sum, row sum or singular value; or their negatives for the least. It takes complex numbers.
/// Integers and bools are taken as float64.
TND_API NDArray matrix_norm(const NDArray& a, const std::string& ord = "fro", bool keepDims = false, Out out = {});
TND_API NDArray matrix_norm(const NDArray& a, double ord, bool keepDims = false, Out out = {});

/// Returns sum(abs(x)^ord)^(1 / ord) over the axes, or over all. Order 0 counts the elements that are not zero, and the
/// infinite orders take the greatest and the least absolute value. It overflows only if the result does. It takes
/// complex numbers. Integers and bools are taken as float64.
TND_API NDArray vector_norm(const NDArray& x, double ord = 2, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

}  // namespace tandem::ops
