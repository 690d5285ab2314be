#include "blas/factorings.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

// LAPACKE's own functions would only add a library between these prototypes and the routines.
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapack.h>

#include "array/fail.h"
#include "blas/scratch.h"
#include "ops/helpers/typeLists.h"

// The header's names are macros, which add the hidden lengths of Fortran's strings.
#define TND_REAL_LAPACK(T, routine, ...) TND_EITHER_LAPACK(T, s##routine, d##routine, __VA_ARGS__)
#define TND_COMPLEX_LAPACK(T, routine, ...) TND_EITHER_LAPACK(T, c##routine, z##routine, __VA_ARGS__)
#define TND_EITHER_LAPACK(T, ofFloats, ofDoubles, ...) \
  if constexpr (std::is_same_v<PartOf<T>, float>) {    \
    LAPACK_##ofFloats(__VA_ARGS__);                    \
  } else {                                             \
    LAPACK_##ofDoubles(__VA_ARGS__);                   \
  }                                                    \
  static_assert(true)
#define TND_LAPACK(T, ofReal, ofComplex, ...)      \
  if constexpr (ComplexNumber<T>) {                \
    TND_COMPLEX_LAPACK(T, ofComplex, __VA_ARGS__); \
  } else {                                         \
    TND_REAL_LAPACK(T, ofReal, __VA_ARGS__);       \
  }                                                \
  static_assert(true)

namespace tandem::internal::blas {
namespace {

template <class T>
using PartOf = decltype(std::real(T()));

template <class Run>
void withType(DataType type, const Run& run) {
  const auto runWith = [&]<class T>() { run(T{}); };
  TND_BUILD_SINGLE_SELECTOR(type, runWith.template operator(), (), TND_LAPACK_TYPES);
}

struct Sizes {
  explicit Sizes(const MatrixBatch& a)
      : m(static_cast<lapack_int>(a.rows)), n(static_cast<lapack_int>(a.cols)), k(std::min(m, n)) {}

  lapack_int m, n, k;
};

// It starts as a query, and is sized by the routine's first answer.
template <class T>
class Workspace {
 public:
  T* data() { return values_.data(); }
  const lapack_int* size() const { return &size_; }

  // A float32 answer may have been rounded down.
  void fit() {
    const double wanted = std::ceil(static_cast<double>(std::real(values_[0])) * (1 + 0x1p-22));
    if (!(wanted >= 1 && wanted <= kMaxExtent))
      fail(Status::BAD_SHAPE, "LAPACK cannot count the workspace for a matrix this large");
    size_ = static_cast<lapack_int>(wanted);
    values_.resize(size_);
  }

