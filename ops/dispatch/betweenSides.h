// Moving a view between the host and a device, or between devices, without its buffer.
#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// Returns an array with the view's values and strides, in a buffer of its own on `target`. The values are on `source`.
NDArray movedAlone(const NDArray& view, const LaunchContext& source, const LaunchContext& target);

/// Does launchCopy() where an array's values are on another side than the context's, and leaves no copy of that array's
/// buffer behind. Returns false if the plain way is as good.
bool copiesBetweenSides(const LaunchContext& context, const NDArray& from, DataType type, const NDArray& to);

}  // namespace tandem::internal
