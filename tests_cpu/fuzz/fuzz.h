#pragma once

#include <tandem.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

extern "C" TND_API int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace tandem::fuzzing {

inline constexpr int64_t kMaxElements = 20000;

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// A fuzzer's input, read as a row of decisions. Past its end, each takes the first choice.
class Decisions {
 public:
  explicit Decisions(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool atEnd() const { return bytes_.empty(); }
  int next() { return atEnd() ? 0 : std::exchange(bytes_, bytes_.subspan(1)).front(); }

  template <class Choices>
  auto oneOf(const Choices& choices) {
    const size_t high = std::size(choices) > 256 ? next() : 0;
    return choices[(256 * high + next()) % std::size(choices)];
  }

 private:
  std::span<const uint8_t> bytes_;
};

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
