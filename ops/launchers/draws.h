#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

struct RandomStream;

/// Fills `out` with uniform or normal draws, if the context has a kernel that does so in one pass for these parameters.
/// A device has one for plain numbers. Otherwise it does nothing, and returns false.
bool drawsInOnePass(bool isNormal, RandomStream stream, const NDArray& first, const NDArray& second,
                    const NDArray& out);

}  // namespace tandem::internal
