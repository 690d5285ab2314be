#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ops/transforms/BufferGradient.h"
#include "ops/transforms/TapeMark.h"
#include "ops/transforms/TapeNode.h"
#include "ops/transforms/WatchedViews.h"

namespace tandem::internal {

/// What one tape knows. It follows buffers and not arrays, so every view of tracked memory is tracked, however and
/// whenever it was made. A *version* is a buffer's contents between two recorded writes.
class Recording {
 public:
  /// Keeps a recording's contents while its thread works on them, as any thread may end it. The last to leave one that
  /// has ended clears it.
  class Use {
   public:
    explicit Use(std::shared_ptr<Recording> recording);
    ~Use();
    Use(Use&&) = default;

    /// Null if it had ended.
    Recording* get() const { return recording_.get(); }

   private:
    std::shared_ptr<Recording> recording_;
  };

  Recording(int depth, std::shared_ptr<TapeEpoch> epoch) : depth_(depth), epoch_(std::move(epoch)) {}

  /// The thread's pauses when it was opened: it records while there are just so many.
  int depth() const { return depth_; }
  bool hasEnded() const { return state_ % 2 == 1; }
  /// False if it had ended before.
  bool end();

  void watch(const NDArray& array);
  /// Whether a gradient could pass through the array.
  bool follows(const NDArray& array) const;

  /// kUntracked for a constant. Throws if the array was written behind the tape's back.
  int64_t versionOf(const NDArray& array);
  /// The version that a write would replace. Throws if the array's buffer is watched.
  int64_t versionBeneath(const NDArray& output);
  /// Adds a call that has run, and gives its outputs new versions.
  void add(TapeNode node, List<const NDArray*> outputs);
  size_t nodeCount() const { return nodes_.size(); }
  /// Marks the calls from `first` on as parts of an op's composite.
  void attribute(size_t first, const DeclarableOp& op) {
    for (size_t i = first; i < nodes_.size(); ++i) nodes_[i].within = &op;
  }
  /// For the latest call that kept this output.
  void keepInstead(const NDArray& output, const NDArray& copy);

  /// The result of stop_gradient is a constant, so from now on a constant target is no sign of a mistake.
  void noteStoppedGradient() { hasStoppedGradient_ = true; }

  /// Throws if gradient() could not start.
  void checkEnds(const NDArray& target, List<NDArray> sources);
  /// Uses the recording up.
  std::vector<NDArray> gradient(List<NDArray> targets, List<NDArray> sources, List<NDArray> seeds);
  /// Returns a recording that is open on no thread, and from which the same gradient can be taken.
  std::unique_ptr<Recording> copy() const;

 private:
  struct Version {
    // It also keeps the buffer's address from being used again.
    std::weak_ptr<DataBuffer> buffer;
    uint64_t writeCount;
    DataType type;
    /// Null for memory that came from outside.
    const DeclarableOp* writer;
    WatchedViews watched{};
    /// It was computed from what the tape follows, but out of its sight: see TapeMark.
    bool isLost = false;
    /// The bits of an exposed buffer, which others can write without counting.
    std::optional<NDArray> snapshot{};
    bool leadsToSource = false;
    bool isSource = false;
    BufferGradient gradient{};
  };
  class NodeBackward;

  void clear();
  int64_t adopted(const NDArray& array);
  void checkHasNoOtherName(const NDArray& array) const;
  static void takeSnapshot(Version& version, const NDArray& written);
  static bool isUnchanged(const Version& version, const NDArray& array);
  int64_t currentOf(const NDArray& array) const;
  int64_t addVersion(const NDArray& array, const DeclarableOp* writer);
  bool leadsToSource(int64_t version) const { return version != kUntracked && versions_[version].leadsToSource; }
  void backward(const TapeNode& node);

  int depth_;
  std::shared_ptr<TapeEpoch> epoch_;
  bool hasStoppedGradient_ = false;
  // Twice the uses, plus 1 once it has ended.
  std::atomic<int> state_ = 0;
  // The exposed buffers that it follows, by address. They are kept, as their memory outlives them under other names.
  std::multimap<intptr_t, std::shared_ptr<DataBuffer>> exposed_;
  int64_t longestExposed_ = 0;
  std::vector<Version> versions_;
  std::unordered_map<const DataBuffer*, int64_t> current_;
  std::vector<TapeNode> nodes_;
  std::vector<std::shared_ptr<const DeclarableOp>> unlistedOps_;
};

}  // namespace tandem::internal
