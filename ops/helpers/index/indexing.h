#pragma once

#include <cstring>

#include "ops/helpers/params/index.h"

namespace tandem::internal {

struct Strides {
  int64_t i, j, k;
};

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
  void moveRow(int64_t i, int64_t j, int64_t first, int64_t last) const {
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
  void moveLine(int64_t i, int64_t first, int64_t last) const {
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
  int64_t length;
  const std::byte* values;
  int64_t count;
  bool right;
  int64_t* places;

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    const T* row = reinterpret_cast<const T*>(sorted) + i * length;
    const T value = reinterpret_cast<const T*>(values)[i * count + j];
    const auto countOf = [&](const auto& precedes) {
      const T* first = row;
      for (int64_t left = length; left > 1; left -= left / 2)
        first += (left / 2) * int64_t{precedes(first[left / 2 - 1])};
      return first - row + int64_t{precedes(*first)};
    };
    places[i * count + j] = math::isNan(value) ? (right ? length : countOf([](T x) { return !math::isNan(x); }))
                            : right            ? countOf([&](T x) { return x <= value; })
                                               : countOf([&](T x) { return x < value; });
  }
};

}  // namespace tandem::internal
