// What all typed calls have in common.
//
// A typed call returns a new array, or writes its result into the array that it is given last, which may overlap the
// inputs. Where that parameter is an Out, the call returns that array. Inputs broadcast and promote as in NumPy 2, and
// a plain number stands for a 0-d array. A call throws an Error that begins with the op's name if the shapes, dtypes or
// arguments do not suit the op, or if memory runs out. Each call's comment names any other reason. docs/op-reference.md
// has the error bounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../array/NDArray.h"

namespace tandem::ops {

/// An optional array for a result. It converts from an NDArray, and must not outlive it.
class Out {
 public:
  Out() = default;
  Out(const NDArray& array) : array_(&array) {}

  /// Returns the array, or null if the result is to be a new one.
  const NDArray* array() const { return array_; }

 private:
  const NDArray* array_ = nullptr;
};

}  // namespace tandem::ops
