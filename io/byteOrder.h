#pragma once

#include <bit>
#include <cstdint>

#include "array/typeTable.h"

namespace tandem::internal {

static_assert(std::endian::native == std::endian::little);

template <class Word>
void swapWords(void* data, int64_t count) {
  auto* words = static_cast<Word*>(data);
  for (int64_t i = 0; i < count; ++i)
    words[i] = static_cast<Word>(__builtin_bswap64(words[i]) >> (64 - 8 * sizeof(Word)));
}

/// Turns big-endian elements into the host's, or the host's into big-endian ones.
inline void swapBytes(DataType type, void* elements, int64_t bytes) {
  const int size = sizeOf(partTypeOf(type));
  if (size == 1) return;
  (size == 2 ? swapWords<uint16_t> : size == 4 ? swapWords<uint32_t> : swapWords<uint64_t>)(elements, bytes / size);
}

}  // namespace tandem::internal
