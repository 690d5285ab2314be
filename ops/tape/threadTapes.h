// The tapes that are open on a thread.
#pragma once

#include <tandem/array/NDArray.h>

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

namespace tandem::internal {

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

/// Of all threads. While it is 0, that is all that an op looks at.
inline std::atomic<int64_t> openTapeCount = 0;

const std::shared_ptr<ThreadTapes>& threadTapes();

/// Those that record the calling thread's ops now.
Recordings activeRecordings();

/// Whether one of those follows the array.
bool isFollowed(const NDArray& array);

inline bool isRecording() { return openTapeCount.load(std::memory_order_relaxed) != 0 && !activeRecordings().empty(); }

}  // namespace tandem::internal
