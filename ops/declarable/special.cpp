#include <tandem/ops/special.h>

#include "ops/declarable/building.h"
#include "ops/declarable/families.h"
#include "ops/declarable/typedCall.h"

namespace tandem {

std::vector<OpDeclaration> internal::specialOps() {
  return {
      elementwiseOp<math::Digamma>("digamma", {"x"}, "The derivative of lgamma."),
      elementwiseOp<math::DigammaBp>("digamma_bp", {"x", "dOut"}, "The gradient of digamma: dOut times trigamma(x)."),
      elementwiseOp<math::Polygamma>("polygamma", {"n", "x"},
                                     "The nth derivative of digamma; NaN for a negative or fractional n."),
      elementwiseOp<math::Lgamma>("lgamma", {"x"}, "The logarithm of the magnitude of gamma(x)."),
  };
}

namespace ops {
TND_DEFINE_UNARY(digamma);
TND_DEFINE_BINARY(digamma_bp, x, dOut);
TND_DEFINE_BINARY(polygamma, n, x);
TND_DEFINE_UNARY(lgamma);
}  // namespace ops
}  // namespace tandem
