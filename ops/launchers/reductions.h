#pragma once

#include <optional>

#include "ops/helpers/params/reduce.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// What a variance needs beside its axes.
struct VarianceOptions {
  /// The divisor is the count less this.
  double correction = 0;
  /// The result is a standard deviation.
  bool root = false;
};

/// Reduces x, which has elements, over the axes. `out` keeps them with extent 1, and gets results rounded to `type`.
void reduceInto(ReduceOp op, const NDArray& x, AxisSet axes, DataType type, const NDArray& out,
                VarianceOptions options = {});
/// The same into a new array.
NDArray reduced(ReduceOp op, const NDArray& x, AxisSet axes, DataType type, VarianceOptions options = {});

/// Returns a power of two for each part of a float64 x that is reduced over the axes, which brings the part's greatest
/// absolute value well inside the range. Returns nothing if all are 1; a device synchronises to find that out.
std::optional<NDArray> rangeScalesOf(const NDArray& x, AxisSet axes, bool scalesUp = true);

/// Writes the sums of x over the axes on which `out` broadcasts to it. The sum of no elements is 0.
void sumInto(const NDArray& x, DataType type, const NDArray& out);
/// The same for the products of x and y, which broadcast to `extents`.
void sumProductsInto(const Shape& extents, const NDArray& x, const NDArray& y, DataType type, const NDArray& out);

/// The arrays of a binary op's backward pass. dx or dy is null if it is not wanted.
struct BinaryGradient {
  /// What x and y broadcast to.
  Shape extents;
  const NDArray& x;
  const NDArray& y;
  const NDArray& dOut;
  const NDArray* dx;
  const NDArray* dy;
};

/// Writes dx and dy, each summed back to its own shape, in one pass over dOut. `formula` takes x, y and dOut, and
/// returns the terms of both. If it is null they are dOut y and dOut x, and only then may a gradient be left out.
void binaryGradientInto(const BinaryGradient& arrays, const KernelId* formula, DataType type);

}  // namespace tandem::internal
