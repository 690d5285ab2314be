#pragma once

#include <tandem/array/NDArray.h>

#include "array/DeviceCopies.h"

namespace tandem::internal {

/// Who works on the memory between prepare and register.
enum class User : uint8_t {
  /// Tandem's own kernels. They write every element of an array that they do not also list as read.
  LIBRARY,
  /// A program's code, which may write any of them, and gets its pointers from NDArray::buffer().
  PROGRAM,
};

/// The thread's current context. Throws if that is the CPU.
LaunchContext currentDevice();

/// The prepare/register protocol, as a scope guard: construction prepares the arrays for a context, commit() registers
/// the use, and leaving the scope without it keeps every buffer usable. The lists must outlive the guard.
class Coherence {
 public:
  using Arrays = List<const NDArray*>;

  Coherence(const LaunchContext& context, Arrays writes, Arrays reads, User user = User::LIBRARY)
      : context_(context), writes_(writes), reads_(reads), user_(user) {
    context.isCpu() ? preparePrimaryUse(writes, reads, user) : prepareSpecialUse(context, writes, reads, user);
  }
  ~Coherence() {
    if (!committed_) abandon(context_, writes_, reads_, user_, Outcome::FAILED);
  }
  Coherence(const Coherence&) = delete;
  Coherence& operator=(const Coherence&) = delete;

  void commit() {
    committed_ = true;
    finish(context_, writes_, reads_, user_, Outcome::SUCCEEDED);
  }

  /// NDArray's functions of these names are these, for User::PROGRAM and the thread's current device.
  static void preparePrimaryUse(Arrays writes, Arrays reads, User user);
  static void registerPrimaryUse(Arrays writes, Arrays reads, User user) {
    finish(LaunchContext::cpu(), writes, reads, user, Outcome::SUCCEEDED);
  }
  static void prepareSpecialUse(const LaunchContext& device, Arrays writes, Arrays reads, User user);
  static void registerSpecialUse(const LaunchContext& device, Arrays writes, Arrays reads, User user) {
    finish(device, writes, reads, user, Outcome::SUCCEEDED);
  }
  /// Ends a prepared use that did not succeed, and leaves every buffer usable.
  static void abandon(const LaunchContext& context, Arrays writes, Arrays reads, User user, Outcome outcome) noexcept;

  /// Calls `write` with the context on which some elements of `array` can be written while other threads write others:
  /// the given one, unless the buffer has its home elsewhere. The write follows the protocol itself.
  static void writeSparsely(const LaunchContext& context, const NDArray& array,
                            const std::function<void(const LaunchContext&)>& write);

  /// Element [0,...,0] of the context's copy, for a use that has been prepared.
  static std::byte* address(const LaunchContext& context, const NDArray& array);

  /// The buffer's host memory if it has any, without allocating or transferring.
  static const std::byte* hostAddress(const DataBuffer& buffer) { return buffer.primary_; }

  /// The same, but null unless the host's copy is the only one there has ever been. Reading it then needs no preparing.
  static std::byte* hostOnlyAddress(const DataBuffer& buffer) {
    return buffer.deviceCopies_ == nullptr ? buffer.primary_.load() : nullptr;
  }

  /// Whether the buffer borrows memory that nothing keeps alive.
  static bool borrowsUnowned(const DataBuffer& buffer) { return buffer.borrowed_ && !buffer.release_; }

  /// Whether the buffer has no memory yet, on any side.
  static bool isUnallocated(const DataBuffer& buffer) {
    return buffer.primary_ == nullptr && buffer.deviceCopies_ == nullptr;
  }

  /// Prepares a write to allocated host memory without a lock, which succeeds if no device has used the buffer. A
  /// device's first use sees the count of such writes, or else this sees that use.
  static bool beginUnlockedWrite(DataBuffer& buffer) {
    if (buffer.deviceCopies_ != nullptr) return false;
    ++buffer.writes_;
    if (buffer.deviceCopies_ == nullptr) return true;
    --buffer.writes_;
    return false;
  }
  static void endUnlockedWrite(const NDArray& array) {
    DataBuffer& buffer = *array.dataBuffer();
    if (buffer.deviceCopies_ != nullptr)
      return finishOne(LaunchContext::cpu(), array, true, User::LIBRARY, Outcome::SUCCEEDED);
    buffer.writes_ += DataBuffer::kOneWrite - 1;
  }

 private:
  static LaunchContext prepareOne(const LaunchContext& context, const NDArray& array, Access access, User user);
  static void finishOne(const LaunchContext& context, const NDArray& array, bool wrote, User user, Outcome outcome);
  static void prepareEach(const LaunchContext& context, Arrays writes, Arrays reads, User user);
  static void finish(const LaunchContext& context, Arrays writes, Arrays reads, User user, Outcome outcome);

  LaunchContext context_;
  Arrays writes_;
  Arrays reads_;
  User user_;
  bool committed_ = false;
};

}  // namespace tandem::internal
