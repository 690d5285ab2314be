#pragma once

#include "ops/helpers/SortKeys.h"
#include "ops/helpers/cuda/access.cuh"

namespace tandem::internal::cuda {

/// SortKeys for elements that are stored as S: uint32_t, uint64_t, or a 16-bit float, which has the key of its float32.
template <class S>
class ElementKeys {
 public:
  using Value = typename Packed<S>::Value;
  using Key = BitsOf<Value>;
  /// The bits below it say nothing that the others do not.
  static constexpr int kLowBit = std::is_same_v<S, bfloat16> ? 16 : std::is_same_v<S, float16> ? 13 : 0;

  explicit ElementKeys(const SortParams& params) : keys_(params) {}

  __device__ Key encode(Value value) const { return keys_.encode(fromWord<Key>(toWord(value))); }
  __device__ Key encodeTied(Value value) const { return keys_.encodeTied(fromWord<Key>(toWord(value))); }
  __device__ S decode(Key key) const { return static_cast<S>(fromWord<Value>(keys_.decode(key))); }

 private:
  SortKeys<Key> keys_;
};

/// Calls `visit` with a value of the type that the call's elements are stored as.
template <class Visitor>
void withStoredType(const SortParams& params, const Visitor& visit) {
  if (params.type == DataType::FLOAT16) return visit(float16{});
  if (params.type == DataType::BFLOAT16) return visit(bfloat16{});
  sizeOf(params.type) == 8 ? visit(uint64_t{}) : visit(uint32_t{});
}

/// For a call that keeps at most kWarpLanes elements of each row: finds those without sorting the rest.
void selectFirst(const LaunchContext& context, const SortParams& params);

}  // namespace tandem::internal::cuda
