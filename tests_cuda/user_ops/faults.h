#pragma once

#include <tandem/ops/Context.h>

namespace tandem::testing {

/// Copies a contiguous float32 input to the output on the device, with the mistake that sArg 0 names.
void copyWithMistake(const Context& call);

}  // namespace tandem::testing
