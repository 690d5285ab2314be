#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>

#include "array/fail.h"

namespace tandem::internal {

/// The top bits of a handle, which keep one kind from passing for another.
enum class HandleKind : uint64_t {
  ARRAY = uint64_t{5} << 60,
  OP = uint64_t{6} << 60,
  CONTEXT = uint64_t{7} << 60,
  TAPE = uint64_t{4} << 60,
  ARCHIVE = uint64_t{3} << 60,
  PROFILE = uint64_t{2} << 60,
  NAN_CHECK = uint64_t{1} << 60,
  COMPILED = uint64_t{1} << 59
};

/// Numbered slots that never move and are never freed, so that any number, from any thread, can be looked up without a
/// lock. They lie in chunks that double in size.
template <class Slot>
class SlotStore {
 public:
  static constexpr int kIndexBits = 28;

  /// Null if no such slot has been made. A slot may exist, as it was constructed, before add() gives its number.
  Slot* find(uint64_t index) const {
    return index < kCapacity && chunks_[chunkOf(index)] != nullptr ? &at(index) : nullptr;
  }

  /// A slot that add() gave.
  Slot& at(uint64_t index) const {
    return chunks_[chunkOf(index)].load()[index + kFirstChunk - sizeOf(chunkOf(index))];
  }

  uint32_t add() {
    const uint64_t index = count_++;
    if (index >= kCapacity) fail(Status::OUT_OF_MEMORY, "there are too many handles: the limit is ", kCapacity);
    if (find(index) == nullptr) {
      auto chunk = std::make_unique<Slot[]>(sizeOf(chunkOf(index)));
      if (Slot* none = nullptr; chunks_[chunkOf(index)].compare_exchange_strong(none, chunk.get()))
        std::ignore = chunk.release();
    }
    return static_cast<uint32_t>(index);
  }

 private:
  static constexpr uint64_t kFirstChunk = 256;
  static constexpr uint64_t kCapacity = (uint64_t{1} << kIndexBits) - kFirstChunk;

  static int chunkOf(uint64_t index) { return static_cast<int>(std::bit_width(index / kFirstChunk + 1)) - 1; }
  static uint64_t sizeOf(int chunk) { return kFirstChunk << chunk; }

  std::atomic<Slot*> chunks_[kIndexBits]{};
  std::atomic<uint64_t> count_ = 0;
};

}  // namespace tandem::internal
