#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tandem::internal {

inline constexpr int kHostAlignment = 64;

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
