#pragma once

#include <tandem/array/NDArray.h>

#include <atomic>

namespace tandem::internal {

/// How many interceptors and open tapes the whole process has. While it is 0, that is all that a call or a view looks
/// at.
inline std::atomic<int64_t> activeInterceptors = 0;

/// Tells the thread's interceptors of a new view. The op framework sets it, as arrays know nothing of ops.
inline std::atomic<void (*)(const NDArray& base, const NDArray& view)> viewListener = nullptr;

/// The same for each new buffer, while there are interceptors.
inline std::atomic<void (*)()> bufferListener = nullptr;

}  // namespace tandem::internal
