#include "array/transfers.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "array/AllocatorHooks.h"
#include "array/DeviceBackend.h"
#include "array/hostMemory.h"
#include "array/tally.h"

namespace tandem::internal {
namespace {

// A longer run is a copy of its own. Shorter ones travel together, and a kernel puts them in place.
constexpr int64_t kLongRun = 1 << 15;
constexpr size_t kBatchBytes = 1 << 20;

}  // namespace

void downloadBytes(const LaunchContext& context, void* host, const void* device, int64_t bytes) {
  deviceBackend().download(context, host, device, bytes);
  tally.addTransfer(/*isUpload=*/false, bytes);
  tally.addWait();
}

void downloadRegion(const LaunchContext& context, std::byte* host, const std::byte* device, const Region& region,
                    List<Region> spared) {
  const int64_t start = region.first();
  if (region.isOneRun() && std::ranges::none_of(spared, [&](const Region& other) { return region.spansMeet(other); })) {
    downloadBytes(context, host + start, device + start, region.span());
  } else {
    const HostBlock span = makeHostBlock(region.span());
    downloadBytes(context, span.get(), device + start, region.span());
    region.forEachRunOutside(
        spared, [&](int64_t first, int64_t bytes) { std::memcpy(host + first, span.get() + (first - start), bytes); });
  }
}

void uploadRegion(const LaunchContext& context, std::byte* device, const std::byte* host, const Region& region,
                  List<Region> spared) {
  std::vector<std::byte> packed;
  std::vector<DeviceBackend::Run> runs;
  int64_t total = 0;
  const auto flush = [&] {
    if (!runs.empty()) deviceBackend().uploadRuns(context, device, runs, packed);
    packed.clear();
    runs.clear();
  };
  region.forEachRunOutside(spared, [&](int64_t first, int64_t bytes) {
    total += bytes;
    if (bytes >= kLongRun || bytes == region.span())
      return deviceBackend().upload(context, device + first, host + first, bytes);
    runs.push_back({first, static_cast<int32_t>(packed.size()), static_cast<int32_t>(bytes)});
    packed.insert(packed.end(), host + first, host + first + bytes);
    if (packed.size() + runs.size() * sizeof runs[0] >= kBatchBytes) flush();
  });
  flush();
  tally.addTransfer(/*isUpload=*/true, total);
}

void copyFromPeer(const LaunchContext& context, std::byte* device, int peer, const std::byte* onPeer,
                  const Region& region) {
  deviceBackend().copyFromPeer(context, device + region.first(), peer, onPeer + region.first(), region.span());
  Tally::addToThread(region.span());
}

LaunchContext contextForFirstUpload(const LaunchContext& context) {
  return deviceHooks() != nullptr ? context : serviceContext(context.device(), Service::UPLOADS);
}

}  // namespace tandem::internal
