#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "ops/schema/Arguments.h"

namespace tandem::internal {

using ArrayPointers = boost::container::small_vector<const NDArray*, 6>;

/// Returns the given pointers, followed by one to each array.
inline ArrayPointers pointersTo(List<NDArray> arrays, List<const NDArray*> first = {}) {
  ArrayPointers pointers;
  for (const NDArray* array : first) pointers.push_back(array);
  for (const NDArray& array : arrays) pointers.push_back(&array);
  return pointers;
}

inline List<const NDArray*> listOf(const ArrayPointers& pointers) {
  return std::span(pointers.data(), pointers.size());
}

/// Returns an array with the same shapeInfo and no storage. A plain number is returned as it is, as it is a constant.
NDArray withoutStorage(const NDArray& array);

/// What a shape function declares.
struct OutputSpec {
  OutputSpec(const Shape& shape, DataType dtype, char memoryOrder) : extents(shape), type(dtype), order(memoryOrder) {}

  Shape extents;
  DataType type;
  /// 'c', 'f', or 0 for the memory order of the inputs.
  char order;
};

/// An op with its inputs and arguments: the Context that the op's functions see. It does the first two steps of a call,
/// which read no values and allocate no output. What it is given must outlive it.
class BoundCall : public Context {
 public:
  BoundCall(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments)
      : op_(op), declaration_(op.declaration()), arguments_(arguments) {
    for (const NDArray* input : inputs) inputs_.push_back(input);
  }
  virtual ~BoundCall() = default;

  /// Step 1. Checks the counts, decodes the arguments, promotes the operands' dtypes and checks them.
  void bind();
  /// Step 2. Runs the shape function. A composite may have none, and then its outputs stay unknown until it has run.
  void infer();
  /// Rebuilds a finished call's context, so that its gradient rule can read the inputs, arguments and outputs.
  void restore(List<const NDArray*> outputs, std::optional<DataType> promoted);

  const OpDeclaration& declaration() const { return declaration_; }
  const Arguments& arguments() const { return arguments_; }
  List<const NDArray*> inputs() const { return listOf(inputs_); }
  const OpInput& declaredInput(size_t index) const {
    return inputs_.size() == declaration_.inputs.size() ? declaration_.inputs[index] : findDeclaredInput(index);
  }
  std::optional<DataType> promoted() const { return promoted_; }
  bool isInferred() const { return declaration_.shape != nullptr; }
  List<OutputSpec> specs() const { return std::span(specs_.data(), specs_.size()); }
  /// Returns the shapeInfo of a new array for an output.
  ShapeInfo layoutOf(const OutputSpec& spec) const;

  int inputCount() const final { return static_cast<int>(inputs_.size()); }
  const NDArray& input(int index) const final;
  DataType promotedType() const final;
  Shape broadcastShape(int first, int count) const final;
  double tArg(int index) const final;
  int64_t iArg(int index) const final;
  bool bArg(int index) const final;
  DataType dArg(int index) const final;
  const std::string& sArg(int index) const final;
  List<double> tArgs() const final { return arguments_.t.values; }
  List<int64_t> iArgs() const final { return arguments_.i.values; }
  List<bool> bArgs() const final { return arguments_.b.values; }
  List<DataType> dArgs() const final { return arguments_.d.values; }
  List<std::string> sArgs() const final { return arguments_.s.values; }
  void declareOutput(const Shape& extents, DataType type) final { declareOutput(extents, type, 0); }
  void declareOutput(const Shape& extents, DataType type, char order) final;
  void saveIntermediate(NDArray array) final { intermediates_.push_back(std::move(array)); }
  int outputCount() const final { return static_cast<int>(std::max(specs_.size(), outputs_.size())); }
  const NDArray& output(int index) const final;
  NDArray newOutput(int index) const final;
  bool hasOut(int /*index*/) const override { return false; }
  bool wantsOutput(int /*index*/) const override { return true; }
  const NDArray& intermediate(int index) const final;
  const LaunchContext& launchContext() const final { return context_; }

 protected:
  bool isBuiltIn() const { return op_.isBuiltIn_; }
  bool hasContiguousInputs() const { return op_.hasContiguousInputs_; }
  bool isPlainFormula() const { return op_.isPlainFormula_; }
  /// Throws KERNEL_FAILURE unless the op's own code has produced as many outputs as it declares.
  void checkProducedCount(size_t count, const char* producer) const;

  const DeclarableOp& op_;
  const OpDeclaration& declaration_;
  const Arguments& arguments_;
  LaunchContext context_ = LaunchContext::cpu();
  std::optional<DataType> promoted_;
  ArrayPointers inputs_;
  /// An output that is not wanted is null.
  ArrayPointers outputs_;
  boost::container::small_vector<OutputSpec, 2> specs_;

 private:
  const void* decodedArguments(const std::type_info& type) const final;
  const OpInput& findDeclaredInput(size_t index) const;
  void checkCounts() const;
  void decodeArguments();
  void promoteAndCheckTypes();

  std::vector<NDArray> intermediates_;
  alignas(std::max_align_t) std::byte decoded_[detail::kMaxArgumentBytes];
};

}  // namespace tandem::internal
