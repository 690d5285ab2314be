#pragma once

#include <tandem/array/LaunchContext.h>

#include <functional>
#include <memory>

namespace tandem::internal {

/// A CUDA graph that is ready to launch.
class DeviceGraph {
 public:
  virtual ~DeviceGraph() = default;
  virtual void launch(const LaunchContext& context) const = 0;
};

/// Captures what `work` launches on the context that it is given, which is a stream of the back end's own. It throws
/// what the work throws.
struct CaptureParams {
  const std::function<void(const LaunchContext&)>& work;
  std::unique_ptr<DeviceGraph>& graph;
};

}  // namespace tandem::internal
