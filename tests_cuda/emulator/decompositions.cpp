// The stand-ins for QR, the SVD and the symmetric eigenproblem. They compute in long double, so they say nothing of
// cuSOLVER's accuracy. The SVD and the eigenproblem do not converge for a matrix that is not finite or whose squares
// overflow. To exercise the callers, their batched forms also fail for a matrix whose first element is 0.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "tests_cuda/emulator/standIns.h"

using namespace tandem::emulator;

namespace {

using Real = long double;
using Column = std::vector<Real>;
using Columns = std::vector<Column>;

template <class T>
Columns columnsOf(Matrix<T> a) {
  Columns columns;
  for (int j = 0; j < a.cols; ++j) columns.emplace_back(&a(0, j), &a(0, j) + a.rows);
  return columns;
}

template <class T>
void store(const Columns& columns, Matrix<T> to) {
  for (int j = 0; j < to.cols; ++j) std::copy_n(columns[j].begin(), to.rows, &to(0, j));
}

Columns transposeOf(const Columns& a) {
  Columns result(a[0].size(), Column(a.size()));
  for (size_t j = 0; j < a.size(); ++j) {
    for (size_t i = 0; i < a[j].size(); ++i) result[i][j] = a[j][i];
  }
  return result;
}

Columns identity(size_t rows, size_t cols) {
  Columns result(cols, Column(rows));
  for (size_t j = 0; j < cols; ++j) result[j][j] = 1;
  return result;
}

Real dot(const Column& x, const Column& y, size_t first = 0) {
  const auto skipped = static_cast<ptrdiff_t>(first);
  return std::inner_product(x.begin() + skipped, x.end(), y.begin() + skipped, Real{0});
}

// Applies I - scale v v^T, where v is 0 before k, 1 at k, and then `stored`.
void reflect(const Column& stored, size_t k, Real scale, Column& x) {
  const Real share = scale * (x[k] + dot(stored, x, k + 1));
  x[k] -= share;
  for (size_t i = k + 1; i < x.size(); ++i) x[i] -= share * stored[i];
}

// Householder's QR, stored as LAPACK stores it. Returns the scales.
Column factor(Columns& a) {
  Column scales(std::min(a.size(), a[0].size()));
  for (size_t k = 0; k < scales.size(); ++k) {
    if (dot(a[k], a[k], k + 1) == 0) continue;
    const Real diagonal = -std::copysign(std::sqrt(dot(a[k], a[k], k)), a[k][k]);
    scales[k] = (diagonal - a[k][k]) / diagonal;
    for (size_t i = k + 1; i < a[k].size(); ++i) a[k][i] /= a[k][k] - diagonal;
    a[k][k] = diagonal;
    for (size_t j = k + 1; j < a.size(); ++j) reflect(a[k], k, scales[k], a[j]);
  }
  return scales;
}

Columns formQ(const Columns& factored, const Column& scales, size_t cols) {
  Columns q = identity(factored[0].size(), cols);
  for (Column& column : q) {
    for (size_t k = scales.size(); k-- > 0;) reflect(factored[k], k, scales[k], column);
  }
  return q;
}

// Rotates pairs of columns until all are orthogonal, and sorts them from the longest down. Returns the rotation.
Columns orthogonalize(Columns& a) {
  Columns v = identity(a.size(), a.size());
  bool hasTurned = true;
  for (int sweep = 0; sweep < 60 && std::exchange(hasTurned, false); ++sweep) {
    for (size_t p = 0; p < a.size(); ++p) {
      for (size_t q = p + 1; q < a.size(); ++q) {
        const Real cross = dot(a[p], a[q]);
        const Real first = dot(a[p], a[p]);
        const Real second = dot(a[q], a[q]);
        if (!(std::abs(cross) > 0x1p-58L * std::sqrt(first * second))) continue;
        hasTurned = true;
        const Real gap = (second - first) / (2 * cross);
        const Real tangent = std::copysign(Real{1}, gap) / (std::abs(gap) + std::hypot(Real{1}, gap));
        const Real cosine = 1 / std::hypot(Real{1}, tangent);
        for (Columns* turned : {&a, &v}) {
          Column& x = (*turned)[p];
          Column& y = (*turned)[q];
          for (size_t i = 0; i < x.size(); ++i)
            y[i] = cosine * (y[i] + tangent * std::exchange(x[i], cosine * (x[i] - tangent * y[i])));
        }
      }
    }
  }
  for (size_t j = 0; j < a.size(); ++j) {
    const auto longest = std::ranges::max_element(a.begin() + static_cast<ptrdiff_t>(j), a.end(), {},
                                                  [](const Column& x) { return dot(x, x); });
    std::swap(v[j], v[longest - a.begin()]);
    std::swap(a[j], *longest);
  }
  return v;
}

struct Svd {
  Columns u;
  Column values;
  Columns v;
};

Svd svdOf(Columns a, bool isFull) {
  if (a.size() > a[0].size()) {
    Svd flipped = svdOf(transposeOf(a), isFull);
    std::swap(flipped.u, flipped.v);
    return flipped;
  }
  Svd result;
  result.v = orthogonalize(a);
  // The R of orthogonal columns is diagonal, and Q also has vectors for the values that are 0.
  const Column scales = factor(a);
  result.u = formQ(a, scales, isFull ? a[0].size() : a.size());
  for (size_t j = 0; j < a.size(); ++j) {
    result.values.push_back(std::abs(a[j][j]));
    for (Real& element : result.u[j]) element *= a[j][j] < 0 ? -1 : 1;
  }
  return result;
}

template <class T>
bool isTame(const Columns& a) {
  Real squares = 0;
  for (const Column& column : a) squares += dot(column, column);
  return std::isfinite(static_cast<T>(squares));
}

// Returns the status. With `givesV`, the last matrix is V and not its transpose.
template <class T>
int gesvd(Matrix<T> a, T* values, bool withVectors, Matrix<T> u, Matrix<T> v, bool givesV) {
  const Columns columns = columnsOf(a);
  const bool fails = !isTame<T>(columns) || (givesV && a(0, 0) == 0);
  store(Columns(a.cols, Column(a.rows, NAN)), a);
  if (fails) return 1;
  const Svd svd = svdOf(columns, withVectors && u.cols == u.rows);
  std::ranges::copy(svd.values, values);
  if (withVectors) store(svd.u, u), store(givesV ? svd.v : transposeOf(svd.v), v);
  return 0;
}

// A shift makes the matrix negative definite, so that its singular vectors are its eigenvectors, in the right order.
template <class T>
int syev(Matrix<T> a, T* values, bool withVectors, bool isBatched) {
  Columns symmetric = columnsOf(a);
  Real shift = 0;
  for (int j = 0; j < a.cols; ++j) {
    for (int i = 0; i < j; ++i) symmetric[j][i] = a(j, i);
    shift += dot(symmetric[j], symmetric[j]);
  }
  const bool fails = !isTame<T>(symmetric) || (isBatched && a(0, 0) == 0);
  store(Columns(a.cols, Column(a.rows, NAN)), a);
  if (fails) return 1;
  Columns shifted = symmetric;
  for (int j = 0; j < a.cols; ++j) shifted[j][j] -= 2 * std::sqrt(shift);
  const Columns vectors = orthogonalize(shifted);
  for (int j = 0; j < a.cols; ++j) {
    Real value = 0;
    for (int i = 0; i < a.rows; ++i) value += vectors[j][i] * dot(symmetric[i], vectors[j]);
    values[j] = static_cast<T>(value);
  }
  // Values that the shift has made equal are equal to within the bound.
  std::sort(values, values + a.cols);
  if (withVectors) store(vectors, a);
  return 0;
}

template <class T>
void geqrf(Matrix<T> a, T* scales) {
  Columns columns = columnsOf(a);
  std::ranges::copy(factor(columns), scales);
  store(columns, a);
}

template <class T>
void orgqr(Matrix<T> q, const T* scales, int count) {
  store(formQ(columnsOf(q), Column(scales, scales + count), q.cols), q);
}

// Matrices that lie one after the other.
template <class T>
struct Packed {
  Matrix<T> first;
  int count;

