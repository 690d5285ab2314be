// The gradient rules of ops whose inputs broadcast, from an expression for each input.
#pragma once

#include <tandem/ops/Gradient.h>
#include <tandem/ops/Tape.h>

#include <vector>

#include "ops/gradients/arrays.h"

namespace tandem::internal {

/// What a vector-Jacobian product (VJP) is computed from.
struct VjpArgs {
  /// Returns an input in the dtype of dOut, unless it is a plain number that this cannot hold. x and y are the first
  /// two.
  NDArray input(int index) const;
  NDArray x() const { return input(0); }
  NDArray y() const { return input(1); }
  NDArray last() const { return input(call.inputCount() - 1); }
  /// Returns the output.
  const NDArray& z() const { return call.output(0); }
  /// The chain rule: returns dOut times the derivative.
  NDArray chain(NDArray derivative) const { return multiplyReusing(std::move(derivative), dOut); }

  const Context& call;
  NDArray dOut;
};

/// Returns dOut times the op's partial derivative with respect to one input.
using Vjp = NDArray (*)(const VjpArgs&);

/// For an input that the output does not change with.
inline NDArray zeroVjp(const VjpArgs& /*v*/) { return 0; }
/// For an input that has no gradient. Asking for it is an error.
inline constexpr Vjp kNoVjp = nullptr;

/// Returns the rule that has one VJP for each input. It computes 16-bit floats in float32, if it reads any.
Gradient vjps(Keep keep, std::vector<Vjp> ofEachInput);
/// The same for VJPs that round at most once, and so need no wider copies of their inputs.
Gradient oneStepVjps(Keep keep, std::vector<Vjp> ofEachInput);

/// Both take an op on complex numbers to be holomorphic. This is for one that is not, whose VJPs take any conjugates.
Gradient notHolomorphic(Gradient gradient);

/// Gives the gradients of the product of inputs 0 and 1, whose own gradient is `dOut`.
void giveProductGradients(const Context& call, Backward& grads, const NDArray& dOut);

/// Returns the rule of an op that is piecewise constant.
Gradient zeroGradient();

}  // namespace tandem::internal

/// Makes a Vjp from an expression of `v`.
#define TND_VJP(...) [](const ::tandem::internal::VjpArgs& v) -> ::tandem::NDArray { return __VA_ARGS__; }
