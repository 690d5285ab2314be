#pragma once

#include "ops/compiler/Fusion.h"

namespace tandem::internal {

/// A graph, made ready to replay: its steps, their kernels, and where its temporaries go.
struct Program {
  struct Step {
    /// What runs after the fused loop, or takes its last output; or null.
    const Node* node = nullptr;
    /// The nodes of the loop.
    std::vector<const Node*> fused;
    std::unique_ptr<FusedKernel> kernel;
    std::vector<Fusion::Scalar> scalars;
    int device = -1;
    /// The step's operands are neighbours in `operands`: the loop's reads and writes, and then the node's.
    size_t firstOperand = 0;
    size_t loopReads = 0;
    size_t loopWrites = 0;
  };

  explicit Program(Graph traced);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Returns the steps and the memory plan, as lines of text.
  std::string describe() const;

  Graph graph;
  std::vector<Step> steps;
  /// Each distinct view that a step uses, and the number of the view of each operand.
  std::vector<View> views;
  std::vector<int> operands;
  /// Temporaries whose lives do not meet share a slot. The others have none, which is -1.
  std::vector<int> slotOfBuffer;
  std::vector<int64_t> slotBytes;
  /// The temporaries that are returned, and so are new in each call.
  std::vector<int> resultBuffers;
  /// The windows that are in use, parents first.
  std::vector<int> windows;
  /// The views that are made anew in each call, except those that an op's result gives.
  std::vector<int> changingViews;
  /// Roughly, the elements that a replay touches.
  double work = 0;

 private:
  void makeSteps(bool fusesOnDevices);
  void listOperands(const std::vector<std::vector<View>>& ofEachStep);
  void planMemory();

  size_t tracedNodes_;
  std::string whyUnfused_;
};

}  // namespace tandem::internal
