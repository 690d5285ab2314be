#include <algorithm>

#include "ops/helpers/cpu/loops/pairs.h"
#include "ops/helpers/cpu/simd/mapKernels.h"

namespace tandem::internal::TND_TARGET {
namespace {

template <class T>
TND_INLINE T* elementAt(const Block& block, int64_t row, int64_t col) {
  return reinterpret_cast<T*>(block.data + row * block.rowStride + col * block.colStride);
}

template <class T>
void moveOneByOne(Block to, Block from, BlockSize size) {
  if (size.cols < 8 && size.rows > size.cols) {
    to = transposed(to);
    from = transposed(from);
    size = {size.cols, size.rows};
  }
  for (int64_t row = 0; row < size.rows; ++row) {
#pragma GCC unroll 4
    for (int64_t col = 0; col < size.cols; ++col) *elementAt<T>(to, row, col) = *elementAt<T>(from, row, col);
  }
}

#ifndef TND_SCALAR_TARGET
// A vector of up to two 16-byte halves, in each of which shuffles are cheap.
template <class T>
using Halves = hn::CappedTag<T, 32 / sizeof(T)>;

// Transposes two squares of 16-byte rows at once, one in each half, so that each store is a whole vector. Interleaving
// row i with row i + n/2, log2(n) times over, is a transposition.
template <class T>
TND_INLINE void transposeSquares(std::byte* to, int64_t toStride, const std::byte* from, int64_t fromStride) {
  constexpr int kSide = 16 / sizeof(T);
  constexpr Halves<T> kTag;
  const auto loadRow = [&](int i) {
    return hn::LoadU(hn::FixedTag<T, kSide>(), reinterpret_cast<const T*>(from + i * fromStride));
  };
  hn::Vec<Halves<T>> rows[kSide];
  TND_UNROLL
  for (int i = 0; i < kSide; ++i) {
    if constexpr (hn::MaxLanes(kTag) == kSide) {
      rows[i] = loadRow(i);
    } else {
      rows[i] = hn::Combine(kTag, loadRow(i + kSide), loadRow(i));
    }
  }
  TND_UNROLL
  for (int width = 1; width < kSide; width *= 2) {
    hn::Vec<Halves<T>> mixed[kSide];
    TND_UNROLL
    for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(kTag, rows[i], rows[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(kTag, rows[i], rows[i + kSide / 2]);
    }
    TND_UNROLL
    for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
  TND_UNROLL
  for (int i = 0; i < kSide; ++i) hn::StoreU(rows[i], kTag, reinterpret_cast<T*>(to + i * toStride));
}

// The target's rows are contiguous, and so are the source's columns.
template <class T>
void transpose(Block to, Block from, BlockSize size) {
  constexpr int64_t kRows = 16 / sizeof(T);
  constexpr int64_t kCols = hn::MaxLanes(Halves<T>());
  const BlockSize squares{size.rows / kRows * kRows, size.cols / kCols * kCols};
  to.colStride = from.rowStride = sizeof(T);
  constexpr int64_t kAhead = std::max<int64_t>(kCols, 16);
  for (int64_t col = 0; col < squares.cols; col += kCols) {
    for (int64_t row = 0; row < squares.rows; row += kRows) {
      // The source's columns are too short for the hardware to see them coming.
      if (row % (kCacheLine / sizeof(T)) == 0) {
        for (int64_t i = 0; i < kCols; ++i) __builtin_prefetch(elementAt<T>(from, row, col + kAhead + i), 0, 2);
      }
      transposeSquares<T>(elementAt<std::byte>(to, row, col), to.rowStride, elementAt<std::byte>(from, row, col),
                          from.colStride);
    }
  }
  const auto moveEdge = [&](int64_t row, int64_t col, BlockSize edge) {
    moveOneByOne<T>({elementAt<std::byte>(to, row, col), to.type, to.rowStride, to.colStride},
                    {elementAt<std::byte>(from, row, col), from.type, from.rowStride, from.colStride}, edge);
  };
  if (squares.rows < size.rows) moveEdge(squares.rows, 0, {size.rows - squares.rows, size.cols});
  if (squares.cols < size.cols) moveEdge(0, squares.cols, {squares.rows, size.cols - squares.cols});
}
#else
template <class T>
void transpose(Block to, Block from, BlockSize size) {
  moveOneByOne<T>(to, from, size);
}
#endif

// Gathers rows whose step is known here, which the compiler turns into vector shuffles.
template <class T, int kStep>
void gatherRows(Block to, Block from, BlockSize size) {
  for (int64_t row = 0; row < size.rows; ++row) {
    T* __restrict target = elementAt<T>(to, row, 0);
    const T* __restrict source = elementAt<T>(from, row, 0);
    for (int64_t col = 0; col < size.cols; ++col) target[col] = source[col * kStep];
  }
}

template <class T>
void move(const Block& to, const Block& from, BlockSize size) {
  constexpr int64_t kSize = sizeof(T);
  if (to.colStride == kSize && size.cols >= 8) {
    switch (from.colStride) {
      case kSize:
        for (int64_t row = 0; row < size.rows; ++row) {
          std::memmove(elementAt<T>(to, row, 0), elementAt<T>(from, row, 0), size.cols * kSize);
        }
        return;
      case 0:
        return gatherRows<T, 0>(to, from, size);
      case -kSize:
        return gatherRows<T, -1>(to, from, size);
      case 2 * kSize:
        return gatherRows<T, 2>(to, from, size);
      case 3 * kSize:
        return gatherRows<T, 3>(to, from, size);
      default:
        break;
    }
  }
  if (to.colStride == kSize && from.rowStride == kSize) {
    transpose<T>(to, from, size);
  } else if (to.rowStride == kSize && from.colStride == kSize) {
    transpose<T>(transposed(to), transposed(from), {size.cols, size.rows});
  } else {
    moveOneByOne<T>(to, from, size);
  }
}

template <class T>
MoveKernel kernelOf() {
  return {move<T>};
}

MoveKernel selectKernel(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, kernelOf, (), TND_BITS_TYPES); }

template <class T>
void splitPairs(const Block& pairs, std::byte* real, std::byte* imag, BlockSize size) {
  for (int64_t row = 0; row < size.rows; ++row) {
    const T* __restrict from = elementAt<T>(pairs, row, 0);
    T* __restrict first = reinterpret_cast<T*>(real) + row * size.cols;
    T* __restrict second = reinterpret_cast<T*>(imag) + row * size.cols;
    TND_INDEPENDENT
    for (int64_t col = 0; col < size.cols; ++col) first[col] = from[2 * col], second[col] = from[2 * col + 1];
  }
}

template <class T>
void joinPairs(const Block& pairs, const std::byte* real, const std::byte* imag, BlockSize size) {
  for (int64_t row = 0; row < size.rows; ++row) {
    T* __restrict to = elementAt<T>(pairs, row, 0);
    const T* __restrict first = reinterpret_cast<const T*>(real) + row * size.cols;
    const T* __restrict second = reinterpret_cast<const T*>(imag) + row * size.cols;
    TND_INDEPENDENT
    for (int64_t col = 0; col < size.cols; ++col) to[2 * col] = first[col], to[2 * col + 1] = second[col];
  }
}

template <class T>
PairKernel pairKernelOf() {
  return {splitPairs<T>, joinPairs<T>};
}

PairKernel selectPairs(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, pairKernelOf, (), TND_COMPUTE_FLOAT_TYPES);
}

// Bytes are copied as vectors of doubles, whatever their dtype.
MapKernel selectCopy(DataType type) { return mapKernelOf<math::Copy, Vector<double, 4>>(rowOf(type).size); }

}  // namespace

TND_SIMD_TABLE(moveKernels, simdEntry<MoveKernel, selectKernel>(), simdEntry<PairKernel, selectPairs>(),
               simdEntry<MapKernel, selectCopy, math::Copy>());

}  // namespace tandem::internal::TND_TARGET
