#pragma once

#include <functional>

namespace tandem::emulator {

/// Runs `action`, and returns 0, or the signal of a fault that cut it short. Its frames are then dropped without being
/// unwound. One thread may call it at a time.
int signalOf(const std::function<void()>& action);

}  // namespace tandem::emulator
