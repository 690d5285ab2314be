#include "array/Fence.h"

#include "array/DeviceBackend.h"

namespace tandem::internal {
namespace {

std::shared_ptr<void> recordEvent(const LaunchContext& context) {
  return {deviceBackend().recordEvent(context), [](void* event) { deviceBackend().destroyEvent(event); }};
}

}  // namespace

Fence::Fence(const LaunchContext& context) : context_(context) {
  if (context.stream() != deviceBackend().defaultStream(context.device())) event_ = recordEvent(context);
}

void Fence::orderBefore(const LaunchContext& waiter) const {
  // Equal handles of user streams prove nothing: a destroyed stream's handle can be given out again.
  if (event_) {
    deviceBackend().waitForEvent(waiter, event_.get());
  } else if (waiter != context_) {
    deviceBackend().waitForEvent(waiter, recordEvent(context_).get());
  }
}

}  // namespace tandem::internal
