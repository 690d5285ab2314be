#include "ops/dispatch/betweenSides.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>
#include <utility>

#include "array/layout.h"
#include "array/overlap.h"
#include "array/transfers.h"
#include "ops/dispatch/launch.h"

namespace tandem::internal {
namespace {

thread_local const KeptWhole* innermost = nullptr;

// Copies the bytes of `from` to the same places in the span of `to`, which is one run of the same length.
void send(const NDArray& from, const LaunchContext& source, const NDArray& to, const LaunchContext& target) {
  const bool isFirstUpload = source.isCpu() && Coherence::isUnallocated(*to.dataBuffer());
  const LaunchContext filling = isFirstUpload ? contextForFirstUpload(target) : target;
  const NDArray* const reads[] = {&from};
  const NDArray* const writes[] = {&to};
  Coherence writing(filling, writes, {});
  Coherence reading(source, {}, reads);
  const Region region(from);
  const auto firstByteOf = [](const LaunchContext& side, const NDArray& view) {
    return Coherence::address(side, view) - view.offset() * sizeOf(view.dataType());
  };
  const std::byte* origin = firstByteOf(source, from);
  std::byte* destination = firstByteOf(target, to) + (Region(to).first() - region.first());
  if (source.isCpu()) {
    uploadRegion(filling, destination, origin, region, {});
    if (filling != target) Fence(filling).orderBefore(target);
  } else if (target.isCpu()) {
    downloadRegion(source, destination, origin, region, {});
  } else {
    Fence(source).orderBefore(target);
    copyFromPeer(target, destination, source.device(), origin, region);
    Fence(target).orderBefore(source);
  }
  reading.commit();
  writing.commit();
}

bool haveOneLayout(const NDArray& a, const NDArray& b) {
  if (!sameValues(extentsOf(a), extentsOf(b))) return false;
  for (int axis = 0; axis < a.rankOf(); ++axis) {
    if (a.sizeAt(axis) > 1 && a.strideAt(axis) != b.strideAt(axis)) return false;
  }
  return true;
}

NDArray denseTwinOf(const NDArray& view) {
  const ShapeInfo info = denseLike(view.dataType(), view.shape(), view);
  return {DataBuffer::create(view.lengthOf() * sizeOf(view.dataType())), info};
}

void copyOn(const LaunchContext& side, const NDArray& from, const NDArray& to) {
  const LaunchContext::Scope scope(side);
  launchCopy(from, to.dataType(), to);
}

}  // namespace

KeptWhole::KeptWhole(List<const NDArray*> arrays) : arrays_(arrays), outer_(std::exchange(innermost, this)) {}

KeptWhole::~KeptWhole() { innermost = outer_; }

bool KeptWhole::hasBufferOf(const NDArray& view) {
  const auto matches = [&](const NDArray* array) {
    return array != nullptr && array->dataBuffer() == view.dataBuffer();
  };
  for (const KeptWhole* kept = innermost; kept != nullptr; kept = kept->outer_) {
    if (std::ranges::any_of(kept->arrays_, matches)) return true;
  }
  return false;
}

std::optional<LaunchContext> sideToMoveAloneFrom(const NDArray& view, const LaunchContext& context) {
  if (context.isCpu() || KeptWhole::hasBufferOf(view)) return {};
  return DeviceCopies::otherSideOfSmallView(view, context);
}

NDArray movedAlone(const NDArray& view, const LaunchContext& source, const LaunchContext& target) {
  const Region region(view);
  const NDArray span = NDArrayFactory::empty({region.span()}, DataType::UINT8);
  send(view, source, span, target);
  return {span.dataBuffer(), view.info(), view.offset() - region.first() / sizeOf(view.dataType())};
}

bool copiesBetweenSides(const LaunchContext& context, const NDArray& from, DataType type, const NDArray& to) {
  if (const auto side = sideToMoveAloneFrom(to, context)) {
    const NDArray result = denseTwinOf(to);
    launchCopy(from, type, result);
    copyOn(*side, result, to);
    return true;
  }
  const auto side = DeviceCopies::otherSideOf(from, context);
  if (!side || KeptWhole::hasBufferOf(from) || (mayShareMemory(from, to) && overlap(from, to))) return false;
  const Region region(from);
  if (region.isOneRun() && from.dataType() == type && to.dataType() == type && haveOneLayout(from, to)) {
    send(from, *side, to, context);
  } else if (!region.isOneRun() && !overlapsItself(from)) {
    // The gaps are closed where the values are.
    const NDArray packed = denseTwinOf(from);
    copyOn(*side, from, packed);
    launchCopy(packed, type, to);
  } else if (DeviceCopies::isSmallPart(region, *from.dataBuffer())) {
    launchCopy(movedAlone(from, *side, context), type, to);
  } else {
    return false;
  }
  return true;
}

}  // namespace tandem::internal
