#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// The prepare/register protocol, as a scope guard: construction prepares the arrays for a context, commit() registers
/// the use, and leaving the scope without it keeps every buffer usable. The lists must outlive the guard.
class Coherence {
 public:
  using Arrays = List<const NDArray*>;

  Coherence(const LaunchContext& context, Arrays writes, Arrays reads)
      : context_(context), writes_(writes), reads_(reads) {
    prepare(context, writes, reads);
  }
  ~Coherence() {
    if (!committed_) abandon(context_, writes_, reads_);
  }
  Coherence(const Coherence&) = delete;
  Coherence& operator=(const Coherence&) = delete;

  void commit() {
    committed_ = true;
    finish(context_, writes_, reads_, true);
  }

  static void prepare(const LaunchContext& context, Arrays writes, Arrays reads);
  static void finish(const LaunchContext& context, Arrays writes, Arrays reads, bool succeeded);

  /// The buffer's host memory if it has any, without allocating or transferring.
  static const std::byte* hostAddress(const DataBuffer& buffer) { return buffer.primary_; }

  /// The same, but null unless the host's copy is the only one there has ever been. Using it then needs no preparing,
  /// and no registering beyond countWrite().
  static std::byte* hostOnlyAddress(const DataBuffer& buffer) {
    return buffer.deviceCopies_ == nullptr ? buffer.primary_.load() : nullptr;
  }
  static void countWrite(DataBuffer& buffer) { buffer.writes_.fetch_add(1, std::memory_order_relaxed); }

 private:
  static void abandon(const LaunchContext& context, Arrays writes, Arrays reads) noexcept;

  LaunchContext context_;
  Arrays writes_;
  Arrays reads_;
  bool committed_ = false;
};

}  // namespace tandem::internal
