#include "blas/products.h"

#include <cblas.h>

#include <complex>
#include <tuple>

#include "blas/precision.h"

namespace tandem::internal::blas {
namespace {

auto transposeIf(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }
auto halfOf(Triangle triangle) { return triangle.lower ? CblasLower : CblasUpper; }
auto diagonalOf(Triangle triangle) { return triangle.unitDiagonal ? CblasUnit : CblasNonUnit; }
int narrow(int64_t size) { return static_cast<int>(size); }

// Chooses among the routines for float, double and their complex types.
template <class T, class... Routines>
auto routineFor(Routines*... routines) {
  return std::get<ComplexNumber<T> ? 1 + sizeof(T) / 8 : sizeof(T) / 8>(std::tuple(routines...));
}

void dot(const Gemm& p) {
  inPrecision(p.type, cblas_sdot, cblas_ddot, [&]<class T>(T, const auto& function) {
    const T sum = function(narrow(p.k), reinterpret_cast<T*>(p.a.data), narrow(p.a.colStride()),
                           reinterpret_cast<T*>(p.b.data), narrow(p.b.rowStride()));
    T& c = *reinterpret_cast<T*>(p.c.data);
    c = static_cast<T>(p.alpha * sum + (p.beta == 0 ? 0 : p.beta * c));
  });
}

// The matrix is `length` by k.
void gemv(const Gemm& p, int64_t length, const Operand& matrix, std::byte* x, int64_t xStride, int64_t yStride) {
  inPrecision(p.type, cblas_sgemv, cblas_dgemv, [&]<class T>(T, const auto& function) {
    function(CblasColMajor, transposeIf(matrix.transposed), narrow(matrix.transposed ? p.k : length),
             narrow(matrix.transposed ? length : p.k), static_cast<T>(p.alpha), reinterpret_cast<T*>(matrix.data),
             narrow(matrix.ld), reinterpret_cast<T*>(x), narrow(xStride), static_cast<T>(p.beta),
             reinterpret_cast<T*>(p.c.data), narrow(yStride));
  });
}

template <class T>
void substituteByDivision(const T* a, int64_t n, Triangle triangle, T* x) {
  const bool forwards = triangle.lower != triangle.transposed;
  const auto at = [&](int64_t row, int64_t col) { return triangle.transposed ? a[row * n + col] : a[col * n + row]; };
  for (int64_t step = 0; step < n; ++step) {
    const int64_t k = forwards ? step : n - 1 - step;
    x[k] /= at(k, k);
    for (int64_t row = forwards ? k + 1 : 0; row < (forwards ? n : k); ++row) x[row] -= at(row, k) * x[k];
  }
}

// TRSM would pack the matrix, which for one vector costs more than the solution.
template <class T>
void solveForVector(const T* a, int64_t n, Triangle triangle, T* x) {
  const auto solve = [&](const auto& function) {
    function(CblasColMajor, halfOf(triangle), transposeIf(triangle.transposed), diagonalOf(triangle), narrow(n), a,
             narrow(n), x, 1);
  };
  solve(routineFor<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv));
}

template <class T>
void solveEach(const MatrixBatch& a, Triangle triangle, const MatrixBatch& b) {
  const T one = 1;
  // The complex routines take their factor by address.
  const auto alpha = std::get<ComplexNumber<T>>(std::tuple(one, &one));
  for (int64_t i = 0; i < b.count; ++i) {
    if (!triangle.unitDiagonal && a.hasSubnormalPivot<T>(i)) {
      for (int64_t col = 0; col < b.cols; ++col)
        substituteByDivision(a.at<T>(i), a.rows, triangle, b.at<T>(i) + col * b.rows);
    } else if (b.cols == 1) {
      solveForVector(a.at<T>(i), a.rows, triangle, b.at<T>(i));
    } else {
      routineFor<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
          CblasColMajor, CblasLeft, halfOf(triangle), transposeIf(triangle.transposed), diagonalOf(triangle),
          narrow(b.rows), narrow(b.cols), alpha, a.at<T>(i), narrow(a.rows), b.at<T>(i), narrow(b.rows));
    }
  }
}

}  // namespace

void multiply(const Gemm& p) {
  if (p.m == 1 && p.n == 1) return dot(p);
  if (p.n == 1) return gemv(p, p.m, p.a, p.b.data, p.b.rowStride(), 1);
  if (p.m == 1) return gemv(p, p.n, {p.b.data, p.b.ld, !p.b.transposed}, p.a.data, p.a.colStride(), p.c.ld);
  inPrecision(p.type, cblas_sgemm, cblas_dgemm, [&]<class T>(T, const auto& function) {
    function(CblasColMajor, transposeIf(p.a.transposed), transposeIf(p.b.transposed), narrow(p.m), narrow(p.n),
             narrow(p.k), static_cast<T>(p.alpha), reinterpret_cast<T*>(p.a.data), narrow(p.a.ld),
             reinterpret_cast<T*>(p.b.data), narrow(p.b.ld), static_cast<T>(p.beta), reinterpret_cast<T*>(p.c.data),
             narrow(p.c.ld));
  });
}

void solveTriangular(const MatrixBatch& a, Triangle triangle, const MatrixBatch& b) {
  TND_BUILD_SINGLE_SELECTOR(a.type, solveEach, (a, triangle, b), TND_LAPACK_TYPES);
}

}  // namespace tandem::internal::blas
