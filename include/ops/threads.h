#pragma once

#include <string_view>
#include <vector>

#include "../array/platform.h"

namespace tandem {

/// Sets how many threads a CPU op may use, for the whole process. Only the results of BLAS and LAPACK may depend on it.
/// Throws BAD_PARAMS unless it is from 1 to 1024.
TND_API void setThreadCount(int threads);
/// Returns that number. Until it is set, it is OpenMP's count for the calling thread at this moment: that of
/// omp_set_num_threads or OMP_NUM_THREADS, or the processors that the process may run on. Without OMP_NUM_THREADS, that
/// is cut to a container's CPU quota. It is never above OMP_THREAD_LIMIT.
TND_API int threadCount();

/// Returns the instruction sets that this processor has kernels for, best last.
TND_API std::vector<std::string_view> simdTargets();
/// Uses one of them from now on, in place of the best or of the one that TANDEM_SIMD names. Throws BAD_PARAMS for any
/// other name.
TND_API void useSimdTarget(std::string_view name);

}  // namespace tandem
