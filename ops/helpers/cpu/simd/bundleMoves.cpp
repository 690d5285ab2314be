// Moving lines into the bundles of a Fourier transform, and out again.
#include <algorithm>

#include "ops/helpers/cpu/loops/fourier.h"
#include "ops/helpers/cpu/simd/shuffles.h"

namespace tandem::internal::TND_TARGET {
namespace {

// The hardware does not see a column's next rows coming.
constexpr int64_t kRowsAhead = 16;
constexpr int64_t kBytesAhead = 256;

template <class T>
struct Moves {
  using V = Vector<T, 1>;
  static constexpr int kCount = kLanes<V>;
  static constexpr int64_t kSize = sizeof(T);

  static bool areRows(const Lines& lines) { return kCount > 1 && lines.stride == 2 * kSize && lines.toImag == kSize; }

  // Whether each lane's line starts so many bytes after the one before.
  static bool areColumns(const Lines& lines, int64_t step) {
    bool holds = lines.count == kCount;
    for (int lane = 1; lane < lines.count; ++lane) holds &= lines.data[lane] == lines.data[0] + lane * step;
    return holds;
  }

  static T& numberAt(const Lines& lines, int lane, int64_t index) {
    return *reinterpret_cast<T*>(lines.data[lane] + index / 2 * lines.stride + index % 2 * lines.toImag);
  }

  // A last square that overlaps the one before moves some numbers twice.
  template <class Visitor>
  TND_INLINE static void forEachSquare(int64_t numbers, const Visitor& visit) {
    for (int64_t first = 0; first < numbers; first += kCount) visit(std::min(first, numbers - kCount));
  }

  static void loadBundle(std::byte* bundle, const Lines& lines, int64_t count, bool exchanges) {
    V* to = reinterpret_cast<V*>(bundle);
    V* first = to + (exchanges ? 1 : 0);
    V* second = to + (exchanges ? 0 : 1);
    const int64_t stride = lines.stride;
    const std::byte* column = lines.data[0];
    if (areRows(lines) && 2 * count >= kCount) {
      const std::byte* rows[kCount];
      for (int lane = 0; lane < kCount; ++lane) rows[lane] = lines.data[std::min(lane, lines.count - 1)];
      forEachSquare(2 * count, [&](int64_t at) __attribute__((always_inline)) {
        V square[kCount];
        TND_UNROLL
        for (int lane = 0; lane < kCount; ++lane) square[lane] = load<V>(rows[lane] + at * kSize);
        transposeVectors(square);
        TND_UNROLL
        for (int i = 0; i < kCount; ++i) (i % 2 == 0 ? first : second)[at + i - i % 2] = square[i];
      });
    } else if (lines.toImag == kSize && areColumns(lines, 2 * kSize)) {
      for (int64_t i = 0; i < count; ++i, column += stride) {
        for (size_t at = 0; at < 2 * sizeof(V); at += kCacheLine) __builtin_prefetch(column + kRowsAhead * stride + at);
        loadParts(column, first[2 * i], second[2 * i]);
      }
    } else if (areColumns(lines, kSize)) {
      for (int64_t i = 0; i < count; ++i, column += stride) {
        first[2 * i] = load<V>(column);
        second[2 * i] = load<V>(column + lines.toImag);
      }
    } else {
      for (int64_t index = 0; index < 2 * count; ++index) {
        V& vector = to[index ^ (exchanges ? 1 : 0)];
        vector = V(0);
        for (int lane = 0; lane < lines.count; ++lane)
          reinterpret_cast<T*>(&vector)[lane] = numberAt(lines, lane, index);
      }
    }
  }

  static void storeBundle(const Lines& given, const std::byte* bundle, int64_t count, bool exchanges, double scale) {
    const Lines lines = given;
    const V* from = reinterpret_cast<const V*>(bundle);
    const V* first = from + (exchanges ? 1 : 0);
    const V* second = from + (exchanges ? 0 : 1);
    const V factor = math::constant<V>(scale);
    std::byte* column = lines.data[0];
    if (areRows(lines) && 2 * count >= kCount) {
      forEachSquare(2 * count, [&](int64_t at) __attribute__((always_inline)) {
        V square[kCount];
        TND_UNROLL
        for (int i = 0; i < kCount; ++i) square[i] = (i % 2 == 0 ? first : second)[at + i - i % 2] * factor;
        transposeVectors(square);
        TND_UNROLL
        for (int lane = 0; lane < kCount; ++lane) {
          if (lane >= lines.count) continue;
          __builtin_prefetch(lines.data[lane] + at * kSize + kBytesAhead, 0, 2);
          store(lines.data[lane] + at * kSize, square[lane]);
        }
      });
    } else if (lines.toImag == kSize && areColumns(lines, 2 * kSize)) {
      for (int64_t i = 0; i < count; ++i, column += lines.stride) {
        for (size_t at = 0; at < 2 * sizeof(V); at += kCacheLine)
          __builtin_prefetch(column + kRowsAhead * lines.stride + at, 1);
        storeParts(column, first[2 * i] * factor, second[2 * i] * factor);
      }
    } else if (areColumns(lines, kSize)) {
      for (int64_t i = 0; i < count; ++i, column += lines.stride) {
        store(column, first[2 * i] * factor);
        store(column + lines.toImag, second[2 * i] * factor);
      }
    } else {
      for (int64_t index = 0; index < 2 * count; ++index) {
        const T* numbers = reinterpret_cast<const T*>(from + (index ^ (exchanges ? 1 : 0)));
        for (int lane = 0; lane < lines.count; ++lane)
          numberAt(lines, lane, index) = numbers[lane] * static_cast<T>(scale);
      }
    }
  }
};

template <class T>
BundleMoves movesOf() {
  return {Moves<T>::kCount, Moves<T>::loadBundle, Moves<T>::storeBundle};
}

BundleMoves selectMoves(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, movesOf, (), TND_COMPUTE_FLOAT_TYPES); }

}  // namespace

TND_SIMD_TABLE(bundleMoves, simdEntry<BundleMoves, selectMoves>());

}  // namespace tandem::internal::TND_TARGET
