// The part of DeviceCopies for a buffer that is tracked by ranges. Such a buffer may be a host framework's whole arena,
// so a use transfers only what is stale between its view's first byte and its last.
#include <algorithm>

#include "array/CurrentRanges.h"
#include "array/DeviceCopies.h"
#include "array/fail.h"

namespace tandem::internal {

void DeviceCopies::DeleteRanges::operator()(CurrentRanges* ranges) const { delete ranges; }

DeviceCopies::DeviceCopies(DataBuffer& buffer) : buffer_(buffer) {
  // Each part of immutable memory is uploaded only once, if the card has room.
  if (buffer.isImmutable_) spentOnViews_ = INT64_MAX / 2;
  if (!buffer.tracksRanges_) return;
  ranges_.reset(new CurrentRanges);
  ranges_->add(-1, CurrentRanges::span(0, buffer.bytes()));
}

std::shared_ptr<DataBuffer> DeviceCopies::wrapPair(const LaunchContext& context, std::byte* host, std::byte* device,
                                                   int64_t bytes, bool isCurrentOnDevice,
                                                   std::function<void()> release) {
  std::shared_ptr<DataBuffer> buffer = DataBuffer::create(bytes);
  buffer->primary_ = host;
  buffer->borrowed_ = host != nullptr;
  buffer->tracksRanges_ = true;
  // Made at once, so that no write on the host ever goes without its lock.
  DeviceCopies& copies = of(*buffer);
  if (device != nullptr) {
    Copy& copy = copies.special_[context.device()];
    copy.lastWrite = Fence(context);
    copy.memory = device;
    copy.borrowed = true;
    copy.device = context.device();
    if (isCurrentOnDevice) copies.makeOnlyCurrent(copy);
  }
  buffer->release_ = std::move(release);
  return buffer;
}

bool DeviceCopies::hasRange(int device, const Region& region) {
  return ranges_->has(device, CurrentRanges::span(region.first(), region.span()));
}

bool DeviceCopies::hasEveryRange(int device) { return hasRange(device, {0, buffer_.bytes()}); }

void DeviceCopies::dropRanges(int device) { ranges_->distrust(device, CurrentRanges::span(0, buffer_.bytes())); }

void DeviceCopies::giveEveryRangeTo(const Copy& copy) {
  ranges_->makeOnlyCurrent(copy.device, CurrentRanges::span(0, buffer_.bytes()));
}

// The host's copy comes first among the sources.
void DeviceCopies::fetchRanges(const LaunchContext& context, Copy& copy, const Region& region) {
  const CurrentRanges::Bytes wanted = CurrentRanges::span(region.first(), region.span());
  CurrentRanges::Bytes missing = ranges_->missing(copy.device, wanted);
  for (const auto& [device, current] : ranges_->byDevice()) {
    const CurrentRanges::Bytes found = missing & current;
    for (const auto& range : found)
      transfer({range.lower(), range.upper() - range.lower()}, device < 0 ? primary_ : special_[device], context, copy);
    missing -= found;
  }
  ranges_->add(copy.device, wanted);
}

void DeviceCopies::prepareRanges(const LaunchContext& context, Copy& copy, const Region& region, Access access) {
  const auto isWrittenOn = [&](const Copy& other) {
    return &other != &copy &&
           std::ranges::any_of(other.writes, [&](const Region& open) { return open.spansMeet(region); });
  };
  if (access != Access::READ &&
      (isWrittenOn(primary_) || std::ranges::any_of(special_, [&](const auto& on) { return isWrittenOn(on.second); })))
    fail(Status::BAD_OUTPUT, "the same range of a wrapped pair is being written on another device, or on the host");
  if (access != Access::OVERWRITE || !region.isOneRun()) fetchRanges(context, copy, region);
}

void DeviceCopies::finishRanges(const Copy& copy, const Region& region, Outcome outcome) {
  primary_.current = false;
  for (auto& [device, other] : special_) other.current = false;
  const CurrentRanges::Bytes span = CurrentRanges::span(region.first(), region.span());
  if (outcome != Outcome::SUCCEEDED) return ranges_->distrust(copy.device, span);
  // The gaps of a strided view go along with it, which keeps the ranges few, unless they have changed elsewhere.
  if (ranges_->has(copy.device, span)) return ranges_->makeOnlyCurrent(copy.device, span);
  region.forEachRun(
      [&](int64_t first, int64_t bytes) { ranges_->makeOnlyCurrent(copy.device, CurrentRanges::span(first, bytes)); });
}

}  // namespace tandem::internal
