// What the losses share.
#pragma once

#include <tandem/ops/reductions.h>

#include "ops/declarable/common.h"

namespace tandem::internal {

/// Each loss declares the members that it takes.
struct Loss {
  std::string_view reduction = "mean";
  int64_t ignoreIndex = -100;
  double labelSmoothing = 0;
  double delta = 1;
  bool logTarget = false;
};

inline OpArgument<std::string> reductionArgument(std::vector<std::string> choices = {"none", "mean", "sum"}) {
  return argument("reduction", &Loss::reduction).oneOf(std::move(choices));
}

/// Declares the result of a loss whose terms have this shape.
inline void declareLoss(Context& call, const Shape& terms, DataType type) {
  call.declareOutput(call.args<Loss>().reduction == "none" ? terms : Shape{}, type);
}

/// Returns the terms, their mean or their sum, as the call asks, rounded to `type`.
inline NDArray reducedLoss(const Context& call, const NDArray& terms, DataType type) {
  const std::string_view reduction = call.args<Loss>().reduction;
  return asType(reduction == "none" ? terms : reduction == "mean" ? terms.mean() : terms.sum(), type);
}

}  // namespace tandem::internal
