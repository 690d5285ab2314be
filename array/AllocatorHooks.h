#pragma once

#include <tandem/array/platform.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// A host framework's allocator. tnd_allocator describes the functions.
struct AllocatorHooks {
  void* (*allocate)(void* user, int64_t bytes, int32_t device, void* stream);
  void (*release)(void* user, void* memory, int64_t bytes, int32_t device, void* stream);
  void* user;

  /// Calls `allocate`. Throws OUT_OF_MEMORY if that has no memory, and BAD_INPUT if its memory is misaligned.
  TND_API std::byte* take(int64_t bytes, int device, void* stream) const;
};

/// Null while Tandem allocates by itself. Hooks are never destroyed, as their memory may outlive their replacement.
inline std::atomic<const AllocatorHooks*> hostHooks = nullptr;
TND_API std::atomic<const AllocatorHooks*>& deviceHooks();

}  // namespace tandem::internal
