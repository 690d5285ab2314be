#pragma once

#include <tandem/ops/transforms.h>

#include "ops/compiler/Graph.h"

namespace tandem::internal {

/// A function as the ops that it called. Running it calls them again, so tapes and tracers follow it as they would the
/// function, though that has gone.
///
/// Its inputs are its arguments, then the arrays that take its draws, and then what it captured.
class RecordedFunction {
 public:
  /// Runs the function on copies of the examples. Throws, naming `user`, if it does what cannot be recorded.
  RecordedFunction(const char* user, const ArrayFunction& function, List<NDArray> examples);

  const Graph& graph() const { return graph_; }
  /// Returns the steps that fill the arrays of draws, in order.
  const std::vector<Node>& drawSteps() const { return drawSteps_; }
  /// Moves out the arrays that it captured.
  Arrays takeCaptured() { return std::move(captured_); }
  bool writes(size_t input) const { return graph_.buffers[inputBuffers_[input]].isWritten; }

  /// It works on a copy of each input that it writes, except for the first `ownCount`.
  Arrays run(List<NDArray> inputs, size_t ownCount = 0) const;
  /// The same for all the members of a batch together. The arguments and the results have one more axis, at the front.
  Arrays runOnBatch(List<NDArray> inputs, int64_t batch) const;

 private:
  class Interpreter;

  Graph graph_;
  size_t argumentCount_;
  std::vector<int> inputBuffers_;
  std::vector<Node> drawSteps_;
  Arrays captured_;
};

/// Returns the extent of the first axis, which the arrays must share. There is at least one.
int64_t commonLengthOf(const char* user, List<NDArray> arrays);

/// Returns the first or last slice along that axis, or zeros if there is none.
NDArray exampleSliceOf(const NDArray& array, bool isLast);

}  // namespace tandem::internal
