#pragma once

#include "ops/compiler/Program.h"
#include "ops/helpers/params/deviceGraph.h"

namespace tandem::internal {

/// Neighbouring steps on a device that never wait for the host, and so can be launched as one CUDA graph.
///
/// A graph has its addresses and numbers built in. A loop's arrays keep coming back to the same few addresses of the
/// memory pool, so a graph is captured when a set of them is seen for the second time, and nothing need be copied.
class GraphedSteps {
 public:
  /// Returns each run of steps that is worth a graph.
  static std::vector<GraphedSteps> of(const Program& program);

  /// Returns false, having done nothing, if the steps must run one by one this time. `arrays` has one for each of the
  /// program's views, and `runSteps` runs the steps on them. While it captures, it puts others in their place.
  bool launch(Arrays& arrays, const Arrays& inputs, const std::function<void()>& runSteps);

  size_t first = 0;
  size_t end = 0;

 private:
  struct Known {
    std::vector<uint64_t> key;
    std::unique_ptr<DeviceGraph> graph{};
  };

  void add(const Program& program, size_t number);
  std::unique_ptr<DeviceGraph> capture(Arrays& arrays, const std::function<void()>& runSteps) const;

  // These number the program's views, and its inputs.
  std::set<int> reads_;
  std::set<int> writes_;
  std::set<int> numbers_;
  std::vector<Known> known_;
  bool canBeCaptured_ = true;
};

}  // namespace tandem::internal
