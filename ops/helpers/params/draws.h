#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// Uniform or normal draws of any float dtype in one pass, with the bits of UniformDraws and then the distribution's
/// formula. Only a device has this kernel.
struct DrawParams {
  bool isNormal;
  uint64_t seed;
  uint64_t counter;
  /// low and high, or the mean and the deviation. The dtype that the draws are computed in holds them exactly.
  double first;
  double second;
  DataType type;
  std::byte* to;
  int64_t length;
};

}  // namespace tandem::internal
