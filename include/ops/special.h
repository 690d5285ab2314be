#pragma once

#include "../array/NDArray.h"

namespace tandem::ops {

/// The derivative of lgamma.
TND_API NDArray digamma(const NDArray& x);
TND_API void digamma(const NDArray& x, const NDArray& out);

/// dOut * trigamma(x).
TND_API NDArray digamma_bp(const NDArray& x, const NDArray& dOut);
TND_API void digamma_bp(const NDArray& x, const NDArray& dOut, const NDArray& out);

/// The nth derivative of digamma. A negative or fractional n gives NaN.
TND_API NDArray polygamma(const NDArray& n, const NDArray& x);
TND_API void polygamma(const NDArray& n, const NDArray& x, const NDArray& out);

/// log|gamma(x)|.
TND_API NDArray lgamma(const NDArray& x);
TND_API void lgamma(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
