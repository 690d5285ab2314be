#include "ops/gradients/elementwise.h"

#include "ops/Invocation.h"
#include "ops/builtInOps.h"

namespace tandem::internal {

OpDeclaration withPartials(OpDeclaration op, Keep keep, const std::vector<Partial>& partials, const char* both) {
  const auto backward = [=](const Context& call, Backward& flow) {
    const Point point{call, flow.dOut(0)};
    if (both != nullptr && flow.needs(0) && flow.needs(1)) {
      const std::vector<NDArray> gradients = builtInOp(both).evaluate({call.input(0), call.input(1), point.g});
      flow.give(0, gradients[0]);
      return flow.give(1, gradients[1]);
    }
    for (int i = 0; i < call.inputCount(); ++i) {
      if (flow.needs(i) && partials[i] != nullptr) flow.give(i, partials[i](point));
    }
  };
  op.gradient = {backward, keep};
  return op;
}

OpDeclaration withZeroGradient(OpDeclaration op) {
  op.gradient = {[](const Context& call, Backward& flow) {
                   for (int i = 0; i < call.inputCount(); ++i) flow.give(i, 0);
                 },
                 Keep::NOTHING};
  return op;
}

Gradient stepsOfPair(Partial ofX, Partial ofY) {
  return {.steps = [=](const Context& call) {
    const Point point{call, call.input(2).broadcastTo(call.broadcastShape(0, 2))};
    for (int side = 0; side < 2; ++side) {
      if (static_cast<const Invocation&>(call).wants(side))
        call.output(side).assign(summedTo((side == 0 ? ofX : ofY)(point), call.output(side).shape()));
    }
  }};
}

}  // namespace tandem::internal
