#include "tests_cpu/support/Dense.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {

Dense::Dense(int64_t rows, int64_t cols, const std::function<long double(int64_t, int64_t)>& at)
    : rows_(rows), cols_(cols), values_(rows * cols) {
  for (int64_t place = 0; place < rows * cols; ++place) values_[place] = at(place / cols, place % cols);
}

Dense Dense::identity(int64_t n) {
  return {n, n, [](int64_t i, int64_t j) { return i == j ? 1 : 0; }};
}

std::vector<Dense> Dense::of(const NDArray& array, const Shape& batch, bool isVector) {
  const int64_t rows = array.sizeAt(isVector ? -1 : -2);
  const int64_t cols = isVector ? 1 : array.sizeAt(-1);
  Shape extents = batch;
  extents.push_back(rows);
  if (!isVector) extents.push_back(cols);
  const std::vector<long double> values = elementsOf(array.broadcastTo(extents));
  std::vector<Dense> matrices;
  for (int64_t n = 0; n < ShapeInfo(DataType::BOOL, batch).length(); ++n)
    matrices.emplace_back(rows, cols, [&](int64_t i, int64_t j) { return values[(n * rows + i) * cols + j]; });
  return matrices;
}

Dense Dense::transposed() const {
  return {cols_, rows_, [this](int64_t i, int64_t j) { return (*this)(j, i); }};
}

Dense Dense::lower() const {
  return {rows_, cols_, [this](int64_t i, int64_t j) { return i >= j ? (*this)(i, j) : 0; }};
}

Dense Dense::mirrored() const {
  return {rows_, cols_, [this](int64_t i, int64_t j) { return (*this)(std::max(i, j), std::min(i, j)); }};
}

long double Dense::norm() const {
  return std::sqrt(std::inner_product(values_.begin(), values_.end(), values_.begin(), 0.0L));
}

long double Dense::determinant() const {
  Dense a = *this;
  long double product = 1;
  for (int64_t j = 0; j < cols_; ++j) {
    for (int64_t i = j + 1; i < rows_; ++i) {
      if (std::abs(a(i, j)) > std::abs(a(j, j))) {
        std::swap_ranges(&a(i, 0), &a(i, 0) + cols_, &a(j, 0));
        product = -product;
      }
      const long double ratio = a(i, j) == 0 ? 0 : a(i, j) / a(j, j);
      for (int64_t col = j; col < cols_; ++col) a(i, col) -= ratio * a(j, col);
    }
    product *= a(j, j);
  }
  return product;
}

Dense Dense::eigenvalues() const {
  Dense a = *this;
  const long double negligible = norm() * 0x1p-70L;
  for (bool turned = true; std::exchange(turned, false);) {
    for (int64_t p = 0; p < rows_; ++p) {
      for (int64_t q = 0; q < p; ++q) {
        if (std::abs(a(p, q)) <= negligible) continue;
        const long double ratio = (a(q, q) - a(p, p)) / (2 * a(p, q));
        const long double tangent = std::copysign(1.0L, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
        const long double cosine = 1 / std::sqrt(tangent * tangent + 1);
        const auto rotate = [&](long double& x, long double& y) {
          std::tie(x, y) = std::pair(cosine * (x - tangent * y), cosine * (y + tangent * x));
        };
        for (int64_t i = 0; i < rows_; ++i) rotate(a(i, p), a(i, q));
        for (int64_t i = 0; i < rows_; ++i) rotate(a(p, i), a(q, i));
        a(p, q) = a(q, p) = 0;
        turned = true;
      }
    }
  }
  Dense values(rows_, 1, [&](int64_t i, int64_t) { return a(i, i); });
  std::ranges::sort(values.values_);
  return values;
}

Dense Dense::operator*(const Dense& other) const {
  return {rows_, other.cols_, [&](int64_t i, int64_t j) {
            long double sum = 0;
            for (int64_t p = 0; p < cols_; ++p) sum += (*this)(i, p) * other(p, j);
            return sum;
          }};
}

Dense Dense::operator*(long double factor) const {
  return {rows_, cols_, [&](int64_t i, int64_t j) { return (*this)(i, j) * factor; }};
}

Dense Dense::operator-(const Dense& other) const {
  return {rows_, cols_, [&](int64_t i, int64_t j) { return (*this)(i, j) - other(i, j); }};
}

}  // namespace tandem::testing
