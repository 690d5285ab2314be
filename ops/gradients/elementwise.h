// The gradients of ops whose inputs broadcast, from an expression for each input.
#pragma once

#include <vector>

#include "ops/building/compute.h"
#include "ops/gradients/arrays.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal {

/// The inputs, in the dtype of g; the output z; and its gradient g.
struct Point {
  NDArray in(int index) const { return inType(call.input(index), g.dataType()); }
  NDArray x() const { return in(0); }
  NDArray y() const { return in(1); }
  const NDArray& z() const { return call.output(0); }
  NDArray by(NDArray slope) const { return times(std::move(slope), g); }

  /// A formula of `at` and g in one pass; or for a tape, which must see ops, `slope` of `at`.
  template <class Formula>
  NDArray fused(const NDArray& at, NDArray (*slope)(const NDArray&)) const {
    if (isRecording() || at.isEmpty()) return by(slope(at));
    NDArray result = NDArrayFactory::empty(at.shape(), g.dataType(), at.ordering());
    apply<Formula>(g.dataType(), {at, g}, result);
    return result;
  }

  const Context& call;
  NDArray g;
};

/// Gives g times one input's partial derivative. It is null for an input that has none.
using Partial = NDArray (*)(const Point&);

inline NDArray noSlope(const Point& /*point*/) { return 0; }

/// With `both`, that op gives the two gradients when both are needed.
OpDeclaration withPartials(OpDeclaration op, Keep keep, const std::vector<Partial>& partials,
                           const char* both = nullptr);

/// For an op that is constant between its steps.
OpDeclaration withZeroGradient(OpDeclaration op);

/// The steps of `<name>_bp(x, y, dOut)`, from the partials of the op of that name.
Gradient stepsOfPair(Partial ofX, Partial ofY);

}  // namespace tandem::internal

#define TND_PARTIAL(...) [](const ::tandem::internal::Point& p) -> ::tandem::NDArray { return __VA_ARGS__; }
