#include "ops/gradients/vjp.h"
#include "ops/schema/promotion.h"

#include <tandem/ops/specialForms.h>

namespace tandem::internal {

NDArray VjpArgs::input(int index) const {
  const NDArray& given = call.input(index);
  return given.isWeakScalar() && !isInNormalRange(given, dOut.dataType()) ? given : asType(given, dOut.dataType());
}

Gradient vjps(Keep keep, std::vector<Vjp> ofEachInput) {
  Gradient gradient = oneStepVjps(keep, std::move(ofEachInput));
  gradient.inFloat32 = keep != Keep::NOTHING && keep != Keep::INDICES;
  return gradient;
}

Gradient oneStepVjps(Keep keep, std::vector<Vjp> ofEachInput) {
  return {[rules = std::move(ofEachInput)](const Context& call, Backward& grads) {
            const VjpArgs args{call, grads.dOut(0)};
            for (int i = 0; i < call.inputCount(); ++i) {
              if (grads.needs(i) && rules[i] != kNoVjp) grads.give(i, rules[i](args));
            }
          },
          keep,
          false,
          {},
          /*holomorphic=*/keep != Keep::NOTHING && keep != Keep::INDICES};
}

Gradient notHolomorphic(Gradient gradient) {
  gradient.holomorphic = false;
  return gradient;
}

void giveProductGradients(const Context& call, Backward& grads, const NDArray& dOut) {
  if (isComplex(dOut.dataType())) {
    for (int input = 0; input < 2; ++input) {
      if (grads.needs(input)) grads.give(input, dOut * conjugated(call.input(1 - input)));
    }
    return;
  }
  if (grads.needs(0) && grads.needs(1)) {
    const auto [dx, dy] = ops::multiply_bp(call.input(0), call.input(1), dOut);
    grads.give(0, dx);
    return grads.give(1, dy);
  }
  const int input = grads.needs(0) ? 0 : 1;
  grads.give(input,
             ops::multiply_bp(call.input(0), call.input(1), dOut, input == 0 ? ops::Operand::X : ops::Operand::Y));
}

Gradient zeroGradient() {
  return {[](const Context& call, Backward& grads) {
            for (int i = 0; i < call.inputCount(); ++i) grads.give(i, 0);
          },
          Keep::NOTHING};
}

}  // namespace tandem::internal
