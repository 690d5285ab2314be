// The vector loops of Fourier transforms. They work on a *bundle*: as many lines as a vector has lanes, stored as a
// vector of real parts and a vector of imaginary parts for each position. So a butterfly needs no shuffle, and a line's
// bits depend neither on its neighbours nor on the width of a vector.
//
// Exchanging the two parts of each number, before and after, makes a forward transform an inverse one.
#pragma once

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// No vector has more lanes.
inline constexpr int kMostLines = 16;
/// A length with a larger prime factor is transformed by Bluestein's method.
inline constexpr int kLargestRadix = 43;

/// Complex numbers in memory. Two neighbours of a real line count as one. Distances are in bytes.
struct Line {
  std::byte* data;
  int64_t stride;
  int64_t toImag;
};

/// The lines of one bundle.
struct Lines {
  std::byte* data[kMostLines];
  int count;
  int64_t stride;
  int64_t toImag;
};

/// Whether the parts are exchanged as they are read, and as they are written.
struct Exchanges {
  bool before = false;
  bool after = false;
};

/// One pass of Stockham's transform: `count` times `stride` butterflies.
struct FourierPass {
  int radix;
  int64_t count;
  int64_t stride;
  /// Complex numbers: radix - 1 twiddle factors for each of the `count`, and for an odd radix its roots of unity.
  const std::byte* twiddles;
  const std::byte* roots;
};

/// Each of these is selected by a member of TND_COMPUTE_FLOAT_TYPES. Counts are of complex numbers.
struct BundleMoves {
  using Select = BundleMoves (*)(DataType);

  int lanes;
  void (*load)(std::byte* bundle, const Lines& lines, int64_t count, bool exchanges);
  void (*store)(const Lines& lines, const std::byte* bundle, int64_t count, bool exchanges, double scale);
};

struct FourierKernels {
  using Select = FourierKernels (*)(DataType);

  void (*pass)(const FourierPass& pass, const std::byte* from, std::byte* to);
  /// Multiplies each position of a bundle by an entry of a table.
  void (*multiply)(std::byte* bundle, const std::byte* table, int64_t count, Exchanges exchanges);
  /// Multiplies it by another bundle, and exchanges the parts of the products.
  void (*multiplyBundles)(std::byte* bundle, const std::byte* other, int64_t count);
  /// Multiplies it by a table's entries, and by vectors whose two parts are each kMostLines numbers apart.
  void (*twiddle)(std::byte* bundle, const std::byte* table, const std::byte* vectors, int64_t count);
  /// Turns the transform of `half` pairs of real numbers into twice the half + 1 values of their spectrum. With
  /// `undoes`, it turns those into twice the former, with exchanged parts.
  void (*untangle)(std::byte* bundle, const std::byte* table, int64_t half, bool undoes);

  /// These two do the same to positions from `begin` to `end` of one line, and scale. `from` may be `to`.
  void (*multiplyLine)(Line to, Line from, const std::byte* table, int64_t begin, int64_t end, Exchanges exchanges,
                       double scale);
  /// With each position up to half / 2 it takes the one that is as far from the end.
  void (*untangleLine)(Line to, Line from, const std::byte* table, int64_t begin, int64_t end, int64_t half,
                       bool undoes, double scale);
};

}  // namespace tandem::internal
