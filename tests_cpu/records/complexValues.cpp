#include "tests_cpu/records/complexValues.h"

#include <numbers>

namespace tandem::testing {

ComplexTable::ComplexTable(const NDArray& x) : extents(x.shape()), values_(x.lengthOf()) {
  const Values parts = elementsOf(x);
  for (size_t i = 0; i < values_.size(); ++i)
    values_[i] = isComplex(x.dataType()) ? Complex(parts[2 * i], parts[2 * i + 1]) : parts[i];
}

ComplexTable::ComplexTable(const Shape& shape, const std::function<Complex(Coords)>& at) : extents(shape) {
  forEachCoords(shape, [&](const Coords& coords) { values_.push_back(at(coords)); });
}

Expected ComplexTable::as(DataType type) const {
  Expected expected{extents, type, {}};
  for (const Complex z : values_) {
    expected.values.push_back(z.real());
    if (isComplex(type)) expected.values.push_back(z.imag());
  }
  return expected;
}

Value ComplexTable::norm() const {
  Value sum = 0;
  for (const Complex z : values_) sum += std::norm(z);
  return std::sqrt(sum);
}

Expected ComplexTable::within(DataType type, double ulps, std::optional<Value> norm) const {
  Expected expected = as(type);
  const int bits = type == BFLOAT16 ? 7 : type == FLOAT16 ? 10 : partTypeOf(type) == FLOAT32 ? 23 : 52;
  const Value allowed = std::ldexp(ulps * norm.value_or(this->norm()), -bits);
  expected.property = [wanted = expected.values, allowed](const std::vector<NDArray>& got) {
    Value sum = 0;
    for (size_t i = 0; const Value value : elementsOf(got[0])) sum += std::pow(value - wanted[i++], 2);
    return ::testing::AssertionResult(std::sqrt(sum) <= allowed)
           << "the errors' norm is " << std::sqrt(sum) << ", and may be " << allowed;
  };
  return expected;
}

ComplexTable plainTransform(const ComplexTable& x, int axis, int64_t n, int sign, Value scale) {
  std::vector<Complex> roots(n);
  for (int64_t k = 0; k < n; ++k) roots[k] = std::polar(scale, sign * 2 * std::numbers::pi_v<Value> * k / n);
  Coords extents = coordsOf(x.extents);
  const int64_t given = std::min(std::exchange(extents[axis], n), n);
  return {extents, [&](Coords at) {
            const int64_t k = at[axis];
            Complex sum;
            for (at[axis] = 0; at[axis] < given; ++at[axis]) sum += x[at] * roots[at[axis] * k % n];
            return sum;
          }};
}

Shape signalsLike(const Shape& extents) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  const int64_t last = extents.size() == 0 ? 1 : extents[extents.size() - 1];
  if (length == 0) return {0, 6};
  if (extents.size() < 2) return {1 + (last - 1) % 70};
  return extents.size() == 2 ? Shape{1 + (extents[0] - 1) % 21, 1 + (last - 1) % 41} : Shape{2, 3, 1 + (last - 1) % 21};
}

double declaredUlps(const std::string& op, DataType type) {
  const Accuracy& bounds = OpRegistry::get(op).declaration().accuracy;
  return partTypeOf(type) == FLOAT64 ? bounds.float64 : bounds.float32;
}

}  // namespace tandem::testing
