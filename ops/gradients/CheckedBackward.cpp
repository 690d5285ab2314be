#include "ops/gradients/CheckedBackward.h"

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/compute.h"
#include "ops/gradients/arrays.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal {

void CheckedBackward::run() {
  if (op_.gradient.backward) op_.gradient.backward(call_, *this);
  for (int i = 0; i < call_.inputCount(); ++i) {
    if (!needs(i) || given_[i]) continue;
    fail(Status::BAD_ARGUMENTS, "it has no gradient with respect to ",
         op_.inputs[std::min<size_t>(i, op_.inputs.size() - 1)].name);
  }
}

NDArray CheckedBackward::dOut(int output) const {
  const NDArray& like = call_.output(output);
  const std::optional<NDArray>& given = dOuts_[output];
  return given ? given->asReadOnly() : zeros({}, like.dataType()).broadcastTo(like.shape());
}

void CheckedBackward::give(int input, const NDArray& gradient) {
  const NDArray& like = call_.input(input);
  given_[input] = true;
  if (!needs(input) || (gradient.isWeakScalar() && !isRecording() && gradient.e<double>() == 0)) return;
  if (Shape both = like.shape(); !broadcastInto(both, extentsOf(gradient)))
    fail(Status::BAD_SHAPE, "its gradient has shape ", gradient.shape(), " for an input of ", like.shape());
  take(input, inType(summedTo(gradient, like.shape()), like.dataType()));
}

}  // namespace tandem::internal
