#include "ops/helpers/SortKeys.h"
#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/cub.h"

namespace tandem::internal::cuda {
namespace {

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads)
    encodeKernel(const __grid_constant__ Sort job, SortKeys<Bits> coding, Divider<uint64_t> length, Bits* keys,
                 int64_t* positions) {
  for (int64_t i = firstOfThread(); i < job.rows * job.length; i += threadsInGrid()) {
    const Bits bits = reinterpret_cast<const Bits*>(job.from)[i];
    keys[i] = positions != nullptr ? coding.encodeTied(bits) : coding.encode(bits);
    if (positions != nullptr) positions[i] = i - static_cast<int64_t>(length.divide(i)) * job.length;
  }
}

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads)
    decodeKernel(const __grid_constant__ Sort job, SortKeys<Bits> coding, Divider<uint64_t> kept, const Bits* keys,
                 const int64_t* positions) {
  for (int64_t i = firstOfThread(); i < job.rows * job.kept; i += threadsInGrid()) {
    const auto row = static_cast<int64_t>(kept.divide(i));
    const int64_t at = i + row * (job.length - job.kept);
    if (job.indices != nullptr) job.indices[i] = positions[at];
    if (job.values == nullptr) continue;
    reinterpret_cast<Bits*>(job.values)[i] =
        positions != nullptr ? reinterpret_cast<const Bits*>(job.from)[row * job.length + positions[at]]
                             : coding.decode(keys[at]);
  }
}

template <class Bits>
void sortAs(const LaunchContext& context, const Sort& job) {
  const int64_t count = job.rows * job.length;
  const int64_t positionBytes = job.indices != nullptr ? count * int64_t{sizeof(int64_t)} : 0;
  const Scratch keys(context, count * int64_t{sizeof(Bits)});
  const Scratch sortedKeys(context, count * int64_t{sizeof(Bits)});
  const Scratch positions(context, positionBytes);
  const Scratch sortedPositions(context, positionBytes);
  const SortKeys<Bits> coding(job);
  launchOver(context, encodeKernel<Bits>, count, job, coding, Divider<uint64_t>(job.length), keys.as<Bits>(),
             positions.as<int64_t>());
  sortRows(context, keys.as<Bits>(), sortedKeys.as<Bits>(), positions.as<int64_t>(), sortedPositions.as<int64_t>(),
           job.rows, job.length);
  launchOver(context, decodeKernel<Bits>, job.rows * job.kept, job, coding, Divider<uint64_t>(job.kept),
             sortedKeys.as<Bits>(), sortedPositions.as<int64_t>());
}

}  // namespace

void CudaHelpers::sort(const LaunchContext& context, const Sort& job) const {
  sizeOf(job.type) == 8 ? sortAs<uint64_t>(context, job) : sortAs<uint32_t>(context, job);
}

}  // namespace tandem::internal::cuda
