#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace tandem::emulator {

/// The limit on shared memory, and what a kernel can raise that on dynamic shared memory to.
inline constexpr size_t kUsualSharedBytes = 48 << 10;
inline constexpr size_t kMostSharedBytes = 227 << 10;

/// Runs every thread of a kernel. Returns null, or what the kernel did wrong, as in "wrote out of bounds". With
/// `catchesSignals`, that includes what would end the process, such as following a null pointer.
const char* runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread, bool catchesSignals);

}  // namespace tandem::emulator
