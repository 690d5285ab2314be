#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <vector>

#include "ops/tape/threadTapes.h"

namespace tandem::internal {

struct Step;

struct Arguments {
  List<double> t{};
  List<int64_t> i{};
  List<bool> b{};
  List<DataType> d{};
  List<std::string> s{};
  std::optional<LaunchContext> context{};
};

using ArrayPointers = boost::container::small_vector<const NDArray*, 6>;

inline ArrayPointers pointersTo(List<NDArray> arrays) {
  ArrayPointers pointers;
  for (const NDArray& array : arrays) pointers.push_back(&array);
  return pointers;
}

inline List<const NDArray*> listOf(const ArrayPointers& pointers) {
  return std::span(pointers.data(), pointers.size());
}

/// A helper whose steps each follow the coherence protocol by themselves.
struct CompositeHelper {
  std::function<void(const Context&)> steps;

  void operator()(const Context& context) const { steps(context); }
};

/// Runs one call of an op, doing all that ops have in common: checks, promotion, allocation, overlap, the coherence
/// protocol and the choice of helper. What it is given must outlive it.
class Invocation final : public Context {
 public:
  Invocation(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments);

  /// Computes only this output; run() then takes and gives only that one. The op must support it.
  void wantOnly(int output) { onlyOutput_ = output; }
  /// Whether the helper should compute the output.
  bool wants(int output) const { return onlyOutput_ < 0 || onlyOutput_ == output; }

  /// Runs the op into `outputs`. A null entry asks for a new array, and nullopt for new arrays throughout.
  void run(std::optional<List<const NDArray*>> outputs);
  /// Goes only as far as the shape function.
  std::vector<ShapeInfo> inferShapes();
  /// Stands for a call that has run, with these outputs, while `use` runs.
  void replay(List<const NDArray*> outputs, std::optional<DataType> promoted, const std::function<void()>& use);
  /// Whether a tape follows what a given output held.
  bool overwritesTracked() const { return overwritesTracked_; }
  /// The caller's array for an output, or null. The helper may have been given a stand-in for it.
  const NDArray* givenFor(size_t output) const;
  /// A new array that run() made.
  NDArray takeResult(int index);

  int inputCount() const override { return static_cast<int>(inputs_.size()); }
  const NDArray& input(int index) const override;
  DataType promotedType() const override;
  Shape broadcastShape(int first, int count) const override;
  double tArg(int index) const override;
  int64_t iArg(int index) const override;
  bool bArg(int index) const override;
  DataType dArg(int index) const override;
  const std::string& sArg(int index) const override;
  List<double> tArgs() const override { return arguments_.t; }
  List<int64_t> iArgs() const override { return arguments_.i; }
  List<bool> bArgs() const override { return arguments_.b; }
  List<DataType> dArgs() const override { return arguments_.d; }
  List<std::string> sArgs() const override { return arguments_.s; }
  void declareOutput(const Shape& extents, DataType type) override;
  void declareOutput(const Shape& extents, DataType type, char order) override;
  void declareResult(NDArray result) override;
  int outputCount() const override { return static_cast<int>(outputs_.size()); }
  const NDArray& output(int index) const override;
  const LaunchContext& launchContext() const override { return context_; }

 private:
  const OpInput& declaredInput(size_t index) const;
  const NDArray* keep(NDArray array);
  NDArray allocate(const Shape& extents, DataType type) const;

  std::string outputName(size_t output) const;

  template <class Steps>
  void inContext(const Steps& steps);
  bool ranAsSmallCall();
  void declareOutputs();
  bool acceptsGiven(const Shape& extents, DataType type);
  struct Tracking;
  bool isStopGradient() const;
  void runBesideTapes();
  void markAsLost(List<const NDArray*> inputs);
  void runRecorded(List<Recording*> tapes);
  Tracking trackingOn(List<Recording*> tapes);
  Step stepBeforeWriting(const Tracking& tracking) const;
  void record(Step step, const Tracking& tracking) const;
  bool isWritten(const NDArray& input) const;
  bool convertsTypes() const { return op_.convertsTypes && !bySteps_; }
  bool isComposite() const { return !convertsTypes() && op_.cpu.target<CompositeHelper>() != nullptr; }
  void runSteps() {
    declareOutputs();
    produceOutputs();
  }
  bool hasNothingToWrite() const;
  void produceOutputs();
  void runThroughDeclaredTypes();
  void separateResults(List<const NDArray*> outputs);
  void checkCounts() const;
  void promoteAndCheckTypes();
  void checkOutput(size_t index, const NDArray& given, const Shape& extents, DataType type) const;
  bool narrowsIntegers(DataType result, const NDArray& given) const;
  void convertInputs();
  const NDArray* scalarFor(const NDArray& scalar, DataType type);
  void separateOutputs();
  void redirect(size_t output, DataType type);
  void runHelper();

  const DeclarableOp& declared_;
  const OpDeclaration& op_;
  const Arguments& arguments_;
  LaunchContext context_ = LaunchContext::cpu();
  std::optional<DataType> promoted_;
  int onlyOutput_ = -1;
  // The helper is Gradient::steps.
  bool bySteps_ = false;
  bool isRecordedCall_ = false;
  bool overwritesTracked_ = false;
  bool returnsBools_ = false;
  size_t resultCount_ = 0;
  std::optional<List<const NDArray*>> given_;
  // The outputs that were given in another dtype, and the one that was declared.
  std::vector<std::pair<size_t, DataType>> retyped_;

  // What the helper sees. An output that is not wanted is null.
  ArrayPointers inputs_;
  ArrayPointers outputs_;
  // Owns new outputs, promoted inputs and stand-ins; a call that needs none allocates nothing.
  std::forward_list<NDArray> owned_;
  std::optional<NDArray> small_;
};

}  // namespace tandem::internal
