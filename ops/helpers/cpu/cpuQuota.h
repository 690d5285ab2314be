#pragma once

#include <string>

namespace tandem::internal {

/// Returns how many processors' time the process's control groups allow it, rounded up, or INT_MAX if they set no
/// limit. That is what `docker run --cpus` and a Kubernetes CPU limit set. All paths are taken below `root`.
int cpuQuota(const std::string& root = "");

}  // namespace tandem::internal
