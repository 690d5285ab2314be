// A matrix in long double, with the plain arithmetic that residuals are measured in.
#pragma once

#include <tandem.h>

#include <functional>
#include <vector>

namespace tandem::testing {

class Dense {
 public:
  Dense(int64_t rows, int64_t cols, const std::function<long double(int64_t, int64_t)>& at);
  static Dense identity(int64_t n);
  /// The matrices of an array, after broadcasting its batch. With `isVector` its last axis is a column.
  static std::vector<Dense> of(const NDArray& array, const Shape& batch, bool isVector = false);

  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }
  long double& operator()(int64_t i, int64_t j) { return values_[i * cols_ + j]; }
  long double operator()(int64_t i, int64_t j) const { return values_[i * cols_ + j]; }

  Dense transposed() const;
  /// The rest is zero.
  Dense lower() const;
  Dense upper() const { return transposed().lower().transposed(); }
  /// The symmetric matrix that has this one's lower triangle.
  Dense mirrored() const;
  /// Frobenius's.
  long double norm() const;
  /// By elimination.
  long double determinant() const;
  /// Of a symmetric matrix, as a column from the least up, by Jacobi's rotations.
  Dense eigenvalues() const;

  Dense operator*(const Dense& other) const;
  Dense operator*(long double factor) const;
  Dense operator-(const Dense& other) const;

 private:
  int64_t rows_;
  int64_t cols_;
  std::vector<long double> values_;
};

}  // namespace tandem::testing
