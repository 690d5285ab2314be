// Arithmetic. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns x + y. Integers wrap, and for bools it is x or y. It takes complex numbers.
TND_API NDArray add(const NDArray& x, const NDArray& y);
TND_API void add(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x limited to low and then to high.
TND_API NDArray clip(const NDArray& x, const NDArray& low, const NDArray& high, Out out = {});

/// Returns x limited to low and then to high, in its own dtype whatever theirs are. The bounds of integers and bools
/// are rounded inwards. Throws if an integer would become a value that its dtype cannot hold.
TND_API NDArray clip_keep_dtype(const NDArray& x, const NDArray& low, const NDArray& high, Out out = {});

/// Returns x limited to [min, max], in its own dtype. Throws if that range is empty. Throws unless x holds integers or
/// floats.
TND_API NDArray clipbyvalue(const NDArray& x, double min, double max, Out out = {});

/// Returns the absolute value of x with the sign of y. Integers and bools are taken as float64.
TND_API NDArray copysign(const NDArray& x, const NDArray& y);
TND_API void copysign(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x / y, as true division. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray divide(const NDArray& x, const NDArray& y);
TND_API void divide(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the floor of the exact x / y, as in Python and NumPy. Throws if an integer is divided by 0. Throws unless x
/// and y hold integers or floats.
TND_API NDArray floordiv(const NDArray& x, const NDArray& y);
TND_API void floordiv(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the same as floordiv, but the plain x / y where either is infinite, as the array API's floor_divide
/// specifies. Throws if an integer is divided by 0. Throws unless x and y hold integers or floats.
TND_API NDArray floordiv_ieee(const NDArray& x, const NDArray& y);
TND_API void floordiv_ieee(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the remainder of floordiv, which has y's sign. Throws if an integer is divided by 0. Throws unless x and y
/// hold integers or floats.
TND_API NDArray floormod(const NDArray& x, const NDArray& y);
TND_API void floormod(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the remainder that has x's sign. Throws if an integer is divided by 0. Throws unless x and y hold integers
/// or floats.
TND_API NDArray fmod(const NDArray& x, const NDArray& y);
TND_API void fmod(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the greater of x and y, or NaN if either is.
TND_API NDArray maximum(const NDArray& x, const NDArray& y);
TND_API void maximum(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns the lesser of x and y, or NaN if either is.
TND_API NDArray minimum(const NDArray& x, const NDArray& y);
TND_API void minimum(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x * y. Integers wrap, and for bools it is x and y. It takes complex numbers.
TND_API NDArray multiply(const NDArray& x, const NDArray& y);
TND_API void multiply(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns -x. It takes complex numbers. Throws unless x holds integers or floats, or complex numbers.
TND_API NDArray negative(const NDArray& x);
TND_API void negative(const NDArray& x, const NDArray& out);

/// Returns the next value of the dtype after x, towards y. Integers and bools are taken as float64.
TND_API NDArray nextafter(const NDArray& x, const NDArray& y, Out out = {});

/// Returns a copy of x. It takes complex numbers. Throws unless x holds integers or floats, or complex numbers.
TND_API NDArray positive(const NDArray& x);
TND_API void positive(const NDArray& x, const NDArray& out);

/// Returns x to the power y, with C's special cases. Throws if an integer is raised to a negative integer. It takes
/// complex numbers. Throws unless x and y hold integers or floats, or complex numbers.
TND_API NDArray pow(const NDArray& x, const NDArray& y);
TND_API void pow(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns 1 / x. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray reciprocal(const NDArray& x);
TND_API void reciprocal(const NDArray& x, const NDArray& out);

/// Returns -1, 0 or 1, or NaN for NaN. For a complex x other than 0 it is x / abs(x). It takes complex numbers. Throws
/// unless x holds integers or floats, or complex numbers.
TND_API NDArray sign(const NDArray& x);
TND_API void sign(const NDArray& x, const NDArray& out);

/// Returns x times x. It takes complex numbers. Throws unless x holds integers or floats, or complex numbers.
TND_API NDArray square(const NDArray& x);
TND_API void square(const NDArray& x, const NDArray& out);

/// Returns x - y. Integers wrap. It takes complex numbers. Throws unless x and y hold integers or floats, or complex
/// numbers.
TND_API NDArray subtract(const NDArray& x, const NDArray& y);
TND_API void subtract(const NDArray& x, const NDArray& y, const NDArray& out);

/// Returns x / y with its fraction dropped. Throws if an integer is divided by 0. Throws unless x and y hold integers
/// or floats.
TND_API NDArray truncatediv(const NDArray& x, const NDArray& y);
TND_API void truncatediv(const NDArray& x, const NDArray& y, const NDArray& out);

}  // namespace tandem::ops
