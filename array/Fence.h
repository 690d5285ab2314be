#pragma once

#include <tandem/array/LaunchContext.h>

#include <cstdint>
#include <memory>

namespace tandem::internal {

/// Returns a new event at this point of the context's stream.
std::shared_ptr<void> recordEvent(const LaunchContext& context, bool isTimed = false);

/// A point in a device stream that other streams can wait for.
class Fence {
 public:
  /// The present end of the context's stream.
  explicit Fence(const LaunchContext& context);
  /// The present end of all of a device's streams, other libraries' too.
  static Fence ofDevice(int device);

  const LaunchContext& context() const { return context_; }
  bool isOnStreamOf(const Fence& other) const { return context_ == other.context_ && stream_ == other.stream_; }
  /// Makes later work on `waiter` follow this point.
  void orderBefore(const LaunchContext& waiter) const;
  /// Makes the host wait for this point.
  void wait() const;

 private:
  // Tells a stream from a later one that has the same handle. CUDA gives no id for a stream while it is captured.
  struct Identity {
    uint64_t id = 0;
    uint64_t capture = 0;

    friend bool operator==(const Identity&, const Identity&) = default;
  };

  Fence(const LaunchContext& context, Identity stream, std::shared_ptr<void> event)
      : context_(context), stream_(stream), event_(std::move(event)) {}

  static Identity identify(const LaunchContext& context);

  LaunchContext context_;
  Identity stream_;
  // A user's stream may be gone by the time another must wait, so its event is recorded at once. Default streams last
  // for ever and get theirs on demand, which keeps events out of programs that use one stream.
  std::shared_ptr<void> event_;
};

}  // namespace tandem::internal
