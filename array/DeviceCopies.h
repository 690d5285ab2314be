#pragma once

#include <tandem/array/DataBuffer.h>
#include <tandem/array/LaunchContext.h>
#include <tandem/array/List.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "array/Fence.h"
#include "array/Region.h"

namespace tandem::internal {

class CurrentRanges;

enum class Access : uint8_t {
  READ,
  UPDATE,     ///< May read the region, or leave some of it as it is.
  OVERWRITE,  ///< Writes all of the region.
  SPARSE,     ///< Writes a few elements of it, while other threads may write others.
};

enum class Outcome : uint8_t { SUCCEEDED, FAILED, UNSTARTED };

/// The state of a DataBuffer that a device has used: its special copies, which copies are current, and the queued work
/// that touches each. A CPU context stands for the primary copy. All calls are thread-safe.
///
/// Normally a use makes its device's whole copy current. But while a write is under way, or the memory is exposed, the
/// buffer has a *home*: the one copy that counts. A use on another device then copies only its own region in, and if it
/// writes, back. So threads that write different regions never wait for each other, and lose nothing.
///
/// A small view of a large buffer moves only its own bytes; see smallViews.cpp.
///
/// A wrapped pair and an immutable buffer are instead tracked by ranges of bytes, except while they are exposed.
class DeviceCopies {
 public:
  explicit DeviceCopies(DataBuffer& buffer);
  ~DeviceCopies();
  DeviceCopies(const DeviceCopies&) = delete;
  DeviceCopies& operator=(const DeviceCopies&) = delete;

  /// Makes the state on first use.
  static DeviceCopies& of(DataBuffer& buffer);
  /// As DataBuffer::wrap, for memory on a device that is ready for the context's stream.
  static std::shared_ptr<DataBuffer> wrap(const LaunchContext& context, std::byte* memory, int64_t bytes, bool readOnly,
                                          std::function<void()> release);
  /// The same for memory on the host and on a device, which its owner touches only in prepared uses. Either may be
  /// null.
  static std::shared_ptr<DataBuffer> wrapPair(const LaunchContext& context, std::byte* host, std::byte* device,
                                              int64_t bytes, bool isCurrentOnDevice, std::function<void()> release);

  bool isCurrent(int device);

  /// Returns the side that has a view's values, if the buffer is large and they are not yet on the context's device.
  static std::optional<LaunchContext> otherSideOf(const NDArray& view, const LaunchContext& context);
  /// The same, only for a small view that is better moved alone than with its buffer. It counts as a use of the view.
  static std::optional<LaunchContext> otherSideOfSmallView(const NDArray& view, const LaunchContext& context);
  static bool isSmallPart(const Region& region, const DataBuffer& buffer) {
    return buffer.bytes() >= kLargeBytes && region.span() <= buffer.bytes() / 4;
  }
  /// See evictCopies().
  static int64_t evict(int device, int64_t bytes);

  /// Returns the first byte of the context's copy, ready for its stream, and exposes it until the matching
  /// endExposure(). Until then each use is ordered with the work of that stream and of CUDA's legacy default stream.
  std::byte* expose(const LaunchContext& context);
  /// Later uses follow all that is queued on the device, as others' work may be on streams that we do not know.
  void endExposure();
  /// Lends the buffer to the CUDA graph that the context's stream is capturing. The graph's launches use the device's
  /// copy unseen, so that is exposed, and the buffer lives, until the graph is destroyed.
  static void lendToGraph(const LaunchContext& context, const std::shared_ptr<DataBuffer>& buffer);
  /// Null unless the buffer is exposed on a device.
  static const std::byte* exposedAddress(const DataBuffer& buffer);
  /// Brings the host's copy up to date, once the buffer says that it is exposed there.
  void exposeOnHost();
  /// Makes every special copy stale, as the host's may have been changed unseen.
  void distrustSpecialCopies();

  /// Allocates the context's copy, brings the region up to date and orders the stream after conflicting work. It
  /// returns the context of the use, which for a SPARSE one is the home's, if there is one.
  LaunchContext prepare(const LaunchContext& wanted, const Region& region, Access access);
  /// Records a prepared use, whose device work is now queued. After a failed write the other copies stay current.
  void finish(const LaunchContext& context, const Region& region, bool wrote, Outcome outcome);
  /// Records the use of an empty view. It needs no preparing, but a kernel may read its shapeInfo.
  void finishEmpty(const LaunchContext& context);

