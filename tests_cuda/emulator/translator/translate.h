#pragma once

#include <string>
#include <string_view>

namespace tandem::emulator {

/// Rewrites what no macro can in preprocessed CUDA code, so that the host compiler takes it: `<<<>>>` and `__shared__`.
/// Every line keeps its number.
std::string translate(std::string_view source);

}  // namespace tandem::emulator