  Matrix<T> operator[](int i) const {
    return {first.data + int64_t{i} * first.ld * first.cols, first.rows, first.cols, first.ld};
  }
  bool isValid(LibraryHandle* handle) const {
    return count > 0 && first.isValid(handle) && (*this)[count - 1].isValid(handle);
  }
};

template <class T>
bool isWorkspace(LibraryHandle* handle, T* work, int size, int n) {
  return size >= workspaceFor(n) && holds(handle, work, size);
}

cusolverStatus_t answer(int* size, int n) { return *size = workspaceFor(n), CUSOLVER_STATUS_SUCCESS; }

}  // namespace

cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t* settings) {
  return *settings = new JacobiSettings, CUSOLVER_STATUS_SUCCESS;
}
cusolverStatus_t cusolverDnDestroyGesvdjInfo(gesvdjInfo_t settings) { return delete settings, CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnCreateSyevjInfo(syevjInfo_t* settings) { return cusolverDnCreateGesvdjInfo(settings); }
cusolverStatus_t cusolverDnDestroySyevjInfo(syevjInfo_t settings) { return cusolverDnDestroyGesvdjInfo(settings); }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TND_STAND_INS(P, T)                                                                                            \
  cublasStatus_t cublas##P##geqrfBatched(cublasHandle_t handle, int m, int n, T* const* a, int lda, T* const* scales,  \
                                         int* badArgument, int count) {                                                \
    *badArgument = 0;                                                                                                  \
    return queue(handle, lda >= m && holds(handle, a, count) && holds(handle, scales, count), kBadBlas, [=] {          \
      for (int i = 0; i < count; ++i) geqrf<T>({a[i], m, n, lda}, scales[i]);                                          \
    });                                                                                                                \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##geqrf_bufferSize(cusolverDnHandle_t, int, int n, T*, int, int* size) {               \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##geqrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* scales, T* work,    \
                                        int size, int* info) {                                                         \
    const Matrix<T> matrix{a, m, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 matrix.isValid(handle) && holds(handle, scales, std::min(m, n)) &&                                    \
                     isWorkspace(handle, work, size, n) && holds(handle, info, 1),                                     \
                 kBadSolver, [=] { geqrf(matrix, scales), *info = 0; });                                               \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##orgqr_bufferSize(cusolverDnHandle_t, int, int n, int, const T*, int, const T*,       \
                                                   int* size) {                                                        \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##orgqr(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda,                 \
                                        const T* scales, T* work, int size, int* info) {                               \
    const Matrix<T> matrix{a, m, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 m >= n && n >= k && matrix.isValid(handle) && holds(handle, scales, k) &&                             \
                     isWorkspace(handle, work, size, n) && holds(handle, info, 1),                                     \
                 kBadSolver, [=] { orgqr(matrix, scales, k), *info = 0; });                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##gesvd_bufferSize(cusolverDnHandle_t, int, int n, int* size) {                        \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##gesvd(cusolverDnHandle_t handle, signed char job, signed char sameJob, int m, int n, \
                                        T* a, int lda, T* values, T* u, int ldu, T* vh, int ldvh, T* work, int size,   \
                                        T*, int* info) {                                                               \
    const Matrix<T> matrix{a, m, n, lda};                                                                              \
    const Matrix<T> left{u, m, job == 'A' ? m : n, ldu};                                                               \
    const Matrix<T> right{vh, n, n, ldvh};                                                                             \
    return queue(handle,                                                                                               \
                 m >= n && job == sameJob && matrix.isValid(handle) && holds(handle, values, n) &&                     \
                     (job == 'N' || (left.isValid(handle) && right.isValid(handle))) &&                                \
                     isWorkspace(handle, work, size, n) && holds(handle, info, 1),                                     \
                 kBadSolver, [=] { *info = gesvd(matrix, values, job != 'N', left, right, false); });                  \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##gesvdjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, int, int n,          \
                                                           const T*, int, const T*, const T*, int, const T*, int,      \
                                                           int* size, gesvdjInfo_t, int) {                             \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode, int m, int n, T* a, \
                                                int lda, T* values, T* u, int ldu, T* v, int ldv, T* work, int size,   \
                                                int* infos, gesvdjInfo_t, int count) {                                 \
    const Packed<T> matrices{{a, m, n, lda}, count};                                                                   \
    const Packed<T> left{{u, m, m, ldu}, count};                                                                       \
    const Packed<T> right{{v, n, n, ldv}, count};                                                                      \
    return queue(handle,                                                                                               \
                 std::max(m, n) <= 32 && matrices.isValid(handle) && left.isValid(handle) && right.isValid(handle) &&  \
                     holds(handle, values, count * std::min(m, n)) && isWorkspace(handle, work, size, n) &&            \
                     holds(handle, infos, count),                                                                      \
                 kBadSolver, [=] {                                                                                     \
                   for (int i = 0; i < count; ++i)                                                                     \
                     infos[i] = gesvd(matrices[i], values + i * std::min(m, n), mode == CUSOLVER_EIG_MODE_VECTOR,      \
                                      left[i], right[i], true);                                                        \
                 });                                                                                                   \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##syevd_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t, int n,     \
                                                   const T*, int, const T*, int* size) {                               \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##syevd(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t fill,      \
                                        int n, T* a, int lda, T* values, T* work, int size, int* info) {               \
    const Matrix<T> matrix{a, n, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 fill == CUBLAS_FILL_MODE_LOWER && matrix.isValid(handle) && holds(handle, values, n) &&               \
                     isWorkspace(handle, work, size, n) && holds(handle, info, 1),                                     \
                 kBadSolver, [=] { *info = syev(matrix, values, mode == CUSOLVER_EIG_MODE_VECTOR, false); });          \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##syevjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t,     \
                                                          int n, const T*, int, const T*, int* size, syevjInfo_t,      \
                                                          int) {                                                       \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##syevjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode,                      \
                                               cublasFillMode_t fill, int n, T* a, int lda, T* values, T* work,        \
                                               int size, int* infos, syevjInfo_t, int count) {                         \
    const Packed<T> matrices{{a, n, n, lda}, count};                                                                   \
    return queue(handle,                                                                                               \
                 fill == CUBLAS_FILL_MODE_LOWER && matrices.isValid(handle) && holds(handle, values, count * n) &&     \
                     isWorkspace(handle, work, size, n) && holds(handle, infos, count),                                \
                 kBadSolver, [=] {                                                                                     \
                   for (int i = 0; i < count; ++i)                                                                     \
                     infos[i] = syev(matrices[i], values + i * n, mode == CUSOLVER_EIG_MODE_VECTOR, true);             \
                 });                                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

TND_STAND_INS(S, float)
TND_STAND_INS(D, double)
