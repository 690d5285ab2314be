// Elementary functions. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the absolute value of x. That of the lowest integer is itself. It takes complex numbers.
TND_API NDArray abs(const NDArray& x);
TND_API void abs(const NDArray& x, const NDArray& out);

/// Returns the inverse of cos. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray acos(const NDArray& x);
TND_API void acos(const NDArray& x, const NDArray& out);

/// Returns the inverse of cosh. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray acosh(const NDArray& x);
TND_API void acosh(const NDArray& x, const NDArray& out);

/// Returns x rounded to so many decimals, or for a negative number to tens, hundreds and so on, with ties to even. As
/// in NumPy, floats are scaled first, and that rounds too. Integers are exact, and wrap. It takes complex numbers.
/// Throws unless x holds integers or floats, or complex numbers.
TND_API NDArray around(const NDArray& x, int64_t decimals = 0, Out out = {});

/// Returns the inverse of sin. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray asin(const NDArray& x);
TND_API void asin(const NDArray& x, const NDArray& out);

/// Returns the inverse of sinh. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray asinh(const NDArray& x);
TND_API void asinh(const NDArray& x, const NDArray& out);

/// Returns the inverse of tan. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray atan(const NDArray& x);
TND_API void atan(const NDArray& x, const NDArray& out);

/// Returns the angle of the point (x, y), from -pi to pi. Integers and bools are taken as float64.
TND_API NDArray atan2(const NDArray& y, const NDArray& x);
TND_API void atan2(const NDArray& y, const NDArray& x, const NDArray& out);

/// Returns the inverse of tanh. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray atanh(const NDArray& x);
TND_API void atanh(const NDArray& x, const NDArray& out);

/// Returns the cube root of x. Integers and bools are taken as float64.
TND_API NDArray cbrt(const NDArray& x);
TND_API void cbrt(const NDArray& x, const NDArray& out);

/// Returns the least integer that is not below x.
TND_API NDArray ceil(const NDArray& x);
TND_API void ceil(const NDArray& x, const NDArray& out);

/// Returns the cosine of x radians. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray cos(const NDArray& x);
TND_API void cos(const NDArray& x, const NDArray& out);

/// Returns the hyperbolic cosine. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray cosh(const NDArray& x);
TND_API void cosh(const NDArray& x, const NDArray& out);

/// Returns the exponential of x. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray exp(const NDArray& x);
TND_API void exp(const NDArray& x, const NDArray& out);

/// Returns 2 to the power x. Integers and bools are taken as float64.
TND_API NDArray exp2(const NDArray& x);
TND_API void exp2(const NDArray& x, const NDArray& out);

/// Returns exp(x) - 1. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray expm1(const NDArray& x);
TND_API void expm1(const NDArray& x, const NDArray& out);

/// Returns the greatest integer that is not above x.
TND_API NDArray floor(const NDArray& x);
TND_API void floor(const NDArray& x, const NDArray& out);

/// Returns sqrt(x^2 + y^2), with no overflow on the way. Integers and bools are taken as float64.
TND_API NDArray hypot(const NDArray& x, const NDArray& y);
TND_API void hypot(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the natural logarithm of x. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray log(const NDArray& x);
TND_API void log(const NDArray& x, const NDArray& out);

/// Returns the logarithm of x to base 10. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray log10(const NDArray& x);
TND_API void log10(const NDArray& x, const NDArray& out);

/// Returns log(1 + x). It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray log1p(const NDArray& x);
TND_API void log1p(const NDArray& x, const NDArray& out);

/// Returns the logarithm of x to base 2. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray log2(const NDArray& x);
TND_API void log2(const NDArray& x, const NDArray& out);

/// Returns log(exp(x) + exp(y)). Integers and bools are taken as float64.
TND_API NDArray logaddexp(const NDArray& x, const NDArray& y);
TND_API void logaddexp(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the nearest integer, with ties to even. It takes complex numbers.
TND_API NDArray rint(const NDArray& x);
TND_API void rint(const NDArray& x, const NDArray& out);

/// Returns the nearest integer, with ties away from zero.
TND_API NDArray round(const NDArray& x);
TND_API void round(const NDArray& x, const NDArray& out);

/// Returns 1 / sqrt(x). Integers and bools are taken as float64.
TND_API NDArray rsqrt(const NDArray& x);
TND_API void rsqrt(const NDArray& x, const NDArray& out);

/// Returns the sine of x radians. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray sin(const NDArray& x);
TND_API void sin(const NDArray& x, const NDArray& out);

/// Returns the hyperbolic sine. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray sinh(const NDArray& x);
TND_API void sinh(const NDArray& x, const NDArray& out);

/// Returns the square root of x. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray sqrt(const NDArray& x);
TND_API void sqrt(const NDArray& x, const NDArray& out);

/// Returns the tangent of x radians. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray tan(const NDArray& x);
TND_API void tan(const NDArray& x, const NDArray& out);

/// Returns the hyperbolic tangent. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray tanh(const NDArray& x);
TND_API void tanh(const NDArray& x, const NDArray& out);

/// Returns x with its fraction dropped.
TND_API NDArray trunc(const NDArray& x);
TND_API void trunc(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
