// Loads the host's BLAS, and sees that it has its memory: OpenBLAS spins or ends the process when it cannot map a
// buffer.
#pragma once

#include "blas/routines.h"

namespace tandem::internal {

/// Throws OUT_OF_MEMORY unless the library has the buffers for so many callers at once, one of which has `threads`.
const blas::Routines& blasFor(int callers, int threads);

}  // namespace tandem::internal
