#pragma once

#include "Out.h"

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

TND_API NDArray gamma(const NDArray& x);
TND_API void gamma(const NDArray& x, const NDArray& out);
TND_API NDArray lbeta(const NDArray& a, const NDArray& b);
TND_API void lbeta(const NDArray& a, const NDArray& b, const NDArray& out);
TND_API NDArray log_poch(const NDArray& x, const NDArray& n);
TND_API void log_poch(const NDArray& x, const NDArray& n, const NDArray& out);
TND_API NDArray zeta(const NDArray& x, const NDArray& q);
TND_API void zeta(const NDArray& x, const NDArray& q, const NDArray& out);
TND_API NDArray erf(const NDArray& x);
TND_API void erf(const NDArray& x, const NDArray& out);
TND_API NDArray erfc(const NDArray& x);
TND_API void erfc(const NDArray& x, const NDArray& out);
TND_API NDArray erfcx(const NDArray& x);
TND_API void erfcx(const NDArray& x, const NDArray& out);
TND_API NDArray erfinv(const NDArray& x);
TND_API void erfinv(const NDArray& x, const NDArray& out);
TND_API NDArray ndtr(const NDArray& x);
TND_API void ndtr(const NDArray& x, const NDArray& out);
TND_API NDArray log_ndtr(const NDArray& x);
TND_API void log_ndtr(const NDArray& x, const NDArray& out);
TND_API NDArray ndtri(const NDArray& x);
TND_API void ndtri(const NDArray& x, const NDArray& out);
TND_API NDArray logit(const NDArray& x);
TND_API void logit(const NDArray& x, const NDArray& out);
TND_API NDArray xlogy(const NDArray& x, const NDArray& y);
TND_API void xlogy(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray xlog1py(const NDArray& x, const NDArray& y);
TND_API void xlog1py(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray i0e(const NDArray& x);
TND_API void i0e(const NDArray& x, const NDArray& out);
TND_API NDArray i1e(const NDArray& x);
TND_API void i1e(const NDArray& x, const NDArray& out);

/// These run on the host, whatever the device.
TND_API NDArray igamma(const NDArray& a, const NDArray& x);
TND_API void igamma(const NDArray& a, const NDArray& x, const NDArray& out);
TND_API NDArray igammac(const NDArray& a, const NDArray& x);
TND_API void igammac(const NDArray& a, const NDArray& x, const NDArray& out);
TND_API NDArray betainc(const NDArray& a, const NDArray& b, const NDArray& x, Out out = {});

}  // namespace tandem::ops
