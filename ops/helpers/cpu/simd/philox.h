// RandomStream::bits for many positions at once. Each 32-bit word of a counter has a 64-bit lane to itself, so a round
// needs no shuffle; vectorised by the compiler, Random123's rounds are mostly shuffles.
#pragma once

#include "ops/helpers/cpu/simd/target.h"
#include "ops/helpers/index/random.h"

namespace tandem::internal::TND_TARGET {

inline constexpr int64_t kDrawBatch = 64;

/// The two words of the positions from `first` on. It may write more than `count`, up to kDrawBatch.
inline void drawBits(RandomStream stream, int64_t first, int64_t count, uint64_t (&words)[2][kDrawBatch]) {
#ifdef TND_SCALAR_TARGET
  for (int64_t n = 0; n < count; ++n) {
    const auto [low, high] = stream.bits(first + n);
    words[0][n] = low;
    words[1][n] = high;
  }
#else
  using Words = Vector<uint64_t, 2>;
  const auto times = [](Words x, uint32_t factor) {
    constexpr hn::ScalableTag<uint32_t> kHalves;
    for (auto& part : x.part) part = hn::MulEven(hn::BitCast(kHalves, part), hn::Set(kHalves, factor));
    return x;
  };
  for (int64_t n = 0; n < kDrawBatch; ++n) words[0][n] = first + n;
  for (int64_t n = 0; n < count; n += kLanes<Words>) {
    // The upper halves of these hold rubbish, which the products ignore.
    Words a = load<Words>(words[0] + n);
    Words b = shiftRight<32>(a);
    Words c(stream.counter);
    Words d(stream.counter >> 32);
    TND_UNROLL
    for (uint64_t round = 0; round < 10; ++round) {
      const Words fromA = times(a, PHILOX_M4x32_0);
      const Words fromC = times(c, PHILOX_M4x32_1);
      a = shiftRight<32>(fromC) ^ (b ^ Words(stream.seed + round * PHILOX_W32_0));
      c = shiftRight<32>(fromA) ^ (d ^ Words((stream.seed >> 32) + round * PHILOX_W32_1));
      b = fromC;
      d = fromA;
    }
    store(words[0] + n, shiftLeft<32>(b) | (a & Words(UINT32_MAX)));
    store(words[1] + n, shiftLeft<32>(d) | (c & Words(UINT32_MAX)));
  }
#endif
}

}  // namespace tandem::internal::TND_TARGET
