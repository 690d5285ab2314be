// Values are first added in a small tree of their own type, and the result goes into a wider accumulator. On same-signed
// data each level of the tree, and a product before it, costs at most one unit in the last place: float32 allows itself
// one and float64 three. The order of the additions is the same for every vector width.
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {
namespace {

using math::Pair;
using math::widen;

enum class Factor : uint8_t { NONE, ROW, REPEATED };

// Where the leaves of a tree are: the first, and the bytes from each to the next.
struct Leaves {
  const std::byte* values;
  int64_t valueStep;
  const std::byte* factors;
  int64_t factorStep;

  TND_INLINE Leaves skip(int64_t count) const {
    return {values + count * valueStep, valueStep, factors + count * factorStep, factorStep};
  }
};

template <class T, Factor kFactor>
struct Summer {
  static constexpr bool kCompensated = std::is_same_v<T, double>;
  static constexpr int kNarrowLeaves = (kCompensated ? 8 : 2) / (kFactor == Factor::NONE ? 1 : 2);
  static constexpr int kLeaves = kFactor == Factor::NONE ? 8 : 4;
  // The accumulators along a row.
  static constexpr int kWidth = kCacheLine / sizeof(T);
  using V = Vector<T, 1>;

  template <class Lane, int kCount>
  TND_INLINE static Lane narrowTree(Leaves leaves) {
    if constexpr (kCount > 1) {
      return narrowTree<Lane, kCount / 2>(leaves) + narrowTree<Lane, kCount / 2>(leaves.skip(kCount / 2));
    } else if constexpr (kFactor == Factor::NONE) {
      return load<Lane>(leaves.values);
    } else {
      return load<Lane>(leaves.values) * (kFactor == Factor::ROW ? load<Lane>(leaves.factors) : Lane(load<T>(leaves.factors)));
    }
  }

  template <class Lane, int kCount>
  TND_INLINE static auto tree(Leaves leaves) {
    if constexpr (kCompensated) {
      return narrowTree<Lane, kCount>(leaves);
    } else if constexpr (kCount <= kNarrowLeaves) {
      return widen(narrowTree<Lane, kCount>(leaves));
    } else {
      return tree<Lane, kCount / 2>(leaves) + tree<Lane, kCount / 2>(leaves.skip(kCount / 2));
    }
  }

  template <class Wide>
  TND_INLINE static void add(Pair<Wide>& sum, Wide value) {
    if constexpr (kCompensated) {
      const Pair<Wide> exact = math::exactSum(sum.high, value);
      sum = {exact.high, sum.low + exact.low};
    } else {
      sum.high = sum.high + value;
    }
  }

  template <class Wide>
  TND_INLINE static void addToMemory(double* sums, int64_t lowPlane, Wide value) {
    Pair<Wide> sum{load<Wide>(sums), kCompensated ? load<Wide>(sums + lowPlane) : value};
    add(sum, value);
    store(sums, sum.high);
    if constexpr (kCompensated) store(sums + lowPlane, sum.low);
  }

  // Adds the upper half of the accumulators to the lower, until one is left.
  template <int kCount>
  TND_INLINE static Pair<double> fold(const double* high, const double* low) {
    if constexpr (kCount == 1) {
      return {high[0], low[0]};
    } else {
      double halfHigh[kCount / 2];
      double halfLow[kCount / 2];
#pragma omp simd
      for (int i = 0; i < kCount / 2; ++i) {
        Pair<double> sum{high[i], kCompensated ? low[i] + low[i + kCount / 2] : 0};
        add(sum, high[i + kCount / 2]);
        halfHigh[i] = sum.high;
        halfLow[i] = sum.low;
      }
      return fold<kCount / 2>(halfHigh, halfLow);
    }
  }

  TND_INLINE static Pair<double> sumRow(const std::byte* values, const std::byte* factors, int64_t count) {
    using Wide = decltype(tree<V, 1>({}));
    constexpr int kVectors = kWidth / kLanes<V>;
    Pair<Wide> sums[kVectors];
    for (Pair<Wide>& sum : sums) sum = {Wide(0), Wide(0)};
    const auto leavesAt = [&](int64_t col) {
      const int64_t offset = col * int64_t{sizeof(T)};
      return Leaves{values + offset, kCacheLine, factors + offset, kCacheLine};
    };
    int64_t col = 0;
    for (; col + int64_t{kLeaves} * kWidth <= count; col += int64_t{kLeaves} * kWidth) {
      TND_UNROLL
      for (int v = 0; v < kVectors; ++v) add(sums[v], tree<V, kLeaves>(leavesAt(col + int64_t{v} * kLanes<V>)));
    }
    for (; col + kWidth <= count; col += kWidth) {
      TND_UNROLL
      for (int v = 0; v < kVectors; ++v) add(sums[v], tree<V, 1>(leavesAt(col + int64_t{v} * kLanes<V>)));
    }
    double high[kWidth];
    double low[kWidth];
    TND_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      store(high + ptrdiff_t{v} * kLanes<V>, sums[v].high);
      store(low + ptrdiff_t{v} * kLanes<V>, sums[v].low);
    }
    Pair<double> sum = fold<kWidth>(high, low);
    for (; col < count; ++col) add(sum, tree<T, 1>(leavesAt(col)));
    return sum;
  }

  static void alongRows(const SumBlock& block) {
    const Leaves rows = rowsOf(block);
    auto* sums = reinterpret_cast<double*>(block.sums);
    for (int64_t row = 0; row < block.size.rows; ++row, sums += block.sumRowStride) {
      const Pair<double> sum = sumRow(rows.skip(row).values, rows.skip(row).factors, block.size.cols);
      addToMemory(sums, block.lowPlane, sum.high);
      if constexpr (kCompensated) sums[block.lowPlane] += sum.low;
    }
  }

  template <int kRows>
  static void addRows(Leaves rows, int64_t count, double* __restrict sums, int64_t lowPlane) {
    const auto leavesAt = [&](int64_t col) {
      const int64_t offset = col * int64_t{sizeof(T)};
      return Leaves{rows.values + offset, rows.valueStep, rows.factors + (kFactor == Factor::ROW ? offset : 0), rows.factorStep};
    };
    int64_t col = 0;
    for (; col + kLanes<V> <= count; col += kLanes<V>) addToMemory(sums + col, lowPlane, tree<V, kRows>(leavesAt(col)));
    for (; col < count; ++col) addToMemory(sums + col, lowPlane, tree<T, kRows>(leavesAt(col)));
  }

  static void downColumns(const SumBlock& block) {
    const Leaves rows = rowsOf(block);
    auto* sums = reinterpret_cast<double*>(block.sums);
    int64_t row = 0;
    if (block.sumRowStride == 0) {
      for (; row + kLeaves <= block.size.rows; row += kLeaves) addRows<kLeaves>(rows.skip(row), block.size.cols, sums, block.lowPlane);
      for (; row + 2 <= block.size.rows; row += 2) addRows<2>(rows.skip(row), block.size.cols, sums, block.lowPlane);
    }
    for (; row < block.size.rows; ++row) addRows<1>(rows.skip(row), block.size.cols, sums + row * block.sumRowStride, block.lowPlane);
  }

  TND_INLINE static Leaves rowsOf(const SumBlock& block) {
    const Block& factors = kFactor == Factor::NONE ? block.values : block.factors;
    return {block.values.data, block.values.rowStride, factors.data, factors.rowStride};
  }
};

template <Factor kFactor>
struct Summer<uint64_t, kFactor> {
  template <class Visitor>
  TND_INLINE static void forEachRow(const SumBlock& block, const Visitor& visit) {
    for (int64_t row = 0; row < block.size.rows; ++row) {
      const auto* values = reinterpret_cast<const uint64_t*>(block.values.data + row * block.values.rowStride);
      const auto* factors = reinterpret_cast<const uint64_t*>(block.factors.data + row * block.factors.rowStride);
      visit(reinterpret_cast<uint64_t*>(block.sums) + row * block.sumRowStride, block.size.cols, [=](int64_t col) {
        return values[col] * (kFactor == Factor::NONE ? 1 : factors[kFactor == Factor::ROW ? col : 0]);
      });
    }
  }

  static void alongRows(const SumBlock& block) {
    forEachRow(block, [](uint64_t* sums, int64_t count, auto term) {
      uint64_t sum = 0;
      for (int64_t col = 0; col < count; ++col) sum += term(col);
      *sums += sum;
    });
  }

  static void downColumns(const SumBlock& block) {
    forEachRow(block, [](uint64_t* sums, int64_t count, auto term) {
#pragma omp simd
      for (int64_t col = 0; col < count; ++col) sums[col] += term(col);
    });
  }
};

template <class T>
void alongRows(const SumBlock& block) {
  block.factors.data == nullptr ? Summer<T, Factor::NONE>::alongRows(block) : Summer<T, Factor::ROW>::alongRows(block);
}

template <class T>
void downColumns(const SumBlock& block) {
  if (block.factors.data == nullptr) {
    Summer<T, Factor::NONE>::downColumns(block);
  } else {
    block.factors.colStride == 0 ? Summer<T, Factor::REPEATED>::downColumns(block) : Summer<T, Factor::ROW>::downColumns(block);
  }
}

}  // namespace

void addSumKernels(KernelTable& table) {
  table.sum[0] = {alongRows<float>, downColumns<float>};
  table.sum[1] = {alongRows<double>, downColumns<double>};
  table.sum[2] = {alongRows<uint64_t>, downColumns<uint64_t>};
}

}  // namespace tandem::internal::TND_TARGET
