// Comparisons and bits. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns whether isclose holds of all elements. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray allclose(const NDArray& x, const NDArray& y, double rtol = 1e-05, double atol = 1e-08,
    bool equalNan = false, Out out = {});

/// Returns whether x and y have the same shape and equal elements. With equalNan, NaNs equal each other. It takes
/// complex numbers.
TND_API NDArray array_equal(const NDArray& x, const NDArray& y, bool equalNan = false, Out out = {});

/// Returns the bits that both x and y have. Throws unless x and y hold integers or bools.
TND_API NDArray bitwise_and(const NDArray& x, const NDArray& y);
TND_API void bitwise_and(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x with every bit flipped. For a bool it is not x. Throws unless x holds integers or bools.
TND_API NDArray bitwise_invert(const NDArray& x);
TND_API void bitwise_invert(const NDArray& x, const NDArray& out);

/// Returns x shifted left by y bits. A count that is negative or too large shifts all of them out. Throws unless x and
/// y hold integers.
TND_API NDArray bitwise_left_shift(const NDArray& x, const NDArray& y);
TND_API void bitwise_left_shift(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the bits that x or y has. Throws unless x and y hold integers or bools.
TND_API NDArray bitwise_or(const NDArray& x, const NDArray& y);
TND_API void bitwise_or(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x shifted right by y bits, keeping its sign. Throws unless x and y hold integers.
TND_API NDArray bitwise_right_shift(const NDArray& x, const NDArray& y);
TND_API void bitwise_right_shift(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the bits in which x and y differ. Throws unless x and y hold integers or bools.
TND_API NDArray bitwise_xor(const NDArray& x, const NDArray& y);
TND_API void bitwise_xor(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x == y. Integers compare exactly, whatever their dtypes. It takes complex numbers.
TND_API NDArray equals(const NDArray& x, const NDArray& y);
TND_API void equals(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x > y. Integers compare exactly, whatever their dtypes.
TND_API NDArray greater(const NDArray& x, const NDArray& y);
TND_API void greater(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x >= y. Integers compare exactly, whatever their dtypes.
TND_API NDArray greater_equal(const NDArray& x, const NDArray& y);
TND_API void greater_equal(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether abs(x - y) is at most atol + rtol abs(y). An infinity is close only to itself, and a NaN only to
/// another with equalNan. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray isclose(const NDArray& x, const NDArray& y, double rtol = 1e-05, double atol = 1e-08,
    bool equalNan = false, Out out = {});

/// Returns whether x is neither NaN nor an infinity. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray isfinite(const NDArray& x);
TND_API void isfinite(const NDArray& x, const NDArray& out);

/// Returns whether x, or a part of it, is an infinity. It takes complex numbers. Integers and bools are taken as
/// float64.
TND_API NDArray isinf(const NDArray& x);
TND_API void isinf(const NDArray& x, const NDArray& out);

/// Returns whether x, or a part of it, is NaN. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray isnan(const NDArray& x);
TND_API void isnan(const NDArray& x, const NDArray& out);

/// Returns whether x < y. Integers compare exactly, whatever their dtypes.
TND_API NDArray less(const NDArray& x, const NDArray& y);
TND_API void less(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x <= y. Integers compare exactly, whatever their dtypes.
TND_API NDArray less_equal(const NDArray& x, const NDArray& y);
TND_API void less_equal(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether neither x nor y is zero.
TND_API NDArray logical_and(const NDArray& x, const NDArray& y);
TND_API void logical_and(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x is zero.
TND_API NDArray logical_not(const NDArray& x);
TND_API void logical_not(const NDArray& x, const NDArray& out);

/// Returns whether x or y is not zero.
TND_API NDArray logical_or(const NDArray& x, const NDArray& y);
TND_API void logical_or(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether just one of x and y is zero.
TND_API NDArray logical_xor(const NDArray& x, const NDArray& y);
TND_API void logical_xor(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns whether x != y. Integers compare exactly, whatever their dtypes. It takes complex numbers.
TND_API NDArray not_equals(const NDArray& x, const NDArray& y);
TND_API void not_equals(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x where the condition is true, and otherwise y. It takes complex numbers. Throws unless condition holds
/// bools.
TND_API NDArray select(const NDArray& condition, const NDArray& x, const NDArray& y, Out out = {});

/// Returns whether x's sign is negative, as that of -0 is. Integers and bools are taken as float64.
TND_API NDArray signbit(const NDArray& x);
TND_API void signbit(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
