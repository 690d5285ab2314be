// The members and operators of NDArray that compute, as calls of ops.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/copying.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/dispatch/typedCall.h"

namespace tandem {

NDArray NDArray::dup() const { return ops::cast(*this, dataType()); }

NDArray NDArray::dup(char order) const { return NDArrayFactory::empty(shape(), dataType(), order).assign(*this); }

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

NDArray operator+(const NDArray& x, const NDArray& y) { return ops::add(x, y); }

NDArray operator-(const NDArray& x, const NDArray& y) { return ops::subtract(x, y); }

NDArray operator*(const NDArray& x, const NDArray& y) { return ops::multiply(x, y); }

NDArray operator/(const NDArray& x, const NDArray& y) { return ops::divide(x, y); }

NDArray operator-(const NDArray& x) { return ops::negative(x); }

}  // namespace tandem
