// Elementwise ops. One of two operands has the dtype of the first.
#include "common.h"

namespace tandem::dialect {
namespace {

using Binary = NDArray (*)(const NDArray&, const NDArray&);

Function inFirstType(Binary function) {
  return [=](const Call& c) { return as(function(c[0], c[1]), c[0].dataType()); };
}

bool areIntegers(const NDArray& x, const NDArray& y) { return !isFloat(x.dataType()) && !isFloat(y.dataType()); }

// Integers divide as they do in C.
NDArray quotient(const NDArray& x, const NDArray& y) { return areIntegers(x, y) ? ops::truncatediv(x, y) : x / y; }

NDArray floorQuotient(const NDArray& x, const NDArray& y) {
  return areIntegers(x, y) ? ops::truncatediv(x, y) : ops::floor(x / y);
}

NDArray remainder(const NDArray& x, const NDArray& y) { return areIntegers(x, y) ? ops::fmod(x, y) : x % y; }

DataType unsignedTypeOf(const NDArray& x) {
  if (!isInteger(x.dataType())) fail(Status::BAD_DATA_TYPE, "x must hold integers, not ", x.dataType());
  const int size = sizeOf(x.dataType());
  return size == 1 ? UINT8 : size == 2 ? UINT16 : size == 4 ? UINT32 : UINT64;
}

NDArray rotateLeft(const NDArray& x, const NDArray& count) {
  const NDArray bits = as(x, unsignedTypeOf(x));
  const int width = 8 * sizeOf(x.dataType());
  const NDArray shift = as(asIndices(count) & (width - 1), bits.dataType());
  return ops::bitwise_left_shift(bits, shift) | ops::bitwise_right_shift(bits, (width - shift) & (width - 1));
}

NDArray hammingDistance(const Call& c) {
  NDArray bits = as(as(c[0] ^ requireLength("y", c[1], c[0].shape()), unsignedTypeOf(c[0])), UINT64);
  // Neighbouring counts are added in fields of 2, 4 and 8 bits, and the product sums those in the top byte.
  for (const auto& [shift, mask] : {std::pair(1, 0x5555555555555555), {2, 0x3333333333333333}, {4, 0x0f0f0f0f0f0f0f0f}})
    bits = (bits & mask) + (ops::bitwise_right_shift(bits, shift) & mask);
  return as(ops::bitwise_right_shift(bits * 0x0101010101010101, 56).sum(), INT64);
}

// TensorFlow's rounding to 2^bits levels, of which 0 is exactly one.
NDArray fakeQuantized(const Call& c, const NDArray& least, const NDArray& greatest) {
  const NDArray x = asFloats(c[0]);
  const int64_t first = c.flag("narrow") ? 1 : 0, last = (1 << c.integerIn("bits", 2, 16)) - 1;
  const NDArray low = as(least, x.dataType());
  const NDArray step = (as(greatest, x.dataType()) - low) / (last - first);
  const NDArray zero = ops::floor(clamp(first - low / step, first, last) + 0.5);
  const NDArray start = (first - zero) * step;
  return ops::floor((clamp(x, start, (last - zero) * step) - start) / step + 0.5) * step + start;
}

void addBinaryOps(Dialect& d) {
  using X = const NDArray&;
  const auto addWithGradient = [&](const char* names, Binary f) { d.addWithGradient(names, "x y", inFirstType(f)); };
  addWithGradient("add", ops::add);
  addWithGradient("subtract Sub sub", ops::subtract);
  addWithGradient("multiply Mul", ops::multiply);
  addWithGradient("divide Div", quotient);
  addWithGradient("realdiv RealDiv", quotient);
  addWithGradient("floordiv", floorQuotient);
  addWithGradient("floormod", ops::floormod);
  addWithGradient("mod", remainder);

  addWithGradient("reversesubtract RSub", [](X x, X y) { return y - x; });
  addWithGradient("reversedivide RDiv", [](X x, X y) { return quotient(y, x); });
  addWithGradient("reversemod", [](X x, X y) {
    return areIntegers(x, y) ? ops::fmod(y, x) : ops::fmod(ops::trunc(y), ops::trunc(x));
  });
  addWithGradient("squaredsubtract squareddifference", [](X x, X y) { return (x - y).square(); });
  addWithGradient("assign set copy", [](X x, X y) { return y.broadcastTo(shape::broadcast(x.shape(), y.shape())); });

  const auto add = [&](const char* names, Binary f) { d.add(names, "x y", inFirstType(f)); };
  add("Pow", ops::pow);
  // The exponent of a base that is not positive has a gradient of 0.
  d.addGradient("Pow_bp", "x y",
                inFirstType([](X x, X y) { return x.pow(ops::select(x > 0, y, ops::stop_gradient(y))); }));
  add("maximum", ops::maximum);
  add("minimum", ops::minimum);
  // Each of two equal operands gets the whole gradient.
  d.addGradient("maximum_bp", "x y",
                inFirstType([](X x, X y) { return ops::select(x >= y, x, 0) + ops::select(y >= x, y, 0); }));
  d.addGradient("minimum_bp", "x y",
                inFirstType([](X x, X y) { return ops::select(x <= y, x, 0) + ops::select(y <= x, y, 0); }));
  add("divide_no_nan", [](X x, X y) { return ops::select(y == 0, 0, quotient(x, ops::select(y == 0, 1, y))); });
  add("truncatediv", [](X x, X y) { return ops::truncatediv(asIndices(x), asIndices(y)); });
  add("tf_atan2", ops::atan2);
  add("igamma", ops::igamma);
  add("igammac", ops::igammac);
  add("zeta Zeta", ops::zeta);
  add("boolean_and", ops::logical_and);
  add("boolean_or", ops::logical_or);
  add("boolean_xor", ops::logical_xor);
  add("bitwise_and", ops::bitwise_and);
  add("bitwise_or", ops::bitwise_or);
  add("bitwise_xor", ops::bitwise_xor);
  add("shift_bits", ops::bitwise_left_shift);
  add("rshift_bits", ops::bitwise_right_shift);
  add("cyclic_shift_bits", rotateLeft);
  add("cyclic_rshift_bits", [](X x, X y) { return rotateLeft(x, -asIndices(y)); });

  const auto addTest = [&](const char* names, Binary f) {
    d.add(names, "x y", [=](const Call& c) { return f(c[0], c[1]); });
  };
  addTest("equals equal", ops::equals);
  addTest("not_equals", ops::not_equals);
  addTest("less", ops::less);
  addTest("less_equal", ops::less_equal);
  addTest("greater", ops::greater);
  addTest("greater_equal", ops::greater_equal);
}

}  // namespace

void addArithmetic(Dialect& d) {
  addBinaryOps(d);
  const auto addUnary = [&](const char* names, NDArray (*function)(const NDArray&)) {
    d.add(names, "x", [=](const Call& c) { return as(function(c[0]), c[0].dataType()); });
  };
  addUnary("Floor floor", ops::floor);
  addUnary("rint", ops::rint);
  addUnary("square", ops::square);
  addUnary("Log1p log1p", ops::log1p);
  addUnary("lgamma", ops::lgamma);
  // It is +inf at every pole.
  addUnary("digamma",
           [](const NDArray& x) { return ops::select((x <= 0) & (x == ops::floor(x)), INFINITY, ops::digamma(x)); });
  addUnary("boolean_not", ops::logical_not);
  d.add("toggle_bits", "arrays... | -> results...", [](const Call& c) {
    OpResults results;
    for (const NDArray& x : c.inputs) results.push_back(~x);
    return results;
  });
  d.add("bits_hamming_distance", "x y", hammingDistance);
  d.add("polygamma polyGamma PolyGamma", "n x",
        [](const Call& c) { return as(ops::polygamma(c[0], c[1]), floatTypeOf(c[1])); });
  d.add("betainc BetaInc betaInc", "a b x",
        [](const Call& c) { return as(ops::betainc(c[0], c[1], c[2]), floatTypeOf(c[0])); });
  d.add("axpy", "x y alpha? | t factor=1",
        [](const Call& c) { return as(c.real(2, "factor") * c[0] + c[1], c[0].dataType()); });
  d.add("clipbyvalue ClipByValue", "x | t min max", [](const Call& c) {
    if (!(c.real("min") < c.real("max"))) fail(Status::BAD_PARAMS, "min must be less than max");
    return as(clamp(c[0], c.real("min"), c.real("max")), c[0].dataType());
  });
  // Despite its name, it gives a byte for each element.
  d.add("compare_and_bitpack", "x threshold", [](const Call& c) { return as(c[0] > c[1], UINT8); });
  d.add("fake_quant_with_min_max_vars fake_quant_with_min_max_args",
        "x low? high? | t min? max? | i bits=8 | b narrow=0",
        [](const Call& c) { return fakeQuantized(c, c.real(1, "min"), c.real(2, "max")); });
  d.add("fake_quant_with_min_max_vars_per_channel", "x min max | i bits=8 | b narrow=0", [](const Call& c) {
    return fakeQuantized(c, alongAxis("min", c[1], c[0], -1), alongAxis("max", c[2], c[0], -1));
  });
}

}  // namespace tandem::dialect
