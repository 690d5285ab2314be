// The launch of an index kernel. The build registers it for each one, in a file for each family.
#pragma once

#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/indexing.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {

/// Left to choose, which is what 0 means, the compiler gives the kernels of params/lanes.h too few registers.
template <class Kernel>
inline constexpr int kLeastBlocks = requires { Kernel::kVectors; } ? 2 : 0;

template <class Kernel, class T>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks<Kernel>)
    indexKernel(const __grid_constant__ Kernel kernel, Divider<uint64_t> js, Divider<uint64_t> ks, int64_t length) {
  for (int64_t point = firstOfThread(); point < length; point += threadsInGrid()) {
    const auto row = static_cast<int64_t>(ks.divide(point));
    const auto i = static_cast<int64_t>(js.divide(row));
    kernel.template at<T>(i, row - i * static_cast<int64_t>(js.divisor()),
                          point - row * static_cast<int64_t>(ks.divisor()));
  }
}

template <class Kernel>
void launchIndexKernel(const LaunchContext& context, const IndexParams& params) {
  const IndexGrid grid = params.grid;
  const Kernel& kernel = *static_cast<const Kernel*>(params.arguments);
  if constexpr (requires { launchIndexing(context, kernel, grid); }) {
    launchIndexing(context, kernel, grid);
  } else {
    detail::selectType(typename Kernel::Types(), kernel.type, [&]<class T>(std::type_identity<T>) {
      launchOver(context, indexKernel<Kernel, T>, grid.length(), kernel, Divider<uint64_t>(grid.j),
                 Divider<uint64_t>(grid.k), grid.length());
    });
  }
}

/// What is registered under an index kernel's name.
template <class Kernel>
inline constexpr auto kLauncherOf = &launchIndexKernel<Kernel>;

}  // namespace tandem::internal::cuda
