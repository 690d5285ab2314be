// Attention in the current context's own kernels. Where those do not suit the call, these do nothing and return false
// or no arrays, and the caller uses products and softmax.
#pragma once

#include "ops/helpers/params/attention.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// They are shaped as in AttentionParams, have elements, and all but the mask have one dtype. The mask, which may be
/// null, broadcasts to the scores.
struct AttentionInputs {
  const NDArray& q;
  const NDArray& k;
  const NDArray& v;
  const NDArray* mask;
  AttentionOptions options;
};

bool attendInKernel(const AttentionInputs& inputs, const NDArray& out);
/// Returns the gradients of q, k and v.
std::vector<NDArray> attentionGradientsInKernel(const AttentionInputs& inputs, const NDArray& dOut);

}  // namespace tandem::internal
