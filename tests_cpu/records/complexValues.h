// What the references for complex results are written with.
#pragma once

#include <algorithm>
#include <complex>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {

using Complex = std::complex<Value>;

/// The elements of an array of any dtype, by their coordinates.
class ComplexTable {
 public:
  explicit ComplexTable(const NDArray& x);
  ComplexTable(const Shape& shape, const std::function<Complex(Coords)>& at);

  Complex operator[](const Coords& at) const { return values_.at(Table::placeOf(extents, at)); }
  /// Returns them as a result, which for a real dtype has only the real parts.
  Expected as(DataType type) const;
  /// The same for a result whose errors have a 2-norm of at most so many ulps of `norm`, or by default of its own.
  Expected within(DataType type, double ulps, std::optional<Value> norm = {}) const;
  Value norm() const;

  Shape extents;

 private:
  std::vector<Complex> values_;
};

/// The transform of length n along an axis, by its definition. The sign is that of the exponent.
ComplexTable plainTransform(const ComplexTable& x, int axis, int64_t n, int sign, Value scale);

/// Returns a shape like `extents` that has from one to three axes, and is small enough for the plain loops.
Shape signalsLike(const Shape& extents);
/// Returns the bound that an op declares for a dtype's precision.
double declaredUlps(const std::string& op, DataType type);

inline constexpr DataTypeSet kFloatSet = TND_TYPE_SET(TND_FLOAT_TYPES);

}  // namespace tandem::testing
