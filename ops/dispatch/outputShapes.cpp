// Shape inference by itself: the first two steps of a call, on arrays without storage.
#include "ops/dispatch/Call.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/schema/nameErrors.h"

namespace tandem::internal {
namespace {

// A composite may read axes, a shape or two margins for each axis from a small input.
constexpr int64_t kMostValuesOfParameter = int64_t{2} * kMaxRank;

}  // namespace

/// Stops each call after inference, so that a composite runs from shapes to shapes.
class Call::ShapeTracer final : public Interceptor {
 public:
  ~ShapeTracer() override { InterceptorStack::ofThisThread().infersShapes = before_; }

 private:
  bool before_ = std::exchange(InterceptorStack::ofThisThread().infersShapes, true);

  // Only a Call ever passes itself to an interceptor.
  void onCall(InterceptedCall& call) override { static_cast<Call&>(call).executeWithoutStorage(); }
};

void Call::executeWithoutStorage() {
  if (isInferred()) {
    for (int index = 0; index < outputCount(); ++index) outputs_.push_back(keep(withoutStorage(newOutput(index))));
  } else {
    const InterceptorStack::StartAt all(firstInterceptor_);
    runComposite();
  }
  hasRun_ = true;
}

std::vector<ShapeInfo> Call::outputShapes() {
  const FloatEnvironment environment;
  return nameErrors(declaration_, [&] {
    context_ = LaunchContext::current();
    for (const NDArray*& input : inputs_) {
      const bool mayBeRead = !declaration_.shape && input->lengthOf() <= kMostValuesOfParameter;
      if (!declaration_.valueDependentShape && !mayBeRead) input = keep(withoutStorage(*input));
    }
    bind();
    infer();
    std::vector<ShapeInfo> shapes;
    for (const OutputSpec& spec : specs_) shapes.push_back(layoutOf(spec));
    if (isInferred()) return shapes;

    std::optional<ShapeTracer> tracer;
    if (!declaration_.valueDependentShape) tracer.emplace();
    runComposite();
    for (const NDArray& result : compositeResults_) shapes.push_back(result.info());
    return shapes;
  });
}

}  // namespace tandem::internal
