#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tandem::internal {

inline constexpr int kHostAlignment = 64;

/// What the calling thread tries once when host or device memory has run out; it may be empty.
struct Reclaimer {
  void (*reclaim)(void*) = nullptr;
  void* user = nullptr;

  /// False if there is none.
  static bool run();
};
inline constinit thread_local Reclaimer reclaimer;

/// Aligned host memory. Throws OUT_OF_MEMORY.
std::byte* allocateHost(int64_t bytes);
/// `bytes` must be what the block was allocated with.
void freeHost(std::byte* memory, int64_t bytes) noexcept;

struct HostDeleter {
  int64_t bytes = 0;
  void operator()(std::byte* memory) const noexcept { freeHost(memory, bytes); }
};
using HostBlock = std::unique_ptr<std::byte[], HostDeleter>;

inline HostBlock makeHostBlock(int64_t bytes) { return {allocateHost(bytes), HostDeleter{bytes}}; }

}  // namespace tandem::internal
