// Elements to sort keys and back, and the sort of short rows.
#include <algorithm>
#include <bit>

#include "ops/helpers/SortKeys.h"
#include "ops/helpers/cpu/loops/sort.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/helpers/positionOf.h"

namespace tandem::internal::TND_TARGET {
namespace {

// A key that is wider than its element has the element's position in its lower half, which makes the order stable.
template <class Bits, class Key>
struct LongRows {
  static constexpr bool kHasPositions = sizeof(Key) > sizeof(Bits);
  static constexpr int kPositionBits = 4 * sizeof(Key);

  static void makeKeys(const SortParams& params, int64_t row, int64_t first, int64_t count, void* to) {
    const SortKeys<Bits> coding(params);
    const Bits* from = reinterpret_cast<const Bits*>(params.from) + row * params.length + first;
    Key* keys = static_cast<Key*>(to);
    TND_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (kHasPositions) {
        keys[i] = Key{coding.encodeTied(from[i])} << kPositionBits | static_cast<uint64_t>(first + i);
      } else {
        keys[i] = coding.encode(from[i]);
      }
    }
  }

  static void write(const SortParams& given, int64_t row, const void* sorted, int64_t begin, int64_t end) {
    const SortParams params = given;
    const SortKeys<Bits> coding(params);
    const Bits* from = reinterpret_cast<const Bits*>(params.from) + row * params.length;
    const Key* keys = static_cast<const Key*>(sorted);
    Bits* values = reinterpret_cast<Bits*>(params.values);
    TND_INDEPENDENT
    for (int64_t i = begin; i < end; ++i) {
      if constexpr (kHasPositions) {
        const int64_t place =
            positionOf(static_cast<int64_t>(keys[i] << kPositionBits >> kPositionBits), params.length);
        if (values != nullptr) values[row * params.kept + i] = from[place];
        if (params.indices != nullptr) params.indices[row * params.kept + i] = place;
      } else {
        values[row * params.kept + i] = coding.decode(keys[i]);
      }
    }
  }
};

// Each row is one lane of a column of vectors, so Batcher's merge exchange sorts them all with no shuffle or branch.
template <class Bits, bool kHasPositions>
struct ShortRows {
  // AVX2 compares only signed lanes.
  using Lane = std::make_signed_t<Bits>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr int64_t kWidth = kCacheLine / sizeof(Bits);

  TND_INLINE static void exchange(Lane* __restrict low, Lane* __restrict high, int64_t positionPlane) {
#pragma omp simd
    for (int64_t i = 0; i < kWidth; ++i) {
      const Lane a = low[i];
      const Lane b = high[i];
      Lane swaps = a > b ? -1 : 0;
      if constexpr (kHasPositions) {
        const Lane p = low[positionPlane + i];
        const Lane q = high[positionPlane + i];
        swaps |= (a == b ? -1 : 0) & (p > q ? -1 : 0);
        low[positionPlane + i] = p ^ ((p ^ q) & swaps);
        high[positionPlane + i] = q ^ ((p ^ q) & swaps);
      }
      // AVX2 has a minimum of 32-bit lanes alone.
      const Lane least = sizeof(Lane) == 4 && !kHasPositions ? (a < b ? a : b) : a ^ ((a ^ b) & swaps);
      low[i] = least;
      high[i] = (a ^ b) ^ least;
    }
  }

  static void sortLanes(Lane* keys, int64_t length) {
    const auto top = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)) / 2);
    for (int64_t bit = top; bit > 0; bit /= 2) {
      // The pairs start where this bit is 0 in the first round, and where it is 1 in the rest.
      for (int64_t distance = bit, set = 0, next = top; distance > 0; distance = next - bit, set = bit, next /= 2) {
        for (int64_t i = 0; i + set + distance < length; i = ((i | bit) + 1) & ~bit)
          exchange(keys + (i + set) * kWidth, keys + (i + set + distance) * kWidth, length * kWidth);
      }
    }
  }

  static void sortBatch(const SortParams params, int64_t first, int64_t rows, Lane* keys) {
    constexpr int64_t kBytes = sizeof(Bits);
    const auto move = simdLoopsFor<MoveKernel>(dataTypeOf<Bits>).run;
    const SortKeys<Bits> coding(params);
    const int64_t count = params.length * kWidth;
    auto* from = const_cast<std::byte*>(params.from) + first * params.length * kBytes;
    if (rows < kWidth) std::fill_n(keys, count, 0);
    const Block lanes{reinterpret_cast<std::byte*>(keys), params.type, kBytes, kCacheLine};
    move(lanes, {from, params.type, params.length * kBytes, kBytes}, {rows, params.length});
    for (int64_t i = 0; i < count; ++i)
      keys[i] = static_cast<Lane>((kHasPositions ? coding.encodeTied(keys[i]) : coding.encode(keys[i])) ^ kSign);
    for (int64_t i = 0; kHasPositions && i < params.length; ++i)
      std::fill_n(keys + count + i * kWidth, kWidth, static_cast<Lane>(i));
    sortLanes(keys, params.length);
    if constexpr (kHasPositions) {
      for (int64_t row = 0, at = first * params.kept; row < rows; ++row) {
        for (int64_t i = 0; i < params.kept; ++i, ++at) {
          const Lane place = keys[count + i * kWidth + row];
          if (params.values != nullptr)
            store(params.values + at * kBytes, load<Bits>(from + (row * params.length + place) * kBytes));
          if (params.indices != nullptr) params.indices[at] = place;
        }
      }
    } else {
      for (int64_t i = 0; i < count; ++i) keys[i] = static_cast<Lane>(coding.decode(keys[i] ^ kSign));
      move({params.values + first * params.length * kBytes, params.type, params.length * kBytes, kBytes}, lanes,
           {rows, params.length});
    }
  }

  static void sort(const SortParams& params, int64_t begin, int64_t end, std::byte* scratch) {
    for (; begin < end; begin += kWidth)
      sortBatch(params, begin, std::min(kWidth, end - begin), reinterpret_cast<Lane*>(scratch));
  }
};

template <class Bits, class Key>
constexpr SortKernels kKernels{LongRows<Bits, Key>::makeKeys, LongRows<Bits, Key>::write,
                               ShortRows<Bits, LongRows<Bits, Key>::kHasPositions>::sort};

template <class Bits>
SortKernels kernelsOf(int keyBytes) {
  if (keyBytes == sizeof(Bits)) return kKernels<Bits, Bits>;
  return keyBytes == sizeof(uint64_t) ? kKernels<Bits, uint64_t> : kKernels<Bits, Uint128>;
}

SortKernels selectKernels(DataType type, int keyBytes) {
  return TND_BUILD_SINGLE_SELECTOR(type, kernelsOf, (keyBytes), TND_WIDE_BITS_TYPES);
}

}  // namespace

TND_SIMD_TABLE(sortKernels, simdEntry<SortKernels, selectKernels>());

}  // namespace tandem::internal::TND_TARGET
