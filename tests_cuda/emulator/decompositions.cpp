// The stand-ins for QR, the SVD and the Hermitian eigenproblem. They compute in long double, so they say nothing of
// cuSOLVER's accuracy. The SVD and the eigenproblem do not converge for a matrix that is not finite or whose squares
// overflow. To exercise the callers, their batched forms also fail for a matrix whose first element is 0.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tests_cuda/emulator/standIns.h"

using namespace tandem::emulator;

namespace {

using Real = long double;
template <class N>
using Columns = std::vector<std::vector<N>>;
template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, Real, std::complex<Real>>;

template <class T>
Columns<Wide<T>> columnsOf(Matrix<T> a) {
  Columns<Wide<T>> columns;
  for (int j = 0; j < a.cols; ++j) columns.emplace_back(&a(0, j), &a(0, j) + a.rows);
  return columns;
}

template <class T>
void store(const Columns<Wide<T>>& columns, Matrix<T> to) {
  for (int j = 0; j < to.cols; ++j) std::copy_n(columns[j].begin(), to.rows, &to(0, j));
}

template <class T>
void spoil(Matrix<T> a) {
  for (int j = 0; j < a.cols; ++j) std::fill_n(&a(0, j), a.rows, NAN);
}

template <class N>
Columns<N> adjointOf(const Columns<N>& a) {
  Columns<N> result(a[0].size(), std::vector<N>(a.size()));
  for (size_t j = 0; j < a.size(); ++j) {
    for (size_t i = 0; i < a[j].size(); ++i) result[i][j] = conjugate(a[j][i]);
  }
  return result;
}

template <class N>
Columns<N> identity(size_t rows, size_t cols) {
  Columns<N> result(cols, std::vector<N>(rows));
  for (size_t j = 0; j < cols; ++j) result[j][j] = 1;
  return result;
}

template <class N>
N dot(const std::vector<N>& x, const std::vector<N>& y, size_t first = 0) {
  N sum = 0;
  for (size_t i = first; i < x.size(); ++i) sum += conjugate(x[i]) * y[i];
  return sum;
}

template <class N>
Real squaresOf(const std::vector<N>& x, size_t first = 0) {
  return std::real(dot(x, x, first));
}

// Applies I - scale v v^H, where v is 0 before k, 1 at k, and then `stored`.
template <class N>
void reflect(const std::vector<N>& stored, size_t k, N scale, std::vector<N>& x) {
  const N share = scale * (x[k] + dot(stored, x, k + 1));
  x[k] -= share;
  for (size_t i = k + 1; i < x.size(); ++i) x[i] -= share * stored[i];
}

// Householder's QR, stored as LAPACK stores it, with a real diagonal. Returns the scales.
template <class N>
std::vector<N> factor(Columns<N>& a) {
  std::vector<N> scales(std::min(a.size(), a[0].size()));
  for (size_t k = 0; k < scales.size(); ++k) {
    if (squaresOf(a[k], k + 1) == 0 && std::imag(a[k][k]) == 0) continue;
    const Real diagonal = -std::copysign(std::sqrt(squaresOf(a[k], k)), std::real(a[k][k]));
    scales[k] = (diagonal - a[k][k]) / diagonal;
    for (size_t i = k + 1; i < a[k].size(); ++i) a[k][i] /= a[k][k] - diagonal;
    a[k][k] = diagonal;
    for (size_t j = k + 1; j < a.size(); ++j) reflect(a[k], k, conjugate(scales[k]), a[j]);
  }
  return scales;
}

template <class N>
Columns<N> formQ(const Columns<N>& factored, const std::vector<N>& scales, size_t cols) {
  Columns<N> q = identity<N>(factored[0].size(), cols);
  for (std::vector<N>& column : q) {
    for (size_t k = scales.size(); k-- > 0;) reflect(factored[k], k, scales[k], column);
  }
  return q;
}

// Rotates pairs of columns until all are orthogonal, and sorts them from the longest down. Returns the rotation.
template <class N>
Columns<N> orthogonalize(Columns<N>& a) {
  Columns<N> v = identity<N>(a.size(), a.size());
  bool hasTurned = true;
  for (int sweep = 0; sweep < 60 && std::exchange(hasTurned, false); ++sweep) {
    for (size_t p = 0; p < a.size(); ++p) {
      for (size_t q = p + 1; q < a.size(); ++q) {
        const N cross = dot(a[p], a[q]);
        const Real first = squaresOf(a[p]);
        const Real second = squaresOf(a[q]);
        if (!(std::abs(cross) > 0x1p-58L * std::sqrt(first * second))) continue;
        hasTurned = true;
        const Real gap = (second - first) / (2 * std::abs(cross));
        const Real size = std::copysign(Real{1}, gap) / (std::abs(gap) + std::hypot(Real{1}, gap));
        const Real cosine = 1 / std::hypot(Real{1}, size);
        const N tangent = cross / std::abs(cross) * size;
        for (Columns<N>* turned : {&a, &v}) {
          std::vector<N>& x = (*turned)[p];
          std::vector<N>& y = (*turned)[q];
          for (size_t i = 0; i < x.size(); ++i)
            y[i] = cosine * (y[i] + tangent * std::exchange(x[i], cosine * (x[i] - conjugate(tangent) * y[i])));
        }
      }
    }
  }
  for (size_t j = 0; j < a.size(); ++j) {
    const auto longest = std::ranges::max_element(a.begin() + static_cast<ptrdiff_t>(j), a.end(), {},
                                                  [](const std::vector<N>& x) { return squaresOf(x); });
    std::swap(v[j], v[longest - a.begin()]);
    std::swap(a[j], *longest);
  }
  return v;
}

template <class N>
struct Svd {
  Columns<N> u;
  std::vector<Real> values;
  Columns<N> v;
};

template <class N>
Svd<N> svdOf(Columns<N> a, bool isFull) {
  if (a.size() > a[0].size()) {
    Svd<N> flipped = svdOf(adjointOf(a), isFull);
    std::swap(flipped.u, flipped.v);
    return flipped;
  }
  Svd<N> result;
  result.v = orthogonalize(a);
  // The R of orthogonal columns is diagonal, and Q also has vectors for the values that are 0.
  const std::vector<N> scales = factor(a);
  result.u = formQ(a, scales, isFull ? a[0].size() : a.size());
  for (size_t j = 0; j < a.size(); ++j) {
    result.values.push_back(std::abs(a[j][j]));
    for (N& element : result.u[j]) element *= std::real(a[j][j]) < 0 ? -1 : 1;
  }
  return result;
}

template <class R, class N>
bool isTame(const Columns<N>& a) {
  Real squares = 0;
  for (const std::vector<N>& column : a) squares += squaresOf(column);
  return std::isfinite(static_cast<R>(squares));
}

// Returns the status. With `givesV`, the last matrix is V and not its adjoint.
template <class T, class R>
int gesvd(Matrix<T> a, R* values, bool withVectors, Matrix<T> u, Matrix<T> v, bool givesV) {
  const auto columns = columnsOf(a);
  const bool fails = !isTame<R>(columns) || (givesV && a(0, 0) == T(0));
  spoil(a);
  if (fails) return 1;
  const auto svd = svdOf(columns, withVectors && u.cols == u.rows);
  std::ranges::copy(svd.values, values);
  if (withVectors) store(svd.u, u), store(givesV ? svd.v : adjointOf(svd.v), v);
  return 0;
}

// A shift makes the matrix negative definite, so that its singular vectors are its eigenvectors, in the right order.
template <class T, class R>
int syev(Matrix<T> a, R* values, bool withVectors, bool isBatched) {
  auto hermitian = columnsOf(a);
  Real shift = 0;
  for (int j = 0; j < a.cols; ++j) {
    for (int i = 0; i < j; ++i) hermitian[j][i] = conjugate(a(j, i));
    shift += squaresOf(hermitian[j]);
  }
  const bool fails = !isTame<R>(hermitian) || (isBatched && a(0, 0) == T(0));
  spoil(a);
  if (fails) return 1;
  auto shifted = hermitian;
  for (int j = 0; j < a.cols; ++j) shifted[j][j] -= 2 * std::sqrt(shift);
  const auto vectors = orthogonalize(shifted);
  for (int j = 0; j < a.cols; ++j) {
    Real value = 0;
    for (int i = 0; i < a.rows; ++i) value += std::real(conjugate(vectors[j][i]) * dot(hermitian[i], vectors[j]));
    values[j] = static_cast<R>(value);
  }
  // Values that the shift has made equal are equal to within the bound.
  std::sort(values, values + a.cols);
  if (withVectors) store(vectors, a);
  return 0;
}

template <class T>
void geqrf(Matrix<T> a, T* scales) {
  auto columns = columnsOf(a);
  std::ranges::copy(factor(columns), scales);
  store(columns, a);
}

template <class T>
void orgqr(Matrix<T> q, const T* scales, int count) {
  store(formQ(columnsOf(q), std::vector<Wide<T>>(scales, scales + count), q.cols), q);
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
#define TND_STAND_INS(P, T, R, ORGQR, SY)                                                                              \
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
  cusolverStatus_t cusolverDn##P##ORGQR##_bufferSize(cusolverDnHandle_t, int, int n, int, const T*, int, const T*,     \
                                                     int* size) {                                                      \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##ORGQR(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda,                 \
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
                                        T* a, int lda, R* values, T* u, int ldu, T* vh, int ldvh, T* work, int size,   \
                                        R*, int* info) {                                                               \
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
                                                           const T*, int, const R*, const T*, int, const T*, int,      \
                                                           int* size, gesvdjInfo_t, int) {                             \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode, int m, int n, T* a, \
                                                int lda, R* values, T* u, int ldu, T* v, int ldv, T* work, int size,   \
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
  cusolverStatus_t cusolverDn##P##SY##evd_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t, int n,   \
                                                     const T*, int, const R*, int* size) {                             \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##SY##evd(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t fill,    \
                                          int n, T* a, int lda, R* values, T* work, int size, int* info) {             \
    const Matrix<T> matrix{a, n, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 fill == CUBLAS_FILL_MODE_LOWER && matrix.isValid(handle) && holds(handle, values, n) &&               \
                     isWorkspace(handle, work, size, n) && holds(handle, info, 1),                                     \
                 kBadSolver, [=] { *info = syev(matrix, values, mode == CUSOLVER_EIG_MODE_VECTOR, false); });          \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##SY##evjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t,   \
                                                            int n, const T*, int, const R*, int* size, syevjInfo_t,    \
                                                            int) {                                                     \
    return answer(size, n);                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##SY##evjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode,                    \
                                                 cublasFillMode_t fill, int n, T* a, int lda, R* values, T* work,      \
                                                 int size, int* infos, syevjInfo_t, int count) {                       \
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

TND_STAND_INS(S, float, float, orgqr, sy)
TND_STAND_INS(D, double, double, orgqr, sy)
TND_STAND_INS(C, cuComplex, float, ungqr, he)
TND_STAND_INS(Z, cuDoubleComplex, double, ungqr, he)
