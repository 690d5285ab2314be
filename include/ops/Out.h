#pragma once

#include "../array/NDArray.h"

namespace tandem::ops {

/// The last parameter of a typed call that has other optional ones: an array that takes the result, and is then
/// returned. Without one the result is a new array.
class Out {
 public:
  Out() = default;
  Out(const NDArray& array) : array_(&array) {}

  const NDArray* array() const { return array_; }

 private:
  const NDArray* array_ = nullptr;
};

}  // namespace tandem::ops
