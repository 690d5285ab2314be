#pragma once

#include <tandem/array/LaunchContext.h>

#include <cstdint>
#include <memory>

namespace tandem::internal {

/// A point in a device stream that other streams can wait for.
class Fence {
 public:
  /// The present end of the context's stream.
  explicit Fence(const LaunchContext& context);

  const LaunchContext& context() const { return context_; }
  bool isOnStreamOf(const Fence& other) const {
    return context_.device() == other.context_.device() && stream_ == other.stream_;
  }
  /// Makes later work on `waiter` follow this point.
  void orderBefore(const LaunchContext& waiter) const;

 private:
  LaunchContext context_;
  uint64_t stream_;
  // A user's stream may be gone by the time another must wait, so its event is recorded at once. Default streams last
  // for ever and get theirs on demand, which keeps events out of programs that use one stream.
  std::shared_ptr<void> event_;
};

}  // namespace tandem::internal
