#pragma once

#include <atomic>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ops/tape/BufferGradient.h"
#include "ops/tape/Step.h"

namespace tandem::internal {

/// What one tape knows. It follows buffers and not arrays, so every view of tracked memory is tracked, however and
/// whenever it was made. A *version* is a buffer's contents between two recorded writes.
class Recording {
 public:
  void watch(const NDArray& array);

  /// kUntracked for a constant. Throws if the array was written behind the tape's back.
  int64_t versionOf(const NDArray& array) const;
  /// The version that a write would replace. Throws if the array's buffer is watched.
  int64_t versionBeneath(const NDArray& output) const;
  /// Adds a call that has run, and gives its outputs new versions.
  void add(Step step, List<const NDArray*> outputs);
  size_t stepCount() const { return steps_.size(); }
  /// Marks the calls from `first` on as the steps of an op.
  void attribute(size_t first, const DeclarableOp& op) {
    for (size_t i = first; i < steps_.size(); ++i) steps_[i].within = &op;
  }
  /// For the latest call that kept this output.
  void keepInstead(const NDArray& output, const NDArray& copy);

  /// Throws if gradient() could not start.
  void checkEnds(const NDArray& target, List<NDArray> sources) const;
  /// Uses the recording up.
  std::vector<NDArray> gradient(const NDArray& target, List<NDArray> sources, const NDArray& seed);
  void clear();

  /// The thread's pauses when it was opened: it records while there are just so many.
  int depth = 0;
  std::atomic<bool> hasEnded = false;

 private:
  struct Version {
    // It also keeps the buffer's address from being used again.
    std::weak_ptr<DataBuffer> buffer;
    uint64_t writeCount;
    DataType type;
    /// Null for memory that came from outside.
    const DeclarableOp* writer;
    std::vector<NDArray> watched{};
    bool leadsToSource = false;
    bool isSource = false;
    BufferGradient gradient{};
  };
  class StepBackward;

  int64_t currentOf(const NDArray& array) const;
  int64_t addVersion(const NDArray& array, const DeclarableOp* writer);
  bool leadsToSource(int64_t version) const { return version != kUntracked && versions_[version].leadsToSource; }
  void goBack(const Step& step);

  std::vector<Version> versions_;
  std::unordered_map<const DataBuffer*, int64_t> current_;
  std::vector<Step> steps_;
};

}  // namespace tandem::internal
