// Values are first added in a small tree of their own type, and the result goes into a wider accumulator. On
// same-signed data each level of the tree, and a product before it, costs at most one unit in the last place: float32
// allows itself one and float64 three. The order of the additions is the same for every vector width.
#include <algorithm>
#include <span>

#include "ops/helpers/cpu/loops/sum.h"
#include "ops/helpers/cpu/simd/addInMultiplier.h"
#include "ops/math/Pair.h"

namespace tandem::internal::TND_TARGET {
namespace {

using math::mulAdd;
using math::Pair;
using math::widen;

enum class Factor : uint8_t { NONE, ROW, REPEATED };

// Some elements of one operand: the first, and the bytes from each to the next.
struct Steps {
  std::byte* first;
  int64_t step;

  TND_INLINE Steps skip(int64_t count) const { return {first + count * step, step}; }
};

// The leaves of a tree, in each operand of a SumBlock.
struct Leaves {
  Steps values, factors, productFactors, products;
  bool stream;

  TND_INLINE Leaves skip(int64_t count) const {
    return {values.skip(count), factors.skip(count), productFactors.skip(count), products.skip(count), stream};
  }
};

template <class T, Factor kFactor, Factor kProduct = Factor::NONE>
struct Summer {
  static constexpr bool kCompensated = std::is_same_v<T, double>;
  static constexpr int kNarrowLeaves = (kCompensated ? 8 : 2) / (kFactor == Factor::NONE ? 1 : 2);
  static constexpr int kLeaves = kFactor == Factor::NONE ? 8 : 4;
  // The accumulators along a row.
  static constexpr int kWidth = kCacheLine / sizeof(T);
  // Where it can, a vector is a whole cache line, so that memory is read in order.
  using V = LineOf<T>;

  template <class Lane, Factor kKind>
  TND_INLINE static Lane factorAt(Steps factors) {
    return kKind == Factor::ROW ? load<Lane>(factors.first) : Lane(load<T>(factors.first));
  }

  // A leaf's value and factor. Its product is written last, as it may replace either.
  template <class Lane>
  TND_INLINE static math::Two<Lane> leaf(Leaves leaves) {
    if constexpr (kFactor == Factor::REPEATED && sizeof(Lane) == kCacheLine) prefetchAhead(leaves.values.first);
    const math::Two<Lane> pair{load<Lane>(leaves.values.first), factorAt<Lane, kFactor>(leaves.factors)};
    if constexpr (kProduct != Factor::NONE) {
      store(leaves.products.first, pair.first * factorAt<Lane, kProduct>(leaves.productFactors), leaves.stream);
    }
    return pair;
  }

  template <class Lane, int kCount>
  TND_INLINE static Lane narrowTree(Leaves leaves) {
    if constexpr (kCount == 2 && kFactor != Factor::NONE) {
      const Lane first = narrowTree<Lane, 1>(leaves);
      const auto [value, factor] = leaf<Lane>(leaves.skip(1));
      return mulAdd(value, factor, first);
    } else if constexpr (kCount > 1) {
      const Lane first = narrowTree<Lane, kCount / 2>(leaves);
      const Lane second = narrowTree<Lane, kCount / 2>(leaves.skip(kCount / 2));
      return kCompensated ? first + second : addInMultiplier(first, second);
    } else if constexpr (kFactor == Factor::NONE) {
      return loadInOrder<Lane>(leaves.values.first);
    } else {
      const auto [value, factor] = leaf<Lane>(leaves);
      return value * factor;
    }
  }

