#include "ops/helpers/cuda/ElementKeys.cuh"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/cub.h"
#include "ops/helpers/params/sort.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

template <class S, class Key>
__global__ void __launch_bounds__(kBlockThreads)
    encodeKernel(const __grid_constant__ SortParams params, ElementKeys<S> coding, Divider<uint64_t> length, Key* keys,
                 int64_t* positions) {
  for (int64_t i = firstOfThread(); i < params.rows * params.length; i += threadsInGrid()) {
    const S element = reinterpret_cast<const S*>(params.from)[i];
    keys[i] = positions != nullptr ? coding.encodeTied(element) : coding.encode(element);
    if (positions != nullptr) positions[i] = i - static_cast<int64_t>(length.divide(i)) * params.length;
  }
}

template <class S, class Key>
__global__ void __launch_bounds__(kBlockThreads)
    decodeKernel(const __grid_constant__ SortParams params, ElementKeys<S> coding, Divider<uint64_t> kept,
                 const Key* keys, const int64_t* positions) {
  for (int64_t i = firstOfThread(); i < params.rows * params.kept; i += threadsInGrid()) {
    const auto row = static_cast<int64_t>(kept.divide(i));
    const int64_t at = i + row * (params.length - params.kept);
    if (params.indices != nullptr) params.indices[i] = positions[at];
    if (params.values == nullptr) continue;
    reinterpret_cast<S*>(params.values)[i] =
        positions != nullptr ? reinterpret_cast<const S*>(params.from)[row * params.length + positions[at]]
                             : coding.decode(keys[at]);
  }
}

template <class S>
void sortAs(const LaunchContext& context, const SortParams& params) {
  using Key = typename ElementKeys<S>::Key;
  const int64_t count = params.rows * params.length;
  const int64_t positionBytes = params.indices != nullptr ? count * int64_t{sizeof(int64_t)} : 0;
  const Scratch keys(context, count * int64_t{sizeof(Key)});
  const Scratch sortedKeys(context, count * int64_t{sizeof(Key)});
  const Scratch positions(context, positionBytes);
  const Scratch sortedPositions(context, positionBytes);
  const ElementKeys<S> coding(params);
  launchOver(context, encodeKernel<S, Key>, count, params, coding, Divider<uint64_t>(params.length), keys.as<Key>(),
             positions.as<int64_t>());
  sortRows(context, keys.as<Key>(), sortedKeys.as<Key>(), positions.as<int64_t>(), sortedPositions.as<int64_t>(),
           params.rows, params.length, ElementKeys<S>::kLowBit, 8 * sizeof(Key));
  launchOver(context, decodeKernel<S, Key>, params.rows * params.kept, params, coding, Divider<uint64_t>(params.kept),
             sortedKeys.as<Key>(), sortedPositions.as<int64_t>());
}

void sort(const LaunchContext& context, const SortParams& params) {
  if (params.kept <= kWarpLanes && params.kept * 4 <= params.length) return selectFirst(context, params);
  withStoredType(params, [&]<class S>(S) { sortAs<S>(context, params); });
}

}  // namespace

TND_REGISTER_KERNEL(SortParams, sort);

}  // namespace tandem::internal::cuda
