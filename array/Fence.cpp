#include "array/Fence.h"

#include "array/DeviceBackend.h"

namespace tandem::internal {

std::shared_ptr<void> recordEvent(const LaunchContext& context, bool isTimed) {
  return {deviceBackend().recordEvent(context, isTimed), [](void* event) { deviceBackend().destroyEvent(event); }};
}

Fence::Identity Fence::identify(const LaunchContext& context) {
  if (isDefaultStream(context)) return {};
  if (const uint64_t capture = deviceBackend().captureId(context); capture != 0) return {.capture = capture};
  return {.id = deviceBackend().streamId(context)};
}

Fence::Fence(const LaunchContext& context) : context_(context), stream_(identify(context)) {
  if (!isDefaultStream(context)) event_ = recordEvent(context);
}

void Fence::orderBefore(const LaunchContext& waiter) const {
  const Identity waiting = identify(waiter);
  if (waiter == context_ && waiting == stream_) return;
  // Work in another graph runs when that is launched, which DeviceCopies allows for.
  if (stream_.capture != 0 && stream_.capture != waiting.capture) return;
  const std::shared_ptr<void> event = event_ ? event_ : recordEvent(context_);
  if (stream_.capture == waiting.capture) {
    deviceBackend().waitForEvent(waiter, event.get());
  } else {
    // A graph cannot depend on work outside it, so that work ends before the graph exists.
    deviceBackend().synchronizeEvent(context_.device(), event.get());
  }
}

}  // namespace tandem::internal
