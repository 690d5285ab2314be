#include "blas/cpu/attentionKernels.h"

#include <algorithm>

#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/exp.h"

namespace tandem::internal::TND_TARGET {
namespace {

using namespace math;

template <class T>
struct Steps {
  using V = Vector<T, 2>;
  static constexpr int64_t kRowBytes = kStripCols * sizeof(T);

  // Calls `visit` with the offset of each vector of a row.
  template <class Visitor>
  TND_INLINE static void forEachVector(const Strip& strip, const Visitor& visit) {
    for (int64_t col = 0; col < strip.cols; col += kLanes<V>) visit(col * int64_t{sizeof(T)});
  }

  template <class Function>
  TND_INLINE static void transform(std::byte* column, int64_t rows, const Function& function) {
    for (int64_t at = 0; at < rows * kRowBytes; at += kRowBytes) store(column + at, function(load<V>(column + at), at));
  }

  // The sum of `term(offset of a row)`, in chains.
  template <class Term>
  TND_INLINE static V sumOf(int64_t rows, const Term& term) {
    V total(0);
    for (int64_t first = 0; first < rows; first += kChain) {
      V sum(0);
      for (int64_t row = first; row < std::min(first + kChain, rows); ++row) sum = sum + term(row * kRowBytes);
      total = total + sum;
    }
    return total;
  }

  // e^x for x <= 0. One that would be subnormal is 0, as it is lost beside the greatest weight, and would be slow.
  TND_INLINE static V weightOf(V x) {
    const auto [fraction, rounded] = steps::expParts(x);
    const V power = fromBits(shiftLeft<kFractionBits<V>>(toBits(rounded)) + toBits(V(1)));
    const auto vanishes = x < constant<V>(kIsSingle<V> ? -86 : -707);
    return select(vanishes, V(0), fraction * select(vanishes, V(0), power));
  }

  static void mask(const Strip& scores, const std::byte* mask, bool isOfBools) {
    forEachVector(scores, [&](int64_t offset) {
      transform(scores.data + offset, scores.rows, [&](V score, int64_t at) {
        const V term = load<V>(mask + offset + at);
        return isOfBools ? select(term == V(0), constant<V>(-kInfinity), score) : score + term;
      });
    });
  }

  // A NaN may be passed over by the maximum, and then spoils the sum.
  static void weigh(const Strip& scores, std::byte* state, const Strip& sums) {
    forEachVector(scores, [&, rows = scores.rows](int64_t offset) {
      std::byte* column = scores.data + offset;
      const V before = load<V>(state + offset);
      V top = before;
      for (int64_t row = 0; row < rows; ++row) top = larger(load<V>(column + row * kRowBytes), top);
      store(state + offset, top);
      const V origin = select(top == constant<V>(-kInfinity), V(0), top);
      const V total = sumOf(rows, [&](int64_t at) {
        const V weight = weightOf(load<V>(column + at) - origin);
        store(column + at, weight);
        return weight;
      });
      const V factor = weightOf(before - origin);
      store(state + kRowBytes + offset, load<V>(state + kRowBytes + offset) * factor + total);
      if (!all(factor == V(1))) transform(sums.data + offset, sums.rows, [&](V sum, int64_t) { return sum * factor; });
    });
  }

  static void normalize(const Strip& sums, const std::byte* state) {
    forEachVector(sums, [&](int64_t offset) {
      const V total = load<V>(state + kRowBytes + offset);
      const V divisor = select(total == V(0), V(1), total);
      transform(sums.data + offset, sums.rows, [&](V sum, int64_t) { return sum / divisor; });
    });
  }

  static void backward(const Strip& weights, std::byte* gradients) {
    forEachVector(weights, [&](int64_t offset) {
      const std::byte* column = weights.data + offset;
      const V mean =
          sumOf(weights.rows, [&](int64_t at) { return load<V>(column + at) * load<V>(gradients + offset + at); });
      transform(gradients + offset, weights.rows, [&](V g, int64_t at) { return load<V>(column + at) * (g - mean); });
    });
  }
};

template <class T>
AttentionKernels kernelsOf() {
  // Tiles read vectors of at least 16 bytes.
  return {std::max(kLanes<typename Steps<T>::V>, 4), Steps<T>::mask, Steps<T>::weigh, Steps<T>::normalize,
          Steps<T>::backward};
}

AttentionKernels selectKernels(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_SIMD_TABLE(attentionKernels, simdEntry<AttentionKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
