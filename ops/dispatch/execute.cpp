// The fourth step of a call: running the formula, the kernel or the composite.
#include <algorithm>
#include <cmath>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/tally.h"
#include "array/threadContext.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/CallListener.h"
#include "ops/dispatch/betweenSides.h"
#include "ops/dispatch/launch.h"
#include "ops/dispatch/userFormulas.h"
#include "ops/schema/builtInOps.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

class RunningOp {
 public:
  explicit RunningOp(const char* name) : outer_(std::exchange(runningOpName(), name)) {}
  ~RunningOp() { runningOpName() = outer_; }
  RunningOp(const RunningOp&) = delete;
  RunningOp& operator=(const RunningOp&) = delete;

 private:
  const char* outer_;
};

bool movesSmallViewsItself(const DeclarableOp& op) {
  static const DeclarableOp* const kCopies[] = {&builtInOp("cast"), &builtInOp("assign")};
  return std::ranges::count(kCopies, &op) > 0;
}

}  // namespace

void Call::execute() {
  compute();
  if (outs_) deliver();
}

bool Call::hasNothingToCompute() const {
  for (size_t index = 0; index < specs_.size(); ++index) {
    if (wantsOutput(static_cast<int>(index)) && std::ranges::count(specs_[index].extents, 0) == 0) return false;
  }
  return isInferred();
}

void Call::compute() {
  if (CallListener* tracer = callListener()) return tracer->compute(*this);
  checkValues();
  computeChecked();
}

void Call::checkValues() const {
  if (declaration_.checkValues) declaration_.checkValues(*this);
}

void Call::computeChecked() {
  if (hasNothingToCompute()) return placeOutputs();
  if (op_.kind() == OpKind::COMPOSITE || prefersComposite_ || (declaration_.accepts && !declaration_.accepts(*this))) {
    runComposite();
    if (outs_ && outputs_.size() > 1) copyResultsThatOutsOverwrite();
    return;
  }
  placeOutputs();
  declaration_.convertsTypes ? adaptScalars() : promoteInputs();
  if (hasContiguousInputs()) makeInputsContiguous();
  const bool placesViews = !context_.isCpu() && op_.runsOnDevice() && !movesSmallViewsItself(op_);
  // Where arrays happen to be now says nothing of where they will be when a trace is replayed.
  if (placesViews && memoryListener() == nullptr) moveSmallViewsAlone();
  if (outs_) removeOverlap();
  std::optional<KeptWhole> whole;
  if (placesViews) whole.emplace(listOf(outputs_));
  runKernel();
}

// A small view of a large buffer that is elsewhere is replaced by a copy, so that the device need not hold the buffer.
void Call::moveSmallViewsAlone() {
  // A kernel in place may write only some elements, while other threads write the rest.
  const bool keepsOuts = !declaration_.formula && declaration_.inPlace &&
                         std::ranges::any_of(inputs_, [&](const NDArray* input) { return isWritten(*input); });
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (declaredInput(i).role == InputRole::PARAMETER || (keepsOuts && isWritten(*inputs_[i]))) continue;
    if (const auto side = sideToMoveAloneFrom(*inputs_[i], context_))
      inputs_[i] = keep(movedAlone(*inputs_[i], *side, context_));
  }
  for (size_t o = 0; o < outputs_.size() && !keepsOuts; ++o) {
    if (out(o) != nullptr && out(o) == outputs_[o] && sideToMoveAloneFrom(*out(o), context_)) useTemporaryFor(o);
  }
}

void Call::promoteInputs() {
  for (size_t i = 0; i < inputs_.size() && promoted_; ++i) {
    if (inputs_[i]->dataType() != *promoted_ && declaredInput(i).role == InputRole::OPERAND)
      inputs_[i] = keep(inputs_[i]->cast(*promoted_));
  }
}

void Call::makeInputsContiguous() {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (declaredInput(i).contiguous && !inputs_[i]->isContiguous()) inputs_[i] = keep(inputs_[i]->dup('c'));
  }
}

