// The index kernels that have kernels of their own, as a thread for each point would leave the memory idle.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/index/indexing.h"

namespace tandem::internal::cuda {

void launchIndexing(const LaunchContext& context, const Gather& kernel, IndexGrid grid);
void launchIndexing(const LaunchContext& context, const GatherAlong& kernel, IndexGrid grid);
void launchIndexing(const LaunchContext& context, const CountChunks& kernel, IndexGrid grid);
void launchIndexing(const LaunchContext& context, const ListChunks& kernel, IndexGrid grid);

}  // namespace tandem::internal::cuda
