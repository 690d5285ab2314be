// Complex numbers. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the angle of x from the positive real axis, from -pi to pi. It takes complex numbers. Integers and bools are
/// taken as float64.
TND_API NDArray angle(const NDArray& x, Out out = {});

/// Returns the complex numbers that have these parts. 16-bit floats give complex64. Integers and bools are taken as
/// float64.
TND_API NDArray complex(const NDArray& real, const NDArray& imag, Out out = {});

/// Returns the complex conjugate, which for a real x is a copy. It takes complex numbers. Throws unless x holds
/// integers or floats, or complex numbers.
TND_API NDArray conj(const NDArray& x);
TND_API void conj(const NDArray& x, const NDArray& out);

/// Returns a view of the imaginary parts of complex numbers, or read-only zeros for real numbers. It takes complex
/// numbers.
TND_API NDArray imag(const NDArray& x, Out out = {});

/// Returns a view of the real parts of complex numbers, or a copy of real numbers. It takes complex numbers.
TND_API NDArray real(const NDArray& x, Out out = {});

}  // namespace tandem::ops
