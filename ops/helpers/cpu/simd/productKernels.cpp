// Small matrix products. A few columns of c are summed in registers, a vector of rows at a time.
#include <algorithm>

#include "ops/helpers/cpu/loops/matmul.h"
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {
namespace {

template <class T, int kRows>
struct Rows {
  using Type [[gnu::vector_size(kRows * sizeof(T))]] = T;
};
template <class T>
struct Rows<T, 1> {
  using Type = T;
};

template <class T>
struct Tile {
  int64_t m, n, k;
  int64_t aCol, bRow, bCol, cCol;
  T alpha, beta;

  template <int kRows, int kCols>
  TND_INLINE void block(const T* a, const T* b, T* c) const {
    using V = typename Rows<T, kRows>::Type;
    V sums[kCols] = {};
    for (int64_t left = k; left > 0; --left, a += aCol, b += bRow) {
      V column;
      std::memcpy(&column, a, sizeof column);
      TND_UNROLL
      for (int j = 0; j < kCols; ++j) sums[j] += column * b[j * bCol];
    }
    TND_UNROLL
    for (int j = 0; j < kCols; ++j) {
      V result = sums[j] * alpha;
      if (beta != 0) {
        V old;
        std::memcpy(&old, c + j * cCol, sizeof old);
        result += old * beta;
      }
      std::memcpy(c + j * cCol, &result, sizeof result);
    }
  }

  // Rows [first, m) of a run of products.
  template <int kRows>
  void rows(int64_t first, const T* a, const T* b, T* c, blas::Repeat repeat) const {
    const Tile own = *this;
    const int64_t last = first + (m - first) / kRows * kRows;
    for (int64_t i = 0; i < repeat.count && last > first; ++i) {
      for (int64_t row = first; row < last; row += kRows) {
        const T* left = a + i * repeat.a + row;
        const T* right = b + i * repeat.b;
        T* to = c + i * repeat.c + row;
        int64_t col = 0;
        for (; col + 4 <= own.n; col += 4) own.block<kRows, 4>(left, right + col * own.bCol, to + col * own.cCol);
        for (; col < own.n; ++col) own.block<kRows, 1>(left, right + col * own.bCol, to + col * own.cCol);
      }
    }
    if constexpr (kRows > 1) {
      if (last < m) rows<kRows / 2>(last, a, b, c, repeat);
    }
  }
};

template <class T>
void multiply(const blas::Gemm& p, blas::Repeat repeat) {
  constexpr int kWidest = std::max(sizeof(Vector<float, 1>), size_t{16}) / sizeof(T);
  constexpr int64_t kRoom = kProductTile * kProductTile;
  using Factor = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  const bool transposes = p.a.transposed && p.m > 1;
  const Tile<T> tile{p.m,
                     p.n,
                     p.k,
                     transposes ? p.m : p.a.colStride(),
                     p.b.rowStride(),
                     p.b.colStride(),
                     p.c.ld,
                     static_cast<T>(static_cast<Factor>(p.alpha)),
                     static_cast<T>(static_cast<Factor>(p.beta))};
  // A group stays in the cache while each width of vector takes its rows.
  const int64_t group = kRoom / (p.m * p.k);
  T transposed[kRoom];
  for (int64_t first = 0; first < repeat.count; first += group) {
    const int64_t count = std::min(group, repeat.count - first);
    const T* a = reinterpret_cast<const T*>(p.a.data) + first * repeat.a;
    for (int64_t i = 0; transposes && i < count; ++i) {
      for (int64_t col = 0; col < p.k; ++col) {
        for (int64_t row = 0; row < p.m; ++row)
          transposed[(i * p.k + col) * p.m + row] = a[i * repeat.a + row * p.a.ld + col];
      }
    }
    tile.template rows<kWidest>(0, transposes ? transposed : a, reinterpret_cast<const T*>(p.b.data) + first * repeat.b,
                                reinterpret_cast<T*>(p.c.data) + first * repeat.c,
                                {count, transposes ? p.m * p.k : repeat.a, repeat.b, repeat.c});
  }
}

template <class T>
MatmulKernel kernelOf() {
  return {multiply<T>};
}

MatmulKernel selectKernel(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, kernelOf, (), TND_MATMUL_TYPES); }

}  // namespace

TND_SIMD_TABLE(productKernels, simdEntry<MatmulKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
