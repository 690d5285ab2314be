// Packed copies of weights are cached, as a network multiplies by the same ones again and again. A buffer counts its
// writes, so a copy is never used after its source has changed.
#pragma once

#include <tandem/array/DataBuffer.h>

#include <array>
#include <functional>
#include <memory>

namespace tandem::internal {

inline constexpr int64_t kWeightCacheBytes = int64_t{64} << 20;

/// Names the elements that were packed, and their layout in the copy.
struct WeightKey {
  const std::byte* data;
  std::array<int64_t, 14> layout;

  friend bool operator==(const WeightKey&, const WeightKey&) = default;
};

/// Returns memory for a copy. Throws OUT_OF_MEMORY.
std::shared_ptr<std::byte> newPackedWeights(int64_t bytes);

/// Returns the cached copy of weights that lie in `buffer`, or null. `pack` is called to make it when the same values
/// come a second time, if the cache has room. Memory that others can write unseen is never cached.
std::shared_ptr<std::byte> findPackedWeights(const WeightKey& key, const std::shared_ptr<DataBuffer>& buffer,
                                             int64_t bytes, const std::function<void(std::byte*)>& pack);

}  // namespace tandem::internal
