#pragma once

#include <cstdint>
#include <utility>

#include "Out.h"

namespace tandem::ops {

/// These broadcast and promote as NumPy 2 does. Integers wrap.
TND_API NDArray add(const NDArray& x, const NDArray& y);
TND_API void add(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray subtract(const NDArray& x, const NDArray& y);
TND_API void subtract(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray multiply(const NDArray& x, const NDArray& y);
TND_API void multiply(const NDArray& x, const NDArray& y, const NDArray& out);
/// True division: integers give float64.
TND_API NDArray divide(const NDArray& x, const NDArray& y);
TND_API void divide(const NDArray& x, const NDArray& y, const NDArray& out);

/// The gradients of x * y, each summed back to its operand's shape. dOut broadcasts to the product's shape, and dx or
/// dy may be dOut itself.
TND_API std::pair<NDArray, NDArray> multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut);
TND_API void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, const NDArray& dx, const NDArray& dy);

/// Names one operand of a binary op.
enum class Operand : uint8_t { X, Y };

/// Only one of the two gradients.
TND_API NDArray multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of);
TND_API void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of, const NDArray& out);

/// Dividing integers by 0 gives 0.
TND_API NDArray floordiv(const NDArray& x, const NDArray& y);
TND_API void floordiv(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray floormod(const NDArray& x, const NDArray& y);
TND_API void floormod(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray truncatediv(const NDArray& x, const NDArray& y);
TND_API void truncatediv(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray fmod(const NDArray& x, const NDArray& y);
TND_API void fmod(const NDArray& x, const NDArray& y, const NDArray& out);

TND_API NDArray pow(const NDArray& x, const NDArray& y);
TND_API void pow(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray maximum(const NDArray& x, const NDArray& y);
TND_API void maximum(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray minimum(const NDArray& x, const NDArray& y);
TND_API void minimum(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray copysign(const NDArray& x, const NDArray& y);
TND_API void copysign(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray nextafter(const NDArray& x, const NDArray& y);
TND_API void nextafter(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray negative(const NDArray& x);
TND_API void negative(const NDArray& x, const NDArray& out);
TND_API NDArray positive(const NDArray& x);
TND_API void positive(const NDArray& x, const NDArray& out);
TND_API NDArray square(const NDArray& x);
TND_API void square(const NDArray& x, const NDArray& out);
TND_API NDArray reciprocal(const NDArray& x);
TND_API void reciprocal(const NDArray& x, const NDArray& out);
TND_API NDArray sign(const NDArray& x);
TND_API void sign(const NDArray& x, const NDArray& out);
TND_API NDArray clip(const NDArray& x, const NDArray& low, const NDArray& high, Out out = {});
TND_API NDArray clipbyvalue(const NDArray& x, double min, double max, Out out = {});

}  // namespace tandem::ops
