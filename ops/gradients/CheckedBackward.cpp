#include "ops/gradients/CheckedBackward.h"

#include "ops/schema/nameErrors.h"

#include <tandem/ops/Tape.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/dispatch/CallListener.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

class RuleScope {
 public:
  RuleScope() { tell(1); }
  ~RuleScope() { tell(-1); }
  RuleScope(const RuleScope&) = delete;
  RuleScope& operator=(const RuleScope&) = delete;

 private:
  void tell(int change) const {
    if (tracer_ != nullptr) tracer_->onGradientRule(change);
  }

  CallListener* tracer_ = callListener();
};

}  // namespace

bool CheckedBackward::suitsFused(const BoundCall& call) {
  const Gradient::Fused& fused = call.declaration().gradient.fused;
  return fused.suits && !Tape::isRecording() && !call.output(0).isEmpty() && fused.suits(call);
}

void CheckedBackward::run() {
  const OpDeclaration& op = call_.declaration();
  const RuleScope scope;
  nameErrors(op, [&] {
    if (op.gradient) (isFused_ ? op.gradient.fused.backward : op.gradient.backward)(call_, *this);
    for (int i = 0; i < call_.inputCount(); ++i) {
      if (needs(i) && !given_[i])
        fail(Status::BAD_ARGUMENTS, "it has no gradient with respect to ", call_.declaredInput(i).name);
    }
  });
}

NDArray CheckedBackward::dOut(int output) const {
  const NDArray& like = call_.output(output);
  const std::optional<NDArray>& given = dOuts_[output];
  return given ? conjugatedIfHolomorphic(asType(*given, like.dataType())).asReadOnly()
               : zeros({}, like.dataType()).broadcastTo(like.shape());
}

void CheckedBackward::give(int input, const NDArray& gradient) {
  const NDArray& like = call_.input(input);
  given_[input] = true;
  if (!needs(input) || (gradient.isWeakScalar() && !Tape::isRecording() && !gradient.e<bool>())) return;
  if (Shape both = like.shape(); !broadcastInto(both, extentsOf(gradient)))
    fail(Status::BAD_SHAPE, "its gradient has shape ", gradient.shape(), " for an input of ", like.shape());
  const bool isWider = sizeOf(gradient.dataType()) > sizeOf(like.dataType()) && !gradient.isWeakScalar();
  NDArray sums = summedTo(gradient, like.shape());
  if (isComplex(sums.dataType())) sums = isComplex(like.dataType()) ? conjugatedIfHolomorphic(sums) : ops::real(sums);
  // Whoever takes the only handle of it may add to it in place.
  sums = asType(sums, isWider ? computeTypeOf(like.dataType()) : like.dataType());
  take(input, std::move(sums));
}

NDArray CheckedBackward::conjugatedIfHolomorphic(const NDArray& x) const {
  return call_.declaration().gradient.holomorphic ? conjugated(x) : x;
}

}  // namespace tandem::internal
