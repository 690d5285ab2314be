#pragma once

#include <tandem.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

extern "C" TND_API int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace tandem::fuzzing {

inline constexpr int64_t kMaxElements = 20000;

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Reads every element, unless there are too many, so that the sanitizers see a view that is out of bounds.
inline void touch(const NDArray& array) {
  if (array.lengthOf() <= kMaxElements) array.dup();
}

/// Runs an action that may be refused, but only for a cause that its input has.
template <class Action>
void mayBeRefused(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    require(error.status() != Status::KERNEL_FAILURE && error.status() != Status::OUT_OF_MEMORY);
  }
}

}  // namespace tandem::fuzzing
