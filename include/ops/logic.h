#pragma once

#include "Out.h"

namespace tandem::ops {

/// These give bools. Integers compare exactly, whatever their dtypes.
TND_API NDArray equals(const NDArray& x, const NDArray& y);
TND_API void equals(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray not_equals(const NDArray& x, const NDArray& y);
TND_API void not_equals(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray less(const NDArray& x, const NDArray& y);
TND_API void less(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray less_equal(const NDArray& x, const NDArray& y);
TND_API void less_equal(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray greater(const NDArray& x, const NDArray& y);
TND_API void greater(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray greater_equal(const NDArray& x, const NDArray& y);
TND_API void greater_equal(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray logical_and(const NDArray& x, const NDArray& y);
TND_API void logical_and(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray logical_or(const NDArray& x, const NDArray& y);
TND_API void logical_or(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray logical_xor(const NDArray& x, const NDArray& y);
TND_API void logical_xor(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray logical_not(const NDArray& x);
TND_API void logical_not(const NDArray& x, const NDArray& out);
TND_API NDArray isnan(const NDArray& x);
TND_API void isnan(const NDArray& x, const NDArray& out);
TND_API NDArray isinf(const NDArray& x);
TND_API void isinf(const NDArray& x, const NDArray& out);
TND_API NDArray isfinite(const NDArray& x);
TND_API void isfinite(const NDArray& x, const NDArray& out);
TND_API NDArray signbit(const NDArray& x);
TND_API void signbit(const NDArray& x, const NDArray& out);

/// x where the bool condition is true, and otherwise y.
TND_API NDArray select(const NDArray& condition, const NDArray& x, const NDArray& y, Out out = {});

/// For integers and bools.
TND_API NDArray bitwise_and(const NDArray& x, const NDArray& y);
TND_API void bitwise_and(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray bitwise_or(const NDArray& x, const NDArray& y);
TND_API void bitwise_or(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray bitwise_xor(const NDArray& x, const NDArray& y);
TND_API void bitwise_xor(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray bitwise_left_shift(const NDArray& x, const NDArray& y);
TND_API void bitwise_left_shift(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray bitwise_right_shift(const NDArray& x, const NDArray& y);
TND_API void bitwise_right_shift(const NDArray& x, const NDArray& y, const NDArray& out);
TND_API NDArray bitwise_invert(const NDArray& x);
TND_API void bitwise_invert(const NDArray& x, const NDArray& out);

}  // namespace tandem::ops
