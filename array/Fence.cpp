#include "array/Fence.h"

#include "array/DeviceBackend.h"

namespace tandem::internal {
namespace {

std::shared_ptr<void> recordEvent(const LaunchContext& context) {
  return {deviceBackend().recordEvent(context), [](void* event) { deviceBackend().destroyEvent(event); }};
}

constexpr uint64_t kDefaultStream = UINT64_MAX;

uint64_t identify(const LaunchContext& context) {
  return context.stream() == deviceBackend().defaultStream(context.device()) ? kDefaultStream
                                                                             : deviceBackend().streamId(context);
}

}  // namespace

Fence::Fence(const LaunchContext& context) : context_(context), stream_(identify(context)) {
  if (stream_ != kDefaultStream) event_ = recordEvent(context);
}

void Fence::orderBefore(const LaunchContext& waiter) const {
  if (waiter == context_ && identify(waiter) == stream_) return;
  deviceBackend().waitForEvent(waiter, (event_ ? event_ : recordEvent(context_)).get());
}

}  // namespace tandem::internal
