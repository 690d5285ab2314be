#pragma once

#include <array>
#include <cstdint>

namespace tandem::testing {

/// Philox4x32-10, from the paper of Salmon and others. The 128 bits of a counter, as two words with the low one first.
inline std::array<uint64_t, 2> philox(uint64_t key, uint64_t low, uint64_t high) {
  constexpr uint64_t kHalf = 0xffffffff;
  std::array<uint64_t, 4> c{low & kHalf, low >> 32, high & kHalf, high >> 32};
  for (uint64_t round = 0; round < 10; ++round) {
    const uint64_t first = 0xD2511F53 * c[0];
    const uint64_t second = 0xCD9E8D57 * c[2];
    c = {((second >> 32) ^ c[1] ^ (key + round * 0x9E3779B9)) & kHalf, second & kHalf,
         ((first >> 32) ^ c[3] ^ ((key >> 32) + round * 0xBB67AE85)) & kHalf, first & kHalf};
  }
  return {c[1] << 32 | c[0], c[3] << 32 | c[2]};
}

}  // namespace tandem::testing
