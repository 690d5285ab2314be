#pragma once

#include <cstdint>
#include <functional>

#include "../array/NDArray.h"
#include "Context.h"

namespace tandem {

/// What goes into and comes out of one call's gradient.
class TND_API Backward {
 public:
  Backward(const Backward&) = delete;
  Backward& operator=(const Backward&) = delete;

  /// The gradient at an output, with its shape and dtype. It is zeros unless hasDOut.
  virtual NDArray dOut(int output) const = 0;
  virtual bool hasDOut(int output) const = 0;
  virtual bool needs(int input) const = 0;
  /// Gives an input's gradient, which is summed over the axes that the input was broadcast along and cast to its dtype.
  /// An input that is needed and given nothing is an error: give 0 where that is right.
  virtual void give(int input, const NDArray& gradient) = 0;

 protected:
  Backward() = default;
  ~Backward() = default;
};

/// The arrays whose values a gradient reads, and a tape therefore keeps. Of the others it sees only the shapes and
/// dtypes, and NaN for every element.
enum class Keep : uint8_t {
  ALL,
  INPUTS,
  OUTPUTS,
  OTHER_INPUTS,  ///< The gradient of each input reads only the other inputs, as a product's does.
  INDICES,       ///< The inputs that are not floats.
  NOTHING,
};

/// How an op is differentiated: by `backward`, or else by `steps`. Both are written with ops, which is what gives them
/// gradients in turn.
struct Gradient {
  /// The context has the call's inputs as they were given, its arguments and its outputs.
  std::function<void(const Context&, Backward&)> backward{};
  Keep keep = Keep::ALL;
  /// A helper that writes the outputs with other ops. Under a tape it runs in place of the op's own, and is recorded.
  std::function<void(const Context&)> steps{};

  explicit operator bool() const { return backward || steps; }
};

}  // namespace tandem
