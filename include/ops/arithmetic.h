#pragma once

#include <cstdint>
#include <utility>

#include "../array/NDArray.h"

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

}  // namespace tandem::ops
