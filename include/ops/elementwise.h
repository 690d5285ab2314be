#pragma once

#include "Out.h"

/// Typed calls of the ops. Each gives a new array, or writes into `out`, which may overlap the inputs.
/// docs/op-reference.md describes each.
namespace tandem::ops {

/// These take integers and bools as float64.
TND_API NDArray sqrt(const NDArray& x);
TND_API void sqrt(const NDArray& x, const NDArray& out);
TND_API NDArray log(const NDArray& x);
TND_API void log(const NDArray& x, const NDArray& out);
TND_API NDArray exp(const NDArray& x);
TND_API void exp(const NDArray& x, const NDArray& out);

/// These keep an integer dtype.
TND_API NDArray abs(const NDArray& x);
TND_API void abs(const NDArray& x, const NDArray& out);
TND_API NDArray ceil(const NDArray& x);
TND_API void ceil(const NDArray& x, const NDArray& out);
TND_API NDArray floor(const NDArray& x);
TND_API void floor(const NDArray& x, const NDArray& out);
/// Ties go away from zero.
TND_API NDArray round(const NDArray& x);
TND_API void round(const NDArray& x, const NDArray& out);
/// Ties go to even.
TND_API NDArray rint(const NDArray& x);
TND_API void rint(const NDArray& x, const NDArray& out);
TND_API NDArray trunc(const NDArray& x);
TND_API void trunc(const NDArray& x, const NDArray& out);

/// These take integers and bools as float64.
TND_API NDArray rsqrt(const NDArray& x);
TND_API void rsqrt(const NDArray& x, const NDArray& out);
TND_API NDArray cbrt(const NDArray& x);
TND_API void cbrt(const NDArray& x, const NDArray& out);
TND_API NDArray exp2(const NDArray& x);
TND_API void exp2(const NDArray& x, const NDArray& out);
TND_API NDArray expm1(const NDArray& x);
TND_API void expm1(const NDArray& x, const NDArray& out);
TND_API NDArray log2(const NDArray& x);
TND_API void log2(const NDArray& x, const NDArray& out);
TND_API NDArray log10(const NDArray& x);
TND_API void log10(const NDArray& x, const NDArray& out);
TND_API NDArray log1p(const NDArray& x);
TND_API void log1p(const NDArray& x, const NDArray& out);
TND_API NDArray sinh(const NDArray& x);
TND_API void sinh(const NDArray& x, const NDArray& out);
TND_API NDArray cosh(const NDArray& x);
TND_API void cosh(const NDArray& x, const NDArray& out);
TND_API NDArray tanh(const NDArray& x);
TND_API void tanh(const NDArray& x, const NDArray& out);
TND_API NDArray asinh(const NDArray& x);
TND_API void asinh(const NDArray& x, const NDArray& out);
TND_API NDArray acosh(const NDArray& x);
TND_API void acosh(const NDArray& x, const NDArray& out);
TND_API NDArray atanh(const NDArray& x);
TND_API void atanh(const NDArray& x, const NDArray& out);
TND_API NDArray sin(const NDArray& x);
TND_API void sin(const NDArray& x, const NDArray& out);
TND_API NDArray cos(const NDArray& x);
TND_API void cos(const NDArray& x, const NDArray& out);
TND_API NDArray tan(const NDArray& x);
TND_API void tan(const NDArray& x, const NDArray& out);
TND_API NDArray asin(const NDArray& x);
TND_API void asin(const NDArray& x, const NDArray& out);
TND_API NDArray acos(const NDArray& x);
TND_API void acos(const NDArray& x, const NDArray& out);
TND_API NDArray atan(const NDArray& x);
TND_API void atan(const NDArray& x, const NDArray& out);
TND_API NDArray atan2(const NDArray& y, const NDArray& x);
TND_API void atan2(const NDArray& y, const NDArray& x, const NDArray& out);
TND_API NDArray hypot(const NDArray& x, const NDArray& y);
TND_API void hypot(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray logaddexp(const NDArray& x, const NDArray& y);
TND_API void logaddexp(const NDArray& x, const NDArray& y, const NDArray& out);

}  // namespace tandem::ops
