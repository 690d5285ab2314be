// The part of DeviceCopies for device memory that others use unseen: other libraries through DLPack, and CUDA graphs.
#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/DeviceCopies.h"
#include "array/MemoryListener.h"
#include "array/fail.h"

namespace tandem::internal {
namespace {

// CUDA's legacy default stream has the handles 0 and 1.
bool isLegacy(const LaunchContext& context) { return reinterpret_cast<uintptr_t>(context.stream()) <= 1; }

}  // namespace

std::shared_ptr<DataBuffer> DeviceCopies::wrap(const LaunchContext& context, std::byte* memory, int64_t bytes,
                                               bool readOnly, std::function<void()> release) {
  std::shared_ptr<DataBuffer> buffer = DataBuffer::create(bytes);
  DeviceCopies& copies = of(*buffer);
  Copy& copy = copies.special_[context.device()];
  copy.lastWrite = Fence(context);
  copy.memory = memory;
  copy.borrowed = copy.current = true;
  copy.device = copies.exposedDevice_ = context.device();
  copies.sharers_ = 1;
  buffer->deviceExposures_ = 1;
  buffer->readOnly_ = readOnly;
  buffer->release_ = std::move(release);
  return buffer;
}

DeviceCopies::Copy& DeviceCopies::exposeLocked(const LaunchContext& context) {
  waitForGraphs(context);
  Copy& copy = allocated(context);
  settleHome();
  if (home_ != nullptr && home_ != &copy) copy.current = false;
  refresh(context, copy);
  copy.recordWrite(context);
  makeOnlyCurrent(copy);
  home_ = &copy;
  exposedDevice_ = context.device();
  ++buffer_.deviceExposures_;
  return copy;
}

std::byte* DeviceCopies::expose(const LaunchContext& context) {
  if (isCapturing(context)) fail(Status::DEVICE_ERROR, "the stream is capturing a CUDA graph: share the array before");
  if (MemoryListener* listener = memoryListener()) listener->onExposure(buffer_);
  const std::scoped_lock lock(mutex_);
  if (const Copy* exposed = exposedCopy(); exposed != nullptr && exposed->device != context.device())
    fail(Status::BAD_INPUT, "the memory is shared elsewhere, so it cannot be shared on this device too: use a copy");
  orderWithSharers(context, true);
  if (!isLegacy(context) && !isDefaultStream(context) && std::ranges::count(sharersStreams_, context) == 0)
    sharersStreams_.push_back(context);
  std::byte* memory = exposeLocked(context).memory;
  ++sharers_;
  buffer_.countWrite();
  return memory;
}

void DeviceCopies::endExposure() {
  const std::scoped_lock lock(mutex_);
  buffer_.countWrite();
  --buffer_.deviceExposures_;
  if (--sharers_ == 0) sharersStreams_.clear();
  special_[exposedDevice_].lastWrite = Fence::ofDevice(exposedDevice_);
}

// The legacy stream and Tandem's own last for ever, so events on them can order them. Any other may be gone by now. A
// use then follows an event of the whole device, and the host waits for its end.
void DeviceCopies::orderWithSharers(const LaunchContext& context, bool isBeforeUse) {
  if (sharers_ == 0 || isCapturing(context)) return;
  const LaunchContext own = context.device() == exposedDevice_ ? context : LaunchContext::cuda(exposedDevice_);
  const auto mayBeGone = [&](const LaunchContext& stream) {
    return stream != own && !deviceBackend().ownsStream(stream);
  };
  if (std::ranges::any_of(sharersStreams_, mayBeGone))
    return isBeforeUse ? Fence::ofDevice(exposedDevice_).orderBefore(own) : own.synchronize();
  const auto orderWith = [&](const LaunchContext& other) {
    isBeforeUse ? Fence(other).orderBefore(own) : Fence(own).orderBefore(other);
  };
  std::ranges::for_each(sharersStreams_, orderWith);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): cudaStreamLegacy
  if (!isLegacy(own)) orderWith(LaunchContext::cuda(exposedDevice_, reinterpret_cast<void*>(1)));
}

void DeviceCopies::lendToGraph(const LaunchContext& context, const std::shared_ptr<DataBuffer>& buffer) {
  DeviceCopies& copies = of(*buffer);
  const uint64_t capture = deviceBackend().captureId(context);
  const std::scoped_lock lock(copies.mutex_);
  if (copies.graphs_.contains(capture)) return;
  if (const Copy* exposed = copies.exposedCopy(); exposed != nullptr && exposed->device != context.device()) {
    fail(Status::BAD_INPUT, "a CUDA graph cannot use memory that is wrapped, mapped or shared on another device: ",
         "make a copy before the capture");
  }
  copies.exposeLocked(context);
  copies.graphs_.emplace(capture, context);
  deviceBackend().keepWithGraph(context, [buffer, capture] {
    DeviceCopies& lent = of(*buffer);
    const std::scoped_lock ending(lent.mutex_);
    lent.graphs_.erase(capture);
    --buffer->deviceExposures_;
  });
}

bool DeviceCopies::mayRaceWithGraph(const LaunchContext& context) const {
  return std::ranges::any_of(graphs_, [&](const auto& graph) { return graph.second != context; }) &&
         !isCapturing(context);
}

const std::byte* DeviceCopies::exposedAddress(const DataBuffer& buffer) {
  if (!buffer.isExposedOnDevice()) return nullptr;
  DeviceCopies& copies = *buffer.deviceCopies_;
  const std::scoped_lock lock(copies.mutex_);
  return copies.special_[copies.exposedDevice_].memory;
}

void DeviceCopies::waitForGraphs(const LaunchContext& context) {
  if (!mayRaceWithGraph(context)) return;
  if (isCapturing(LaunchContext::current())) {
    fail(Status::DEVICE_ERROR, "the host cannot use an array of a CUDA graph while that is being captured, ",
         "so an op that waits for a value cannot be captured");
  }
  deviceBackend().synchronizeDevice(exposedDevice_);
}

}  // namespace tandem::internal
