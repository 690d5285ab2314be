// Copies of a region between the host's and a device's copy of a buffer. The pointers are to the copies' first bytes.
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

}  // namespace tandem::internal