void Call::adaptScalars() {
  if (!promoted_) return;
  const DataType type = *promoted_;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const NDArray& input = *inputs_[i];
    if (input.isWeakScalar() && input.dataType() != type && isFloat(type) &&
        declaredInput(i).role == InputRole::OPERAND)
      inputs_[i] = scalarFor(input, type);
  }
}

// Returns what a converting kernel should get for a plain number beside floats of `type`. Such a kernel converts
// straight to its compute type, so a float beside 16-bit floats is rounded to them here. An integer keeps its value. So
// does a number that is out of the dtype's range, and if need be the op then computes in float64.
const NDArray* Call::scalarFor(const NDArray& scalar, DataType type) {
  const auto rounded = [&] {
    return type == DataType::FLOAT16    ? float{scalar.e<float16>()}
           : type == DataType::BFLOAT16 ? float{scalar.e<bfloat16>()}
                                        : scalar.e<float>();
  };
  // An element equals the number that it was made from, even a subnormal one.
  const bool compares = specs_[0].type == DataType::BOOL;
  if (isInNormalRange(scalar, type))
    return sizeOf(type) == 2 && (compares || isFloat(scalar.dataType())) ? keep(rounded()) : &scalar;
  if (compares && rounded() != 0 && std::isfinite(rounded())) return keep(rounded());
  if (op_.kind() == OpKind::ELEMENTWISE && !isInNormalRange(scalar, DataType::FLOAT32)) {
    // The result must still be rounded to its own dtype first.
    if (!compares && outputs_[0]->dataType() != type) useTemporaryFor(0);
    promoted_ = DataType::FLOAT64;
  }
  return &scalar;
}

void Call::runKernel() {
  std::optional<LaunchContext::Scope> onHost;
  if (!context_.isCpu() && !op_.runsOnDevice()) {
    if (isCapturing(context_)) fail(Status::DEVICE_ERROR, "it runs on the host, so a CUDA graph cannot capture it");
    onHost.emplace(context_ = LaunchContext::cpu());
    ++tally.hostFallbacks;
  }
  std::optional<RunningOp> running;
  if (!context_.isCpu()) running.emplace(declaration_.name.c_str());
  if (declaration_.formula) {
    const KernelId& formula = declaration_.formula.kernelFor(*this);
    if (formula.own() != nullptr)
      return launchUserFormula(*this, *declaration_.formula.user(), declaration_.tArgs.size());
    return launchFormula(context_, formula, promotedType(), inputs(), listOf(outputs_));
  }
  if (declaration_.kernel) return declaration_.kernel(*this);

  ArrayPointers reads;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const bool staysOnHost = declaration_.convertsTypes && inputs_[i]->isWeakScalar();
    if (declaredInput(i).role != InputRole::PARAMETER && !staysOnHost) reads.push_back(inputs_[i]);
  }
  const auto helper = [this] { (context_.isCpu() ? declaration_.cpu : declaration_.cuda)(*this); };
  runPrepared(context_, listOf(outputs_), listOf(reads), User::PROGRAM, helper);
}

// A composite can run out of memory midway, so it returns arrays of its own, which are copied to `out` at the end.
void Call::runComposite() {
  if (!declaration_.convertsTypes) promoteInputs();
  compositeResults_ = declaration_.composite(*this);
  checkProducedCount(compositeResults_.size(), "composite returned");
  for (size_t index = 0; index < compositeResults_.size(); ++index)
    outputs_.push_back(wantsOutput(static_cast<int>(index)) ? &compositeResults_[index] : nullptr);
  if (isInferred()) return checkResultsMatchSpecs();
  if (!outs_) return;
  for (const NDArray& result : compositeResults_) declareOutput(result.shape(), result.dataType());
  checkOuts();
}

void Call::checkResultsMatchSpecs() const {
  const auto matches = [](const NDArray* result, const OutputSpec& spec) {
    return result == nullptr || (result->dataType() == spec.type && sameValues(extentsOf(*result), spec.extents));
  };
  if (!std::ranges::equal(outputs_, specs_, matches))
    fail(Status::KERNEL_FAILURE, "its composite returned other shapes or dtypes than its shape function declared");
}

}  // namespace tandem::internal
