// Copies of a region between two copies of a buffer. The pointers are to the copies' first bytes.
// No byte is written that is outside the region, or in one of those that are `spared`.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "array/Region.h"

namespace tandem::internal {

/// Waits for the copy.
void downloadRegion(const LaunchContext& context, std::byte* host, const std::byte* device, const Region& region,
                    List<Region> spared);
/// Queues the copy. The host's memory may be changed at once.
void uploadRegion(const LaunchContext& context, std::byte* device, const std::byte* host, const Region& region,
                  List<Region> spared);
/// Queues a copy of the region's whole span from another device.
void copyFromPeer(const LaunchContext& context, std::byte* device, int peer, const std::byte* onPeer,
                  const Region& region);

/// Returns the context for filling memory that is not yet allocated. That is the device's stream for uploads, where
/// they overlap with the kernels that are already queued, unless a host framework's allocator keeps track of streams.
LaunchContext contextForFirstUpload(const LaunchContext& context);

}  // namespace tandem::internal
