#include "array/AllocatorHooks.h"

#include "array/fail.h"
#include "array/hostMemory.h"

namespace tandem::internal {

std::byte* AllocatorHooks::take(int64_t bytes, int device, void* stream) const {
  constexpr int kDeviceAlignment = 256;
  const char* side = device < 0 ? "host" : "device";
  void* memory = allocate(user, bytes, device, stream);
  // For a device, DeviceCopies runs the reclaimer.
  if (memory == nullptr && device < 0 && Reclaimer::run()) memory = allocate(user, bytes, device, stream);
  if (memory == nullptr) fail(Status::OUT_OF_MEMORY, "the program's ", side, " allocator has no ", bytes, " bytes");
  const int alignment = device < 0 ? kHostAlignment : kDeviceAlignment;
  if (reinterpret_cast<uintptr_t>(memory) % alignment != 0) {
    release(user, memory, bytes, device, stream);
    fail(Status::BAD_INPUT, "the program's ", side, " allocator gave memory that is not aligned to ", alignment,
         " bytes");
  }
  return static_cast<std::byte*>(memory);
}

std::atomic<const AllocatorHooks*>& deviceHooks() {
  static constinit std::atomic<const AllocatorHooks*> hooks = nullptr;
  return hooks;
}

}  // namespace tandem::internal
