// The members and operators of NDArray that compute, as calls of ops.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/calls.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/dispatch/smallSelections.h"
#include "ops/dispatch/typedCall.h"

namespace tandem {

NDArray NDArray::dup() const {
  if (std::optional<NDArray> copy = internal::tryDupFew(*this, ordering())) return std::move(*copy);
  return ops::cast(*this, dataType());
}

NDArray NDArray::dup(char order) const {
  if (std::optional<NDArray> copy = internal::tryDupFew(*this, order)) return std::move(*copy);
  return NDArrayFactory::empty(shape(), dataType(), order).assign(*this);
}

NDArray NDArray::cast(DataType type) const { return ops::cast(*this, type); }

NDArray NDArray::denseAs(DataType type) const {
  const LaunchContext::Scope onHost(LaunchContext::cpu());
  // A bool array may hold other bytes than 0 and 1, which a C++ bool must not.
  const NDArray source = type == DataType::BOOL && dataType() == type ? cast(DataType::UINT8) : asReadOnly();
  return source.dataType() == type && isContiguous('c') ? source : NDArrayFactory::empty(shape(), type).assign(source);
}

NDArray NDArray::reshape(const Shape& extents) const {
  const Shape resolved = internal::resolveReshape(*this, extents);
  const std::optional<Shape> viewStrides = internal::stridesForReshape(*this, resolved);
  if (!viewStrides) return dup('c').view(ShapeInfo(dataType(), resolved), 0);
  return view(ShapeInfo::strided(dataType(), resolved, *viewStrides), offset_);
}

const NDArray& NDArray::assign(const NDArray& source) const {
  if (internal::tryCopyFew(source, *this)) return *this;
  // The typed call would also return a copy of this handle.
  static const DeclarableOp& op = internal::builtInOp("assign");
  internal::callInto(*this, op, {this, &source});
  return *this;
}

const NDArray& NDArray::operator+=(const NDArray& other) const {
  ops::add(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator-=(const NDArray& other) const {
  ops::subtract(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator*=(const NDArray& other) const {
  ops::multiply(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator/=(const NDArray& other) const {
  ops::divide(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator%=(const NDArray& other) const {
  ops::floormod(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator&=(const NDArray& other) const {
  ops::bitwise_and(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator|=(const NDArray& other) const {
  ops::bitwise_or(*this, other, *this);
  return *this;
}

const NDArray& NDArray::operator^=(const NDArray& other) const {
  ops::bitwise_xor(*this, other, *this);
  return *this;
}

bool NDArray::equalsTo(const NDArray& other, double tolerance) const {
  if (!isSameShape(other) || dataType() != other.dataType()) return false;
  if (!isFloat(dataType()) && !isComplex(dataType())) return ops::array_equal(*this, other).e<bool>();
  const NDArray& x = *this;
  return (ops::isclose(x, other, 0, tolerance) | ops::isclose(x, other, tolerance, 0) |
          ops::isclose(other, x, tolerance, 0))
      .all()
      .e<bool>();
}

NDArray NDArray::abs() const { return ops::abs(*this); }
NDArray NDArray::sqrt() const { return ops::sqrt(*this); }
NDArray NDArray::square() const { return ops::square(*this); }
NDArray NDArray::exp() const { return ops::exp(*this); }
NDArray NDArray::log() const { return ops::log(*this); }
NDArray NDArray::tanh() const { return ops::tanh(*this); }
NDArray NDArray::pow(const NDArray& exponent) const { return ops::pow(*this, exponent); }
NDArray NDArray::clip(const NDArray& low, const NDArray& high) const { return ops::clip(*this, low, high); }
NDArray NDArray::matmul(const NDArray& other) const { return ops::matmul(*this, other); }
NDArray NDArray::dot(const NDArray& other) const { return ops::dot(*this, other); }
NDArray NDArray::cumsum(std::optional<int64_t> axis) const { return ops::cumsum(*this, axis); }
NDArray NDArray::argsort(int64_t axis) const { return ops::argsort(*this, axis); }
NDArray NDArray::squeeze(List<int64_t> axes) const { return ops::squeeze(*this, axes); }
NDArray NDArray::swapaxes(int64_t first, int64_t second) const { return ops::swapaxes(*this, first, second); }

NDArray NDArray::sum(List<int64_t> axes, bool keepDims) const { return ops::reduce_sum(*this, axes, keepDims); }
NDArray NDArray::prod(List<int64_t> axes, bool keepDims) const { return ops::reduce_prod(*this, axes, keepDims); }
NDArray NDArray::mean(List<int64_t> axes, bool keepDims) const { return ops::reduce_mean(*this, axes, keepDims); }
NDArray NDArray::var(List<int64_t> axes, bool keepDims) const { return ops::reduce_variance(*this, axes, keepDims); }
NDArray NDArray::std(List<int64_t> axes, bool keepDims) const { return ops::reduce_stdev(*this, axes, keepDims); }
NDArray NDArray::max(List<int64_t> axes, bool keepDims) const { return ops::reduce_max(*this, axes, keepDims); }
NDArray NDArray::min(List<int64_t> axes, bool keepDims) const { return ops::reduce_min(*this, axes, keepDims); }
NDArray NDArray::argmax(List<int64_t> axes, bool keepDims) const { return ops::argmax(*this, axes, keepDims); }
NDArray NDArray::argmin(List<int64_t> axes, bool keepDims) const { return ops::argmin(*this, axes, keepDims); }
NDArray NDArray::all(List<int64_t> axes, bool keepDims) const { return ops::all(*this, axes, keepDims); }
NDArray NDArray::any(List<int64_t> axes, bool keepDims) const { return ops::any(*this, axes, keepDims); }

NDArray operator+(const NDArray& x, const NDArray& y) { return ops::add(x, y); }
NDArray operator-(const NDArray& x, const NDArray& y) { return ops::subtract(x, y); }
NDArray operator*(const NDArray& x, const NDArray& y) { return ops::multiply(x, y); }
NDArray operator/(const NDArray& x, const NDArray& y) { return ops::divide(x, y); }
NDArray operator%(const NDArray& x, const NDArray& y) { return ops::floormod(x, y); }
NDArray operator==(const NDArray& x, const NDArray& y) { return ops::equals(x, y); }
NDArray operator!=(const NDArray& x, const NDArray& y) { return ops::not_equals(x, y); }
NDArray operator<(const NDArray& x, const NDArray& y) { return ops::less(x, y); }
NDArray operator<=(const NDArray& x, const NDArray& y) { return ops::less_equal(x, y); }
NDArray operator>(const NDArray& x, const NDArray& y) { return ops::greater(x, y); }
NDArray operator>=(const NDArray& x, const NDArray& y) { return ops::greater_equal(x, y); }
NDArray operator&(const NDArray& x, const NDArray& y) { return ops::bitwise_and(x, y); }
NDArray operator|(const NDArray& x, const NDArray& y) { return ops::bitwise_or(x, y); }
NDArray operator^(const NDArray& x, const NDArray& y) { return ops::bitwise_xor(x, y); }
NDArray operator-(const NDArray& x) { return ops::negative(x); }
NDArray operator~(const NDArray& x) { return ops::bitwise_invert(x); }
NDArray operator!(const NDArray& x) { return ops::logical_not(x); }

NDArray detail::logical(const NDArray& x, const NDArray& y, bool needsBoth) {
  return needsBoth ? ops::logical_and(x, y) : ops::logical_or(x, y);
}

}  // namespace tandem
