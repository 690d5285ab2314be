#pragma once

#include <tandem/array/LaunchContext.h>

namespace tandem::internal {

/// Makes a context the calling thread's current one outside any Scope, for callers that have no scopes.
void setThreadContext(const LaunchContext& context);

/// The op whose device kernel the thread is running, or null. The emulator names it in a fault.
TND_API const char*& runningOpName();

}  // namespace tandem::internal
