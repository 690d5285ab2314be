#pragma once

#include <tandem/array/NDArray.h>

#include <optional>
#include <utility>

namespace tandem::internal {

/// Where others see an exposed buffer: CUDA's addresses and the host's are in one space. It is 0 for memory that is not
/// there yet.
intptr_t addressOf(const DataBuffer& buffer);

/// A quick test that is false for nearly all arrays that do not overlap.
inline bool mayShareMemory(const NDArray& a, const NDArray& b) {
  return a.dataBuffer() == b.dataBuffer() || a.dataBuffer()->isExposed() || b.dataBuffer()->isExposed();
}

// The next two questions are bounded integer equations, which are hard in general. They are answered exactly within a
// limit on the work, which slices and permutations stay far below; past it the answer is true.

/// Whether two of the array's elements are the same memory.
bool overlapsItself(const NDArray& array);

/// Whether the arrays have a byte in common, also through different buffers on the same borrowed memory.
bool overlap(const NDArray& a, const NDArray& b);

/// The places of two of the arrays that overlap, if any do. Null entries are skipped. It takes linear time for many.
std::optional<std::pair<size_t, size_t>> firstOverlap(List<const NDArray*> arrays);

/// Whether each element of `a` is the same memory as the element of `b` with the same coordinates.
bool sameElements(const NDArray& a, const NDArray& b);

}  // namespace tandem::internal
