// The tasks that have kernels of their own, as a thread for each point would leave the memory idle.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/tasks/indexing.h"

namespace tandem::internal::cuda {

void launchIndexing(const LaunchContext& context, const Gather& task, TaskGrid grid);
void launchIndexing(const LaunchContext& context, const GatherAlong& task, TaskGrid grid);
void launchIndexing(const LaunchContext& context, const CountChunks& task, TaskGrid grid);
void launchIndexing(const LaunchContext& context, const ListChunks& task, TaskGrid grid);

}  // namespace tandem::internal::cuda
