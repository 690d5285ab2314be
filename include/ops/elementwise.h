#pragma once

#include "../array/NDArray.h"

/// Typed calls of the ops. Each gives a new array, or writes into `out`, which may overlap the inputs.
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

}  // namespace tandem::ops
