#pragma once

#include <cstdint>
#include <functional>

#include "../array/NDArray.h"
#include "Context.h"

namespace tandem {

/// The gradients of one call: those of its outputs come in, and those of its inputs go out.
class TND_API Backward {
 public:
  Backward(const Backward&) = delete;
  Backward& operator=(const Backward&) = delete;

  /// Returns the gradient of an output, with that output's shape and dtype. It is zeros unless hasDOut.
  virtual NDArray dOut(int output) const = 0;
  /// Returns whether any gradient has reached this output.
  virtual bool hasDOut(int output) const = 0;
  /// Returns whether the gradient of this input is wanted.
  virtual bool needs(int input) const = 0;
  /// Sets an input's gradient. It is summed over the axes that the input was broadcast along, and in the end cast to
  /// its dtype; a real input takes the real part. Throws BAD_SHAPE if it does not broadcast with the input. Leaving out
  /// an input that is needed is an error, so give 0 where that is the gradient.
  virtual void give(int input, const NDArray& gradient) = 0;

 protected:
  Backward() = default;
  ~Backward() = default;
};

/// The arrays whose values a gradient rule reads, and a tape therefore keeps. Of the others the rule sees the shapes
/// and dtypes, with NaN for every element.
enum class Keep : uint8_t {
  ALL,
  INPUTS,
  OUTPUTS,
  OTHER_INPUTS,  ///< The gradient of each input reads only the other inputs, as a product's does.
  INDICES,       ///< The inputs of integers and bools.
  NOTHING,
};

/// An op's gradient rule: its vector-Jacobian product. It is written with ops, so it can be differentiated in turn.
struct Gradient {
  /// The context has the call's inputs as the caller gave them, its arguments and its outputs.
  std::function<void(const Context&, Backward&)> backward{};
  Keep keep = Keep::ALL;
  /// Set this if a rule of several steps should round once. For a call on 16-bit floats it then sees the same call on
  /// float32: a tape keeps the inputs, and computes the outputs again if the rule reads them.
  bool inFloat32 = false;

  /// A kernel that takes the rule's place where `suits` holds, unless the gradient is itself being recorded. Both
  /// functions see the inputs, never widened, and only the shapes of the outputs.
  struct Fused {
    std::function<bool(const Context&)> suits{};
    std::function<void(const Context&, Backward&)> backward{};
  };
  Fused fused{};

  /// A complex gradient is dOut times the conjugate of the derivative. Set this if the op is complex differentiable and
  /// the rule takes no conjugates itself. It then gets the conjugate of dOut, and what it gives is conjugated.
  bool holomorphic = false;

  /// Returns whether there is a rule.
  explicit operator bool() const { return backward != nullptr; }
};

}  // namespace tandem
