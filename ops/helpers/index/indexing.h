#pragma once

#include <cstring>

#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// to[i, j, k] = from[i, indices[j], k], for elements of any dtype of the size of `type`.
struct Gather : IndexKernel<2, uint8_t, uint16_t, uint32_t, uint64_t> {
  const std::byte* from;
  Strides strides;
  int64_t extent;
  const int64_t* indices;
  std::byte* to;
  IndexGrid grid;

  template <class T>
  TND_INLINE const T& source(int64_t i, int64_t index, int64_t k) const {
    return reinterpret_cast<const T*>(from)[i * strides.i + positionOf(index, extent) * strides.j + k * strides.k];
  }

  template <class T>
  TND_INLINE void move(int64_t i, int64_t j, int64_t k, int64_t index) const {
    reinterpret_cast<T*>(to)[(i * grid.j + j) * grid.k + k] = source<T>(i, index, k);
  }

  /// For the CPU: several k at once. Rows are fetched ahead, as each may come from anywhere in memory.
  template <class T>
  TND_INLINE void moveRow(int64_t i, int64_t j, int64_t first, int64_t last) const {
    const auto rowAt = [&](int64_t place) {
      return reinterpret_cast<const T*>(from) + i * strides.i + positionOf(indices[place], extent) * strides.j;
    };
    const T* ahead = rowAt(j + 12 < grid.j ? j + 12 : j);
    for (int64_t k = 0; k < grid.k && k * sizeof(T) < 512; k += 64 / sizeof(T))
      __builtin_prefetch(ahead + k * strides.k);
    __builtin_prefetch(ahead + (grid.k - 1) * strides.k);
    const T* row = rowAt(j);
    T* target = reinterpret_cast<T*>(to) + (i * grid.j + j) * grid.k;
    if (strides.k == 1 && last - first >= 8) {
      std::memcpy(target + first, row + first, (last - first) * sizeof(T));
    } else {
      for (int64_t k = first; k < last; ++k) target[k] = row[k * strides.k];
    }
  }

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t k) const {
    move<T>(i, j, k, indices[j]);
  }
};

/// The same with indices[i, j, k].
struct GatherAlong : Gather::IndexKernel {
  Gather gather;
  Strides strides;

  /// For the CPU: several j at once, where k is 0. A line is read in no order, so the next is fetched meanwhile.
  template <class T>
  TND_INLINE void moveLine(int64_t i, int64_t first, int64_t last) const {
    constexpr int64_t kPiece = 8;
    const T* line = reinterpret_cast<const T*>(gather.from) + i * gather.strides.i;
    const int64_t* places = gather.indices + i * strides.i;
    T* target = reinterpret_cast<T*>(gather.to) + i * gather.grid.j;
    for (; strides.j == 1 && gather.strides.j == 1 && first + kPiece <= last; first += kPiece) {
      __builtin_prefetch(line + gather.strides.i + first, 0, 2);
      for (int64_t j = first; j < first + kPiece; ++j) target[j] = line[positionOf(places[j], gather.extent)];
    }
    for (; first < last; ++first) at<T>(i, first, 0);
  }

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t k) const {
    gather.move<T>(i, j, k, gather.indices[i * strides.i + j * strides.j + k * strides.k]);
  }
};

/// to[j, k] = row[k] where mask[j] is true, for dense arrays. The other elements are not touched.
struct FillMasked : Gather::IndexKernel {
  const uint8_t* mask;
  const std::byte* row;
  std::byte* to;
  int64_t length;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t k) const {
    const T value = reinterpret_cast<const T*>(row)[k];
    if (mask[j] != 0) reinterpret_cast<T*>(to)[j * length + k] = value;
  }
};

/// to[j] = before[j] + positionOf(indices[j]) * step, for dense arrays. If `before` is null, `start` stands for it.
struct Locate : IndexKernel<1, int64_t> {
  const int64_t* indices;
  int64_t extent;
  int64_t step;
  const int64_t* before;
  int64_t start;
  int64_t* to;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    to[j] = (before != nullptr ? before[j] : start) + positionOf(indices[j], extent) * step;
  }
};

/// A dense mask, in chunks.
struct Chunks {
  /// The size that a device's kernels take.
  static constexpr int kOnDevice = 256;

  const uint8_t* mask;
  int64_t length;
  int64_t size;