 private:
  std::vector<T> values_{T(1)};
  lapack_int size_ = -1;
};

template <class T>
bool isFinite(const MatrixBatch& a, int64_t index, bool onlyLower) {
  int64_t others = 0;
  for (int64_t col = 0; col < a.cols; ++col) {
    const T* column = a.at<T>(index) + col * a.rows;
    others += std::count_if(column + (onlyLower ? col : 0), column + a.rows,
                            [](T x) { return !std::isfinite(std::real(x)) || !std::isfinite(std::imag(x)); });
  }
  return others == 0;
}

template <class T>
void fillWithNan(std::initializer_list<MatrixBatch> stacks, int64_t index) {
  for (const MatrixBatch& stack : stacks) {
    if (stack.data == nullptr) continue;
    const int parts = stack.type == DataType::COMPLEX64 || stack.type == DataType::COMPLEX128 ? 2 : 1;
    std::fill_n(stack.at<PartOf<T>>(index * parts), stack.rows * stack.cols * parts,
                std::numeric_limits<PartOf<T>>::quiet_NaN());
  }
}

// A real matrix's pair of conjugate eigenvectors comes as a column of real parts and one of imaginary parts.
template <class T>
void unpackEigenpairs(int64_t n, const T* parts, const T* columns, std::complex<T>* values, std::complex<T>* vectors) {
  for (int64_t j = 0; j < n; ++j) {
    const T imag = parts[n + j];
    values[j] = {parts[j], imag};
    if (vectors == nullptr) continue;
    const T* real = columns + (imag < 0 ? j - 1 : j) * n;
    for (int64_t i = 0; i < n; ++i)
      vectors[j * n + i] = {real[i], imag == 0 ? 0 : imag < 0 ? -real[n + i] : real[n + i]};
  }
}

// Plain elimination with partial pivoting. It returns the status.
template <class T>
int32_t luByDivision(T* a, int64_t rows, int64_t cols, int32_t* pivots) {
  int32_t status = 0;
  for (int64_t k = 0; k < std::min(rows, cols); ++k) {
    T* column = a + k * rows;
    const int64_t pivot =
        std::ranges::max_element(column + k, column + rows, {}, [](T x) { return std::abs(x); }) - column;
    pivots[k] = static_cast<int32_t>(pivot + 1);
    for (int64_t col = 0; col < cols; ++col) std::swap(a[col * rows + k], a[col * rows + pivot]);
    if (column[k] == T(0)) {
      if (status == 0) status = static_cast<int32_t>(k + 1);
      continue;
    }
    for (int64_t row = k + 1; row < rows; ++row) column[row] /= column[k];
    for (T* other = column + rows; other != a + cols * rows; other += rows) {
      const T factor = other[k];
      for (int64_t row = k + 1; row < rows; ++row) other[row] -= column[row] * factor;
    }
  }
  return status;
}

}  // namespace

void cholesky(const MatrixBatch& a, int32_t* statuses) {
  const Sizes sizes(a);
  withType(a.type, [&]<class T>(T) {
    for (int64_t i = 0; i < a.count; ++i) {
      TND_LAPACK(T, potrf, potrf, "L", &sizes.n, a.at<T>(i), &sizes.n, statuses + i);
    }
  });
}

void lu(const MatrixBatch& a, int32_t* pivots, int32_t* statuses) {
  const Sizes sizes(a);
  withType(a.type, [&]<class T>(T) {
    std::vector<T> original;
    for (int64_t i = 0; i < a.count; ++i) {
      original.assign(a.at<T>(i), a.at<T>(i) + a.rows * a.cols);
      TND_LAPACK(T, getrf, getrf, &sizes.m, &sizes.n, a.at<T>(i), &sizes.m, pivots + i * sizes.k, statuses + i);
      if (!a.hasSubnormalPivot<T>(i)) continue;
      std::ranges::copy(original, a.at<T>(i));
      statuses[i] = luByDivision(a.at<T>(i), a.rows, a.cols, pivots + i * sizes.k);
    }
  });
}

void qr(const MatrixBatch& a, const MatrixBatch& q) {
  const Sizes sizes(a);
  const auto width = static_cast<lapack_int>(q.cols);
  withType(a.type, [&]<class T>(T) {
    std::vector<T> scales(sizes.k);
    Workspace<T> factoring;
    Workspace<T> forming;
    lapack_int status = 0;
    const auto factor = [&](int64_t i) {
      TND_LAPACK(T, geqrf, geqrf, &sizes.m, &sizes.n, a.at<T>(i), &sizes.m, scales.data(), factoring.data(),
                 factoring.size(), &status);
    };
    const auto form = [&](int64_t i) {
      TND_LAPACK(T, orgqr, ungqr, &sizes.m, &width, &sizes.k, q.at<T>(i), &sizes.m, scales.data(), forming.data(),
                 forming.size(), &status);
    };
    factor(0);
    factoring.fit();
    form(0);
    forming.fit();
    requireScratch(scratchBytesOf(a));
    for (int64_t i = 0; i < a.count; ++i) {
      factor(i);
      std::copy_n(a.at<T>(i), a.rows * sizes.k, q.at<T>(i));
      form(i);
    }
  });
}

void svd(const MatrixBatch& a, const MatrixBatch& u, const MatrixBatch& values, const MatrixBatch& vh,
         int32_t* statuses) {
  const Sizes sizes(a);
  const char* job = u.data == nullptr ? "N" : u.cols == a.rows && vh.rows == a.cols ? "A" : "S";
  const auto vhRows = static_cast<lapack_int>(std::max<int64_t>(vh.rows, 1));
  withType(a.type, [&]<class T>(T) {
    std::vector<lapack_int> integers(8 * a.shorter());
    Workspace<T> work;
    // The complex routine cannot be asked for the size of this.
    const int64_t k = a.shorter();
    const int64_t partCount =
        u.data == nullptr ? 7 * k : k * std::max(5 * k + 5, 2 * std::max(a.rows, a.cols) + 2 * k + 1);
    if (ComplexNumber<T> && partCount > kMaxExtent)
      fail(Status::BAD_SHAPE, "LAPACK cannot count the workspace for a matrix this large");
    std::vector<PartOf<T>> parts(ComplexNumber<T> ? partCount : 0);
    const auto run = [&](int64_t i) {
      if constexpr (ComplexNumber<T>) {
        TND_COMPLEX_LAPACK(T, gesdd, job, &sizes.m, &sizes.n, a.at<T>(i), &sizes.m, values.at<PartOf<T>>(i), u.at<T>(i),
                           &sizes.m, vh.at<T>(i), &vhRows, work.data(), work.size(), parts.data(), integers.data(),
                           statuses + i);
      } else {
        TND_REAL_LAPACK(T, gesdd, job, &sizes.m, &sizes.n, a.at<T>(i), &sizes.m, values.at<T>(i), u.at<T>(i), &sizes.m,
                        vh.at<T>(i), &vhRows, work.data(), work.size(), integers.data(), statuses + i);
      }
    };
    run(0);
    work.fit();
    requireScratch(scratchBytesOf(a));
    for (int64_t i = 0; i < a.count; ++i) {
      statuses[i] = 0;
      isFinite<T>(a, i, false) ? run(i) : fillWithNan<T>({u, values, vh}, i);
    }
  });
}

void eigh(const MatrixBatch& a, const MatrixBatch& values, bool vectors, int32_t* statuses) {
  const Sizes sizes(a);
  withType(a.type, [&]<class T>(T) {
    Workspace<T> work;
    Workspace<lapack_int> integers;
    Workspace<PartOf<T>> parts;
    const auto run = [&](int64_t i) {
      if constexpr (ComplexNumber<T>) {
        TND_COMPLEX_LAPACK(T, heevd, vectors ? "V" : "N", "L", &sizes.n, a.at<T>(i), &sizes.n, values.at<PartOf<T>>(i),
                           work.data(), work.size(), parts.data(), parts.size(), integers.data(), integers.size(),
                           statuses + i);
      } else {
        TND_REAL_LAPACK(T, syevd, vectors ? "V" : "N", "L", &sizes.n, a.at<T>(i), &sizes.n, values.at<T>(i),
                        work.data(), work.size(), integers.data(), integers.size(), statuses + i);
      }
    };
    run(0);
    work.fit();
    parts.fit();
    integers.fit();
    requireScratch(scratchBytesOf(a));
    for (int64_t i = 0; i < a.count; ++i) {
      statuses[i] = 0;
      isFinite<T>(a, i, true) ? run(i) : fillWithNan<T>({a, values}, i);
    }
  });
}

void eig(const MatrixBatch& a, const MatrixBatch& values, const MatrixBatch& vectors, int32_t* statuses) {
  const Sizes sizes(a);
  const char* job = vectors.data != nullptr ? "V" : "N";
  withType(a.type, [&]<class T>(T) {
    using Complex = std::complex<PartOf<T>>;
    Workspace<T> work;
    std::vector<PartOf<T>> parts(2 * a.rows);
    std::vector<T> columns(!ComplexNumber<T> && vectors.data != nullptr ? a.rows * a.rows : 0);
    const auto run = [&](int64_t i) {
      if constexpr (ComplexNumber<T>) {
        TND_COMPLEX_LAPACK(T, geev, "N", job, &sizes.n, a.at<T>(i), &sizes.n, values.at<T>(i), nullptr, &sizes.n,
                           vectors.at<T>(i), &sizes.n, work.data(), work.size(), parts.data(), statuses + i);
      } else {
        TND_REAL_LAPACK(T, geev, "N", job, &sizes.n, a.at<T>(i), &sizes.n, parts.data(), parts.data() + a.rows, nullptr,
                        &sizes.n, columns.data(), &sizes.n, work.data(), work.size(), statuses + i);
        if (statuses[i] == 0)
          unpackEigenpairs(a.rows, parts.data(), columns.data(), values.at<Complex>(i), vectors.at<Complex>(i));
      }
    };
    run(0);
    work.fit();
    requireScratch(scratchBytesOf(a));
    for (int64_t i = 0; i < a.count; ++i) {
      statuses[i] = 0;
      isFinite<T>(a, i, false) ? run(i) : fillWithNan<T>({values, vectors}, i);
    }
  });
}

}  // namespace tandem::internal::blas
