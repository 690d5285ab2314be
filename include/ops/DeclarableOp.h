#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../array/NDArray.h"
#include "Context.h"
#include "OpDeclaration.h"

namespace tandem {

namespace internal {
class BoundCall;
class UnlistedOps;
}  // namespace internal

/// A registered op. It lives as long as the process, and any number of threads may call it at once.
///
/// A call runs on `context`, or else on the thread's current one. If the inputs or arguments do not suit the op, or
/// memory runs out, it throws an Error whose message begins with the op's name.
class TND_API DeclarableOp {
 public:
  DeclarableOp(const DeclarableOp&) = delete;
  DeclarableOp& operator=(const DeclarableOp&) = delete;

  /// Returns the name that it was registered under.
  const std::string& name() const { return declaration_.name; }
  /// Returns its declaration, with what an elementwise op leaves out filled in.
  const OpDeclaration& declaration() const { return declaration_; }
  /// Returns how it computes.
  OpKind kind() const { return kind_; }
  /// Returns whether a tape can differentiate it, by its rule or through its composite.
  bool hasGradient() const { return declaration_.gradient || (declaration_.composite && !declaration_.resultType); }
  /// Returns false if a call on a device falls back to the CPU.
  bool runsOnDevice() const { return !declaration_.hostOnly && (declaration_.cuda || !declaration_.cpu); }

  /// Runs the op, and returns its outputs as new arrays.
  std::vector<NDArray> evaluate(List<NDArray> inputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
                                List<bool> bArgs = {}, List<DataType> dArgs = {}, List<std::string> sArgs = {},
                                std::optional<LaunchContext> context = {}) const;

  /// Runs the op into the caller's arrays. They may overlap the inputs, but not themselves or each other, and may have
  /// another dtype under NumPy's `same_kind` rule. A call that throws for its inputs or arguments writes nothing.
  void execute(List<NDArray> inputs, List<NDArray> outputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
               List<bool> bArgs = {}, List<DataType> dArgs = {}, List<std::string> sArgs = {},
               std::optional<LaunchContext> context = {}) const;

  /// Returns the shapes and dtypes that evaluate() would return, without computing the outputs. It reads the inputs'
  /// values only if the op is declared with `valueDependentShape`.
  std::vector<ShapeInfo> outputShapes(List<NDArray> inputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
                                      List<bool> bArgs = {}, List<DataType> dArgs = {},
                                      List<std::string> sArgs = {}) const;

  /// The same three with arguments by name: `evaluateNamed({x}, {{"k", 3}, {"axis", 0}})`. They throw BAD_ARGUMENTS for
  /// a name that the op does not have, or a value of the wrong kind.
  std::vector<NDArray> evaluateNamed(List<NDArray> inputs, List<NamedArgument> arguments,
                                     std::optional<LaunchContext> context = {}) const;
  void executeNamed(List<NDArray> inputs, List<NDArray> outputs, List<NamedArgument> arguments,
                    std::optional<LaunchContext> context = {}) const;
  std::vector<ShapeInfo> outputShapesNamed(List<NDArray> inputs, List<NamedArgument> arguments) const;

 private:
  friend class OpRegistry;
  friend class internal::BoundCall;
  friend class internal::UnlistedOps;
  DeclarableOp(OpDeclaration declaration, bool isBuiltIn);

  OpDeclaration declaration_;
  OpKind kind_;
  bool isBuiltIn_;
  // It is one formula on inputs that broadcast, with no arguments and a result of the promoted dtype.
  bool isPlainFormula_ = false;
  bool takesArguments_ = false;
  bool hasContiguousInputs_ = false;
  // Empty for a registered op. A tape holds any other by it.
  std::weak_ptr<const DeclarableOp> self_;
  const detail::ArgumentStruct* argumentStruct_ = nullptr;
};

}  // namespace tandem