  TND_INLINE int64_t endOf(int64_t chunk) const { return (chunk + 1) * size < length ? (chunk + 1) * size : length; }
};

/// counts[j] = the true elements of chunk j.
struct CountChunks : IndexKernel<256, bool> {
  Chunks chunks;
  int64_t* counts;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    uint16_t count = 0;
    for (int64_t at = j * chunks.size, end = chunks.endOf(j); at < end; ++at) count += chunks.mask[at] != 0 ? 1 : 0;
    counts[j] = count;
  }
};

/// Writes the positions of chunk j's true elements, which end at place ends[j]. The loop has no branch on the mask.
struct ListChunks : IndexKernel<4096, bool> {
  Chunks chunks;
  const int64_t* ends;
  int64_t* positions;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    int64_t place = j == 0 ? 0 : ends[j - 1];
    for (int64_t at = j * chunks.size, end = chunks.endOf(j), last = ends[j]; at < end && place < last; ++at) {
      positions[place] = at;
      place += chunks.mask[at] != 0 ? 1 : 0;
    }
  }
};

/// places[i, j] = where values[i, j] belongs in the sorted row i, which has elements, with NaN above every number.
struct Search : IndexKernel<64, int32_t, int64_t, uint64_t, float, double> {
  const std::byte* sorted;
  /// The rows may have any dtype and strides, but are fastest dense and as T.
  DataType stored;
  int64_t rowStride;
  int64_t step;
  int64_t length;
  const std::byte* values;
  int64_t count;
  bool right;
  int64_t* places;

  template <class T>
  TND_INLINE T converted(int64_t offset) const {
    if (stored == DataType::BOOL) return reinterpret_cast<const uint8_t*>(sorted)[offset] != 0 ? 1 : 0;
    // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define TND_READ(S, ...) \
  if (stored == dataTypeOf<S>) return convert<T>(reinterpret_cast<const S*>(sorted)[offset]);
    TND_NUMERIC_TYPES(TND_READ, )
#undef TND_READ
    return 0;
  }

  template <class T, class Row>
  TND_INLINE int64_t placeIn(const Row& row, T value) const {
    const auto countOf = [&](const auto& precedes) {
      int64_t first = 0;
      for (int64_t left = length; left > 1; left -= left / 2)
        first += (left / 2) * int64_t{precedes(row(first + left / 2 - 1))};
      return first + int64_t{precedes(row(first))};
    };
    return math::isNan(value) ? (right ? length : countOf([](T x) { return !math::isNan(x); }))
           : right            ? countOf([&](T x) { return x <= value; })
                              : countOf([&](T x) { return x < value; });
  }

  /// For the CPU: several j at once. Neighbouring searches advance together, so that their loads overlap.
  template <class T>
  TND_INLINE void moveLine(int64_t i, int64_t first, int64_t last) const {
    constexpr int kTogether = 16;
    const T* row = reinterpret_cast<const T*>(sorted) + (stored == type ? i * rowStride : 0);
    for (; stored == type && step == 1 && first + kTogether <= last; first += kTogether) {
      const T* wanted = reinterpret_cast<const T*>(values) + i * count + first;
      int64_t found[kTogether]{};
      const auto advance = [&](const auto& precedes) {
        for (int64_t left = length; left > 1; left -= left / 2) {
          for (int n = 0; n < kTogether; ++n)
            found[n] += (left / 2) & -int64_t{precedes(row[found[n] + left / 2 - 1], wanted[n])};
        }
        for (int n = 0; n < kTogether; ++n) found[n] += int64_t{precedes(row[found[n]], wanted[n])};
      };
      right ? advance([](T x, T value) { return x <= value; }) : advance([](T x, T value) { return x < value; });
      for (int n = 0; n < kTogether; ++n) {
        places[i * count + first + n] = found[n];
        if (math::isNan(wanted[n])) at<T>(i, first + n, 0);
      }
    }
    for (; first < last; ++first) at<T>(i, first, 0);
  }

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const T value = reinterpret_cast<const T*>(values)[i * count + j];
    const auto plain = [&](int64_t n) { return reinterpret_cast<const T*>(sorted)[i * rowStride + n * step]; };
    const auto other = [&](int64_t n) { return converted<T>(i * rowStride + n * step); };
    places[i * count + j] = stored == type ? placeIn(plain, value) : placeIn(other, value);
  }
};

}  // namespace tandem::internal
