#include "array/Fence.h"

#include "array/DeviceBackend.h"

namespace tandem::internal {

namespace {

std::shared_ptr<void> owned(void* event) {
  return {event, [](void* dying) { deviceBackend().destroyEvent(dying); }};
}

}  // namespace

std::shared_ptr<void> recordEvent(const LaunchContext& context, bool isTimed) {
  return owned(deviceBackend().recordEvent(context, isTimed));
}

Fence::Identity Fence::identify(const LaunchContext& context) {
  if (isDefaultStream(context)) return {};
  if (const uint64_t capture = deviceBackend().captureId(context); capture != 0) return {.capture = capture};
  return {.id = deviceBackend().streamId(context)};
}

Fence::Fence(const LaunchContext& context) : context_(context), stream_(identify(context)) {
  if (!isDefaultStream(context)) event_ = recordEvent(context);
}

// Its identity is that of no stream, so all of them wait for it.
Fence Fence::ofDevice(int device) {
  return {
      serviceContext(device, Service::RELEASES), {.id = UINT64_MAX}, owned(deviceBackend().recordDeviceEvent(device))};
}

void Fence::wait() const {
  if (stream_.capture != 0) return;
  event_ ? deviceBackend().synchronizeEvent(context_.device(), event_.get()) : deviceBackend().synchronize(context_);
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
