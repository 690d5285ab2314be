#pragma once

#include "../array/platform.h"

namespace tandem {

/// Sets how many threads a CPU op may use, from 1 to 1024, for the whole process. Results do not depend on it.
TND_API void setThreadCount(int threads);
/// Until it is set, OpenMP's default: OMP_NUM_THREADS, or the processors that the process may run on.
TND_API int threadCount();

}  // namespace tandem
