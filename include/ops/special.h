// Special functions. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the regularised incomplete beta function: the probability that a beta variable is below x. A parameter of 0
/// or inf gives the limit. Integers and bools are taken as float64.
TND_API NDArray betainc(const NDArray& a, const NDArray& b, const NDArray& x, Out out = {});

/// Returns the x at which betainc(a, b, x) is p. Integers and bools are taken as float64.
TND_API NDArray betaincinv(const NDArray& a, const NDArray& b, const NDArray& p, Out out = {});

/// Returns the derivative of lgamma. Integers and bools are taken as float64.
TND_API NDArray digamma(const NDArray& x);
TND_API void digamma(const NDArray& x, const NDArray& out);

/// Returns the gradient of digamma: dOut times trigamma(x). Integers and bools are taken as float64.
TND_API NDArray digamma_bp(const NDArray& x, const NDArray& dOut);
TND_API void digamma_bp(const NDArray& x, const NDArray& dOut, const NDArray& out);

/// Returns the x above 0 at which digamma(x) is y. Integers and bools are taken as float64.
TND_API NDArray digammainv(const NDArray& y);
TND_API void digammainv(const NDArray& y, const NDArray& out);

/// Returns the error function. Integers and bools are taken as float64.
TND_API NDArray erf(const NDArray& x);
TND_API void erf(const NDArray& x, const NDArray& out);

/// Returns 1 - erf(x). Integers and bools are taken as float64.
TND_API NDArray erfc(const NDArray& x);
TND_API void erfc(const NDArray& x, const NDArray& out);

/// Returns exp(x^2) erfc(x). Integers and bools are taken as float64.
TND_API NDArray erfcx(const NDArray& x);
TND_API void erfcx(const NDArray& x, const NDArray& out);

/// Returns the inverse of erf. Integers and bools are taken as float64.
TND_API NDArray erfinv(const NDArray& x);
TND_API void erfinv(const NDArray& x, const NDArray& out);

/// Returns the gamma function. Integers and bools are taken as float64.
TND_API NDArray gamma(const NDArray& x);
TND_API void gamma(const NDArray& x, const NDArray& out);

/// Returns the x at which igammac(a, x) is p. Integers and bools are taken as float64.
TND_API NDArray gammainccinv(const NDArray& a, const NDArray& p);
TND_API void gammainccinv(const NDArray& a, const NDArray& p, const NDArray& out);

/// Returns the x at which igamma(a, x) is p. Integers and bools are taken as float64.
TND_API NDArray gammaincinv(const NDArray& a, const NDArray& p);
TND_API void gammaincinv(const NDArray& a, const NDArray& p, const NDArray& out);

/// Returns the modified Bessel function of order 0, times exp(-abs(x)). Integers and bools are taken as float64.
TND_API NDArray i0e(const NDArray& x);
TND_API void i0e(const NDArray& x, const NDArray& out);

/// Returns the modified Bessel function of order 1, times exp(-abs(x)). Integers and bools are taken as float64.
TND_API NDArray i1e(const NDArray& x);
TND_API void i1e(const NDArray& x, const NDArray& out);

/// Returns the regularised lower incomplete gamma function: the probability that a gamma variable of shape a is below
/// x. Integers and bools are taken as float64.
TND_API NDArray igamma(const NDArray& a, const NDArray& x);
TND_API void igamma(const NDArray& a, const NDArray& x, const NDArray& out);

/// Returns 1 - igamma(a, x), which stays accurate near 0. Integers and bools are taken as float64.
TND_API NDArray igammac(const NDArray& a, const NDArray& x);
TND_API void igammac(const NDArray& a, const NDArray& x, const NDArray& out);

/// Returns the logarithm of the absolute value of the beta function. Integers and bools are taken as float64.
TND_API NDArray lbeta(const NDArray& a, const NDArray& b);
TND_API void lbeta(const NDArray& a, const NDArray& b, const NDArray& out);

/// Returns the logarithm of the absolute value of gamma(x). Integers and bools are taken as float64.
TND_API NDArray lgamma(const NDArray& x);
TND_API void lgamma(const NDArray& x, const NDArray& out);

/// Returns the logarithm of ndtr. Integers and bools are taken as float64.
TND_API NDArray log_ndtr(const NDArray& x);
TND_API void log_ndtr(const NDArray& x, const NDArray& out);

/// Returns lgamma(x + n) - lgamma(x), the logarithm of the rising factorial, without cancellation. Integers and bools
/// are taken as float64.
TND_API NDArray log_poch(const NDArray& x, const NDArray& n);
TND_API void log_poch(const NDArray& x, const NDArray& n, const NDArray& out);

/// Returns log(p / (1 - p)). Integers and bools are taken as float64.
TND_API NDArray logit(const NDArray& p);
TND_API void logit(const NDArray& p, const NDArray& out);

/// Returns the logarithm of the multivariate gamma function of dimension d: d (d - 1) log(pi) / 4 plus the sum of
/// lgamma(a - j / 2) over j below d. Throws unless d is from 1 to a million, and a is above (d - 1) / 2. Integers and
/// bools are taken as float64.
TND_API NDArray multigammaln(const NDArray& a, int64_t d, Out out = {});

/// Returns the standard normal distribution function. Integers and bools are taken as float64.
TND_API NDArray ndtr(const NDArray& x);
TND_API void ndtr(const NDArray& x, const NDArray& out);

/// Returns the inverse of ndtr. Integers and bools are taken as float64.
TND_API NDArray ndtri(const NDArray& p);
TND_API void ndtri(const NDArray& p, const NDArray& out);

/// Returns the nth derivative of digamma; NaN for a negative or fractional n. Integers and bools are taken as float64.
TND_API NDArray polygamma(const NDArray& n, const NDArray& x);
TND_API void polygamma(const NDArray& n, const NDArray& x, const NDArray& out);

/// Returns Riemann's zeta function, for any real x. It is inf at 1. Integers and bools are taken as float64.
TND_API NDArray riemann_zeta(const NDArray& x);
TND_API void riemann_zeta(const NDArray& x, const NDArray& out);

/// Returns x log1p(y), and 0 where x is 0. Integers and bools are taken as float64.
TND_API NDArray xlog1py(const NDArray& x, const NDArray& y);
TND_API void xlog1py(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x log(y), and 0 where x is 0. Integers and bools are taken as float64.
TND_API NDArray xlogy(const NDArray& x, const NDArray& y);
TND_API void xlogy(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the Hurwitz zeta function: the sum of (q + k)^-x over k from 0 on, for x > 1. A negative q needs a whole x.
/// Integers and bools are taken as float64.
TND_API NDArray zeta(const NDArray& x, const NDArray& q);
TND_API void zeta(const NDArray& x, const NDArray& q, const NDArray& out);

}  // namespace tandem::ops
