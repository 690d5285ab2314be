// A tape and `vmap` follow a buffer as one dtype, so they give a copy where `real` or `imag` would give a view. These
// functions keep that from changing a result in silence. Each thread knows only its own copies.
#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// Returns a read-only copy of a view of a complex array's parts.
NDArray copyOfPart(const NDArray& part);
bool isCopyOfPart(const NDArray& array);
/// Notes that an op has written these arrays, of which any may be null.
void outdateCopiesOfParts(List<const NDArray*> written);
/// Throws BAD_INPUT if the array is such a copy, and what it stands for has been written.
void checkPartIsCurrent(const NDArray& array);

}  // namespace tandem::internal
