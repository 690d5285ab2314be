#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace tandem::emulator {

/// Runs every thread of a kernel. Gives false if threads wait at a barrier or a shuffle that others never reach.
bool runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace tandem::emulator
