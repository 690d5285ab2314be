#pragma once

#include "ops/compiler/GraphedSteps.h"

namespace tandem::internal {

/// Is thrown when an op's result has another shape than it had in the trace. Nothing of the caller's has been written.
struct ShapeChanged {
  std::string op;
};

/// Where a buffer's origin is.
struct Place {
  std::shared_ptr<DataBuffer> memory;
  int64_t origin = 0;
};

/// The memory that a program needs beside its results, and the running of it. It serves one call at a time.
class Replay {
 public:
  explicit Replay(const Program& program);

  /// `externals` has the place of each of these buffers.
  Arrays run(const Arrays& inputs, List<int> buffers, List<Place> externals);

 private:
  void bind(const Arrays& inputs);
  void release();
  NDArray arrayOf(const View& view, const Arrays& inputs) const;
  void runSteps(const Arrays& inputs);
  void runStep(const Program::Step& step, const Arrays& inputs);
  void runLoop(const Program::Step& step, const Arrays& inputs);
  void runCall(const Node& node, List<const NDArray*> reads, List<const NDArray*> writes, const Arrays& inputs);
  void adopt(const Node& node, const View& view, const NDArray& result);

  const Program& program_;
  std::vector<GraphedSteps> graphed_;
  std::vector<Place> places_;
  // One for each of the program's views, and a pointer to one of those for each operand.
  Arrays arrays_;
  std::vector<const NDArray*> operands_;
  // What has been bound for this call alone.
  std::vector<int> boundBuffers_;
  std::vector<int> adoptedViews_;
};

/// Returns a recorded op's arguments, with those that vary as they are in this call.
OwnedArguments argumentsOf(const RecordedCall& call, const Arrays& inputs);

}  // namespace tandem::internal
