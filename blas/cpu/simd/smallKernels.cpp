// Products with a small b, where planning and packing would cost more than the work. A few rows of c are summed in
// registers, in the narrowest vectors that hold them.
#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {
namespace {

// One product, for the columns of one vector. With kWhole they fill it.
template <class T, int kCols, bool kWhole>
struct Columns {
  using V = Vec<T, kCols>;

  TND_INLINE V readRow(const std::byte* from) const {
    if constexpr (kWhole) {
      return read<V>(from);
    } else {
      return readFirst<V>(from, bytes);
    }
  }

  template <int kRows>
  TND_INLINE void multiplyRows(const std::byte* a, Rows b, std::byte* c) const {
    V sums[kRows] = {};
    for (int64_t left = p.k; left > 0; --left, a += p.a.colStride, b.data += b.stride) {
      TND_UNROLL
      for (int r = 0; r < kRows; ++r)
        sums[r] = fused(spread<V>(read<T>(a + r * p.a.rowStride)), read<V>(b.data), sums[r]);
    }
    TND_UNROLL
    for (int r = 0; r < kRows; ++r, c += p.c.rowStride) {
      V result = sums[r] * alpha;
      if (beta != 0) result = fused(spread<V>(beta), readRow(c), result);
      if constexpr (kWhole) {
        write(c, result);
      } else {
        writeFirst(c, result, bytes);
      }
    }
  }

  TND_INLINE void multiply(const std::byte* a, Rows b, std::byte* c) const {
    V copy[SmallProducts::kMaxSide];
    if (!kWhole || p.b.colStride != sizeof(T)) {
      for (int64_t k = 0; k < p.k; ++k) {
        const std::byte* row = b.data + k * b.stride;
        copy[k] = p.b.colStride == sizeof(T) ? readRow(row) : V{};
        for (int64_t col = 0; p.b.colStride != sizeof(T) && col < bytes / int64_t{sizeof(T)}; ++col)
          write(reinterpret_cast<T*>(copy + k) + col, read<T>(row + col * p.b.colStride));
      }
      b = {reinterpret_cast<std::byte*>(copy), sizeof(V)};
    }
    int64_t row = 0;
    for (; row + 4 <= p.m; row += 4) multiplyRows<4>(a + row * p.a.rowStride, b, c + row * p.c.rowStride);
    for (; row < p.m; ++row) multiplyRows<1>(a + row * p.a.rowStride, b, c + row * p.c.rowStride);
  }

  SmallProducts p;
  int64_t bytes;
  T alpha = factorOf<T>(p.alpha);
  T beta = factorOf<T>(p.beta);
};

// The columns from `first` on that one vector holds, in products [begin, end).
template <class T, int kCols>
void multiplyColumns(const SmallProducts& p, int64_t first, int64_t begin, int64_t end) {
  const int64_t cols = std::min<int64_t>(p.n - first, kCols);
  if constexpr (kCols * sizeof(T) > 16) {
    if (cols <= kCols / 2) return multiplyColumns<T, kCols / 2>(p, first, begin, end);
  }
  const auto run = [&](const auto columns) TND_INLINE_LAMBDA {
    const SmallProducts& own = columns.p;
    for (int64_t i = begin; i < end; ++i) {
      columns.multiply(own.a.data + i * own.aStep,
                       {own.b.data + i * own.bStep + first * own.b.colStride, own.b.rowStride},
                       own.c.data + i * own.cStep + first * sizeof(T));
    }
  };
  const int64_t bytes = cols * int64_t{sizeof(T)};
  if (cols == 1 && kCols * sizeof(T) == 16) return run(Columns<T, 1, true>{p, bytes});
  cols == kCols ? run(Columns<T, kCols, true>{p, bytes}) : run(Columns<T, kCols, false>{p, bytes});
}

template <class T>
void multiply(const SmallProducts& p) {
  // A group stays in the cache while each vector takes its columns.
  const int64_t group = p.n <= kWidth<T> ? p.count : std::max<int64_t>(64 / p.m, 1);
  for (int64_t begin = 0; begin < p.count; begin += group) {
    for (int64_t first = 0; first < p.n; first += kWidth<T>)
      multiplyColumns<T, kWidth<T>>(p, first, begin, std::min(begin + group, p.count));
  }
}

template <class T>
SmallKernel kernelOf() {
  return {multiply<T>};
}

SmallKernel selectKernel(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, kernelOf, (), TND_MATMUL_TYPES); }

}  // namespace

TND_SIMD_TABLE(smallKernels, simdEntry<SmallKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
