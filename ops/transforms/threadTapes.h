// The tapes that are open on a thread.
#pragma once

#include <tandem/array/NDArray.h>

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

namespace tandem::internal {

class Call;
class Recording;
class TapeEpoch;

using Recordings = boost::container::small_vector<std::shared_ptr<Recording>, 2>;

struct ThreadTapes {
  std::vector<std::shared_ptr<Recording>> open;
  /// A Pause may end on another thread.
  std::atomic<int> pauses = 0;
  std::weak_ptr<TapeEpoch> epoch;
  /// That of the latest epoch, which may have ended.
  uint32_t epochNumber = 0;
};

/// The open tapes of all threads.
inline std::atomic<int64_t> openTapeCount = 0;

const std::shared_ptr<ThreadTapes>& threadTapes();

/// Runs a call, and records it on the thread's tapes. See tapeInterceptor.
void runThroughTapes(Call& call);

/// Returns the tapes that record the calling thread's ops now.
Recordings activeRecordings();

/// Returns whether one of those follows the array.
TND_API bool isFollowed(const NDArray& array);

inline bool isRecording() { return openTapeCount.load(std::memory_order_relaxed) != 0 && !activeRecordings().empty(); }

}  // namespace tandem::internal