  /// The first byte of the device's copy. With `mustBeInUse`, it throws unless a use there has been prepared.
  std::byte* address(const LaunchContext& context, bool mustBeInUse);
  /// A device copy of a shapeInfo that describes this buffer.
  const int64_t* shapeInfo(const LaunchContext& context, List<int64_t> words);

 private:
  // Below this, a transfer takes hardly longer than an empty one.
  static constexpr int64_t kLargeBytes = 64 << 10;

  struct Copy {
    int device = -1;
    std::byte* memory = nullptr;
    bool borrowed = false;
    bool current = false;
    // The uses that are prepared and not yet finished.
    int reads = 0;
    boost::container::small_vector<Region, 1> writes;
    std::optional<Fence> lastWrite;
    std::vector<Fence> readsSince;  // At most one for each stream.
    std::map<std::vector<int64_t>, void*> shapeInfos;

    LaunchContext side() const { return device < 0 ? LaunchContext::cpu() : LaunchContext::cuda(device); }
    bool isInUse() const { return reads > 0 || !writes.empty(); }
    void orderAllBefore(const LaunchContext& waiter) const;
    void recordWrite(const LaunchContext& context);
    void recordRead(const LaunchContext& context);
    void releaseShapeInfos(const LaunchContext& context);
    LaunchContext contextForRelease() const;
  };

  Copy& allocated(const LaunchContext& context);
  Copy* exposedCopy();
  Copy* anyCurrent();
  bool isBeingWritten() const;
  Copy* settleHome();
  LaunchContext contextForDownload(const Copy& from) const;
  bool transfer(const Region& region, Copy& from, const LaunchContext& context, Copy& to, bool isWriteBack = false);
  void refresh(const LaunchContext& context, Copy& copy);
  void makeOnlyCurrent(Copy& copy);
  void finishWrite(const LaunchContext& context, Copy& copy, const Region& region, Outcome outcome);

  // rangeTracking.cpp
  struct DeleteRanges {
    void operator()(CurrentRanges* ranges) const;
  };
  bool hasEveryRange(int device);
  void giveEveryRangeTo(const Copy& copy);
  void fetchRanges(const LaunchContext& context, Copy& copy, const Region& region);
  void prepareRanges(const LaunchContext& context, Copy& copy, const Region& region, Access access);
  void finishRanges(const Copy& copy, const Region& region, Outcome outcome);
  bool hasRange(int device, const Region& region);
  void dropRanges(int device);

  // smallViews.cpp
  bool isCheaperAlone(const Region& region);

  // eviction.cpp
  void markUsed();
  void listForEviction();
  void unlist();
  bool evictFrom(int device);

  // deviceSharing.cpp
  Copy& exposeLocked(const LaunchContext& context);
  void waitForGraphs(const LaunchContext& context);
  // Whether a launch of a graph that has the buffer could run beside work on the context.
  bool mayRaceWithGraph(const LaunchContext& context) const;
  void orderWithSharers(const LaunchContext& context, bool isBeforeUse);

  DataBuffer& buffer_;
  std::mutex mutex_;
  Copy primary_;
  std::map<int, Copy> special_;
  Copy* home_ = nullptr;
  // Null unless the buffer is tracked by ranges. A copy's `current` is then false wherever that is in doubt.
  std::unique_ptr<CurrentRanges, DeleteRanges> ranges_;
  // What it has cost to move small views alone, in bytes, since the buffer last moved whole.
  int64_t spentOnViews_ = 0;
  bool isListed_ = false;
  std::atomic<uint64_t> lastUse_ = 0;
  int exposedDevice_ = -1;
  // The imports and open exports of DLPack, and the streams that the exports were made for.
  int sharers_ = 0;
  std::vector<LaunchContext> sharersStreams_;
  // The graphs that have the buffer: each one's capture id, and the stream that it was captured on.
  std::map<uint64_t, LaunchContext> graphs_;
};

}  // namespace tandem::internal
