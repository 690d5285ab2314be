#pragma once

#include <tandem/ops/Interceptor.h>

#include <forward_list>
#include <optional>
#include <vector>

#include "ops/schema/BoundCall.h"

namespace tandem::internal {

/// The caller's arrays for the outputs. A null entry asks for a new array, and nullopt for new arrays throughout.
using Outs = std::optional<List<const NDArray*>>;

/// One call of an op, from its arguments to its results. Every call of every op, from any language, is one of these.
/// It is the only code that knows about the caller's `out` arrays, overlap, temporaries and the fallback to the host.
class Call final : public BoundCall, public InterceptedCall {
 public:
  Call(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments, Outs outs = {})
      : BoundCall(op, inputs, arguments), outs_(outs) {}

  /// Leaves an output uncomputed. The op must look at Context::wantsOutput.
  void skipOutput(int index) { skippedOutput_ = index; }
  /// Takes the four steps, on `context` or else on the thread's current one.
  void run(const std::optional<LaunchContext>& context = {});
  /// Moves out an output that the caller gave no array for.
  NDArray takeResult(int index);
  /// Moves out all the outputs.
  std::vector<NDArray> takeResults();
  /// In place of run(), returns the outputs' shapeInfos without computing them.
  std::vector<ShapeInfo> outputShapes();

  // For the tape, which takes step 4 in its two halves

  /// Computes the outputs: into the caller's arrays where that is safe, and otherwise into temporaries.
  void compute();
  /// Copies any temporaries to the caller's arrays.
  void deliver();
  /// Makes compute() run the composite, even if there is a kernel.
  void preferComposite() { prefersComposite_ = true; }
  /// Makes compute() write the declared dtypes, even if the kernel could convert to the caller's.
  void keepDeclaredTypes() { keepsDeclaredTypes_ = true; }
  /// Replaces an output that is a view of an input with a copy.
  void copyViewsOfInputs();
  /// Returns whether inference has shown that every output is empty.
  bool hasNothingToCompute() const;
  /// Returns the caller's arrays for the outputs, with null for each that it left out.
  List<const NDArray*> outs() const { return outs_.value_or(List<const NDArray*>()); }
  /// Returns one of those, or null.
  const NDArray* out(size_t index) const { return outs_ && index < outs_->size() ? (*outs_)[index] : nullptr; }
  /// Returns whether the array is in the same buffer as one of the caller's outputs.
  bool isWritten(const NDArray& array) const;

  bool hasOut(int index) const override { return out(index) != nullptr; }
  bool wantsOutput(int index) const override { return index != skippedOutput_; }
  const DeclarableOp& op() const override { return op_; }
  const Context& context() const override { return *this; }
  void proceed() override;

  // For compiled functions

  /// Gives arrays for the kernel to write in place of new ones. They have the layouts that new ones would.
  void planOutputs(List<const NDArray*> planned) { planned_ = planned; }

 private:
  class ShapeTracer;
  friend class Tracer;

  const NDArray* keep(NDArray array) { return &temporaries_.emplace_front(std::move(array)); }

  // Call.cpp
  void takeSteps(bool isIntercepted);
  // fastPath.cpp
  bool tryFastPath();
  // outs.cpp
  void treatWrittenScalarsAsArrays();
  void checkOuts() const;
  void checkOut(size_t index, const NDArray& given) const;
  std::string outputName(size_t index) const;
  bool mayNarrow(DataType result, const NDArray& given) const;
  bool writesDirectly(size_t index, const NDArray& given) const;
  void placeOutputs();
  void useTemporaryFor(size_t index);
  void removeOverlap();
  void copyResultsThatOutsOverwrite();
  // interceptors.cpp
  void inferUnheard();
  void intercept();
  // execute.cpp
  void execute();
  void checkValues() const;
  void computeChecked();
  void moveSmallViewsAlone();
  void promoteInputs();
  void makeInputsContiguous();
  void adaptScalars();
  const NDArray* scalarFor(const NDArray& scalar, DataType type);
  void runKernel();
  void runComposite();
  void checkResultsMatchSpecs() const;
  // outputShapes.cpp
  void executeWithoutStorage();

  Outs outs_;
  List<const NDArray*> planned_;
  int skippedOutput_ = -1;
  bool prefersComposite_ = false;
  bool keepsDeclaredTypes_ = false;
  bool hasStarted_ = false;
  bool hasRun_ = false;
  // The interceptor that heard of the call first, and the one that hears of it next.
  Interceptor* firstInterceptor_ = nullptr;
  Interceptor* nextInterceptor_ = nullptr;

  // These own what inputs_ and outputs_ point to, where that is not the caller's. A call that needs none allocates
  // nothing.
  std::forward_list<NDArray> temporaries_;
  std::vector<NDArray> compositeResults_;
  std::optional<NDArray> fastResult_;
};

}  // namespace tandem::internal
