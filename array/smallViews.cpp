// The part of DeviceCopies that decides when a view moves without its buffer. Moving only the view is right for a
// minibatch or one element, and wrong for a loop that comes back to the same buffer again and again. So views move
// alone until they have cost as much as moving the buffer twice, and then the buffer moves, if there is room for it.
#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/DeviceCopies.h"

namespace tandem::internal {

bool DeviceCopies::isCheaperAlone(const Region& region) {
  spentOnViews_ += std::max(region.span(), kLargeBytes / 2);
  return spentOnViews_ / 2 <= buffer_.bytes();
}

std::optional<LaunchContext> DeviceCopies::otherSideOf(const NDArray& view, const LaunchContext& context) {
  DataBuffer& buffer = *view.dataBuffer();
  if (buffer.bytes() < kLargeBytes || view.isEmpty()) return {};
  std::optional<LaunchContext> side;
  if (DeviceCopies* copies = buffer.deviceCopies_) {
    const std::scoped_lock lock(copies->mutex_);
    const auto own = copies->special_.find(context.device());
    if (const Copy* exposed = copies->exposedCopy()) {
      side = exposed->side();
    } else if (copies->ranges_) {
      if (buffer.isImmutable_ && !copies->hasRange(context.device(), Region(view))) side = LaunchContext::cpu();
    } else if (context.isCpu() ? !copies->primary_.current : own == copies->special_.end() || !own->second.current) {
      if (const Copy* current = copies->anyCurrent()) side = current->side();
    }
  } else if (buffer.primary_ != nullptr) {
    side = LaunchContext::cpu();
  }
  return side && side->device() != context.device() && !isCapturing(context) ? side : std::nullopt;
}

std::optional<LaunchContext> DeviceCopies::otherSideOfSmallView(const NDArray& view, const LaunchContext& context) {
  DataBuffer& buffer = *view.dataBuffer();
  // The host needs no room for the whole buffer, as the pages that it does not touch take none. So prepare() serves it.
  if (context.isCpu() || buffer.bytes() < kLargeBytes || view.isEmpty()) return {};
  const Region region(view);
  const std::optional<LaunchContext> side = isSmallPart(region, buffer) ? otherSideOf(view, context) : std::nullopt;
  if (!side || buffer.isExposed() || buffer.bytes() > deviceBackend().totalBytes(context.device()) / 2) return side;
  DeviceCopies& copies = of(buffer);
  const std::scoped_lock lock(copies.mutex_);
  if (copies.isCheaperAlone(region)) return side;
  try {
    copies.allocated(context);
    return {};
  } catch (const Error& error) {
    if (error.status() != Status::OUT_OF_MEMORY) throw;
    copies.spentOnViews_ = 0;
    return side;
  }
}

}  // namespace tandem::internal
