#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../array/NDArray.h"
#include "Context.h"
#include "OpDeclaration.h"

namespace tandem {

namespace internal {
class Invocation;
}

/// A registered op. It lives as long as the process, and any number of threads may call it at once.
class TND_API DeclarableOp {
 public:
  DeclarableOp(const DeclarableOp&) = delete;
  DeclarableOp& operator=(const DeclarableOp&) = delete;

  const std::string& name() const { return declaration_.name; }
  const OpDeclaration& declaration() const { return declaration_; }

  /// Runs the op into new arrays, on `context` or else on the thread's current one.
  std::vector<NDArray> evaluate(List<NDArray> inputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
                                List<bool> bArgs = {}, List<DataType> dArgs = {}, List<std::string> sArgs = {},
                                std::optional<LaunchContext> context = {}) const;

  /// Runs the op into the caller's arrays. They may overlap the inputs, but not themselves or each other, and may have
  /// another dtype under NumPy's `same_kind` rule. A refused call writes nothing.
  void execute(List<NDArray> inputs, List<NDArray> outputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
               List<bool> bArgs = {}, List<DataType> dArgs = {}, List<std::string> sArgs = {},
               std::optional<LaunchContext> context = {}) const;

  /// What evaluate() would give, without computing it. An op whose shape depends on values does read them.
  std::vector<ShapeInfo> outputShapes(List<NDArray> inputs, List<double> tArgs = {}, List<int64_t> iArgs = {},
                                      List<bool> bArgs = {}, List<DataType> dArgs = {},
                                      List<std::string> sArgs = {}) const;

 private:
  friend class OpRegistry;
  friend class internal::Invocation;
  explicit DeclarableOp(OpDeclaration declaration);

  OpDeclaration declaration_;
  bool isBuiltIn_ = false;
};

}  // namespace tandem
