#pragma once

#include "../array/NDArray.h"

/// Of DLPack 1.x, whose own header defines it.
struct DLManagedTensorVersioned;

namespace tandem::io {

/// Returns a tensor that shares the array's memory on the device of `consumer`, whose stream is made to wait for the
/// work that is queued on it. The memory is exposed until the tensor's deleter is called. Throws if a tape follows the
/// array.
TND_API DLManagedTensorVersioned* toDlpack(const NDArray& array, const LaunchContext& consumer = LaunchContext::cpu());

/// Returns an array on the tensor's memory, which stays exposed. On a device the data must be ready for the stream of
/// `LaunchContext::cuda(device)`. The deleter is called when the last view is gone, and not if this call throws, as it
/// does for a version, device or dtype that Tandem lacks.
TND_API NDArray fromDlpack(DLManagedTensorVersioned* tensor);

}  // namespace tandem::io
