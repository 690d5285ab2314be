#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/ElementKeys.cuh"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/cub.h"

namespace tandem::internal::cuda {
namespace {

template <class S, class Key>
__global__ void __launch_bounds__(kBlockThreads) encodeKernel(const __grid_constant__ Sort job, ElementKeys<S> coding,
                                                              Divider<uint64_t> length, Key* keys, int64_t* positions) {
  for (int64_t i = firstOfThread(); i < job.rows * job.length; i += threadsInGrid()) {
    const S element = reinterpret_cast<const S*>(job.from)[i];
    keys[i] = positions != nullptr ? coding.encodeTied(element) : coding.encode(element);
    if (positions != nullptr) positions[i] = i - static_cast<int64_t>(length.divide(i)) * job.length;
  }
}

template <class S, class Key>
__global__ void __launch_bounds__(kBlockThreads)
    decodeKernel(const __grid_constant__ Sort job, ElementKeys<S> coding, Divider<uint64_t> kept, const Key* keys,
                 const int64_t* positions) {
  for (int64_t i = firstOfThread(); i < job.rows * job.kept; i += threadsInGrid()) {
    const auto row = static_cast<int64_t>(kept.divide(i));
    const int64_t at = i + row * (job.length - job.kept);
    if (job.indices != nullptr) job.indices[i] = positions[at];
    if (job.values == nullptr) continue;
    reinterpret_cast<S*>(job.values)[i] = positions != nullptr
                                              ? reinterpret_cast<const S*>(job.from)[row * job.length + positions[at]]
                                              : coding.decode(keys[at]);
  }
}

template <class S>
void sortAs(const LaunchContext& context, const Sort& job) {
  using Key = typename ElementKeys<S>::Key;
  const int64_t count = job.rows * job.length;
  const int64_t positionBytes = job.indices != nullptr ? count * int64_t{sizeof(int64_t)} : 0;
  const Scratch keys(context, count * int64_t{sizeof(Key)});
  const Scratch sortedKeys(context, count * int64_t{sizeof(Key)});
  const Scratch positions(context, positionBytes);
  const Scratch sortedPositions(context, positionBytes);
  const ElementKeys<S> coding(job);
  launchOver(context, encodeKernel<S, Key>, count, job, coding, Divider<uint64_t>(job.length), keys.as<Key>(),
             positions.as<int64_t>());
  sortRows(context, keys.as<Key>(), sortedKeys.as<Key>(), positions.as<int64_t>(), sortedPositions.as<int64_t>(),
           job.rows, job.length, ElementKeys<S>::kLowBit, 8 * sizeof(Key));
  launchOver(context, decodeKernel<S, Key>, job.rows * job.kept, job, coding, Divider<uint64_t>(job.kept),
             sortedKeys.as<Key>(), sortedPositions.as<int64_t>());
}

}  // namespace

void CudaHelpers::sort(const LaunchContext& context, const Sort& job) const {
  if (job.kept <= kWarpLanes && job.kept * 4 <= job.length) return selectFirst(context, job);
  withStoredType(job, [&]<class S>(S) { sortAs<S>(context, job); });
}

}  // namespace tandem::internal::cuda
