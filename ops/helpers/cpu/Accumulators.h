#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// A view of running sums in the form that SumBlock describes.
class Accumulators {
 public:
  static constexpr int kBytes = 8;

  /// The memory that `count` sums of values of `computeType` take, in whole cache lines.
  static int64_t bytesFor(DataType computeType, int64_t count);

  Accumulators(std::byte* memory, DataType computeType, int64_t count)
      : memory_(memory), computeType_(computeType), count_(count) {}

  std::byte* at(int64_t index) const { return memory_ + index * kBytes; }
  int64_t lowPlane() const;
  /// The dtype that at() holds after finish().
  DataType type() const { return computeType_ == DataType::INT64 ? DataType::INT64 : DataType::FLOAT64; }

  void clear() const;
  void add(const Accumulators& other) const;
  void finish() const;

 private:
  std::byte* memory_;
  DataType computeType_;
  int64_t count_;
};

}  // namespace tandem::internal
