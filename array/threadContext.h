#pragma once

#include <tandem/array/LaunchContext.h>

namespace tandem::internal {

/// Makes a context the calling thread's current one outside any Scope, for callers that have no scopes.
void setThreadContext(const LaunchContext& context);

}  // namespace tandem::internal
