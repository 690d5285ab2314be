#include <tandem/ops/elementwise.h>

#include "ops/declarable/building.h"
#include "ops/declarable/families.h"
#include "ops/declarable/typedCall.h"

namespace tandem {

std::vector<OpDeclaration> internal::elementwiseOps() {
  using enum Integers;
  return {
      elementwiseOp<math::Sqrt>("sqrt", {"x"}, "The square root of x."),
      elementwiseOp<math::Log>("log", {"x"}, "The natural logarithm of x."),
      elementwiseOp<math::Exp>("exp", {"x"}, "e to the power x."),
      elementwiseOp<math::Abs, COMPUTE>("abs", {"x"}, "The magnitude of x. That of the lowest integer is itself."),
      elementwiseOp<math::Ceil, UNCHANGED>("ceil", {"x"}, "The least integer that is not below x."),
      elementwiseOp<math::Floor, UNCHANGED>("floor", {"x"}, "The greatest integer that is not above x."),
      elementwiseOp<math::Round, UNCHANGED>("round", {"x"}, "The nearest integer, with ties away from zero."),
      elementwiseOp<math::Rint, UNCHANGED>("rint", {"x"}, "The nearest integer, with ties to even."),
  };
}

namespace ops {
TND_DEFINE_UNARY(sqrt);
TND_DEFINE_UNARY(log);
TND_DEFINE_UNARY(exp);
TND_DEFINE_UNARY(abs);
TND_DEFINE_UNARY(ceil);
TND_DEFINE_UNARY(floor);
TND_DEFINE_UNARY(round);
TND_DEFINE_UNARY(rint);
}  // namespace ops
}  // namespace tandem