  template <class Lane, int kCount>
  TND_INLINE static auto tree(Leaves leaves) {
    if constexpr (kCompensated) {
      return narrowTree<Lane, kCount>(leaves);
    } else if constexpr (kCount <= kNarrowLeaves) {
      return widen(narrowTree<Lane, kCount>(leaves));
    } else {
      const auto first = tree<Lane, kCount / 2>(leaves);
      return addInMultiplier(first, tree<Lane, kCount / 2>(leaves.skip(kCount / 2)));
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

  // The accumulators of one row.
  struct alignas(kCacheLine) Lanes {
    double high[kWidth];
    double low[kWidth];
  };

  // Adds the upper half of each row's accumulators to the lower, until one is left. The rows of a batch take each step
  // together, so that their chains of additions overlap.
  template <int kCount>
  TND_INLINE static void reduce(Lanes* batch, int64_t rows) {
    for (Lanes& lanes : std::span(batch, rows)) {
#pragma omp simd
      for (int i = 0; i < kCount / 2; ++i) {
        Pair<double> sum{lanes.high[i], kCompensated ? lanes.low[i] + lanes.low[i + kCount / 2] : 0};
        add(sum, lanes.high[i + kCount / 2]);
        lanes.high[i] = sum.high;
        if constexpr (kCompensated) lanes.low[i] = sum.low;
      }
    }
    if constexpr (kCount > 2) reduce<kCount / 2>(batch, rows);
  }

  // The leaves that start at a column of these rows. They go down the rows, or with kAlong along the first.
  template <bool kAlong>
  TND_INLINE static Leaves from(Leaves rows, int64_t col) {
    const auto moved = [&](Steps steps, Factor kind) {
      if (kind != Factor::ROW) return Steps{steps.first, kAlong ? 0 : steps.step};
      return Steps{steps.first + col * int64_t{sizeof(T)}, kAlong ? kCacheLine : steps.step};
    };
    return {moved(rows.values, Factor::ROW), moved(rows.factors, kFactor), moved(rows.productFactors, kProduct),
            moved(rows.products, kProduct == Factor::NONE ? kProduct : Factor::ROW), rows.stream};
  }

  // `count` is a multiple of kWidth.
  TND_INLINE static void sumRow(Leaves row, int64_t count, bool prefetch, Lanes& lanes) {
    using Wide = decltype(tree<V, 1>({}));
    const int64_t trees = count / (int64_t{kLeaves} * kWidth);
    // Memory serves several streams faster than one, so the leaves of a very long row come from as many pieces of it.
    const bool inPieces = kFactor == Factor::NONE && trees >= 1024;
    for (int lane = 0; lane < kWidth; lane += kLanes<V>) {
      const auto treeAt = [&](int64_t number) __attribute__((always_inline)) {
        Leaves leaves = from<true>(row, number * (inPieces ? 1 : kLeaves) * kWidth + lane);
        if (inPieces) leaves.values.step = trees * kCacheLine;
        if (kFactor == Factor::NONE && sizeof(V) == kCacheLine && prefetch) {
          TND_UNROLL
          for (int i = 0; i < kLeaves; ++i) __builtin_prefetch(leaves.values.skip(i).first + (inPieces ? 512 : 2048));
        }
        return tree<V, kLeaves>(leaves);
      };
      Pair<Wide> sum{trees > 0 ? treeAt(0) : Wide(0), Wide(0)};
      for (int64_t number = 1; number < trees; ++number) add(sum, treeAt(number));
      for (int64_t col = trees * kLeaves * kWidth; col < count; col += kWidth)
        add(sum, tree<V, 1>(from<true>(row, col + lane)));
      store(lanes.high + lane, sum.high);
      if constexpr (kCompensated) store(lanes.low + lane, sum.low);
    }
  }

  // The same additions for whole trees, with the rows taking turns, as memory serves several streams faster than one.
  static void sumRowsInTurn(Leaves rows, int64_t rowCount, int64_t trees, Lanes* batch) {
    using Wide = decltype(tree<V, 1>({}));
    for (int64_t number = 0; number < trees; ++number) {
      for (int64_t row = 0; row < rowCount; ++row) {
        const Leaves line = from<true>(rows.skip(row), number * kLeaves * kWidth);
        TND_UNROLL
        for (int i = 0; i < kLeaves; ++i) __builtin_prefetch(line.values.skip(i).first + 512, 0, 3);
        for (int lane = 0; lane < kWidth; lane += kLanes<V>) {
          const Wide value = tree<V, kLeaves>(from<true>(rows.skip(row), number * kLeaves * kWidth + lane));
          if (number > 0) {
            addToMemory(batch[row].high + lane, kWidth, value);
          } else {
            store(batch[row].high + lane, value);
            store(batch[row].low + lane, Wide(0));
          }
        }
      }
    }
  }

  static void alongRows(const SumBlock& block) {
    constexpr int64_t kBatch = 16;
    const int64_t whole = block.size.cols / kWidth * kWidth;
    // Bursts of prefetches halve the speed of Zen 4.
    const bool prefetch = block.prefetch && !kTunedForZen4;
    auto* sums = reinterpret_cast<double*>(block.sums);
    Lanes batch[kBatch];
    for (int64_t first = 0; first < block.size.rows; first += kBatch) {
      const Leaves rows = rowsOf(block).skip(first);
      const int64_t count = std::min(kBatch, block.size.rows - first);
      if (kFactor == Factor::NONE && prefetch && count > 1 && whole % (kLeaves * kWidth) == 0) {
        sumRowsInTurn(rows, count, whole / (kLeaves * kWidth), batch);
      } else {
        for (int64_t row = 0; row < count; ++row) sumRow(rows.skip(row), whole, prefetch, batch[row]);
      }
      reduce<kWidth>(batch, count);
      for (int64_t row = 0; row < count; ++row, sums += block.sumRowStride) {
        Pair<double> sum{batch[row].high[0], kCompensated ? batch[row].low[0] : 0};
        for (int64_t col = whole; col < block.size.cols; ++col) add(sum, tree<T, 1>(from<true>(rows.skip(row), col)));
        addToMemory(sums, block.lowPlane, sum.high);
        if constexpr (kCompensated) sums[block.lowPlane] += sum.low;
      }
    }
  }

  template <int kRows>
  static void addRows(Leaves rows, int64_t count, double* __restrict sums, int64_t lowPlane) {
    int64_t col = 0;
    for (; col + kLanes<V> <= count; col += kLanes<V>)
      addToMemory(sums + col, lowPlane, tree<V, kRows>(from<false>(rows, col)));
    for (; col < count; ++col) addToMemory(sums + col, lowPlane, tree<T, kRows>(from<false>(rows, col)));
  }

  // The additions of addRows<1> for each row, with a quarter of its traffic to the sums. Rows are whole lines.
  static void addFourRowsInTurn(Leaves rows, int64_t count, double* __restrict sums, int64_t lowPlane) {
    using Wide = decltype(tree<V, 1>({}));
    for (int64_t col = 0; col < count; col += kLanes<V>) {
      Pair<Wide> sum{load<Wide>(sums + col), kCompensated ? load<Wide>(sums + col + lowPlane) : Wide(0)};
      TND_UNROLL
      for (int row = 0; row < 4; ++row) {
        const Leaves line = from<false>(rows.skip(row), col);
        __builtin_prefetch(line.values.first + 1024, 0, 2);
        __builtin_prefetch(line.factors.first + 1024, 0, 2);
        add(sum, tree<V, 1>(line));
      }
      store(sums + col, sum.high);
      if constexpr (kCompensated) store(sums + col + lowPlane, sum.low);
    }
  }

  static void downColumns(const SumBlock& block) {
    const Leaves rows = rowsOf(block);
    auto* sums = reinterpret_cast<double*>(block.sums);
    int64_t row = 0;
    // Streaming to several rows in turn is much slower than to one on Zen 3, and faster on Zen 4.
    if (block.sumRowStride == 0 && !block.stream) {
      for (; row + kLeaves <= block.size.rows; row += kLeaves)
        addRows<kLeaves>(rows.skip(row), block.size.cols, sums, block.lowPlane);
      for (; row + 2 <= block.size.rows; row += 2) addRows<2>(rows.skip(row), block.size.cols, sums, block.lowPlane);
    } else if (kTunedForZen4 && kProduct == Factor::ROW && block.sumRowStride == 0 && block.size.cols % kWidth == 0) {
      for (; row + 4 <= block.size.rows; row += 4)
        addFourRowsInTurn(rows.skip(row), block.size.cols, sums, block.lowPlane);
    }
    for (; row < block.size.rows; ++row)
      addRows<1>(rows.skip(row), block.size.cols, sums + row * block.sumRowStride, block.lowPlane);
  }

  TND_INLINE static Leaves rowsOf(const SumBlock& block) {
    const auto rows = [](const Block& operand) { return Steps{operand.data, operand.rowStride}; };
    return {rows(block.values), rows(block.factors), rows(block.productFactors), rows(block.products), block.stream};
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
  if constexpr (std::is_floating_point_v<T>) {
    if (block.products.data != nullptr) return Summer<T, Factor::ROW, Factor::REPEATED>::alongRows(block);
  }
  block.factors.data == nullptr ? Summer<T, Factor::NONE>::alongRows(block) : Summer<T, Factor::ROW>::alongRows(block);
}

template <class T>
void downColumns(const SumBlock& block) {
  if constexpr (std::is_floating_point_v<T>) {
    if (block.products.data != nullptr) return Summer<T, Factor::ROW, Factor::ROW>::downColumns(block);
  }
  if (block.factors.data == nullptr) {
    Summer<T, Factor::NONE>::downColumns(block);
  } else {
    block.factors.colStride == 0 ? Summer<T, Factor::REPEATED>::downColumns(block)
                                 : Summer<T, Factor::ROW>::downColumns(block);
  }
}

template <class T>
SumKernels kernelsOf() {
  return {alongRows<T>, downColumns<T>};
}

SumKernels selectKernels(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (), TND_ACCUMULATED_TYPES);
}

}  // namespace

TND_SIMD_TABLE(sumKernels, simdEntry<SumKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
